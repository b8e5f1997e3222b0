"""Making, changing, keeping and dropping a plan."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import (
    BadInput,
    Calendar,
    Call,
    Claim,
    Effect,
    Intent,
    NumberOrWords,
    Pack,
    Result,
    TaskList,
    count,
    one_line,
    words_in,
)

from .. import events, passports, trips, watching
from ..bookings import DAY
from ..places import is_same_town
from ..planning import dates, packing, page, plans, wording
from ..planning.dates import MOST_DAYS
from ..planning.gathering import Material, find_town
from ..planning.planner import Planner
from ..planning.plans import PLANS, Plan
from ..settings import Ctx
from ..trips import Trip

LONGEST_WISHES = 500
Days = Annotated[int, Field(ge=0, le=365, description="How many days.")]
Wishes = Annotated[str, Field(description="What the person asked for, such as 'relaxed, no museums'.")]
_GUIDE = "a travel guide"

part = Pack()


async def days_for(ctx: Ctx, place: str, when: str, days: int) -> tuple[list[date], str]:
    """With a sentence on how they were chosen, if the person left that open."""
    wanted = dates.wanted(ctx, when, days)
    for trip in await trips.every(ctx, since=ctx.today()):
        is_then = not when.strip() or (trip.first_day <= wanted.latest and trip.last_day >= wanted.earliest)
        is_there = any(is_same_town(place, town) for town in trip.destinations)
        if is_there and is_then and trip.bookings and not wanted.is_fixed:
            first, last = _stay_in(trip, place)
            first = max(first, ctx.today())
            length = days or max(1, min((last - first).days + 1, MOST_DAYS))
            return _days(first, length), "These are the days that you have booked."
    chosen = "" if wanted.is_fixed else "The days were chosen where your calendar is freest."
    return _days(await dates.freest(ctx, wanted), wanted.days), chosen


def _stay_in(trip: Trip, town: str) -> tuple[date, date]:
    arrivals = [each.end.date() for each in trip.journeys if is_same_town(each.to_town, town)]
    stays = [each for each in trip.bookings if each.kind == "hotel" and is_same_town(each.town, town)]
    first = min([*arrivals, *(each.start.date() for each in stays)], default=trip.first_day)
    departures = [each.start.date() for each in trip.journeys if is_same_town(each.town, town)]
    last = max([*departures, *(each.end.date() for each in stays)], default=first + DAY * (dates.USUAL_DAYS - 1))
    return first, last


def _days(first: date, length: int) -> list[date]:
    return [first + DAY * number for number in range(length)]


def _within_limit(days: list[date]) -> list[date]:
    if len(days) > MOST_DAYS:
        raise BadInput(f"A plan has at most {MOST_DAYS} days, and this has {len(days)}.", "Plan one town at a time.")
    return days


async def _replaced_by(ctx: Ctx, town: str, days: list[date]) -> Plan | None:
    overlapping = await PLANS.select(ctx, "first_day <= ? AND last_day >= ?", days[-1].isoformat(), days[0].isoformat())
    return next((each for each in overlapping if is_same_town(each.town, town)), None)


@part.tool(effect=Effect.FETCH, title="Plan a trip to {place}", claims=(Claim.OTHER, Claim.MEMORY), undo=PLANS)
async def plan(
    ctx: Ctx,
    place: Annotated[str, Field(description="The town, by its English name.")],
    when: Annotated[str, Field(description="In the person's words, such as 'in May' or '3 to 5 May'.")] = "",
    days: Days = 0,
    wishes: Wishes = "",
) -> Result:
    """Plan days in a town, with sights, meals, opening hours and walks. It books nothing. Not for fares."""
    dates.wanted(ctx, when, days)  # so that a mistake in it asks no service
    booked = {
        town: country
        for trip in await trips.every(ctx, since=ctx.today())
        for town, country in trip.destinations.items()
    }
    material = await find_town(ctx, place, booked.get(place.strip(), ""))
    chosen, how = await days_for(ctx, material.town.name, when, days)
    earlier = await _replaced_by(ctx, material.town.name, _within_limit(chosen))
    if earlier and ctx.outside and earlier != await _replaced_by(ctx, place, chosen):
        raise BadInput(
            f"Plan {earlier.id} has those days in that town.",
            "Change it with travel_change.",
            for_person="Change it with: pulse travel change",
        )
    planner = await Planner.open(ctx, material, chosen, one_line(wishes, LONGEST_WISHES))
    await planner.fill()
    saved = await plans.save(ctx, await planner.finish(), earlier)
    return await _shown(ctx, saved, [how], is_new=True)


@plan.inspect
async def _replacing(ctx: Ctx, place: str, when: str, days: int) -> Intent:
    earlier = await _replaced_by(ctx, place, (await days_for(ctx, place, when, days))[0])
    return Intent(silences=bool(earlier), preview=f"It replaces plan {earlier.id}." if earlier else "")


async def _shown(ctx: Ctx, saved: Plan, remarks: list[str], *, is_new: bool) -> Result:
    ctx.mark_outside(_GUIDE)
    trip = await trips.named(ctx, saved.id)
    if saved.is_kept:
        remarks += [*await events.align(ctx, [saved.id]), await _write_page(ctx, trip)]
    warnings = await passports.warnings(ctx, trip) if is_new else []
    where = ", ".join(dict.fromkeys(filter(None, (saved.town, saved.content.town.country_name))))
    verb = "Planned" if is_new else "The plan now has"
    summary = f"{verb} {count(len(saved.content.days), 'day')} in {where}, with {count(len(saved.places), 'stop')}."
    lacking = "Its notes say what it lacks." if saved.content.lacks else ""
    receipt = " ".join(filter(None, [summary, *remarks, lacking, *warnings]))
    hint = "" if saved.is_kept else f"For the calendar, a packing list and a page: pulse travel keep --trip {trip.id}"
    return Result(f"{receipt}\n\n{wording.as_text(ctx, trip)}", receipt, _GUIDE, hint=hint)


async def _newest_plan(ctx: Ctx) -> Plan | None:
    """Of those that are not over."""
    found = await PLANS.select(ctx, "last_day >= ? ORDER BY id DESC LIMIT 1", ctx.today().isoformat())
    return found[0] if found else None


async def _plan_named(ctx: Ctx, name: int | str) -> Plan:
    """Without a name, the one that was made last."""
    if name == "" and (newest := await _newest_plan(ctx)):
        return newest
    trip = await trips.named(ctx, name)
    if not trip.plans:
        raise BadInput(
            f"Trip {trip.id} has no plan yet.",
            "Make one with travel_plan.",
            for_person="Make one with: pulse travel plan",
        )
    return next((each for each in trip.plans if name == each.id or is_same_town(str(name), each.town)), trip.plans[0])


def _day_named(ctx: Ctx, old: Plan, words: str) -> date | None:
    """By its number in the plan, its weekday or its date."""
    days = [each.day for each in old.content.days]
    words = words.strip().lower()
    if not words:
        return None
    numbered = re.fullmatch(r"(?:day |第)?(\d\d?)天?", words)
    if numbered and 1 <= int(numbered[1]) <= len(days):
        return days[int(numbered[1]) - 1]
    names = {day: f"{day:%A %a %B %b} {day.day} {day} 周{'一二三四五六日'[day.weekday()]}" for day in days}
    for day, ordinal in zip(days, ("first 第一天", "second 第二天", "third 第三天", "fourth 第四天"), strict=False):
        names[day] += f" {ordinal}"
    names[days[-1]] += " last 最后一天"
    for day, number in zip(days, ("one", "two", "three", "four", "five", "six", "seven"), strict=False):
        names[day] += f" {number}"
    exact = [day for day, name in names.items() if words in name.lower().split()]
    if fitting := exact or ctx.named(words, names, generic="day on the morning afternoon evening"):
        return min(fitting)
    raise BadInput(f"'{words}' is not a day of the plan.", f"Give a weekday, or a number from 1 to {len(days)}.")


@part.tool(
    effect=Effect.FETCH,
    silences=True,
    title="Change a trip's plan",
    claims=(Claim.OTHER, Claim.CALENDAR),
    shows=("remove", "add", "day", "wishes"),
    undo=PLANS,
)
async def change(
    ctx: Ctx,
    trip: NumberOrWords = "",
    remove: Annotated[str, Field(description="A place to take out.")] = "",
    add: Annotated[str, Field(description="A place to put in, or to move.")] = "",
    day: Annotated[str, Field(description="The weekday for it, or the day's number.")] = "",
    wishes: Wishes = "",
    when: Annotated[str, Field(description="Other days for the whole plan.")] = "",
    days: Days = 0,
) -> Result:
    """Change a trip's plan: take a place out, put one in or move it, or redo it with new wishes. Not for bookings."""
    old = await _plan_named(ctx, trip)
    content = old.content
    only_on = _day_named(ctx, old, day) if not when else None
    chosen = [each.day for each in content.days]
    if when or days:
        wanted = dates.wanted(ctx, when or str(old.first_day), days or len(chosen))
        chosen = _within_limit(_days(await dates.freest(ctx, wanted), wanted.days))
    all_wishes = "; ".join(filter(None, (content.wishes, one_line(wishes))))[-LONGEST_WISHES:]
    material = Material(content.town) if content.town.country_name else await find_town(ctx, old.town)
    planner = await Planner.open(ctx, material, chosen, all_wishes)
    planner.unwanted = list(content.unwanted)
    if when or days or not old.places or (wishes and not (add or remove)):
        await planner.fill()
    else:
        planner.take_over(content.days)
    if remove.strip():
        planner.remove(remove.strip(), None if add else only_on)
    if add.strip():
        planner.add(add.strip(), only_on or planner.freed_day)
    saved = await plans.save(ctx, await planner.finish(), old)
    return await _shown(ctx, saved, planner.remarks, is_new=False)


