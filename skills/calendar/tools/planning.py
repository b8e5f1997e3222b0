"""Conflicts and free time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo
from itertools import islice, takewhile

from pulse_tui.sdk import AgendaEntry, BadInput, Effect, Pack, Result, parse_duration

from .. import store
from ..days import FirstDay, LastDay, parse_span
from ..entry import DAY, DECLINED, instant, local
from ..settings import Ctx, parse_hours
from ..store import Occurrence

LONGEST_SEARCH = 366 * DAY
"""For free time."""
CLASHES_WITHIN = 28 * DAY
"""How far ahead those of a whole series are looked for."""
MOST_CONFLICTS = 5000
_STEP = timedelta(minutes=15)

part = Pack()


@dataclass(frozen=True)
class Slot:
    start: datetime
    end: datetime
    minutes: int


def _takes_time(event: Occurrence) -> bool:
    return event.entry.busy and bool(event.entry.length) and event.own_answer != DECLINED


def _busy(events: Sequence[Occurrence]) -> list[Occurrence]:
    return [each for each in events if _takes_time(each)]


def _span(event: Occurrence, zone: tzinfo) -> tuple[datetime, datetime]:
    return instant(event.entry.start, zone), instant(event.entry.end, zone)


@part.lookup
async def agenda(ctx: Ctx, start: datetime, end: datetime) -> list[AgendaEntry]:
    return [
        AgendaEntry(
            id=each.id,
            summary=each.entry.title,
            start=instant(each.entry.start, ctx.zone),
            end=instant(each.entry.end, ctx.zone),
            all_day=each.entry.all_day,
            busy=_takes_time(each),
            outside=each.series.is_outside,
        )
        for each in await store.between(ctx, start, end)
    ]


def _overlaps(events: Sequence[Occurrence], zone: tzinfo) -> Iterator[tuple[Occurrence, Occurrence]]:
    """`events` are in order of their starts."""
    busy = _busy(events)
    for index, first in enumerate(busy):
        end = instant(first.entry.end, zone)
        for second in busy[index + 1 :]:
            if instant(second.entry.start, zone) >= end:
                break
            yield first, second


def clashing(events: Sequence[Occurrence], zone: tzinfo) -> set[str]:
    """The ids of those that overlap another. `events` are in order of their starts."""
    found: set[str] = set()
    latest: tuple[datetime, str] | None = None
    for event in _busy(events):
        start, end = _span(event, zone)
        if latest and start < latest[0]:
            found |= {latest[1], event.id}
        if not latest or end > latest[0]:
            latest = end, event.id
    return found


async def clashes(ctx: Ctx, event: Occurrence) -> list[Occurrence]:
    """The events of other series that it overlaps."""
    start, end = _span(event, ctx.zone)
    if event.series.repeats and event.entry.replaces is None:
        start = max(start, ctx.now())
        end = start + CLASHES_WITHIN
    near = [(each, *_span(each, ctx.zone)) for each in _busy(await store.between(ctx, start, end))]
    own = [(first, last) for each, first, last in near if each.series.id == event.series.id]
    return [
        each
        for each, first, last in near
        if each.series.id != event.series.id and any(first < until and since < last for since, until in own)
    ]


@part.tool(effect=Effect.READ, title="Look for conflicts")
async def conflicts(ctx: Ctx, start: FirstDay = "", end: LastDay = "") -> Result:
    """List pairs of events that overlap. Events marked as free, as most all-day ones are, overlap nothing."""
    events = await store.between(ctx, *parse_span(ctx, start, end))
    pairs = list(islice(_overlaps(events, ctx.zone), MOST_CONFLICTS + 1))
    if len(pairs) > MOST_CONFLICTS:
        raise BadInput(f"There are more than {MOST_CONFLICTS:,} conflicts.", "Ask for a shorter span.")
    rows = [
        {
            "start": local(second.entry.start, ctx.zone),
            "id": first.id,
            "summary": first.entry.summary,
            "other_id": second.id,
            "other_summary": second.entry.summary,
        }
        for first, second in pairs
    ]
    return Result(rows, outside=store.outside_among(event for pair in pairs for event in pair))


@part.tool(effect=Effect.READ, title="Look for free time", shows=("start", "end", "duration", "hours"))
async def free(
    ctx: Ctx, start: FirstDay = "", end: LastDay = "", duration: str = "30m", hours: str = "", weekends: bool = False
) -> list[Slot]:
    """List free stretches of at least `duration` in working hours, or in `hours` such as 18:00-22:00. Books nothing."""
    first, last = parse_span(ctx, start, end)
    within = parse_hours(hours) if hours else ctx.settings.hours
    return await free_slots(ctx, first, last, parse_duration(duration), within, weekends=weekends)


async def free_slots(
    ctx: Ctx, first: datetime, last: datetime, least: timedelta, hours: tuple[time, time], *, weekends: bool = False
) -> list[Slot]:
    if (last - first).days > LONGEST_SEARCH.days:
        raise BadInput("That is more than a year.", "Ask for a shorter span.")
    zone = ctx.zone
    taken = [_span(each, zone) for each in _busy(await store.between(ctx, first, last))]
    days = [first.astimezone(zone).date() + DAY * number for number in range(round((last - first) / DAY))]
    # Somebody who asks only about a weekend means it.
    if not weekends:
        days = [day for day in days if day.weekday() < 5] or days
    soonest = first - (first - ctx.now()) // _STEP * _STEP  # the next quarter of an hour
    slots = []
    for day in days:
        begin, close = (instant(datetime.combine(day, each, zone), zone) for each in hours)
        slots += [
            Slot(since.astimezone(zone), until.astimezone(zone), (until - since) // timedelta(minutes=1))
            for since, until in _gaps(max(begin, soonest), close, taken)
            if until - since >= least
        ]
    return slots


def _gaps(at: datetime, close: datetime, taken: list[tuple[datetime, datetime]]) -> Iterator[tuple[datetime, datetime]]:
    for start, end in takewhile(lambda span: span[0] < close, taken):
        yield at, start
        at = max(at, end)
    yield at, close
