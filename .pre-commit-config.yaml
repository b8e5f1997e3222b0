repos:
  - repo: local
    hooks:
      - id: lint
        name: lint, format, types and layers
        entry: .ci/lint
        language: script
        types: [python]
        pass_filenames: false
