"""Packs' views as plain tables, which a screen can draw without knowing the domain."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass

from pulse_tui.actions.gate import Gate
from pulse_tui.actions.records import Action
from pulse_tui.actions.registry import Skill
from pulse_tui.core.effects import Caller
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.origin import DESK
from pulse_tui.formats.cells import label
from pulse_tui.sdk.setup import FormField
from pulse_tui.sdk.views import Chart, View, ViewAction


@dataclass(frozen=True)
class DeskView:
    skill: Skill
    view: View
    gate: Gate

    async def rows(self) -> list[JsonObject]:
        rows = await self.view.function(self.gate.context(self.skill.pack, Caller(DESK)))
        return [dict(vars(row) if is_dataclass(row) else row) for row in rows]

    async def chart(self) -> Chart | None:
        return await self.view.chart(self.gate.context(self.skill.pack, Caller(DESK))) if self.view.chart else None

    @property
    def keys(self) -> dict[str, ViewAction]:
        """Enter, then letters and digits. An action without a letter has the number of its place."""
        view = self.view
        keyed = {each.key or str(number): each for number, each in enumerate(view.actions, 1)}
        opening = ViewAction(view.detail, label="open") if view.detail else keyed.get("1")
        return ({"enter": opening} if opening else {}) | keyed

    async def act(self, action: ViewAction, row: JsonObject, typed: Mapping[str, str]) -> Action:
        """`typed` is what the form holds. A field that was left as it was is not passed on."""
        form = form_for(action, row)
        changed = {name: text for name, text in typed.items() if text != form[name].value or not form[name].optional}
        call = action.tool(**_arguments_from(action, row), **changed)
        return await self.gate.submit(call, Caller(DESK, typed=bool(typed)))


def form_for(action: ViewAction, row: JsonObject) -> dict[str, FormField]:
    """By parameter, the fields that the person has to see first. Empty if the row says it all."""
    parameters = action.tool.parameters.model_fields
    known = _arguments_from(action, row)
    lacking = [name for name, each in parameters.items() if each.is_required() and name not in known]
    fields = {}
    for name in dict.fromkeys([*lacking, *action.asks]):
        value = row.get(f"_{name}", row.get(name)) if action.on_row else None
        example = parameters[name].description or ""
        fields[name] = FormField(label(name), str(value or ""), example, optional=name not in lacking)
    return fields


def _arguments_from(action: ViewAction, row: JsonObject) -> JsonObject:
    """With a form, the row gives only the required parameters, which name it."""
    parameters = action.tool.parameters.model_fields
    wanted = {name for name, each in parameters.items() if each.is_required() or not action.asks} - set(action.asks)
    return {name: value for name, value in row.items() if action.on_row and name in wanted} | dict(action.given)


def views_of(skills: list[Skill], gate: Gate) -> list[DeskView]:
    return [DeskView(skill, view, gate) for skill in skills for view in skill.pack.views]
