"""What a model adds to day cards. Imported text reaches a hosted model only with the person's consent."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import require_person
from pulse_tui.conversations.transcript import Transcript
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput, NoModel, PulseError
from pulse_tui.core.events import EventKind
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import count, estimate_tokens, excerpt
from pulse_tui.diary.cards import Days, Story, basis_of
from pulse_tui.diary.patterns import Patterns, Quote, are_enough
from pulse_tui.memory.attempts import Attempts
from pulse_tui.memory.consolidation import Inferred, known_and_rejected, suggest_inferred
from pulse_tui.memory.reader import Reader
from pulse_tui.search.keywords import IS_TURN
from pulse_tui.store.database import Database
from pulse_tui.store.driver import IN_LIST
from pulse_tui.store.notifications import Outbox
from pulse_tui.store.state import State
from pulse_tui.timing.periods import Period
from pulse_tui.timing.scheduled_work import Report, Tick

RECENT_DAYS = 14
FEWEST_TURNS = 6
"""The patrol writes about recent days on which this much was said. Other days are written on request."""
MOST_SENT = 20_000
"""Characters of one day."""
SHORTEST_EXCERPT = 150
LONGEST_EXCERPT = 1200


class DayReading(Story):
    facts: list[Inferred] = []
    observations: list[Quote] = []


class Candidate(BaseModel):
    text: str
    evidence: list[Quote]
    against: list[Quote] = []


class Candidates(BaseModel):
    patterns: list[Candidate] = []


@dataclass(frozen=True)
class Material:
    """What the model would be given for one day."""

    day: date
    turns: list[int]
    own_turns: list[int]
    imported: bool
    marked: bool
    """It holds a reply that was written after outside content was read."""
    text: str


@dataclass(frozen=True)
class Disclosure:
    models: tuple[str, ...]
    days: list[Material]
    tokens: int
    usd: float | None


def source_of_day(day: date | str) -> str:
    return f"inferred from the diary of {day}"


class NeedsConsent(PulseError):
    exit_code = 3

    def __init__(self, models: tuple[str, ...]) -> None:
        super().__init__(
            f"Writing the diary would send imported text to {', '.join(models)}.",
            "See what, and decide: pulse diary consent",
        )


class Narrator:
    def __init__(self, db: Database, config: ConfigFile, reader: Reader, patterns: Patterns) -> None:
        self._db = db
        self._config = config
        self._reader = reader
        self._patterns = patterns
        self._diary = Days(db, config)
        self._state = State(db)

    async def unconsented(self) -> tuple[str, ...]:
        """Consent names models, so it does not pass to another that is configured later."""
        allowed = await self._state.get("diary.consent", [])
        return tuple(name for name in self._reader.hosted("extract") if name not in allowed)

    async def consent(self, *, given: bool) -> None:
        require_person("give consent")
        async with self._db.transaction():
            await self._state.set("diary.consent", self._reader.hosted("extract") if given else [])
            await self._db.emit(EventKind.MEMORY_CONSENT, given=given)

    async def disclosure(self, days: list[date]) -> Disclosure:
        if not self._reader.models("extract"):
            raise NoModel
        materials = [await self._material(day) for day in days]
        tokens = sum(estimate_tokens(each.text + _task("day")) for each in materials)
        return Disclosure(self._reader.hosted("extract"), materials, tokens, self._reader.cost("extract", tokens))

    async def unwritten(self, last: date, days: int, fewest: int = 1) -> list[date]:
        """The days whose story is missing, or was written before all of their turns were there."""
        written = {row["day"]: row["basis"] for row in await self._db.all("SELECT day, basis FROM narratives")}
        active = await self._diary.activity(last - timedelta(days - 1), last)
        return sorted(
            day
            for day, turns in active.items()
            if turns >= fewest and written.get(str(day)) != basis_of(self._config, turns)
        )

    async def write(self, day: date, caller: Caller) -> int:
        """Returns how many preferences went to the inbox."""
        material = await self._material(day)
        if material.imported and (models := await self.unconsented()):
            raise NeedsConsent(models)
        reading = await self._reader.extract("extract", DayReading, _task("day"), material.text, caller)
        async with self._db.transaction():
            if not set(material.turns) <= set((await self._material(day)).turns):
                return 0  # part of it was forgotten meanwhile
            await self._db.write(
                "INSERT OR REPLACE INTO narratives VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                str(day),
                basis_of(self._config, len(material.turns)),
                self._reader.models("extract")[0],
                material.turns,
                material.text,
                reading.model_dump(),
            )
            await self._db.emit(EventKind.MEMORY_DIARY, day=str(day))
            return await suggest_inferred(
                self._db,
                reading.facts,
                source_of_day(day),
                material.own_turns,
                outside=material.imported or material.marked,
            )

    async def find_patterns(self, caller: Caller) -> int:
        outputs = await self._db.column("SELECT output FROM narratives ORDER BY day DESC LIMIT 45")
        seen = await self._patterns.observed(
            [each for output in outputs for each in DayReading.model_validate_json(output).observations[:4]]
        )
        imported = await self._db.one(f"SELECT 1 FROM imported WHERE message {IN_LIST}", [each.turn for each in seen])
        if not are_enough(seen) or (imported and await self.unconsented()):
            return 0
        known = await self._patterns.all(None)
        case = {
            "known": [each.text for each in known[-40:]],
            "quotations": [{"turn": each.turn, "day": each.day, "quote": each.quote} for each in seen],
        }
        found = await self._reader.extract(
            "extract", Candidates, _task("patterns"), json.dumps(case, ensure_ascii=False), caller
        )
        for each in found.patterns[:2]:
            with suppress(BadInput):  # too little evidence
                await self._patterns.propose(each.text, each.evidence, each.against, "the diary")
        return len(await self._patterns.all(None)) - len(known)

    async def run(self, tick: Tick) -> Report:
        attempts = Attempts(tick)
        memo = dict(tick.memo)
        yesterday = self._diary.day_named("yesterday")
        if not self._reader.models("extract"):
            return attempts.report(memo)

        async def story(day: date) -> str:
            try:
                return f"Wrote about {day}: {count(await self.write(day, tick.caller), 'suggestion')}."
            except NeedsConsent as error:
                await Outbox(self._db).add(str(error), tick.name, once=error.message)
                return ""

        async def patterns() -> str:
            return f"Found {count(found, 'pattern')}." if (found := await self.find_patterns(tick.caller)) else ""

        for day in await self.unwritten(yesterday, RECENT_DAYS, FEWEST_TURNS):
            await attempts.make(str(day), partial(story, day))
        newest = await self._db.value("SELECT max(id) FROM narratives")
        search = f"The search for patterns after story {newest}"
        if newest != memo.get("searched") and await attempts.make(search, patterns):
            memo["searched"] = newest
        return attempts.report(memo)

    async def training_pairs(self) -> list[JsonObject]:
        """A day whose input held something that has since been forgotten has none."""
        pairs = []
        for row in await self._db.all("SELECT * FROM narratives WHERE input != '' ORDER BY day"):
            said = {"system": _task("day"), "user": row["input"], "assistant": row["output"]}
            messages = [{"role": role, "content": text} for role, text in said.items()]
            pairs.append({"day": row["day"], "model": row["model"], "messages": messages})
        return pairs

    async def _material(self, day: date) -> Material:
        """The person's words come first. On a long day each is cut shorter, and then they are thinned evenly."""
        period = Period.of_days(day, day, self._config().zone)
        sql = f"SELECT id, role, text, run FROM messages WHERE time >= ? AND time < ? AND {IS_TURN} ORDER BY time, id"
        if not (turns := await self._db.all(sql, period.start, period.end)):
            raise BadInput(f"Nothing was said on {day}.", "Name a day on which you used Pulse.")
        own = [turn for turn in turns if turn["role"] == "user"]
        following = [turn["role"] for turn in turns[1:]] + ["user"]
        answers = [
            turn for turn, then in zip(turns, following, strict=True) if turn["role"] != "user" and then == "user"
        ]
        lines: dict[int, str] = {}
        for group, room in ((own, MOST_SENT * 3 // 4), (answers, MOST_SENT // 4)):
            kept = group[:: 1 + len(group) * SHORTEST_EXCERPT // room]
            for turn in kept:
                text = excerpt(turn["text"], min(LONGEST_EXCERPT, room // len(kept)))
                lines[turn["id"]] = f"{turn['id']} {turn['role']}: {text}"
        case = await known_and_rejected(self._db) | {
            "messages": [lines[turn["id"]] for turn in turns if turn["id"] in lines]
        }
        imported = any(turn["run"] is None for turn in turns)
        return Material(
            day,
            [turn["id"] for turn in turns],
            [turn["id"] for turn in own],
            imported,
            await Transcript(self._db).any_outside([turn["id"] for turn in turns]),
            json.dumps(case, ensure_ascii=False),
        )


def _task(name: str) -> str:
    return (Path(__file__).with_name("prompts") / f"{name}.txt").read_text("utf-8")
