"""The part of a conversation that is sent to the model."""

from __future__ import annotations

from pulse_tui.actions.services import Services
from pulse_tui.agent.briefing import Briefing
from pulse_tui.core.effects import Caller
from pulse_tui.llm.models import OnDraft
from pulse_tui.llm.request import Reply, Request
from pulse_tui.memory.transcript import Transcript


class Window:
    def __init__(self, services: Services, caller: Caller) -> None:
        assert caller.conversation is not None
        self._services, self._caller, self._conversation = services, caller, caller.conversation

    async def ask(self, must_act: bool, on_draft: OnDraft) -> Reply:
        prompt = await Briefing(self._services).prompt(self._conversation)
        messages = [entry.message for entry in await Transcript(self._services.db).in_order(self._conversation)]
        most = self._services.config().limits.reply_tokens
        request = Request(prompt.system, messages, prompt.tools, force_tool=must_act, max_tokens=most)
        return await self._services.models.ask("chat", request, self._caller, on_draft)
