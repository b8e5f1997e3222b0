"""The tools that a conversation's model is offered. The list only grows, so that a provider's cache holds."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from pulse_tui.actions.changes import UNDO
from pulse_tui.actions.gate import USE_TOOL
from pulse_tui.actions.needs import LOAD_SKILL
from pulse_tui.actions.services import Services
from pulse_tui.agent.checklist import CHECKLIST
from pulse_tui.conversations.records import Conversations
from pulse_tui.core.messages import ToolSpec

FIND_TOOLS = "find_tools"
WITHDRAW = "withdraw"
DELEGATE = "delegate"
BACKGROUND = "run_in_background"
FOR_LONG_WORK = (CHECKLIST, DELEGATE, BACKGROUND)
_ONLY_WHEN_CALLED_FOR = (UNDO, WITHDRAW, USE_TOOL, *FOR_LONG_WORK, "memory_search", "search_files", "weather")
MOST_ADDED = 20
"""Tools beyond those that every conversation has."""
_TOOL_NAME = re.compile(r"\b[a-z][a-z0-9]*(?:_[a-z0-9]+)+\b")


def fixed_tools(services: Services, has_skills: bool) -> list[ToolSpec]:
    """A local model reads slowly, and a small one uses whatever it sees: it starts with nearly nothing."""
    core = services.registry.core
    names = [name for name in core if name not in _ONLY_WHEN_CALLED_FOR]
    if services.models.is_local("chat"):
        names = [FIND_TOOLS, LOAD_SKILL] if has_skills else [FIND_TOOLS]
    return [core[name].simple_spec for name in names if services.can_offer(name)]


class Offering:
    def __init__(self, services: Services, conversation: int) -> None:
        self._services = services
        self._conversation = conversation
        self._conversations = Conversations(services.db)

    async def names(self) -> list[str]:
        prompt = await self._conversations.prompt(self._conversation)
        return [tool.name for tool in prompt.tools] if prompt else []

    async def add(self, names: Iterable[str]) -> None:
        prompt = await self._conversations.prompt(self._conversation)
        if prompt is None:
            return
        wanted = list(dict.fromkeys(names))
        had = {tool.name for tool in prompt.tools}
        if had.issuperset(wanted):
            return
        if (await self._conversations.get(self._conversation)).parent:
            wanted = [name for name in wanted if name not in (DELEGATE, BACKGROUND)]
        catalog = await self._services.catalog()
        added = await catalog.specs(name for name in wanted if name not in had)
        if added:
            tools = self._with_room([*prompt.tools, *added], wanted)
            await self._conversations.change_prompt(self._conversation, replace(prompt, tools=tools))

    async def add_named_in(self, text: str) -> None:
        """What Pulse tells the model to call must be there to be called."""
        known = {*(await self._services.catalog()).names, *self._services.registry.core}
        await self.add(name for name in _TOOL_NAME.findall(text) if name in known and self._services.can_offer(name))

    def _with_room(self, tools: list[ToolSpec], wanted: list[str]) -> list[ToolSpec]:
        """When the list is full its older half goes at once, so that this is rare."""
        fixed = {tool.name for tool in fixed_tools(self._services, has_skills=True)}
        others = [tool.name for tool in tools if tool.name not in fixed]
        if len(others) <= MOST_ADDED:
            return tools
        kept = {*fixed, *wanted, *others[-MOST_ADDED // 2 :]}
        return [tool for tool in tools if tool.name in kept]
