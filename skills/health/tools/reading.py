"""Answering questions about measures and workouts. Every figure is worked out here, and none by a model."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta
from statistics import fmean
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import Effect, Pack, Result, count, spoken_day

from .. import baseline, store
from ..days import Period, period_named
from ..measures import DISTANCE, MEASURES, SLEEP, Kind, measure_in
from ..settings import Ctx
from ..store import WORKOUTS, Day
from ..wording import Scale, length_of_time, scale_of, workout_figures

MOST_DAYS_FOR_MODEL = 14
"""Of a longer period, a model is given the summary and only the latest days."""
NOTHING_YET = "There are no readings yet. Import an export, or log one."
PeriodWords = Annotated[str, Field(description="Such as yesterday, last week, 30 days or March.")]

part = Pack()


@part.tool(effect=Effect.READ, name="list")
async def overview(ctx: Ctx) -> Result:
    """Sum up the person's health figures: the latest of each, and its recent average."""
    rows = []
    for measure in MEASURES.values():
        if last := await store.latest_day_of(ctx, measure):
            scale = await scale_of(ctx, measure)
            days = await store.days_of(ctx, measure, last - timedelta(27), last)
            week = [each for each in days if each.day > last - timedelta(7)]
            figures = {"latest": scale.of_day(days[-1]), "day": last}
            averages = {"week_average": average_of(scale, week), "four_week_average": average_of(scale, days)}
            rows.append({"measure": measure.name, **figures, **averages})
    return Result(rows, "" if rows else NOTHING_YET)


def average_of(scale: Scale, days: Sequence[Day]) -> str:
    lowers = [each.lower for each in days if each.lower]
    return scale.text(fmean(each.value for each in days), fmean(lowers) if lowers else None)


@part.tool(effect=Effect.READ)
async def show(
    ctx: Ctx,
    measure: Annotated[str, Field(description="Such as sleep, steps, weight, blood pressure or mood.")],
    period: PeriodWords = "",
) -> Result:
    """Say how the person's sleep, steps, heart rate, weight, blood pressure or mood has been."""
    wanted = measure_in(measure)
    if not (last := await store.latest_day_of(ctx, wanted)):
        return Result([], f"There is no reading of {wanted.name} yet.")
    asked = (
        period_named(period, ctx.today(), is_sleep=wanted is SLEEP) if period else Period(last - timedelta(13), last)
    )
    scale = await scale_of(ctx, wanted)
    if not (days := await store.days_of(ctx, wanted, asked.first, asked.last)):
        latest = f"{scale.of_day((await store.days_of(ctx, wanted, last, last))[0])} on {spoken_day(last, ctx.today())}"
        return Result([], f"There is no reading of {wanted.name} {_when(ctx, asked)}. The latest is {latest}.")
    shown = days[-MOST_DAYS_FOR_MODEL:] if ctx.by_model else days
    readings = await store.readings_on(ctx, wanted, shown[0].day, shown[-1].day)
    noted = [each for each in readings if each.note]
    rows = [
        {"day": day.day, "value": scale.number(day.value), "unit": scale.unit}
        | ({"diastolic": round(day.lower, 1)} if day.lower else {})
        | ({"in_bed": True} if day.in_bed else {})
        | (
            {"note": note}
            if (note := "; ".join(each.note for each in noted if each.day == day.day.isoformat()))
            else {}
        )
        for day in shown
    ]
    outside = next((each.outside for each in noted if each.outside), "")
    return Result(rows, await _summary(ctx, scale, asked, days), outside=outside)


def _when(ctx: Ctx, period: Period) -> str:
    first, last = (spoken_day(day, ctx.today()) for day in (period.first, period.last))
    return f"on {first}" if first == last else f"from {first} to {last}"


async def _summary(ctx: Ctx, scale: Scale, period: Period, days: list[Day]) -> str:
    measure = scale.measure
    latest = f"{scale.of_day(days[-1])} on {spoken_day(days[-1].day, ctx.today())}"
    if len(days) == 1:
        return f"{measure.label}: {latest}."
    low, high = (scale.of_day(extreme(days, key=lambda day: day.value)) for extreme in (min, max))
    span = _when(ctx, Period(days[0].day, days[-1].day))
    sentences = [
        f"{measure.label} {span}: {average_of(scale, days)} on average over {count(len(days), 'day')} measured.",
        f"The lowest was {low}, the highest {high}, and the latest {latest}.",
    ]
    if measure.kind is Kind.TOTAL:
        sentences.append(f"The total is {scale.text(sum(each.value for each in days))}.")
    if before := await store.days_of(ctx, measure, period.before.first, period.before.last):
        sentences.append(f"In the {period.days} days before, the average was {average_of(scale, before)}.")
    comparison = await baseline.comparison_of(ctx, measure)
    if comparison and comparison.is_departure and period.last >= comparison.recent[-1].day:
        sentences.append(await baseline.note_on(ctx, comparison))
    return " ".join(sentences)


@part.tool(effect=Effect.READ)
async def workouts(ctx: Ctx, period: PeriodWords = "30 days") -> Result:
    """List the person's runs, rides, swims and other recorded workouts, with their totals."""
    asked = period_named(period or "30 days", ctx.today())
    found = await WORKOUTS.select(ctx, "day BETWEEN ? AND ? ORDER BY start", str(asked.first), str(asked.last))
    if not found:
        last = await WORKOUTS.select(ctx, "true ORDER BY start DESC LIMIT 1")
        latest = f" The latest was on {spoken_day(last[0].day, ctx.today())}." if last else ""
        return Result([], f"There is no workout {_when(ctx, asked)}.{latest}")
    totals = []
    for sport in dict.fromkeys(each.sport for each in found):
        own = [each for each in found if each.sport == sport]
        km = sum(each.km or 0 for each in own)
        distance = f", {Scale(DISTANCE, ctx.settings.distance_unit).text(km)}" if km else ""
        totals.append(
            f"{sport} {count(len(own), 'time')}, {length_of_time(sum(each.minutes for each in own))}{distance}"
        )
    shown = found[-MOST_DAYS_FOR_MODEL:] if ctx.by_model else found
    rows = [{"id": each.id, "day": each.day, "sport": each.sport, **workout_figures(ctx, each)} for each in shown]
    outside = next((each.outside for each in found if each.outside), "")
    return Result(rows, f"{count(len(found), 'workout')}: {'; '.join(totals)}.", outside=outside)
