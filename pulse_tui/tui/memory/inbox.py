"""What waits for the person: suggested memories, changes to the soul, and patterns."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial

from pulse_tui.core.text import one_line
from pulse_tui.memory.diary.review import pattern_fields
from pulse_tui.memory.facts import Standing
from pulse_tui.tui.memory.shelf import Fields, Shelf
from pulse_tui.tui.memory.soul import change_fields
from pulse_tui.tui.pane import DIM, literal

Waiting = tuple[str, int]


class InboxPane(Shelf[Waiting]):
    hints = (("k", "keep"), ("e", "edit"), ("r", "reject"), ("f3", "next part"))

    def __init__(self) -> None:
        super().__init__(
            "inbox", "Nothing waits. What Pulse infers, or reads somewhere, waits here until you keep it (k)."
        )
        self._texts: dict[Waiting, str] = {}

    async def reload(self) -> None:
        memory = self.pulse.memory
        self._texts = {("memory", each.id): each.text for each in await memory.facts.with_status(Standing.INBOX)}
        self._texts |= {
            ("change", each.id): each.after or each.diff for each in await memory.soul.changes(status="queued")
        }
        self._texts |= {("pattern", each.id): each.text for each in await memory.patterns.all()}
        self.rows.show({key: (literal(key[0], DIM), one_line(text)) for key, text in self._texts.items()})
        await self.show_detail()

    async def fields(self, key: Waiting) -> Fields:
        memory, zone, (kind, number) = self.pulse.memory, self.pulse.config().zone, key
        if kind == "change":
            return [
                field
                for each in await memory.soul.changes()
                if each.id == number
                for field in change_fields(each, zone)
            ]
        if kind == "pattern":
            return [
                field
                for each in await memory.patterns.all()
                if each.id == number
                for field in pattern_fields(each, zone)
            ]
        return await self.fact_fields(number)

    async def press(self, letter: str, key: Waiting | None) -> None:
        if key is None:
            return
        memory, (kind, number) = self.pulse.memory, key
        verbs: dict[str, tuple[Callable[..., Awaitable[object]], ...]] = {
            "memory": (memory.keep, memory.edit, memory.put_away),
            "change": (memory.soul.accept, memory.soul.accept, memory.soul.reject),
            "pattern": (memory.patterns.confirm, memory.patterns.confirm, memory.patterns.reject),
        }
        keep, reword, reject = verbs[kind]
        if letter == "e":
            await self.edit("Keep it in your own words", self._texts[key], partial(reword, number))
        else:
            await (keep if letter == "k" else reject)(number)
