name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # Debian, since Ubuntu's chromium package is only a snap. The sandbox's tests need user namespaces.
    container:
      image: python:3.11-bookworm
      options: --privileged --init
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
