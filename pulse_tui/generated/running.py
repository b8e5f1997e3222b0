"""Running generated code in the sandbox, and answering its requests."""

from __future__ import annotations

import asyncio
import json
import sys
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from pulse_tui.actions.context import LiveContext
from pulse_tui.core.errors import PulseError
from pulse_tui.core.messages import JsonObject
from pulse_tui.sandbox.command_line import Confinement
from pulse_tui.sandbox.confinement import interpreter_files, kill_group, start_confined
from pulse_tui.timing.durations import exact

LONGEST_MESSAGE = 2_000_000
MOST_REQUESTS = 20
Fetch = Callable[[str], Awaitable[str]]


class Waiting(PulseError):
    """A request needs the person's approval, so the run cannot go on."""


async def run_confined(ctx: LiveContext, job: JsonObject, fetch: Fetch) -> Any:
    """It sees the interpreter and an empty folder that is then thrown away."""
    limits = ctx.config.limits
    pipe = asyncio.subprocess.PIPE
    python = Path(sys.executable).resolve()
    runner = Path(__file__).with_name("inside.py").read_text("utf-8")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        confinement = Confinement(
            Path(folder).resolve(), limits.sandbox_memory_bytes, interpreter_files(), [ctx.services.home.root]
        )
        command = [str(python), "-I", "-S", "-c", runner]
        process = await start_confined(
            confinement, command, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL, limit=LONGEST_MESSAGE
        )
        try:
            async with asyncio.timeout(limits.command_time.total_seconds()):
                return await _converse(process, job, fetch)
        except TimeoutError as error:
            raise PulseError(
                f"It was stopped at the time limit of {exact(limits.command_time)}.",
                "Ask for less at a time, or raise limits.command_time.",
            ) from error
        except (ValueError, KeyError, TypeError, ConnectionError) as error:
            raise PulseError(
                "It ended without a result that could be read, or with one that is too large.",
                "Ask for less at a time, or have the tool written again.",
            ) from error
        finally:
            await kill_group(process)


async def _converse(process: asyncio.subprocess.Process, job: JsonObject, fetch: Fetch) -> Any:
    assert process.stdin and process.stdout
    said = job
    for _ in range(MOST_REQUESTS + 1):
        process.stdin.write(json.dumps(said).encode() + b"\n")
        message = json.loads(await process.stdout.readline())
        if "error" in message:
            raise PulseError(str(message["error"])[-1500:])
        if "fetch" not in message:
            return message["result"]
        try:
            said = {"text": await fetch(str(message["fetch"]))}
        except Waiting:
            raise
        except PulseError as error:
            said = {"error": str(error)}
    raise PulseError(f"It made more than {MOST_REQUESTS} requests.", "Ask for less at a time.")