@change.inspect
async def _changing(ctx: Ctx, trip: int | str) -> Intent:
    """Until it is kept, a plan is Pulse's own suggestion, so changing it takes nothing of the person's away."""
    old = await _plan_named(ctx, trip)
    return Intent(destinations=(f"plan {old.id}",), preview=old.title, silences=old.is_kept)


async def _write_page(ctx: Ctx, trip: Trip) -> str:
    name = "-".join(words_in(trip.name.lower()))[:60].strip("-") or "trip"
    path = Path(ctx.settings.folder, f"{name}-{trip.first_day}.html")
    ctx.mark_outside(trip.outside)
    written = await ctx.submit(Call("write_file", {"path": str(path), "content": page.page_of(ctx, trip)}))
    if written.status == "done":
        return f"The page to take along is {ctx.workspace / path}."
    return f"The page is not written: action {written.id} is {written.status}."


async def _pack(ctx: Ctx, trip: Trip) -> str:
    if not (task_list := ctx.provider_of(TaskList)):
        return "No task pack is on, so the packing list is only on the page."
    listed = {task.text for link in trip.packing_links for task in await task_list.listed(link)}
    items = packing.items_for(trip)
    for item in (each for each in items if each not in listed):
        await task_list.add(item, list_name=packing.list_name(trip), link=trip.ref)
    return f"The list '{packing.list_name(trip)}' has {count(len(listed | set(items)), 'thing')}."


