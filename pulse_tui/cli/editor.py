"""Handing text to the person's editor."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from pulse_tui.core.errors import BadInput, describe
from pulse_tui.formats.decoding import decode


def open_in_editor(path: Path) -> None:
    if not sys.stdin.isatty():
        raise BadInput("An editor needs a terminal.", "Run this in one, without piped input.")
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        subprocess.run([*shlex.split(editor), str(path)], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise BadInput(f"The editor '{editor}' failed ({describe(error)}).", "Set EDITOR to another.") from error


def edited_in_editor(text: str, suffix: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"pulse{suffix}")
        path.write_text(text, "utf-8")
        open_in_editor(path)
        return decode(path.read_bytes()) or ""
