"""Reading what a person types or pipes in a shell: lines, secrets, and the steps of a sign-in."""

from __future__ import annotations

import asyncio
import getpass
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from pulse_tui.cli.output import note
from pulse_tui.core.errors import BadInput
from pulse_tui.oauth.redirect import has_browser


def read_line() -> str | None:
    """None at the end of the input. Unbuffered: a thread that waits in Python's own buffer would hang the exit."""
    line = b""
    while not line.endswith(b"\n"):
        try:
            byte = os.read(sys.stdin.fileno(), 1)
        except OSError:
            byte = b""
        if not byte:
            return line.decode("utf-8-sig", "replace").strip() if line else None
        line += byte
    return line.decode("utf-8-sig", "replace").strip()


def lines_of_input() -> asyncio.Queue[str | None]:
    """Each line as it comes, and None at the end."""
    loop = asyncio.get_running_loop()
    lines = asyncio.Queue[str | None]()

    def read() -> None:
        with suppress(RuntimeError):  # the loop has ended
            for line in iter(read_line, None):
                loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=read, daemon=True).start()
    return lines


def ask_secret(label: str) -> str:
    """Typed unseen, or one line of what is piped."""
    return getpass.getpass(f"{label}: ").strip() if sys.stdin.isatty() else read_line() or ""


def ask_line(label: str) -> str:
    """Empty where nobody is there to ask."""
    if not sys.stdin.isatty():
        return ""
    print(f"{label}: ", end="", file=sys.stderr, flush=True)
    return read_line() or ""


class ShellGuide:
    def __init__(self) -> None:
        self._pasted: asyncio.Queue[str | None] | None = None

    async def visit(self, url: str, purpose: str, accept: Callable[[str], None]) -> None:
        opening = "A browser is opening. If none does, open" if has_browser() else "In a browser on any machine, open"
        note(f"Sign in for {purpose}. {opening}:\n\n{url}\n")
        note("If that ends on a page that does not load, paste that page's address here.")
        if self._pasted is None:
            self._pasted = lines_of_input()
        while True:
            try:
                if line := await self._pasted.get():
                    accept(line)
            except BadInput as error:
                note(str(error))

    async def enter_code(self, url: str, purpose: str, code: str) -> None:
        note(f"Sign in for {purpose}. On any device, open {url} and enter the code {code}")
        await asyncio.Event().wait()
