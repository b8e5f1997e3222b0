"""One child process for everybody's parsing. A thread would take the interpreter from the screen while it worked, and
would keep the parsers' memory afterwards."""

from __future__ import annotations

import asyncio
import atexit
import functools
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from pulse_tui.core.errors import PulseError

P = ParamSpec("P")
T = TypeVar("T")

CALL_SECONDS = 120
IDLE_SECONDS = 5.0
"""The process ends when it has had no work for this long."""


async def in_worker(function: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> T:
    """Call a function that keeps the processor busy, such as a parser, in another process.

    The function must stand at the top of a module, and its arguments and result must be values that can be pickled.
    A PulseError that it raises is raised here, and any other error becomes one.
    """
    worker = _the_worker()
    call = worker.run(functools.partial(function, *arguments, **named))
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call, worker.loop))


class _Worker:
    """It is tended from a loop of its own, so that it serves whichever loop calls and needs nobody to close it."""

    def __init__(self) -> None:
        from pulse_tui.documents.child_process import ChildProcess

        self.loop = asyncio.new_event_loop()
        self._child = ChildProcess(CALL_SECONDS)
        self._calls = 0
        self._ending: asyncio.Task[None] | None = None
        threading.Thread(target=self.loop.run_forever, name="worker", daemon=True).start()
        atexit.register(self._close)

    async def run(self, call: functools.partial[T]) -> T:
        from pulse_tui.documents.child_process import Stopped

        self._calls += 1
        if self._ending:
            self._ending.cancel()
        try:
            return await self._child.run(call.func, *call.args, **call.keywords)
        except Stopped as error:
            raise PulseError(
                f"It could not be read: {error.message}.", "Try again, or with something smaller."
            ) from error
        finally:
            self._calls -= 1
            if not self._calls:
                self._ending = asyncio.create_task(self._end_when_idle())

    async def _end_when_idle(self) -> None:
        await asyncio.sleep(IDLE_SECONDS)
        await asyncio.shield(self._child.close())

    def _close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._child.close(), self.loop).result()


_the_worker = functools.cache(_Worker)
