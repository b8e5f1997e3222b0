"""A day's card. Its facts are counted from the whole local day at each reading, so it cannot shrink or go stale."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import PureWindowsPath

from pydantic import BaseModel, Field

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.core.origin import CHAT, Origin
from pulse_tui.search.keywords import IS_TURN
from pulse_tui.store.database import Database
from pulse_tui.store.driver import moment
from pulse_tui.timing.periods import Period, parse_period

_DURING = "time >= ?1 AND time < ?2"
_SPENT = "total(input_tokens + output_tokens) AS tokens, total(cost_usd) AS usd"


class Story(BaseModel):
    narrative: str = Field(min_length=1, max_length=2000)
    highlights: list[str] = Field(default=[], max_length=10)
    open_threads: list[str] = Field(default=[], max_length=10)


@dataclass(frozen=True)
class OwnWork:
    """What Pulse itself did."""

    replies: int
    actions: dict[str, int]
    patrol_runs: int
    usd: float


@dataclass(frozen=True)
class Card:
    day: date
    turns: int
    typed: int
    tokens: int
    sources: dict[str, int]
    projects: dict[str, int]
    branches: dict[str, int]
    tools: dict[str, int]
    active_hours: list[int]
    pulse: OwnWork
    story: Story | None
    written_by: str
    """The model that wrote the story."""
    story_is_current: bool


def basis_of(config: ConfigFile, turns: int) -> str:
    return f"{config().zone} {turns}"


class Days:
    def __init__(self, db: Database, config: ConfigFile) -> None:
        self._db = db
        self._config = config

    def day_named(self, words: str) -> date:
        zone = self._config().zone
        now = self._db.clock.now()
        return (parse_period(words, now, zone).start if words.strip() else now).astimezone(zone).date()

    async def activity(self, first: date, last: date) -> dict[date, int]:
        """Turns on each day that has any."""
        zone = self._config().zone
        days = Counter[date]()
        period = Period.of_days(first, last, zone)
        # Every zone's offset is a multiple of a quarter of an hour, so these buckets add up to local days.
        sql = f"""SELECT CAST(time / 900 AS INTEGER) * 900 AS at, count(*) AS turns FROM messages
                  WHERE {_DURING} AND {IS_TURN} GROUP BY 1"""
        for row in await self._db.all(sql, period.start, period.end):
            days[moment(row["at"]).astimezone(zone).date()] += row["turns"]
        return dict(days)

    async def latest_day(self) -> date:
        """The last day on which anything was said, or else today."""
        last = await self._db.value(
            f"SELECT time FROM messages WHERE time <= ? AND {IS_TURN} ORDER BY time DESC LIMIT 1", self._db.clock.now()
        )
        return moment(last).astimezone(self._config().zone).date() if last else self.day_named("")

    async def card(self, day: date) -> Card:
        zone = self._config().zone
        db = self._db
        period = Period.of_days(day, day, zone)
        span = (period.start, period.end)
        source = "(SELECT origin FROM conversations WHERE id = conversation) AS origin"
        turns = await db.all(f"SELECT time, role, {source} FROM messages WHERE {_DURING} AND {IS_TURN}", *span)
        steps = await db.all(f"SELECT time, project, branch, tools, message FROM imported WHERE {_DURING}", *span)
        # Each record of a reply repeats its usage. It counts once, on the day when the reply began.
        replies = f"""SELECT max(tokens) AS tokens FROM imported WHERE (conversation, reply) IN
                      (SELECT conversation, reply FROM imported WHERE {_DURING})
                      GROUP BY conversation, reply HAVING min(time) >= ?1"""
        (own,) = await db.all(f"SELECT {_SPENT} FROM requests WHERE {_DURING}", *span)
        done = await db.column(
            "SELECT tool FROM actions WHERE status = 'done' AND ended_at >= ? AND ended_at < ?", *span
        )
        patrols = await db.value("SELECT count(*) FROM patrol_runs WHERE started_at >= ? AND started_at < ?", *span)
        written = await db.one("SELECT basis, model, output FROM narratives WHERE day = ?", str(day))
        said = [step for step in steps if step["message"]]
        imported_tokens = await db.value(f"SELECT total(tokens) FROM ({replies})", *span)
        own_replies = sum(turn["origin"] == CHAT and turn["role"] != "user" for turn in turns)
        return Card(
            day=day,
            turns=len(turns),
            typed=sum(turn["role"] == "user" for turn in turns),
            tokens=int(own["tokens"] + imported_tokens),
            sources=_ranked([Origin(turn["origin"]).imported_from or turn["origin"] for turn in turns]),
            # A Windows path splits at either kind of slash.
            projects=_ranked([PureWindowsPath(step["project"]).name for step in said]),
            branches=_ranked([step["branch"] for step in said]),
            tools=_ranked([tool for step in steps for tool in step["tools"].split()]),
            active_hours=sorted({moment(row["time"]).astimezone(zone).hour for row in (*turns, *steps)}),
            pulse=OwnWork(own_replies, _ranked(done), patrols, own["usd"]),
            story=Story.model_validate_json(written["output"]) if written else None,
            written_by=written["model"] if written else "",
            story_is_current=bool(written and written["basis"] == basis_of(self._config, len(turns))),
        )

    async def retold(self, day: date) -> list[int]:
        """The turns from which the day's story was written."""
        return await self._db.column("SELECT value FROM narratives, json_each(turns) WHERE day = ?", str(day))

    async def cards(self, last: date, days: int) -> list[Card]:
        """Of the days that had any turns."""
        return [await self.card(day) for day in sorted(await self.activity(last - timedelta(days - 1), last))]


def _ranked(names: list[str]) -> dict[str, int]:
    return dict(sorted(Counter(filter(None, names)).items(), key=lambda pair: (-pair[1], pair[0])))
