"""The diary's parts together, and a day or a week gathered in one place."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, timedelta

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.diary.cards import Card, Days
from pulse_tui.diary.narration import Narrator
from pulse_tui.diary.patterns import Pattern, Patterns
from pulse_tui.memory.facts import Fact, Facts, Standing
from pulse_tui.memory.reader import Reader
from pulse_tui.store.database import Database
from pulse_tui.timing.periods import Period


@dataclass(frozen=True)
class Review:
    first: date
    last: date
    cards: list[Card]
    learned: list[Fact]
    closed: list[Fact]
    inbox: list[Fact]
    patterns: list[Pattern]


class Diary:
    def __init__(self, db: Database, config: ConfigFile, reader: Reader) -> None:
        self._config = config
        self._facts = Facts(db)
        self.days = Days(db, config)
        self.patterns = Patterns(db, config)
        self.narrator = Narrator(db, config, reader, self.patterns)

    async def review(self, last: date, days: int) -> Review:
        first = last - timedelta(days - 1)
        period = Period.of_days(first, last, self._config().zone)
        return Review(
            first=first,
            last=last,
            cards=await self.days.cards(last, days),
            learned=await self._facts.learned_during(period),
            closed=await self._facts.closed_during(period),
            inbox=await self._facts.with_status(Standing.INBOX),
            patterns=await self.patterns.all(),
        )