@part.tool(
    effect=Effect.STORE,
    silences=False,
    title="Keep a trip's plan",
    claims=(Claim.CALENDAR, Claim.FILE, Claim.OTHER, Claim.MEMORY),
    undo=PLANS,
)
async def keep(ctx: Ctx, trip: NumberOrWords = "") -> Result:
    """Put a trip's plan in the calendar, make its packing list, and write a page to take along."""
    newest = await _newest_plan(ctx) if trip == "" else None
    found = await trips.named(ctx, newest.id if newest else trip)
    watch = await watching.start(ctx)
    ctx.mark_outside(found.outside)
    for each in found.plans:
        await PLANS.update(ctx, each.id, is_kept=True)
    problems = await events.align(ctx, [each.id for each in found.plans])
    stops = sum(len(each.places) for each in found.plans)
    in_calendar = f"The calendar has the plan's {count(stops, 'stop')}." if stops and not problems else ""
    if not ctx.provider_of(Calendar):
        in_calendar = "No calendar pack is on."
    sentences = [in_calendar, *problems, await _pack(ctx, found), await _write_page(ctx, found), *watch]
    receipt = " ".join(filter(None, sentences))
    return Result({"trip": found.id, "note": receipt}, receipt, found.outside)


@part.tool(
    effect=Effect.STORE, silences=True, title="Drop a trip's plan", claims=(Claim.OTHER, Claim.CALENDAR), undo=PLANS
)
async def drop(ctx: Ctx, trip: NumberOrWords) -> Result:
    """Delete a trip's whole plan, with its calendar events. Its bookings stay. For one place, use travel_change."""
    old = await _plan_named(ctx, trip)
    await PLANS.delete(ctx, old.id)
    receipt = " ".join([f"Dropped plan {old.id}. Any bookings stay.", *await events.align(ctx, [old.id])])
    return Result({"id": old.id}, receipt)


@drop.inspect
async def _dropping(ctx: Ctx, trip: int | str) -> Intent:
    return replace(await _changing(ctx, trip), silences=True)
