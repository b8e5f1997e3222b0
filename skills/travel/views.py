"""The pack's views in the Desk."""

from __future__ import annotations

from collections import Counter
from typing import Any

from dateutil.relativedelta import relativedelta

from pulse_tui.sdk import Chart, Pack, Page, ViewAction, ViewField, spoken_day

from . import checking, trips
from .bookings import BOOKINGS, DAY
from .planning import wording
from .planning.plans import PLANS, Plan
from .settings import Ctx
from .tools.booked import add, correct, import_file, remove
from .tools.going import passport
from .tools.planned import change, drop, keep, plan
from .tools.reading import check, cost, show
from .trips import Trip

MOST_ON_DESK = 300
_OF_TRIP = {"trip": "id"}
_PLAN_FIELDS = {
    "place": ViewField("Town", "Lisbon"),
    "when": ViewField(example="in May, or 3 to 5 May"),
    "wishes": ViewField(example="relaxed, no museums"),
}

part = Pack()


async def _nights_away(ctx: Ctx) -> Chart:
    first = ctx.today().replace(day=1) - relativedelta(months=2)
    recent = await trips.every(ctx, since=first)
    nights = [trip.first_day + DAY * night for trip in recent for night in range(trip.nights)]
    by_month = Counter(night.replace(day=1) for night in nights if night >= first)
    return Chart("Nights away", {f"{month:%b %Y}": by_month[month] for month in sorted(by_month)[:8]})


async def _trip_page(ctx: Ctx, row: dict[str, Any]) -> Page:
    trip = await trips.named(ctx, row["id"])
    return Page(trip.name, {"When": trip.when(ctx.today())}, sections=wording.sections_of(ctx, trip))


def _trip_row(ctx: Ctx, trip: Trip) -> dict[str, object]:
    is_over = trip.last_day < ctx.today()
    lacks_bed = not is_over and bool(trip.bookings) and bool(checking.nights_without_bed(trip))
    return {
        "id": trip.id,
        "name": trip.name,
        "when": trip.when(ctx.today()),
        "booked": ", ".join(dict.fromkeys((each.label or each.kind).lower() for each in trip.bookings)),
        "state": "over" if is_over else "no bed" if lacks_bed else "planned" if trip.plans else "booked",
        "_attention": lacks_bed,
    }


@part.view(
    "Trips",
    empty="No trip yet. Confirmations in your mail appear here. p plans one.",
    detail=show,
    page=_trip_page,
    chart=_nights_away,
    filters=["state"],
    actions=[
        ViewAction(plan, "p", asks=("when", "days", "wishes"), on_row=False, fields=_PLAN_FIELDS),
        ViewAction(check, "c", takes=_OF_TRIP),
        ViewAction(keep, "e", "keep", takes=_OF_TRIP),
        ViewAction(cost, "m", takes=_OF_TRIP),
        ViewAction(drop, "x", "drop the plan", takes=_OF_TRIP),
        ViewAction(passport, "v", asks=("country", "holder"), on_row=False),
    ],
)
async def all_trips(ctx: Ctx) -> list[dict[str, object]]:
    away = [trip for trip in await trips.every(ctx) if trip.is_away]
    coming = [trip for trip in away if trip.last_day >= ctx.today()]
    past = [trip for trip in reversed(away) if trip.last_day < ctx.today()]
    return [_trip_row(ctx, trip) for trip in [*coming, *past][:MOST_ON_DESK]]


async def _booking_page(ctx: Ctx, row: dict[str, Any]) -> Page:
    booking = await BOOKINGS.get(ctx, row["id"])
    state = "cancelled" if booking.is_cancelled else ""
    fields = {"When": booking.when(ctx.today()), "State": state, **booking.details(), "From": booking.source}
    return Page(booking.title, fields)


@part.view(
    "Bookings",
    empty="Nothing is booked. i reads a confirmation, and a enters one.",
    detail=show,
    page=_booking_page,
    filters=["kind"],
    named_by="booking",
    actions=[
        ViewAction(
            add,
            "a",
            asks=("to", "until", "number", "reference"),
            on_row=False,
            fields={"when": ViewField(example="7 May 10:40, in the time of the place")},
        ),
        ViewAction(import_file, "i", on_row=False),
        ViewAction(correct, "e", asks=("until",), fields={"when": ViewField("Starts", "7 May 10:40")}),
        ViewAction(remove, "x"),
    ],
)
async def all_bookings(ctx: Ctx) -> list[dict[str, object]]:
    order = "true ORDER BY coalesce(ends_at, starts_at) < ?1, abs(starts_at - ?1) LIMIT ?2"
    return [
        {
            "id": each.id,
            "booking": each.title + (" (cancelled)" if each.is_cancelled else ""),
            "local_time": each.when(ctx.today()),
            "kind": each.kind,
            "reference": each.reference,
        }
        for each in await BOOKINGS.select(ctx, order, ctx.now(), MOST_ON_DESK)
    ]


async def _coming_plans(ctx: Ctx) -> list[Plan]:
    return await PLANS.select(ctx, "last_day >= ? ORDER BY first_day", ctx.today().isoformat())


async def _on_foot(ctx: Ctx) -> Chart:
    unit, metres = ("Miles", 1609.344) if ctx.settings.units == "imperial" else ("Kilometres", 1000)
    days = [day for each in (await _coming_plans(ctx))[:1] for day in each.content.days]
    bars = {spoken_day(each.day, ctx.today()): round(each.metres_on_foot / metres, 1) for each in days}
    return Chart(f"{unit} on foot", bars)


async def _stop_page(ctx: Ctx, row: dict[str, Any]) -> Page:
    return Page(row["stop"], {"When": row["time"], **row["_facts"]}, row["_about"])


@part.view(
    "Plans",
    empty="No day is planned. p plans some.",
    page=_stop_page,
    chart=_on_foot,
    filters=["town"],
    named_by="stop",
    actions=[
        ViewAction(plan, "p", asks=("when", "days", "wishes"), on_row=False, fields=_PLAN_FIELDS),
        ViewAction(change, "a", "add a stop", asks=("add", "day"), takes={"trip": "_plan"}),
        ViewAction(change, "m", "move", asks=("day",), takes={"trip": "_plan", "add": "stop"}),
        ViewAction(change, "x", "take out", takes={"trip": "_plan", "remove": "stop", "day": "_day"}),
    ],
)
async def all_stops(ctx: Ctx) -> list[dict[str, object]]:
    return [
        {
            "id": f"{each.id} {day.day} {stop.start:%H:%M}",
            "time": f"{spoken_day(day.day, ctx.today())} {stop.start:%H:%M}",
            "stop": stop.title,
            "town": each.town,
            "_plan": each.id,
            "_day": str(number),
            "_about": stop.sight.about,
            "_facts": {
                "Hours": stop.hours_in_words if stop.sight.name else "",
                "Way": wording.way_to(ctx, stop),
                "Address": stop.sight.address,
                "Price in the guide": stop.sight.price,
                "Source": stop.sight.source,
            },
        }
        for each in await _coming_plans(ctx)
        for number, day in enumerate(each.content.days, 1)
        for stop in day.stops
    ]
