"""The readings and workouts that are kept, and each day's figure."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from pulse_tui.sdk import Records, Table

from .measures import WEIGHT, Kind, Measure
from .settings import Ctx


@dataclass(frozen=True, slots=True)
class Reading:
    """One reading, or one source's figure for a day."""

    measure: Measure
    day: date
    time: float
    """In seconds since 1970."""
    value: float
    lower: float | None = None
    """Of a blood pressure."""
    unit: str = ""
    """The one that it was written in. `value` is in the measure's own."""
    in_bed: bool = False
    source: str = ""
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Workout:
    id: int = 0
    sport: str
    day: date
    start: datetime
    minutes: float
    km: float | None = None
    kcal: float | None = None
    heart_rate: float | None = None
    source: str
    outside: str = ""


@dataclass(frozen=True)
class Day:
    """A measure's figure for one day, from all sources."""

    day: date
    value: float
    lower: float | None
    in_bed: bool


IMPORTS = Table("health_imports", personal=[])
READINGS = Table("health_readings", personal=["measure", "source", "note"])
WORKOUTS = Records(
    "health_workouts",
    Workout,
    kind="workout",
    title="sport",
    searched=["sport"],
    personal=["sport", "source"],
    outside="outside",
    time="start",
)

# Two sources counted the same steps, so the fuller one is taken. What the person logged last stands above both.
_FULLEST = """SELECT day, value, lower, in_bed FROM (
                  SELECT *, row_number() OVER (
                      PARTITION BY day ORDER BY import IS NOT NULL, iif(import IS NULL, -id, 0), in_bed, value DESC
                  ) AS place
                  FROM health_readings WHERE measure = ? AND day BETWEEN ? AND ? AND replaced_by IS NULL)
              WHERE place = 1 ORDER BY day"""
_MEAN = """SELECT day, avg(value) AS value, avg(lower) AS lower, 0 AS in_bed FROM health_readings
           WHERE measure = ? AND day BETWEEN ? AND ? AND replaced_by IS NULL GROUP BY day ORDER BY day"""


async def days_of(ctx: Ctx, measure: Measure, first: date, last: date) -> list[Day]:
    """Oldest first, and without the days on which nothing was measured."""
    query = _FULLEST if measure.kind in (Kind.TOTAL, Kind.NIGHT) else _MEAN
    rows = await ctx.db.all(query, measure.name, first.isoformat(), last.isoformat())
    return [Day(date.fromisoformat(row["day"]), row["value"], row["lower"], bool(row["in_bed"])) for row in rows]


async def last_day_of(ctx: Ctx, measure: Measure, until: date = date.max) -> date | None:
    query = "SELECT max(day) FROM health_readings WHERE measure = ? AND day <= ?"
    day = await ctx.db.value(query, measure.name, until.isoformat())
    return date.fromisoformat(day) if day else None


async def latest_day_of(ctx: Ctx, measure: Measure) -> date | None:
    """One mistyped year must not move every chart into the future. A device further east may be a day ahead."""
    return await last_day_of(ctx, measure, ctx.today() + timedelta(days=1)) or await last_day_of(ctx, measure)


@dataclass(frozen=True)
class StoredReading:
    id: int
    day: str
    time: float
    value: float
    lower: float | None
    source: str
    note: str
    outside: str


async def readings_on(ctx: Ctx, measure: Measure, first: date, last: date) -> list[StoredReading]:
    query = """SELECT id, day, time, value, lower, source, note, outside FROM health_readings
               WHERE measure = ? AND day BETWEEN ? AND ? AND replaced_by IS NULL ORDER BY day, time, id"""
    return [StoredReading(**row) for row in await ctx.db.all(query, measure.name, first.isoformat(), last.isoformat())]


async def last_unit_of(ctx: Ctx, measure: Measure) -> str:
    query = "SELECT unit FROM health_readings WHERE measure = ? ORDER BY day DESC, time DESC, id DESC LIMIT 1"
    return str(await ctx.db.value(query, measure.name) or "")


async def last_weight(ctx: Ctx) -> float | None:
    day = await latest_day_of(ctx, WEIGHT)
    days = await days_of(ctx, WEIGHT, day, day) if day else []
    return days[0].value if days else None
