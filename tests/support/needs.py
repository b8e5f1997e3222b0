"""What a test needs from the machine. Missing, it is a skip on a person's machine and a failure under CI."""

import os
import shutil
from pathlib import Path

import pytest


def need(found, reason):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return found


def program(name):
    return need(shutil.which(name) or shutil.which(name, path="/usr/sbin"), f"{name} is not installed")


def light_chromium():
    """Chromium without its windows, whose pages cost a quarter as much to open. Failing that, the whole one."""
    return shutil.which("chromium-headless-shell") or program("chromium")


def peer(name):
    path = Path(__file__).parents[1] / "peers/node_modules/.bin" / name
    need(path.exists() and shutil.which("node"), f"{name} is not installed: run npm install --prefix tests/peers")
    return str(path)
