"""Listing, showing and checking trips, and what one cost."""

from __future__ import annotations

from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from pulse_tui.sdk import Effect, NumberOrWords, Pack, Result

from .. import checking, costs, trips
from ..bookings import BOOKINGS
from ..planning import wording
from ..settings import Ctx
from ..trips import Trip

part = Pack()


def as_row(trip: Trip) -> dict[str, Any]:
    return {
        "id": trip.id,
        "name": trip.name,
        "first_day": trip.first_day,
        "last_day": trip.last_day,
        "bookings": len(trip.bookings),
        "planned": bool(trip.plans),
    }


@part.tool(effect=Effect.READ, name="list", title="List the trips", shows=())
async def list_trips(
    ctx: Ctx,
    all: Annotated[bool, Field(description="Past ones too.")] = False,
    limit: Annotated[int, Field(ge=0, description="0 means all.")] = 0,
) -> Result:
    """List the person's coming trips. For the time of a flight or the name of a hotel, use travel_show."""
    away = [trip for trip in await trips.every(ctx) if trip.is_away] if all else await trips.coming(ctx)
    found = away[: limit or None]
    return Result([as_row(trip) for trip in found], outside=next(filter(None, (trip.outside for trip in found)), ""))


@part.tool(effect=Effect.READ, title="Show a trip", shown_as={"id": "trip"})
async def show(ctx: Ctx, id: NumberOrWords) -> Result:
    """Show a trip, named by its town: its flights, trains, hotel, seats and references, and its plan."""
    if isinstance(id, int) and (cancelled := await BOOKINGS.select(ctx, "id = ? AND is_cancelled", id)):
        return Result(f"Cancelled: {wording.booking_in_full(ctx, cancelled[0])}", outside="a booking")
    trip = await trips.named(ctx, id)
    return Result(wording.as_text(ctx, trip), outside=trip.outside)


@part.tool(effect=Effect.FETCH, title="Check a trip", claims=())
async def check(ctx: Ctx, trip: NumberOrWords = "") -> Result:
    """Say whether a trip is ready: weather, check-in, clashes, nights with no bed, open tasks and the passport."""
    found = await trips.named(ctx, trip)
    findings = await checking.check(ctx, found)
    lines = [f"- {line}" for line in findings.lines.values()] or ["Nothing needs you."]
    text = "\n".join([wording.heading_of(found, ctx.today()), *lines, *findings.unchecked])
    return Result(text, outside=found.outside or ("the calendar and tasks" if findings.lines else ""))


@part.tool(effect=Effect.READ, title="Say what a trip cost")
async def cost(ctx: Ctx, trip: NumberOrWords = "") -> Result:
    """Say what a trip cost, from the bank statements and the confirmations. Not for prices of a future trip."""
    found = await trips.named(ctx, trip, past=True)
    total = await costs.of_trip(ctx, found)
    answer = f"{wording.heading_of(found, ctx.today())}. {total.in_words()}"
    value = {
        "trip": found.id,
        "answer": answer,
        "spent": [asdict(each) for each in total.spent],
        "booked": total.booked,
    }
    return Result(answer if ctx.by_model else value | {"problems": []}, answer, found.outside)
