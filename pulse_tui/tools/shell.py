"""Running a shell line in the workspace."""

from __future__ import annotations

import asyncio
import os
import re
import signal
import tempfile
import time
from contextlib import suppress
from typing import IO

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.execution import Failed
from pulse_tui.core.config import Limits
from pulse_tui.core.durations import exact
from pulse_tui.core.errors import BadInput
from pulse_tui.core.home import CHILD_MARKER
from pulse_tui.core.text import decode, file_size, one_line
from pulse_tui.sdk import Effect, Intent, Pack, Result

# A list of what may pass, because a secret can have any name.
_PASSED = re.compile(r"PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_[A-Z]+|TZ|TMPDIR|SYSTEMROOT|COMSPEC|PATHEXT|TEMP")

pack = Pack()


def child_environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if _PASSED.fullmatch(name)}
    return kept | {CHILD_MARKER: "1", "TERM": "dumb", "NO_COLOR": "1"}


@pack.tool(effect=Effect.EXECUTE, title="Run {command}", time_limit=None)
async def run_command(ctx: LiveContext, command: str) -> Result:
    """Run a shell line in the workspace, with no input. Not for what another tool can do."""
    limits = ctx.config.limits
    with tempfile.TemporaryFile() as capture:
        process = await asyncio.create_subprocess_shell(
            command,
            cwd=ctx.workspace,
            env=child_environment(),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=capture,
            stderr=capture,
            start_new_session=True,
        )
        try:
            stopped = await _watch(process, capture, limits)
        finally:
            await _kill_group(process)
        capture.seek(0)
        data = capture.read(limits.command_output_bytes)
    output = decode(data) or data.decode(errors="replace")
    source = "a command's output" if output else ""
    if problem := stopped or (f"exit code {process.returncode}" if process.returncode else ""):
        raise Failed(Result(f"{output}\n[{problem}]".lstrip(), f"{one_line(command, 120)}: {problem}", source))
    return Result(output, f"Ran {command}", source)


@run_command.inspect
async def _running(ctx: LiveContext, command: str) -> Intent:
    if not command.strip() or "\0" in command:
        raise BadInput("The command is empty or holds a null character.")
    return Intent(destinations=(command.strip(),))


async def _watch(process: asyncio.subprocess.Process, capture: IO[bytes], limits: Limits) -> str:
    """Wait for the command to end, or say which limit it has passed."""
    deadline = time.monotonic() + limits.command_time.total_seconds()
    while True:
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), 0.05)
        if os.fstat(capture.fileno()).st_size > limits.command_output_bytes:
            return f"stopped at the output limit of {file_size(limits.command_output_bytes)}"
        if process.returncode is not None:
            return ""
        if time.monotonic() > deadline:
            return f"stopped at the time limit of {exact(limits.command_time)}"


async def _kill_group(process: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
    await process.wait()
