"""What waits for the person: suggested memories, changes to the soul, and patterns."""

from __future__ import annotations

from functools import partial

from pulse_tui.app.inbox import Inbox, Suggestion, text_of
from pulse_tui.core.text import one_line
from pulse_tui.diary.describing import pattern_fields
from pulse_tui.diary.patterns import Pattern
from pulse_tui.memory.facts import Fact
from pulse_tui.memory.soul import Change
from pulse_tui.tui.memory.part import ONWARD, Part
from pulse_tui.tui.text import DIM, Fields, literal

Key = tuple[str, int]
"""A suggestion's kind and id."""
_KINDS = {Fact: "memory", Change: "change", Pattern: "pattern"}


class InboxPart(Part[Key]):
    hints = {"k": "keep", "e": "reword", "r": "reject", **ONWARD}
    BINDINGS = [("k", "selected('keep')", ""), ("e", "selected('reword')", ""), ("r", "selected('reject')", "")]

    def __init__(self) -> None:
        empty = "Nothing waits. What Pulse infers, or reads somewhere, waits here until you keep it (k)."
        super().__init__("Inbox", "Suggestions", empty)
        self._waiting: dict[Key, Suggestion] = {}

    @property
    def inbox(self) -> Inbox:
        return Inbox(self.pulse.memory, self.pulse.diary)

    async def reload(self) -> None:
        self._waiting = {(_KINDS[type(each)], each.id): each for each in await self.inbox.all()}
        self.rows.show({key: (literal(key[0], DIM), one_line(text_of(each))) for key, each in self._waiting.items()})
        await self.show_detail()

    async def fields(self, key: Key) -> Fields:
        match suggestion := self._waiting[key]:
            case Change():
                return self.change_fields(suggestion)
            case Pattern():
                return pattern_fields(suggestion, self.times.zone)
            case _:
                return await self.fact_fields(suggestion.id)

    async def keep(self, key: Key) -> None:
        await self.inbox.keep(self._waiting[key])

    async def reword(self, key: Key) -> None:
        suggestion = self._waiting[key]
        await self.write("Keep it in your own words", text_of(suggestion), partial(self.inbox.keep, suggestion))

    async def reject(self, key: Key) -> None:
        await self.inbox.reject(self._waiting[key])
