"""Recurring patterns. One stays a dated hypothesis until the person confirms, rewords or rejects it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import require_person
from pulse_tui.core.errors import BadInput
from pulse_tui.core.events import EventKind
from pulse_tui.memory.facts import Draft, Facts, are_alike, checked
from pulse_tui.search.keywords import IS_TURN
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row, moment

OBSERVATIONS = 3
DAYS = 2


class Quote(BaseModel):
    turn: int
    quote: str


@dataclass(frozen=True)
class Observation:
    turn: int
    day: str
    quote: str
    against: bool


@dataclass(frozen=True)
class Pattern:
    id: int
    time: datetime
    text: str
    source: str
    evidence: list[Observation]
    status: str
    """hypothesis, confirmed or rejected."""
    fact: int | None


def are_enough(observations: Sequence[Observation]) -> bool:
    """To bear a pattern out."""
    return len(observations) >= OBSERVATIONS and len({each.day for each in observations}) >= DAYS


def _pattern(row: Row) -> Pattern:
    evidence = [Observation(**each) for each in json.loads(row["evidence"])]
    return Pattern(row["id"], moment(row["time"]), row["text"], row["source"], evidence, row["status"], row["fact"])


class Patterns:
    def __init__(self, db: Database, config: ConfigFile) -> None:
        self._db = db
        self._config = config

    async def all(self, status: str | None = "hypothesis") -> list[Pattern]:
        return [
            _pattern(row)
            for row in await self._db.all("SELECT * FROM patterns WHERE status = coalesce(?, status)", status)
        ]

    async def observed(self, quotes: Sequence[Quote], *, against: bool = False) -> list[Observation]:
        """Those that really stand in one of the person's own turns, dated from that turn."""
        found = {}
        for each in quotes:
            turn = await self._db.one(
                f"SELECT text, time FROM messages WHERE id = ? AND role = 'user' AND {IS_TURN}", each.turn
            )
            quote = " ".join(each.quote.split()).strip('"“”')[:300]
            if turn and len(quote) > 3 and quote.casefold() in " ".join(turn["text"].split()).casefold():
                found[each.turn] = Observation(
                    each.turn, f"{moment(turn['time']).astimezone(self._config().zone):%F}", quote, against
                )
        return sorted(found.values(), key=lambda each: each.day)

    async def propose(self, text: str, evidence: Sequence[Quote], against: Sequence[Quote], source: str) -> Pattern:
        """One that is like an earlier one, even a rejected one, comes back as that one."""
        text = checked(text)
        support = await self.observed(evidence)
        if not are_enough(support):
            days = len({each.day for each in support})
            needs = f"A pattern needs {OBSERVATIONS} quotations from the person's turns on {DAYS} days"
            raise BadInput(f"{needs}; {len(support)} were found word for word, on {days}.")
        turns = {each.turn for each in support}
        async with self._db.transaction():
            if await Facts(self._db).was_forgotten(text):
                raise BadInput("The person has had this forgotten.")
            for earlier in await self.all(None):
                if are_alike(text, earlier.text) or turns <= {each.turn for each in earlier.evidence}:
                    return earlier
            everything = [*support, *await self.observed(against, against=True)]
            columns = {"turns": [each.turn for each in everything], "evidence": [vars(each) for each in everything]}
            row = await self._db.insert(
                "patterns", time=self._db.clock.now(), text=text, source=source, status="hypothesis", **columns
            )
            await self._db.emit(EventKind.MEMORY_PATTERN, pattern=row)
            return await self._waiting(row)

    async def confirm(self, pattern: int, text: str = "") -> int:
        """It becomes a reflective memory, in the person's words if they give any. Returns that memory's id."""
        require_person("confirm a pattern")
        async with self._db.transaction():
            found = await self._waiting(pattern)
            fact = await Facts(self._db).save(
                Draft(text or found.text, f"pattern {pattern}, confirmed by the person", category="pattern")
            )
            await self._db.update("patterns", pattern, status="confirmed", fact=fact.id)
            return fact.id

    async def reject(self, pattern: int) -> None:
        require_person("reject a pattern")
        async with self._db.transaction():
            await self._db.update("patterns", (await self._waiting(pattern)).id, status="rejected")
            await self._db.emit(EventKind.MEMORY_PATTERN, pattern=pattern)

    async def _waiting(self, pattern: int) -> Pattern:
        if row := await self._db.one("SELECT * FROM patterns WHERE id = ? AND status = 'hypothesis'", pattern):
            return _pattern(row)
        raise BadInput(f"No pattern {pattern} is waiting.", "List them with: pulse diary patterns")
