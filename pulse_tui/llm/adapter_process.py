"""An adapter in a child process, which ends after a quiet spell and so gives its SDK's memory back.

The two sides exchange pickles. A call goes down with a number, and the pieces of its text and its outcome come up with
the same number, so calls run side by side.
"""

from __future__ import annotations

import asyncio
import itertools
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, BinaryIO, Literal

from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import PulseError, describe
from pulse_tui.llm.connections import new_adapter
from pulse_tui.llm.endpoints import Endpoint
from pulse_tui.llm.request import Adapter, ModelError, OnText, Reply, Request, Usage, unheard

IDLE_SECONDS = 60.0
_SIZE_BYTES = 8
_CANCEL = "cancel"
_News = Literal["text", "result", "error"]


@dataclass(frozen=True)
class _Call:
    outcome: asyncio.Future[Any]
    on_text: OnText


class AdapterProcess:
    """The parent's side. The child starts when it is needed."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._child: _Child | None = None
        self._starting = asyncio.Lock()
        self._numbers = itertools.count()
        self._rest: asyncio.TimerHandle | None = None

    async def stream(self, model: str, request: Request, on_text: OnText) -> Reply:
        reply: Reply = await self._call("stream", model, request, on_text=on_text)
        return reply

    async def models(self) -> list[str]:
        return list(await self._call("models"))

    async def window(self, model: str) -> int | None:
        tokens: int | None = await self._call("window", model)
        return tokens

    async def is_blind(self, model: str) -> bool:
        return bool(await self._call("is_blind", model))

    async def embed(self, model: str, texts: list[str]) -> tuple[list[list[float]], Usage]:
        vectors, usage = await self._call("embed", model, texts)
        return vectors, usage

    async def transcribe(self, model: str, file: tuple[str, bytes], language: str | None) -> tuple[str, Usage]:
        text, usage = await self._call("transcribe", model, file, language)
        return text, usage

    async def close(self) -> None:
        if self._rest:
            self._rest.cancel()
        if self._child:
            self._child.stop()
            await self._child.listening

    async def _call(self, method: str, *arguments: object, on_text: OnText = unheard) -> Any:
        async with self._starting:
            if self._rest:
                self._rest.cancel()
            if not (self._child and self._child.is_running):
                self._child = await _Child.start(self._endpoint)
        child = self._child
        number = next(self._numbers)
        call = _Call(asyncio.get_running_loop().create_future(), on_text)
        child.calls[number] = call
        try:
            child.send((number, method, arguments))
            return await call.outcome
        finally:
            del child.calls[number]
            child.send((number, _CANCEL, ()))  # a caller that gave up must not be charged for the rest
            if child.is_running and not child.calls:
                self._rest = asyncio.get_running_loop().call_later(IDLE_SECONDS, child.stop)


class _Child:
    def __init__(self, process: asyncio.subprocess.Process, provider: str) -> None:
        self._process = process
        self._provider = provider
        self.is_running = True
        self.calls: dict[int, _Call] = {}
        self.listening = asyncio.create_task(self._listen())

    @classmethod
    async def start(cls, endpoint: Endpoint) -> _Child:
        """In a session of its own, so that Ctrl+C reaches only Pulse."""
        pipe = asyncio.subprocess.PIPE
        command = (sys.executable, "-P", "-m", __name__)
        try:
            process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, start_new_session=True)
        except OSError as error:
            message = f"The process that talks to {endpoint.provider} could not start: {describe(error)}"
            raise ModelError(message, "Restart Pulse.", transient=True) from error
        child = cls(process, endpoint.provider)
        child.send(endpoint)
        return child

    def send(self, message: object) -> None:
        if self.is_running and self._process.stdin:
            self._process.stdin.write(pickle.dumps(message))

    def stop(self) -> None:
        self.is_running = False
        with suppress(ProcessLookupError):
            self._process.kill()

    async def _listen(self) -> None:
        assert self._process.stdout
        try:
            while message := await _next_from_child(self._process.stdout):
                self._pass_on(*message)
        finally:
            self.is_running = False
            for call in self.calls.values():
                if not call.outcome.done():
                    # The request may have reached the server, and so counts like a reply that was cut off.
                    lost = f"The process that talks to {self._provider} ended before the answer came."
                    call.outcome.set_exception(ModelError(lost, "Try again.", transient=True, status=200))
        await self._process.communicate()

    def _pass_on(self, number: int, news: _News, value: Any) -> None:
        call = self.calls.get(number)
        if call is None or call.outcome.done():
            return
        if news == "result":
            call.outcome.set_result(value)
        elif news == "error":
            call.outcome.set_exception(value)
        else:
            try:
                call.on_text(value)
            except Exception as error:  # it is the caller's own, and must not end the other calls
                call.outcome.set_exception(error)


async def _next_from_child(stream: asyncio.StreamReader) -> Any:
    """None once it has gone."""
    try:
        size = int.from_bytes(await stream.readexactly(_SIZE_BYTES))
        return pickle.loads(await stream.readexactly(size))
    except asyncio.IncompleteReadError:
        return None


def _next_from_parent() -> Any:
    """None once it has gone."""
    with suppress(EOFError, pickle.UnpicklingError):
        return pickle.load(sys.stdin.buffer)
    return None


async def _serve(answers: BinaryIO) -> None:
    """The child's side. It ends with its input, however the parent ends."""

    def tell(number: int, news: _News, value: object) -> None:
        data = pickle.dumps((number, news, value))
        with suppress(BrokenPipeError):
            answers.write(len(data).to_bytes(_SIZE_BYTES) + data)
            answers.flush()

    endpoint = await asyncio.to_thread(_next_from_parent)
    adapter = cache(partial(new_adapter, endpoint))
    working: dict[int, asyncio.Task[None]] = {}
    while message := await asyncio.to_thread(_next_from_parent):
        number, method, arguments = message
        if method == _CANCEL:
            working.pop(number).cancel()
        else:
            working[number] = asyncio.create_task(_answer(adapter, method, arguments, partial(tell, number)))
    await cancel_all(working.values())


async def _answer(
    adapter: Callable[[], Adapter], method: str, arguments: tuple[object, ...], tell: Callable[[_News, object], None]
) -> None:
    if method == "stream":
        arguments = (*arguments, partial(tell, "text"))
    try:
        tell("result", await getattr(adapter(), method)(*arguments))
    except Exception as error:
        tell("error", error if isinstance(error, PulseError) else PulseError(describe(error)))


if __name__ == "__main__":
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not pass for an answer
    asyncio.run(_serve(output))
