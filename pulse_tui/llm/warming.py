"""Having a local model read a prompt before it is needed. These requests are free, and are not logged."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import replace

from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import PulseError
from pulse_tui.core.messages import Message, Role
from pulse_tui.llm.connections import Connections
from pulse_tui.llm.request import Request, unheard

QUIET_SECONDS = 1.0
"""How long the judge must have been silent to count as finished."""


class Warmer:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self._last_chat: dict[str, Request] = {}
        self._rereading: dict[str, asyncio.Task[None]] = {}

    async def warm(self, name: str, request: Request) -> None:
        with suppress(PulseError):
            adapter = await self._connections.adapter(name)
            model = name.partition("/")[2]
            if not self._connections.endpoint(name.partition("/")[0]).is_ollama:
                await adapter.models()  # what cannot list its models is no model server, and has no cache to fill
            messages = list(request.messages)
            if not messages or messages[-1].role is Role.ASSISTANT:  # chat templates expect a question
                messages.append(Message(Role.USER, "."))
            start = replace(request, messages=messages, force_tool=False, schema=None, max_tokens=1)
            await adapter.stream(model, start, unheard)

    def make_way(self, name: str) -> None:
        """A real request is about to be sent to this model."""
        if task := self._rereading.pop(name, None):
            task.cancel()

    def keeps_one_prompt(self, name: str) -> bool:
        endpoint = self._connections.endpoint(name.partition("/")[0])
        return endpoint.is_ollama and endpoint.local

    def answered(self, route: str, name: str, request: Request) -> None:
        """Ollama keeps only the last prompt. So once the judge is done, it reads the chat's again, while it is idle."""
        if not self.keeps_one_prompt(name):
            return
        if route == "chat":
            self._last_chat[name] = request
        elif route == "judge" and name in self._last_chat:
            self.make_way(name)
            self._rereading[name] = asyncio.create_task(self._reread(name))

    async def _reread(self, name: str) -> None:
        await asyncio.sleep(QUIET_SECONDS)
        await self.warm(name, self._last_chat[name])

    async def close(self) -> None:
        await cancel_all(self._rereading.values())
