"""The Skills screen."""

from __future__ import annotations

import asyncio
from contextlib import ExitStack

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList

from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import one_line
from pulse_tui.packs import installing
from pulse_tui.packs.discovery import Found
from pulse_tui.packs.listing import Listed, listing, skill_fields, without_folder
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
        skills = listing(self.pulse.registry, self.pulse.shelf)
        self._listed = {(str(each.folder), each.name): each for each in skills}
        self._rows.show(
            {
                key: (each.name, _state(each), each.origin, one_line(each.problem or each.description))
                for key, each in self._listed.items()
            }
        )

    @on(OptionList.OptionSelected)
    def _opened(self) -> None:
        self.action_do("enter")

    def action_do(self, key: str) -> None:
        if key == "n":
            self.attempt(self._add())
        elif self._rows.selected:
            act = {"enter": self._read, "e": self._switch, "x": self._remove}[key]
            self.attempt(act(self._listed[self._rows.selected]))

    async def _read(self, skill: Listed) -> None:
        if skill.folder:
            fields = skill_fields(self._found(skill))
        else:
            tools = (await self.pulse.registry.skill(skill.name)).pack.tools.values()
            fields = [(tool.short_name, tool.description) for tool in tools]
        await self.app.push_screen(Reader(skill.name, field_table(fields)))

    async def _switch(self, skill: Listed) -> None:
        found = self._changeable(skill)
        if skill.enabled or await self._agrees("Enable it?", found, "enable"):
            self.pulse.shelf.switch(skill.name, not skill.enabled)
        await self.reload()

    async def _remove(self, skill: Listed) -> None:
        found = self._changeable(skill)
        # For a skill from elsewhere there is nothing to agree to: the shelf says why it stays.
        if found.origin != "home" or await self._agrees("Delete it?", found, "delete"):
            self.pulse.shelf.remove(skill.name)
        await self.reload()

    async def _add(self) -> None:
        source = await self.app.push_screen_wait(Question("Add a skill", "A folder or a git URL. You see it first."))
        if not source:
            return
        with ExitStack() as stack:
            for found in await asyncio.to_thread(stack.enter_context, installing.staged(source.strip())):
                if await self._agrees("Add this skill?", found, "add"):
                    self.pulse.shelf.add(found)
                    await self.reload()

    async def _agrees(self, question: str, found: Found, verb: str) -> bool:
        return bool(await self.app.push_screen_wait(Confirm(question, field_table(skill_fields(found)), verb)))

    def _found(self, skill: Listed) -> Found:
        for found in self.pulse.shelf.found(everything=True):
            if (found.folder, found.name) == (skill.folder, skill.name):
                return found
        raise BadInput(f"The skill '{skill.name}' is gone.")

    def _changeable(self, skill: Listed) -> Found:
        """The shelf goes by name, so acting on the second skill of a name would reach the first."""
        if skill.folder is None:
            raise without_folder(skill.name, skill.origin)
        found = self.pulse.shelf.named(skill.name)
        if found.folder != skill.folder:
            raise BadInput(skill.problem)
        return found


def _state(skill: Listed) -> Content:
    if skill.problem:
        return literal("broken", BAD)
    return literal("on", GOOD) if skill.enabled else literal("off", DIM)
