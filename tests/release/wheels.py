"""Check that the base install needs no compiler on any supported system or Python. It asks the package index.

Run it with uv on the path: python3 tests/release/wheels.py
"""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

PROJECT = Path(__file__).parents[2] / "pyproject.toml"
SYSTEMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
)
BUILT_WITHOUT_A_COMPILER = {"3.14": ["mwparserfromhell"]}
OLDEST_MACOS = {("3.14", "aarch64-apple-darwin"): "14.0"}
"""Where onnxruntime has no wheel for macOS 13."""


def supported_pythons():
    classifiers = tomllib.loads(PROJECT.read_text())["project"]["classifiers"]
    return [each.rpartition(" ")[2] for each in classifiers if each.startswith("Programming Language :: Python :: 3.")]


def why_it_does_not_resolve(python, system):
    command = ["uv", "pip", "compile", "--quiet", PROJECT, "--python-version", python, "--python-platform", system]
    command += ["--only-binary=:all:", *(f"--no-binary={name}" for name in BUILT_WITHOUT_A_COMPILER.get(python, ()))]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS.get((python, system), "13.0")}
    tried = subprocess.run(command, env=environment, capture_output=True, text=True)
    return (tried.stderr or "uv failed") if tried.returncode else ""


def main():
    failures = 0
    for python in supported_pythons():
        for system in SYSTEMS:
            problem = why_it_does_not_resolve(python, system)
            print(f"Python {python} on {system}: {problem or 'resolves'}")
            failures += bool(problem)
    return failures


if __name__ == "__main__":
    sys.exit(main())
