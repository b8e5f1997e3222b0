"""Set up a virtual environment and run the tests. Needs only Python.

    python3 tests/run.py [--models] [--optional] [--prepare] [pytest's arguments]

--models first downloads the small models and Anki's library; without them, the tests that use them are skipped.
--optional also runs the tests marked `optional`, which install large servers in the cache folder and start them.
--prepare stops before the tests.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def python(*arguments):
    if code := subprocess.call([str(PYTHON), *arguments], cwd=ROOT):
        sys.exit(code)


if __name__ == "__main__":
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    python("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", ".[dev,local,voice,heic]")
    if "--models" in sys.argv or os.environ.get("CI"):
        python("-m", "tests.support.models")
        python("-m", "tests.support.anki_peer")
    # Where Python may not write bytecode, each of the tests' many processes would compile Pulse again.
    python("-m", "compileall", "-q", "pulse_tui", "skills", "tests/support")
    if "--prepare" not in sys.argv:
        python("-m", "pytest", "--numprocesses", "auto", *(each for each in sys.argv[1:] if each != "--models"))
