"""The Skills screen."""

from __future__ import annotations

import asyncio
from contextlib import ExitStack

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import OptionList

from pulse_tui.core.text import one_line
from pulse_tui.packs import installing
from pulse_tui.packs.listing import Listed, listing, skill_fields
from pulse_tui.tui.dialogs import Confirm, Question, Reader, field_table
from pulse_tui.tui.pane import BAD, DIM, GOOD, Pane, literal
from pulse_tui.tui.rows import Rows


class SkillsView(Pane):
    watches = frozenset({"tool", "clock"})
    hints = (("enter", "read"), ("e", "on/off"), ("n", "add"), ("x", "remove"), ("f1", "help"))
    BINDINGS = [Binding(key, f"do('{key}')", show=False) for key in "enx"]

    def __init__(self) -> None:
        super().__init__(id="skills")
        self._rows = Rows[tuple[str, str]]("Name", "State", "From", "For", title="Skills")
        self._listed: dict[tuple[str, str], Listed] = {}

    def compose(self) -> ComposeResult:
        yield self._rows

    async def reload(self) -> None:
        await self.pulse.generated.refresh()
        self._listed = {(each.origin, each.name): each for each in listing(self.pulse.registry, self.pulse.shelf)}
        self._rows.show(
            {
                key: (
                    each.name,
                    literal("broken", BAD)
                    if each.problem
                    else literal("on", GOOD)
                    if each.enabled
                    else literal("off", DIM),
                    each.origin,
                    one_line(each.problem or each.description),
                )
                for key, each in self._listed.items()
            }
        )

    @on(OptionList.OptionSelected)
    def _opened(self) -> None:
        self.action_do("enter")

    def action_do(self, key: str) -> None:
        if self._rows.selected:
            self.attempt(self._add() if key == "n" else self._act(key, self._listed[self._rows.selected]))

    async def _act(self, key: str, skill: Listed) -> None:
        shelf = self.pulse.shelf
        if skill.origin in ("built-in", "server"):
            tools = (await self.pulse.registry.skill(skill.name)).pack.tools.values()
            await self.app.push_screen(
                Reader(skill.name, field_table((tool.short_name, tool.description) for tool in tools))
            )
            return
        found = shelf.named(skill.name)
        fields = field_table(skill_fields(found))
        if key == "enter":
            await self.app.push_screen(Reader(skill.name, fields))
        elif key == "e" and skill.enabled:
            shelf.switch(skill.name, False)
        elif await self.app.push_screen_wait(
            Confirm(f"{(verb := 'enable' if key == 'e' else 'delete').capitalize()} it?", fields, verb)
        ):
            shelf.switch(skill.name, True) if key == "e" else shelf.remove(skill.name)
        await self.reload()

    async def _add(self) -> None:
        if not (
            source := await self.app.push_screen_wait(
                Question("Add a skill", "A folder or a git URL. You see it first.")
            )
        ):
            return
        with ExitStack() as stack:
            for found in await asyncio.to_thread(stack.enter_context, installing.staged(source.strip())):
                if await self.app.push_screen_wait(Confirm("Add this skill?", field_table(skill_fields(found)), "add")):
                    self.pulse.shelf.add(found)
        await self.reload()
