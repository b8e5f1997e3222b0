"""Keeping the calendar in line with bookings and plans. Every step may be repeated after a crash."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from hashlib import sha256

from pulse_tui.sdk import Calendar, CalendarEvent, PulseError, Table, one_line

from .bookings import BOOKINGS, DAY_ONLY, Booking, zone_named
from .planning.plans import PLANS, Plan
from .settings import Ctx

EVENTS = Table("travel_events", personal=())


@dataclass(frozen=True, kw_only=True)
class Wanted:
    summary: str
    start: date
    end: date
    """For whole days, the last."""
    zones: tuple[str, ...]
    location: str
    notes: str


def _digest(*parts: object) -> str:
    return sha256(ascii([str(each) for each in parts]).encode()).hexdigest()[:16]


def _of_booking(booking: Booking) -> dict[str, Wanted]:
    """A stay takes whole days, so that it does not count as being busy."""
    is_whole_days = booking.kind == "hotel" or booking.timing == DAY_ONLY
    notes = [f"{booking.when(booking.start.date())}, by the local clock"]
    notes += [f"{name}: {value}" for name, value in booking.details().items() if name != "Where"]
    zones = (booking.zone, booking.to_zone)
    wanted = Wanted(
        summary=booking.title,
        start=booking.start.date() if is_whole_days else booking.start,
        end=max(booking.end.date(), booking.start.date()) if is_whole_days else booking.end,
        zones=() if any(zone[0] in "+-" for zone in zones) else zones,
        location=booking.location,
        notes="\n".join(notes),
    )
    return {} if booking.is_cancelled else {"": wanted}


def _of_plan(plan: Plan) -> dict[str, Wanted]:
    zone = plan.content.town.zone
    return {
        _digest(stop.sight.name, day.day if stop.sight.is_meal else ""): Wanted(
            summary=stop.title,
            start=datetime.combine(day.day, stop.start, zone_named(zone)),
            end=datetime.combine(day.day, stop.end, zone_named(zone)),
            zones=() if zone[0] in "+-" else (zone,),
            location=", ".join(filter(None, (stop.sight.name, stop.sight.address, plan.town))),
            notes="\n".join(filter(None, (stop.sight.about, stop.hours_in_words, stop.sight.source))),
        )
        for day in (plan.content.days if plan.is_kept else ())
        for stop in day.stops
        if stop.sight.name
    }


async def own_events(ctx: Ctx) -> set[str]:
    return set(await ctx.db.column("SELECT event FROM travel_events"))


async def has_events(ctx: Ctx, owner: int) -> bool:
    return bool(await ctx.db.one("SELECT 1 FROM travel_events WHERE owner = ? AND event != ''", owner))


async def align(ctx: Ctx, owners: Collection[int], *, adding: bool = True) -> list[str]:
    """Returns what the person should know: overlaps, and what could not be done. What is over is not added."""
    if not (calendar := ctx.provider_of(Calendar)):
        return []
    remarks = []
    for owner in owners:
        wanted: dict[str, Wanted] = {}
        for booking in await BOOKINGS.select(ctx, "id = ?", owner):
            wanted = _of_booking(booking)
        for plan in await PLANS.select(ctx, "id = ?", owner):
            wanted = _of_plan(plan)
        linked = await ctx.db.column("SELECT part FROM travel_events WHERE owner = ?", owner)
        new = [part for part, each in wanted.items() if part not in linked and adding and not _is_over(ctx, each)]
        for part in [*linked, *new]:
            try:
                event = await _align_one(ctx, calendar, owner, part, wanted.get(part))
            except PulseError as error:
                remarks.append(f"The calendar was not changed: {one_line(error.message)}")
                continue
            if event and event.conflicts and not part:
                remarks.append(f"It overlaps {', '.join(event.conflicts)}.")
    return list(dict.fromkeys(remarks))


def _is_over(ctx: Ctx, wanted: Wanted) -> bool:
    return wanted.end < (ctx.now() if isinstance(wanted.end, datetime) else ctx.today())


async def _align_one(
    ctx: Ctx, calendar: Calendar, owner: int, part: str, wanted: Wanted | None
) -> CalendarEvent | None:
    """Returns the event if it has a new time."""
    own = "owner = ? AND part = ?"
    sql = "INSERT OR IGNORE INTO travel_events (owner, part, key) VALUES (?, ?, ?)"
    await ctx.db.write(sql, owner, part, f"travel-{os.urandom(12).hex()}")
    (link,) = await ctx.db.all(f"SELECT * FROM travel_events WHERE {own}", owner, part)
    if wanted is None:
        try:
            if link["event"]:
                await calendar.cancel(link["event"])
        except PulseError:
            await ctx.db.write(f"DELETE FROM travel_events WHERE {own}", owner, part)  # it is said once
            raise
        await ctx.db.write(f"DELETE FROM travel_events WHERE {own}", owner, part)
        return None
    times = _digest(wanted.start, wanted.end)
    texts = _digest(wanted.summary, wanted.location, wanted.notes)
    end = wanted.end.isoformat()
    event = None
    if not link["event"]:
        details = {"end": end, "location": wanted.location, "notes": wanted.notes}
        event = await calendar.add(
            wanted.summary, wanted.start, key=link["key"], source="travel", zones=wanted.zones, remind=None, **details
        )
    else:
        if times != link["times"]:
            event = await calendar.move(link["event"], wanted.start, end, zones=wanted.zones)
        if texts != link["texts"]:
            await calendar.edit(link["event"], summary=wanted.summary, location=wanted.location, notes=wanted.notes)
    sql = f"UPDATE travel_events SET event = ?, times = ?, texts = ? WHERE {own}"
    await ctx.db.write(sql, event.id if event else link["event"], times, texts, owner, part)
    return event


async def align_after_undo(ctx: Ctx) -> None:
    linked = await ctx.db.column("SELECT DISTINCT owner FROM travel_events")
    kept = await ctx.db.column("SELECT id FROM travel_plans WHERE is_kept")
    booked = await ctx.db.column("SELECT id FROM travel_bookings WHERE starts_at > ?", ctx.now())
    await align(ctx, sorted({*linked, *kept, *(booked if ctx.settings.calendar else ())}))
