"""The pack's tables: events, subscriptions and the events' reminders."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import chain

from pulse_tui.sdk import BadInput, LinkedReminders, NotFound, Records, Table

from . import rules
from .entry import ACCEPTED, ANSWERS, YEARS, Entry, instant, on_day
from .formats.reading import stored
from .formats.writing import events_text, zones_of
from .series import Series
from .settings import Ctx

MOST_OCCURRENCES = 10_000
"""Of one series in one look."""
_WHERE_IDS_ARE = "List the calendar to see the ids."


@dataclass(frozen=True)
class Occurrence:
    series: Series
    entry: Entry

    @property
    def id(self) -> str:
        return self.series.id_of(self.entry)

    @property
    def own_answer(self) -> str:
        return self.series.own_answer(self.entry)

    @property
    def note(self) -> str:
        """For an invitation that the person has not accepted."""
        return "" if self.own_answer in ("", ACCEPTED) else ANSWERS[self.own_answer]


@dataclass(frozen=True)
class StoredEvent:
    """A row, which holds a whole series."""

    id: int
    subscription: int
    source: str
    ics: str
    cancelled: bool
    remind: float | None
    marked: bool
    uid: str
    calendar: int
    me: str

    @cached_property
    def series(self) -> Series:
        remind = timedelta(seconds=self.remind) if self.remind else None
        return Series(
            stored(self.ics),
            id=self.id,
            source=self.source,
            subscription=self.subscription,
            remind=remind,
            marked=self.marked,
            calendar=self.calendar,
            me=self.me,
        )

    @property
    def title(self) -> str:
        return self.series.main.title

    @property
    def start(self) -> datetime | None:
        """The first one. A whole day has no moment, and the column `starts_at` is only a bound."""
        start = self.series.main.start
        return start if isinstance(start, datetime) else None

    @property
    def text(self) -> str:
        written = ((each.summary, each.location, each.notes, each.organizer) for each in self.series.entries)
        people = (f"{each.name} {each.address}".strip() for entry in self.series.entries for each in entry.attendees)
        return "\n".join(filter(None, dict.fromkeys(chain(*written, people))))

    @property
    def is_outside(self) -> bool:
        return self.series.is_outside


EVENTS = Records(
    "calendar_events",
    StoredEvent,
    kind="event",
    title="title",
    searched=["text"],
    personal=["source", "uid"],  # and the text, which `ics` holds among the words of its format
    time="start",
    source="source",
    outside="is_outside",
    hidden="cancelled",
    shown_by="show",
)
REMINDERS = LinkedReminders("calendar_reminders", owner="event", of=EVENTS)
TABLES = (EVENTS, REMINDERS, Table("calendar_subscriptions", personal=("name", "url", "problem")))


def outside_among(events: Iterable[Occurrence]) -> str:
    """For `Result.outside`: empty if the person wrote them all."""
    return "the calendar" if any(each.series.is_outside for each in events) else ""


async def select(ctx: Ctx, condition: str, *arguments: object) -> list[Series]:
    rows = await EVENTS.select(ctx, condition, *arguments)
    return await asyncio.to_thread(lambda: [row.series for row in rows]) if rows else []


async def with_uid(ctx: Ctx, uid: str) -> Series | None:
    """An event that is in two calendars has a line break and a number after its UID in the second one's row."""
    found = await select(ctx, "subscription = 0 AND uid >= ?1 AND uid < ?1 || char(11) ORDER BY uid", uid)
    return next(iter(found), None)


def columns_of(series: Series) -> dict[str, object]:
    first, last = series.bounds
    return {
        "subscription": series.subscription,
        "uid": series.main.uid,
        "source": series.source,
        "marked": series.marked,
        "ics": events_text(series.entries),
        "zones": zones_of(series.entries),
        "starts_at": first,
        "ends_at": last,
        "cancelled": series.cancelled,
        "remind": series.remind.total_seconds() if series.remind else None,
        "calendar": series.calendar,
        "me": series.me,
    }


def as_row(series: Series) -> StoredEvent:
    return EVENTS.typed(columns_of(series) | {"id": series.id})


async def put(ctx: Ctx, columns: dict[str, object]) -> int:
    async with ctx.db.transaction():
        sql = "SELECT id FROM calendar_events WHERE subscription = ? AND uid = ?"
        if row := await ctx.db.value(sql, columns["subscription"], columns["uid"]):
            await EVENTS.update(ctx, row, **columns)
            return int(row)
        return await EVENTS.insert(ctx, **columns)


async def save(ctx: Ctx, series: Series) -> Series:
    async with ctx.db.transaction():
        columns = columns_of(series)
        if row := series.id:
            del columns["uid"]
            await EVENTS.update(ctx, row, **columns)
        else:
            row = await put(ctx, columns)
        await ctx.emit("changed", event=row)
    return replace(series, id=row)


async def between(ctx: Ctx, start: datetime, end: datetime) -> list[Occurrence]:
    """Soonest first. An invitation that is also in a subscribed calendar is there once."""
    overlapping = "starts_at < ? AND (ends_at IS NULL OR ends_at > ?) AND NOT cancelled ORDER BY subscription DESC"
    candidates = await select(ctx, overlapping, end, start)
    zone = ctx.zone

    def expand() -> list[Occurrence]:
        for series in candidates:
            _check_number(series, start, end)
        found = {
            (each.uid, instant(each.start, zone)): Occurrence(series, each)
            for series in candidates
            for each in series.between(start, end, zone)
        }
        return sorted(found.values(), key=lambda each: (instant(each.entry.start, zone), each.series.id))

    return await asyncio.to_thread(expand)


def _check_number(series: Series, start: datetime, end: datetime) -> None:
    if not series.main.rule or rules.most_within(series.main.rule, (end - start).days) <= MOST_OCCURRENCES:
        return
    first, last = series.bounds
    if rules.most_within(series.main.rule, (min(last or end, end) - max(first, start)).days) > MOST_OCCURRENCES:
        raise BadInput(f"Event {series.id} repeats too often to list over so long.", "Ask for a shorter span.")


async def find(ctx: Ctx, id: str) -> Occurrence:
    """'12' is a whole event or series, and '12@2027-01-05' one occurrence."""
    parts = re.fullmatch(r"(\d{1,15})(?:@(\d{4}-\d\d-\d\d)(T\d\d:\d\d)?)?", id.strip())
    if parts and (found := await select(ctx, "id = ?", int(parts[1]))):
        series = found[0]
        start = series.main.start
        if not parts[2]:
            return Occurrence(series, series.main)
        try:
            slot = on_day(date.fromisoformat(parts[2]), start)
            if parts[3] and isinstance(start, datetime):
                slot = datetime.fromisoformat(parts[2] + parts[3]).replace(tzinfo=start.tzinfo)
        except ValueError as error:
            raise BadInput(f"'{id}' holds a day that does not exist.", _WHERE_IDS_ARE) from error
        if slot.year in YEARS and (entry := series.at(slot)):
            return Occurrence(series, entry if series.repeats else series.main)
    raise NotFound(f"There is no event '{id}'.", _WHERE_IDS_ARE)
