"""The pack's cards about the day and the week."""

from __future__ import annotations

from datetime import timedelta

from pulse_tui.sdk import CardLine, Pack, count

from . import baseline, store
from .labs.store import RESULTS
from .measures import BLOOD_PRESSURE, MOOD, RESTING_HEART_RATE, SLEEP, STEPS, WEIGHT
from .settings import Ctx
from .store import WORKOUTS
from .tools.reading import average_of
from .wording import length_of_time, scale_of

_ON_CARDS = (SLEEP, STEPS, RESTING_HEART_RATE, WEIGHT, BLOOD_PRESSURE, MOOD)
_WEEK = timedelta(days=7)

part = Pack()


@part.card("Health", order=70)
async def since_yesterday(ctx: Ctx) -> list[CardLine]:
    """The note on a departure is a notification, and is not said again here."""
    day = ctx.today()
    lines = []
    for measure in _ON_CARDS:
        days = await store.days_of(ctx, measure, day if measure is SLEEP else day - timedelta(1), day)
        if not days:
            continue
        scale = await scale_of(ctx, measure)
        shown = days[0] if measure is STEPS else days[-1]  # a whole day says more than a morning
        text = scale.of_day(shown) if measure is STEPS else f"{measure.label} {scale.of_day(shown)}"
        comparison = None if measure is BLOOD_PRESSURE else await baseline.comparison_of(ctx, measure)
        usual = f"usually {scale.text(comparison.usual).removesuffix(' steps')}" if comparison else ""
        lines.append(CardLine(text + ("" if shown.day == day else " yesterday"), note=usual))
    if drafts := await RESULTS.select(ctx, "NOT is_confirmed ORDER BY id"):
        lines.append(CardLine(f"{count(len(drafts), 'lab result')} to confirm", note="in the Desk"))
    return lines


@part.card("Health", order=70, weekly=True)
async def this_week(ctx: Ctx) -> list[CardLine]:
    last = ctx.today()
    first = last - _WEEK + timedelta(1)
    lines = []
    for measure in _ON_CARDS:
        shift = timedelta(measure is STEPS)  # today's are not all taken yet
        if days := await store.days_of(ctx, measure, first - shift, last - shift):
            scale = await scale_of(ctx, measure)
            before = await store.days_of(ctx, measure, first - shift - _WEEK, last - shift - _WEEK)
            note = f"{average_of(scale, before)} the week before" if before else ""
            name = "" if measure is STEPS else f"{measure.label} "
            lines.append(CardLine(f"{name}{average_of(scale, days)} on average", note=note))
    if done := await WORKOUTS.select(ctx, "day BETWEEN ? AND ?", first.isoformat(), last.isoformat()):
        lines.append(CardLine(f"{count(len(done), 'workout')}, {length_of_time(sum(each.minutes for each in done))}"))
    return lines
