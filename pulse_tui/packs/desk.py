"""Packs' views as plain tables, which a screen can draw without knowing the domain."""

from __future__ import annotations

from dataclasses import dataclass, is_dataclass

from pulse_tui.actions.gate import Gate
from pulse_tui.actions.records import Action
from pulse_tui.actions.registry import Skill
from pulse_tui.core.effects import Caller
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.origin import DESK
from pulse_tui.sdk.pack import View
from pulse_tui.sdk.tool import Tool

_CALLER = Caller(DESK)


@dataclass(frozen=True)
class DeskView:
    skill: Skill
    view: View
    gate: Gate

    async def rows(self) -> list[JsonObject]:
        rows = await self.view.function(self.gate.context(self.skill.pack, _CALLER))
        return [dict(vars(row) if is_dataclass(row) else row) for row in rows]

    async def act(self, tool: Tool, row: JsonObject) -> Action:
        call = tool(**{name: value for name, value in row.items() if name in tool.parameters.model_fields})
        return await self.gate.submit(call, _CALLER)


def views_of(skills: list[Skill], gate: Gate) -> list[DeskView]:
    return [DeskView(skill, view, gate) for skill in skills for view in skill.pack.views]
