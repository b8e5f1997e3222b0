"""Keeping watch: the check before each departure, and the cost afterwards. Each matter is told once."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import timedelta
from hashlib import sha256

from pulse_tui.sdk import Call, CardLine, Effect, Pack, Result, count

from . import checking, costs, trips
from .bookings import DAY
from .settings import Ctx
from .trips import Trip

PATROL = "travel.watch"
CHECKED_AGAIN = timedelta(hours=6)
WAITS_FOR_STATEMENT = timedelta(days=60)
_WAKING_HOURS = range(7, 22)
_SETTLED = 3 * DAY
"""By then the last payments of a trip have reached the bank."""

part = Pack()


@dataclass
class Outcome:
    told: int = 0
    problems: list[str] = field(default_factory=list)


def _is_leaving(ctx: Ctx, trip: Trip) -> bool:
    """A plan with nothing booked is only an idea, until it is put in the calendar."""
    if not (trip.bookings or any(plan.is_kept for plan in trip.plans)):
        return False
    departures = [trip.leaves_at(ctx), *(each.starts_at for each in trip.journeys)]
    return any(ctx.now() < departure <= ctx.now() + ctx.settings.check_before for departure in departures)


async def _due(ctx: Ctx) -> tuple[list[Trip], list[Trip]]:
    """The trips to check, and those whose cost can now be told."""
    leaving: list[Trip] = []
    over: list[Trip] = []
    if not ctx.settings.watch:
        return leaving, over
    is_awake = ctx.now().astimezone(ctx.zone).hour in _WAKING_HOURS
    for trip in await trips.every(ctx, since=ctx.today() - WAITS_FOR_STATEMENT):
        if not trip.is_away:
            continue
        cannot_wait = timedelta() < trip.leaves_at(ctx) - ctx.now() < DAY / 2
        if _is_leaving(ctx, trip) and (is_awake or cannot_wait):
            if ctx.now().timestamp() >= await ctx.cursor(f"next check {trip.id}", 0):
                leaving.append(trip)
        elif is_awake and await _has_untold_cost(ctx, trip):
            over.append(trip)
    return leaving, over


async def _has_untold_cost(ctx: Ctx, trip: Trip) -> bool:
    if not trip.bookings or ctx.today() < trip.last_day + _SETTLED:
        return False
    return not await ctx.cursor(f"cost told {trip.id}") and (await costs.of_trip(ctx, trip)).is_whole


async def _keep_watch(ctx: Ctx) -> Outcome:
    outcome = Outcome()
    leaving, over = await _due(ctx)
    for trip in leaving:
        await _tell_findings(ctx, trip, outcome)
    for trip in over:
        heading = f"{trip.name}, {trip.when(ctx.today())}."
        text = f"{heading} {(await costs.of_trip(ctx, trip)).in_words()}"
        async with ctx.item(f"cost told {trip.id}", True):
            about = [CardLine(heading, trip.ref, outside=True)]
            await ctx.notify(text, once=f"travel cost {trip.id}", about=about, can_wait=True)
        outcome.told += 1
    return outcome


async def _tell_findings(ctx: Ctx, trip: Trip, outcome: Outcome) -> None:
    findings = await checking.check(ctx, trip)
    outcome.problems += findings.unchecked
    async with ctx.item(f"next check {trip.id}", (ctx.now() + CHECKED_AGAIN).timestamp()):
        told = await ctx.cursor(f"told {trip.id}", [])
        lines = {
            sha256(f"{key} {trip.first_day}".encode()).hexdigest()[:12]: line for key, line in findings.lines.items()
        }
        if not (new := [line for key, line in lines.items() if key not in told]):
            return
        has_left = trip.leaves_at(ctx) <= ctx.now()
        heading = f"Before you travel on from {trip.name}:" if has_left else f"Before you leave for {trip.name}:"
        async with ctx.item(f"told {trip.id}", sorted({*told, *lines})):
            text = "\n".join([heading, *(f"- {line}" for line in new), *findings.unchecked])
            await ctx.notify(text, about=[CardLine(heading, trip.ref, outside=True)])
        outcome.told += 1


@part.lookup
async def has_work(ctx: Ctx) -> bool:
    return any(await _due(ctx))


@part.tool(effect=Effect.FETCH, title="Keep watch over the trips", claims=())
async def keep_watch(ctx: Ctx) -> Result:
    """Send the notifications about trips that are due now. Not for a question about a trip: use travel_check."""
    outcome = await _keep_watch(ctx)
    receipt = f"Sent {count(outcome.told, 'notification')} about trips." if outcome.told else "No trip needs you now."
    outside = "a booking" if outcome.problems else ""
    return Result({"told": outcome.told, "problems": outcome.problems}, receipt, outside)


@part.patrol(every="30m", time_limit="5m")
async def watch(ctx: Ctx) -> str:
    """Check each trip a day before leaving, and afterwards say what it cost."""
    outcome = await _keep_watch(ctx)
    for problem in outcome.problems:
        ctx.degrade(problem)
    return count(outcome.told, "notification") if outcome.told else ""


async def start(ctx: Ctx) -> list[str]:
    """For the first trip that does not come by mail. It is asked for once, so a patrol that was stopped stays so."""
    state = await ctx.patrols.state(PATROL)
    if not ctx.settings.watch or (state and state.enabled):
        return []
    started = await ctx.submit(Call("system_start", {"name": PATROL}), dedupe="watch")
    return [f"The check before leaving waits for approval {started.id}."] if started.status == "pending" else []
