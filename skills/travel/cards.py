"""The pack's cards about the day and the week."""

from __future__ import annotations

from datetime import timedelta

from pulse_tui.sdk import CardLine, Pack, ViewAction, count

from . import checking, passports, trips
from .bookings import BOOKINGS, DAY, DAY_ONLY
from .settings import Ctx
from .tools.reading import check
from .trips import Trip

AHEAD = timedelta(days=14)
"""How soon a trip has to be for Today to name it."""

part = Pack()


@part.card("Travel", order=25, actions=[ViewAction(check, "c", takes={"trip": "id"})])
async def travelling(ctx: Ctx) -> list[CardLine]:
    lines = []
    for trip in await trips.coming(ctx):
        if trip.first_day <= ctx.today() + AHEAD:
            lines += [await _trip_line(ctx, trip), *_soon(ctx, trip)]
    return lines


@part.card("Travel", order=25, weekly=True)
async def travelling_this_week(ctx: Ctx) -> list[CardLine]:
    return [await _trip_line(ctx, trip) for trip in await trips.coming(ctx) if trip.first_day <= ctx.today() + 7 * DAY]


async def _trip_line(ctx: Ctx, trip: Trip) -> CardLine:
    days = (trip.first_day - ctx.today()).days
    notes = ["under way" if days < 0 else {0: "today", 1: "tomorrow"}.get(days, f"in {days} days")]
    nights = [night for night in checking.nights_without_bed(trip) if night >= ctx.today()]
    if nights and trip.bookings:
        notes.append(f"{count(len(nights), 'night')} with no bed")
    if await passports.warnings(ctx, trip):
        notes.append("check your passport")
    return CardLine(f"{trip.name}, {trip.when(ctx.today())}", trip.ref, bool(trip.outside), note=", ".join(notes))


def _soon(ctx: Ctx, trip: Trip) -> list[CardLine]:
    """What starts today or tomorrow, by the clock of its place."""
    return [
        CardLine(
            each.title,
            BOOKINGS.ref(each.id),
            bool(each.source),
            when=f"{each.start:%a}" if each.timing == DAY_ONLY else f"{each.start:%a %H:%M}",
            note=", ".join(filter(None, (each.reference, each.seat and f"seat {each.seat}"))),
            is_deadline=each.is_journey,
        )
        for each in trip.bookings
        if each.end > ctx.now() and ctx.today() <= each.start.date() <= ctx.today() + DAY
    ]
