"""Having a local model read its fixed prompts while the person types."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from pulse_tui.actions.services import Services
from pulse_tui.agent.judge import fixed_request
from pulse_tui.agent.prompt import PromptBuilder
from pulse_tui.agent.window import Window
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import PulseError
from pulse_tui.core.origin import CHAT
from pulse_tui.llm.request import Request


class ReadingAhead:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._reading: asyncio.Task[None] | None = None

    async def start(self, conversation: int | None) -> None:
        """Once for each message: it does nothing more until `stop`."""
        if self._reading is None and self._services.models.is_local("chat"):
            self._reading = reading = asyncio.create_task(self._read(conversation))
            try:
                await asyncio.wait([reading])
            finally:
                reading.cancel()

    def stop(self) -> None:
        """The message is there, and must not wait behind this. The server keeps what it has read."""
        if self._reading:
            self._reading.cancel()
        self._reading = None

    async def _read(self, conversation: int | None) -> None:
        with suppress(PulseError):  # the message itself will meet the same fault, and report it
            await self._read_both(conversation)

    async def _read_both(self, conversation: int | None) -> None:
        caller = Caller(CHAT, conversation)
        if conversation is None:
            prompt = await PromptBuilder(self._services).new_prompt()
            request = Request(prompt.system, [], prompt.tools)
        else:
            request = await Window(self._services, caller).so_far()
        await self._services.models.warm(request, caller)
        await self._services.models.warm(fixed_request(), caller, "judge")
