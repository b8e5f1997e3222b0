"""Everything in memory that waits for the person's word: suggested memories, changes to the soul, and patterns."""

from __future__ import annotations

from dataclasses import dataclass

from pulse_tui.diary.patterns import Pattern
from pulse_tui.diary.review import Diary
from pulse_tui.memory.facts import Fact, Standing
from pulse_tui.memory.memory import Memory
from pulse_tui.memory.soul import Change

Suggestion = Fact | Change | Pattern


@dataclass(frozen=True)
class Inbox:
    memory: Memory
    diary: Diary

    async def all(self) -> list[Suggestion]:
        return [
            *await self.memory.facts.with_status(Standing.INBOX),
            *await self.memory.soul.changes(status="queued"),
            *await self.diary.patterns.all(),
        ]

    async def keep(self, suggestion: Suggestion, reworded: str | None = None) -> None:
        match suggestion:
            case Fact() if reworded is None:
                await self.memory.keep(suggestion.id)
            case Fact():
                await self.memory.edit(suggestion.id, reworded or "")
            case Change():
                await self.memory.soul.accept(suggestion.id, reworded or "")
            case Pattern():
                await self.diary.patterns.confirm(suggestion.id, reworded or "")

    async def reject(self, suggestion: Suggestion) -> None:
        match suggestion:
            case Fact():
                await self.memory.put_away(suggestion.id)
            case Change():
                await self.memory.soul.reject(suggestion.id)
            case Pattern():
                await self.diary.patterns.reject(suggestion.id)


def text_of(suggestion: Suggestion) -> str:
    return (suggestion.after or suggestion.diff) if isinstance(suggestion, Change) else suggestion.text
