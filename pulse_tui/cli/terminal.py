"""Taking the terminal for a full-screen view."""

from __future__ import annotations

import io
import os
import sys
from typing import Any

from pulse_tui.core.errors import BadInput


class _Forgiving(io.FileIO):
    """Once a terminal is closed, writing to it fails. That ends Textual's writing thread, and the loop then waits
    for that thread for ever, still holding the resident's lock."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def take_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput(
            "The dashboard needs a terminal.", "Use `pulse ask` or `pulse chat`; `pulse --help` lists the rest."
        )
    for name in ("COLUMNS", "LINES"):  # Textual would believe inherited ones over the terminal's own size
        os.environ.pop(name, None)
    screen = io.BufferedWriter(_Forgiving(sys.stderr.fileno(), "w", closefd=False))
    vars(sys)["__stderr__"] = io.TextIOWrapper(screen, sys.stderr.encoding, sys.stderr.errors)  # Textual draws on it
    _leave_text_as_text()


def _leave_text_as_text() -> None:
    """Textual asks terminals such as kitty to send even text as escape sequences, and then gives up on any sequence
    of over 32 characters. An input method's whole phrase is one. Keys such as shift+enter are still told apart."""
    if sys.platform != "win32":
        from textual.drivers import linux_driver

        vars(linux_driver).update(KITTY_REPORT_ALL_KEYS=0, KITTY_REPORT_ASSOCIATED_TEXT=0)
