"""The Skills screen."""

from __future__ import annotations

import asyncio
from contextlib import ExitStack

from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import one_line
from pulse_tui.packs import installing
from pulse_tui.packs.discovery import Found
from pulse_tui.packs.listing import Listed, listing, skill_fields, without_folder
from pulse_tui.tui.dialogs import Confirm
from pulse_tui.tui.forms import Question
from pulse_tui.tui.list_pane import DetailPane
from pulse_tui.tui.rows import Row, Rows
from pulse_tui.tui.text import DIM, Fields, literal, state_word

Key = tuple[str, str]
"""A skill's folder and name, since two folders may claim one name."""


class SkillsView(DetailPane[Key]):
    watches = frozenset({"tool", "clock"})
    hints = {"enter": "read", "e": "on/off", "n": "add", "x": "remove", "f1": "help"}
    BINDINGS = [("e", "selected('switch')", ""), ("x", "selected('delete')", ""), ("n", "add", "")]

    def __init__(self) -> None:
        super().__init__(Rows("Name", "State", "From", "For", title="Skills"), id="skills")
        self._listed: dict[Key, Listed] = {}

    async def reload(self) -> None:
        await self.pulse.generated.refresh()
        self._listed = {(str(each.folder), each.name): each for each in listing(self.pulse.registry, self.pulse.packs)}
        self.rows.show({key: _row(skill) for key, skill in self._listed.items()})
        await self.show_detail()

    async def fields(self, key: Key) -> Fields:
        skill = self._listed[key]
        self.detail.border_title = literal(skill.name)
        fields = [("Problem", skill.problem), ("For", skill.description), ("Warnings", "\n".join(skill.warnings))]
        return [field for field in fields if field[1]]

    async def open(self, key: Key) -> None:
        skill = self._listed[key]
        if skill.folder:
            await self.read(skill.name, skill_fields(self._found(skill)))
        else:
            tools = (await self.pulse.registry.skill(skill.name)).pack.tools.values()
            await self.read(skill.name, [(tool.short_name, tool.description) for tool in tools])

    async def switch(self, key: Key) -> None:
        skill = self._listed[key]
        found = self._changeable(skill)
        if skill.enabled or await self._agrees("Enable it?", found, "enable"):
            self.pulse.packs.switch(skill.name, not skill.enabled)
        await self.reload()

    async def delete(self, key: Key) -> None:
        found = self._changeable(self._listed[key])
        # For a skill from elsewhere there is nothing to agree to: removing says why it stays.
        if found.origin != "home" or await self._agrees("Delete it?", found, "delete"):
            self.pulse.packs.remove(found.name)
        await self.reload()

    def action_add(self) -> None:
        self.attempt(self._add())

    async def _add(self) -> None:
        question = Question("Add a skill", "A folder or a git URL. You see the skill before it is added.", "From")
        if not (source := await self.dashboard.ask(question)):
            return
        with ExitStack() as stack:
            for found in await asyncio.to_thread(stack.enter_context, installing.staged(source)):
                if await self._agrees("Add this skill?", found, "add"):
                    folder = self.pulse.packs.add(found)
                    await self.reload()
                    self.rows.select(next(key for key, each in self._listed.items() if each.folder == folder))

    async def _agrees(self, question: str, found: Found, verb: str) -> bool:
        return bool(await self.dashboard.ask(Confirm(question, skill_fields(found), verb)))

    def _found(self, skill: Listed) -> Found:
        for found in self.pulse.packs.found(everything=True):
            if (found.folder, found.name) == (skill.folder, skill.name):
                return found
        raise BadInput(f"The skill '{skill.name}' is gone.", "Choose another, or add it again with n.")

    def _changeable(self, skill: Listed) -> Found:
        """Skills are changed by name, so acting on the second skill of a name would reach the first."""
        if skill.folder is None:
            raise without_folder(skill.name, skill.origin)
        found = self.pulse.packs.named(skill.name)
        if found.folder != skill.folder:
            raise BadInput(skill.problem)
        return found


def _row(skill: Listed) -> Row:
    state = "broken" if skill.problem else "on" if skill.enabled else "off"
    return skill.name, state_word(state), literal(skill.origin, DIM), one_line(skill.problem or skill.description)
