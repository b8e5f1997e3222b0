"""Logging a reading, and removing one. Both can be undone."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, Effect, NotFound, Pack, Result, count, one_line, spoken_day

from .. import baseline, store
from ..days import day_named, moment_on, refuse_vague_day, take_clock, take_day
from ..measures import MOOD, SLEEP, WEIGHT, likely_unit, measure_in
from ..sentences import is_about_sleep, plain_sentence, stated_in
from ..settings import Ctx
from ..store import READINGS, Reading
from ..wording import Scale, scale_of
from .importing import CLAIMS

LONGEST_SENTENCE = 500
_NEAR_LAST_WEIGHT = 0.2

part = Pack()


@part.tool(effect=Effect.STORE, silences=False, title="Log {text}", claims=CLAIMS, shows=(), undo=READINGS)
async def log(
    ctx: Ctx,
    text: Annotated[str, Field(description="The person's sentence, with its units and any day.")],
    day: Annotated[str, Field(description="If the sentence names none. Default: today.")] = "",
) -> Result:
    """Log a weight, blood pressure, pulse, mood or night's sleep that the person tells you."""
    readings = understood(ctx, text, day, last_weight=await store.last_weight(ctx))
    rows = []
    async with ctx.db.transaction():
        for each in readings:
            figures = {"value": each.value, "lower": each.lower, "unit": each.unit, "note": each.note}
            when = {"day": each.day.isoformat(), "time": each.time}
            number = await READINGS.insert(ctx, measure=each.measure.name, outside=ctx.outside, **when, **figures)
            rows.append({"id": number, "measure": each.measure.name, "day": each.day, "value": _in_words(each)})
    await baseline.review(ctx)
    return Result(rows, f"Logged {described(ctx, readings)}.")


def understood(ctx: Ctx, text: str, given_day: str = "", *, last_weight: float | None = None) -> list[Reading]:
    def unit_of_weight(number: float) -> str | None:
        near = (
            unit
            for unit in ("kg", "lb", "st")
            if last_weight and abs(number * WEIGHT.factors[unit] / last_weight - 1) < _NEAR_LAST_WEIGHT
        )
        return ctx.settings.weight_unit or next(near, None) or likely_unit(WEIGHT, number)

    if len(text) > LONGEST_SENTENCE:
        raise BadInput(f"That is longer than {LONGEST_SENTENCE} characters.", "Give one sentence.")
    now = ctx.now().astimezone(ctx.zone)
    sentence = plain_sentence(text)
    day, rest = take_day(sentence, now.date(), is_sleep=is_about_sleep(sentence))
    other, rest = take_day(rest, now.date(), is_sleep=is_about_sleep(sentence))
    if other and other != day:
        raise BadInput("That names two days.", "Log each day in a sentence of its own.")
    if not (day or given_day):
        refuse_vague_day(rest)
    clock, rest = take_clock(rest)
    day = day or (day_named(given_day, now.date()) if given_day else now.date())
    if day > now.date():
        raise BadInput(f"{spoken_day(day, now.date())} is still to come.", "Only what has been measured is logged.")
    time = moment_on(day, clock, now).timestamp()
    notes = {MOOD: one_line(text, LONGEST_SENTENCE)}  # the words about a mood say more than its number
    return [
        Reading(each.measure, day, time, each.value, each.lower, each.unit, note=notes.get(each.measure, ""))
        for each in stated_in(rest, unit_of_weight)
    ]


def described(ctx: Ctx, readings: list[Reading]) -> str:
    day = spoken_day(readings[0].day, ctx.today())
    is_night = all(each.measure is SLEEP for each in readings)
    figures = ", ".join(f"{each.measure.name} {_in_words(each)}".replace("steps ", "") for each in readings)
    return f"{figures} for {'the night to ' if is_night else ''}{day}"


def _in_words(reading: Reading) -> str:
    return Scale(reading.measure, reading.unit).text(reading.value, reading.lower)


@part.tool(
    effect=Effect.STORE,
    silences=True,
    title="Remove a reading of {measure}",
    claims=CLAIMS,
    shows=("day",),
    undo=READINGS,
)
async def remove(
    ctx: Ctx,
    measure: Annotated[str, Field(description="Such as weight.")],
    day: Annotated[str, Field(description="Default: the latest.")] = "",
    all: Annotated[bool, Field(description="Every reading of that day, and not only the last.")] = False,
) -> Result:
    """Remove a wrong weight, blood pressure, mood or other reading."""
    wanted = measure_in(measure)
    chosen = day_named(day, ctx.today()) if day else await store.last_day_of(ctx, wanted)
    if not (chosen and (readings := await store.readings_on(ctx, wanted, chosen, chosen))):
        message = f"There is no reading of {wanted.name}{f' for {day}' if day else ''}."
        raise NotFound(
            message,
            "Call health_show to see the days that have one.",
            for_person="See the days that have one with: pulse health show",
        )
    logged = [each for each in readings if not each.source]
    removed = readings if all else [max(logged, key=lambda each: each.id) if logged else readings[-1]]
    scale = await scale_of(ctx, wanted)
    async with ctx.db.transaction():
        for each in removed:
            await READINGS.delete(ctx, each.id)
    figures = ", ".join(scale.text(each.value, each.lower) for each in removed)
    receipt = f"Removed {wanted.name} {one_line(figures)} of {spoken_day(chosen, ctx.today())}."
    if left := len(readings) - len(removed):
        receipt += f" That day has {count(left, 'other reading')}."
    hint = "Importing its file again brings it back." if any(each.source for each in removed) else ""
    return Result({"removed": len(removed)}, receipt, hint=hint)
