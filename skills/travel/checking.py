"""What needs the person before a trip. No model is asked."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import combinations

from pulse_tui.sdk import Calendar, TaskList, count, spoken, spoken_day

from . import events, passports
from .bookings import DAY, DAY_ONLY, Booking
from .places import is_same_town, plain
from .services import open_meteo
from .services.asking import Unavailable
from .settings import Ctx
from .trips import Trip

MOST_NAMED = 4
"""Of the tasks, clashes or nights in one line of a check."""
_NIGHT = time(3)
"""Whoever is travelling at this hour needs no bed."""


@dataclass
class Findings:
    lines: dict[str, str] = field(default_factory=dict)
    """By a key that stays the same while the matter does, so that it is told once."""
    unchecked: list[str] = field(default_factory=list)


async def check(ctx: Ctx, trip: Trip) -> Findings:
    findings = Findings()
    if warnings := await passports.warnings(ctx, trip):
        findings.lines["passport"] = " ".join(warnings)
    findings.lines |= _check_ins(ctx, trip)
    findings.lines |= await _clashes(ctx, trip)
    if nights := [night for night in nights_without_bed(trip) if night >= ctx.today()]:
        named = _some([spoken_day(night, ctx.today()) for night in nights])
        findings.lines["bed"] = f"No bed is booked for the {'nights' if nights[1:] else 'night'} of {named}."
    if ctx.now() < trip.leaves_at(ctx):
        findings.lines |= await _open_tasks(ctx, trip)
    await _weather(ctx, trip, findings)
    return findings


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def _check_ins(ctx: Ctx, trip: Trip) -> dict[str, str]:
    """A connecting flight is checked in with the first."""
    lines = {}
    previous: Booking | None = None
    for flight in (each for each in trip.bookings if each.kind == "flight"):
        is_connection = (
            previous and previous.reference == flight.reference and flight.starts_at - previous.end < DAY / 3
        )
        is_soon = ctx.now() < flight.end and flight.starts_at <= ctx.now() + ctx.settings.check_before
        if is_soon and not (flight.is_checked_in or is_connection):
            how = " ".join(filter(None, (flight.reference and f"Reference {flight.reference}.", flight.check_in_url)))
            lines[f"check-in {flight.id}"] = f"Check in for {flight.in_words(ctx)}, if you have not yet. {how}".strip()
        previous = flight
    return lines


async def _clashes(ctx: Ctx, trip: Trip) -> dict[str, str]:
    lines = {}
    timed = [each for each in trip.bookings if each.kind != "hotel" and each.timing != DAY_ONLY]
    for first, second in combinations(timed, 2):
        if first.ends_at and ctx.now() < second.starts_at < first.ends_at:
            lines[f"overlap {first.id} {second.id}"] = f"{second.title} starts before {first.title} is over."
    calendar = ctx.provider_of(Calendar)
    own = await events.own_events(ctx)
    back = trip.journeys[-1].end if trip.has_return else datetime.combine(trip.last_day + DAY, time(), ctx.zone)
    start = max(ctx.now(), trip.leaves_at(ctx))
    agenda = await calendar.agenda(start, back) if calendar and start < back else []
    # Other programs enter the same flight, and what is held at the destination is part of the trip.
    belonging = [*(each.number for each in trip.journeys if each.number), *trip.destinations]
    clashing = [
        f"{each.summary} ({spoken(each.start, ctx.now(), ctx.zone)})"
        for each in agenda
        if each.busy and each.id not in own and not _names_any(each.summary, belonging)
    ]
    if clashing:
        lines["clashes"] = f"While you are away, the calendar has {_some(clashing)}."
    return lines


def _names_any(text: str, names: list[str]) -> bool:
    words = f" {plain(text)} "
    return any(f" {plain(name)} " in words or (not name.isascii() and name in text) for name in names)


def nights_without_bed(trip: Trip) -> list[date]:
    """Each by the day on which it begins."""
    stays = [each for each in trip.bookings if each.kind == "hotel"]
    nights = []
    for night in (trip.first_day + DAY * number for number in range(trip.nights)):
        small_hours = datetime.combine(night + DAY, _NIGHT)
        has_bed = any(stay.start.date() <= night < stay.end.date() for stay in stays)
        begun = [each for each in trip.journeys if each.start.replace(tzinfo=None) <= small_hours + timedelta(hours=1)]
        is_travelling = bool(begun) and begun[-1].end.replace(tzinfo=None) >= small_hours
        is_back = bool(begun) and (
            is_same_town(begun[-1].to_town, trip.home) or (trip.has_return and begun == trip.journeys)
        )
        if not (has_bed or is_travelling or is_back):
            nights.append(night)
    return nights


async def _open_tasks(ctx: Ctx, trip: Trip) -> dict[str, str]:
    """Those that fall due before the person is back, those that name the place, and what is still to be packed."""
    if not (task_list := ctx.provider_of(TaskList)):
        return {}
    packing = [task for link in trip.packing_links for task in await task_list.listed(link) if not task.is_done]
    towns = list(trip.destinations)
    tasks = [
        task.text
        for task in await task_list.listed()
        if task not in packing
        and ((task.due and task.due.date() <= trip.last_day) or _names_any(f"{task.text} {task.list}", towns))
    ]
    lines = {}
    if tasks:
        lines["tasks"] = f"Still to do: {_some(tasks)}."
    if packing:
        lines["packing"] = f"{count(len(packing), 'thing')} to pack: {_some([task.text for task in packing])}."
    return lines


async def _weather(ctx: Ctx, trip: Trip, findings: Findings) -> None:
    first = max(trip.first_day, ctx.today())
    if first > min(trip.last_day, ctx.today() + open_meteo.FORECAST_REACH):
        findings.unchecked.append("There is no forecast for those days.")
        return
    for name, country in list(trip.destinations.items())[:3]:
        try:
            town = await open_meteo.town_named(ctx, name, country)
            days = await open_meteo.forecast(ctx, town) if town else {}
        except Unavailable as error:
            findings.unchecked.append(f"The weather in {name} was not checked. {error}")
            continue
        if not days:
            findings.unchecked.append(f"No forecast was found for {name}.")
        rough = [
            f"{weather.warning} on {spoken_day(day, ctx.today())}"
            for day, weather in days.items()
            if first <= day <= trip.last_day and weather.warning
        ]
        if rough:
            findings.lines[f"weather {name}"] = f"The forecast for {name} has {_some(rough)} (Open-Meteo)."
