"""Whether this machine has a sandbox, and starting a program in it."""

from __future__ import annotations

import asyncio
import functools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pulse_tui.core.errors import PulseError, describe
from pulse_tui.core.text import one_line
from pulse_tui.safety.sandbox import Cell, bubblewrap, seatbelt


def _wrapped(cell: Cell, command: Sequence[str]) -> list[str]:
    program, *rest = (seatbelt if sys.platform == "darwin" else bubblewrap)(cell, command)
    return [shutil.which(program) or program, *rest]


@functools.cache
def why_no_sandbox() -> str:
    """Empty if there is one. It is tried, since a system may have bubblewrap and still forbid what it needs."""
    if sys.platform != "darwin" and not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    with tempfile.TemporaryDirectory() as folder:
        cell = Cell(Path(folder).resolve(), 2**28)
        try:
            tried = subprocess.run(
                _wrapped(cell, ["true"]), env=cell.environment, capture_output=True, text=True, timeout=20
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return describe(error)
    return (one_line(tried.stderr) or "it does not start") if tried.returncode else ""


async def start_confined(cell: Cell, command: Sequence[str], **pipes: Any) -> asyncio.subprocess.Process:
    if reason := await asyncio.to_thread(why_no_sandbox):
        raise PulseError(f"There is no sandbox on this machine: {reason}.")
    return await asyncio.create_subprocess_exec(
        *_wrapped(cell, command), env=cell.environment, cwd=cell.writable, start_new_session=True, **pipes
    )


async def kill_group(process: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
    await process.communicate()
