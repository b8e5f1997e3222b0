"""A child process with limits on time and memory, for work on input that may be hostile."""

from __future__ import annotations

import asyncio
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.machinery import ModuleSpec, SourceFileLoader
from typing import ParamSpec, TypeVar

from pulse_tui.core.errors import PulseError
from pulse_tui.core.text import file_size
from pulse_tui.documents import worker
from pulse_tui.documents.time_limit import OUT_OF_TIME

P = ParamSpec("P")
T = TypeVar("T")


class Stopped(PulseError):
    """The child ended before it answered. The message is a clause, such as 'it took more than 30 seconds'."""


class ChildProcess:
    """Starts when it is first needed, and again after it has been stopped. It runs one call at a time."""

    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()

    async def __aenter__(self) -> ChildProcess:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    async def run(self, function: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> T:
        """`function` must stand at the top of a module. A PulseError that it raises is raised here."""
        call = pickle.dumps(partial(function, *arguments, **named))
        request = pickle.dumps((self._seconds, _package_of(function), call))
        async with self._turn:
            try:
                answer = await self._exchange(request)
            except BaseException:
                await self.close()  # or the next caller would be given this one's answer
                raise
        outcome: T | Exception = await asyncio.to_thread(pickle.loads, answer)
        if isinstance(outcome, MemoryError):
            raise Stopped(f"it needs more than {file_size(worker.MOST_MEMORY)} of memory")
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def close(self) -> None:
        process = self._process
        self._process = None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _exchange(self, request: bytes) -> bytes:
        if self._process is None or self._process.returncode is not None:
            pipe = asyncio.subprocess.PIPE
            command = (sys.executable, "-P", "-m", worker.__name__)
            self._process = await asyncio.create_subprocess_exec(
                *command, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL
            )
        process = self._process
        assert process.stdin and process.stdout
        began = time.monotonic()
        try:
            process.stdin.write(request)
            await process.stdin.drain()
            size = int.from_bytes(await process.stdout.readexactly(worker.SIZE_BYTES))
            return await process.stdout.readexactly(size)
        except (asyncio.IncompleteReadError, ConnectionError) as error:
            if await process.wait() == OUT_OF_TIME and time.monotonic() - began >= self._seconds:
                raise Stopped(f"it takes more than {self._seconds} seconds") from error
            # Libraries that are not written in Python crash when they are refused memory.
            raise Stopped(f"it is damaged, or needs more than {file_size(worker.MOST_MEMORY)} of memory") from error


def _package_of(function: Callable[..., object]) -> ModuleSpec | None:
    """A pack is imported from its folder under a made-up name, by which the child could not find it."""
    package = sys.modules[function.__module__.partition(".")[0]].__spec__
    return package if package and isinstance(package.loader, SourceFileLoader) else None
