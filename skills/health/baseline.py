"""Noticing that a measure has left the person's own usual level and stayed away. It is arithmetic, with no model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median

from pulse_tui.sdk import Table

from . import store
from .measures import BLOOD_PRESSURE, RESTING_HEART_RATE, SLEEP, STEPS, WEIGHT, Kind, Measure
from .settings import Ctx
from .store import Day
from .wording import scale_of

NOTES = Table("health_notes", personal=["measure"])
_BASELINE = timedelta(weeks=8)
_FRESH = timedelta(days=7)
"""Figures that end earlier than this before today are history, and get no note."""
_SHARE_BEYOND = 0.8
_DEVIATIONS_A_MAD = 1.4826
"""For normally distributed values, the standard deviation is this many median absolute deviations."""


@dataclass(frozen=True)
class _Rule:
    amount: float = 0
    share: float = 0
    """The least shift that is worth a word: an amount in the measure's unit, or a share of the usual level."""
    days: int = 7
    least_recent: int = 5
    least_before: int = 14
    """How many days must have figures."""


_RULES = {
    SLEEP: _Rule(amount=0.75),
    RESTING_HEART_RATE: _Rule(amount=4),
    STEPS: _Rule(share=0.3),
    WEIGHT: _Rule(share=0.025, days=14, least_recent=3, least_before=4),
    BLOOD_PRESSURE: _Rule(amount=10, days=14, least_recent=5, least_before=6),
}


@dataclass(frozen=True)
class Comparison:
    """The latest days beside the eight weeks before them, each by its median."""

    measure: Measure
    recent: Sequence[Day]
    before: Sequence[Day]

    @property
    def level(self) -> float:
        return median(each.value for each in self.recent)

    @property
    def usual(self) -> float:
        return median(each.value for each in self.before)

    @property
    def is_higher(self) -> bool:
        return self.level > self.usual

    @property
    def days_beyond(self) -> int:
        """Those that lie outside the person's own scatter, on the side of the shift."""
        usual = self.usual
        scatter = _DEVIATIONS_A_MAD * median(abs(each.value - usual) for each in self.before)
        margin = max(scatter, _least_shift(self.measure, usual) / 2)
        side = 1 if self.is_higher else -1
        return sum(side * (each.value - usual) > margin for each in self.recent)

    @property
    def is_departure(self) -> bool:
        is_large = abs(self.level - self.usual) >= _least_shift(self.measure, self.usual)
        return is_large and self.days_beyond >= _SHARE_BEYOND * len(self.recent)


def _least_shift(measure: Measure, usual: float) -> float:
    return _RULES[measure].amount or _RULES[measure].share * usual


async def comparison_of(ctx: Ctx, measure: Measure) -> Comparison | None:
    """None if there are too few figures, or none that are recent."""
    rule = _RULES.get(measure)
    last = await store.last_day_of(ctx, measure, ctx.today())
    if not (rule and last and ctx.today() - last <= _FRESH):
        return None
    if measure.kind is Kind.TOTAL:
        last -= timedelta(days=1)  # the day of an export is not over
    first = last - timedelta(days=rule.days - 1)
    days = await store.days_of(ctx, measure, first - _BASELINE, last)
    # Time in bed is longer than sleep, so a new watch would look like a loss of it.
    alike = [each for each in days if each.in_bed == days[-1].in_bed]
    recent = [each for each in alike if each.day >= first]
    before = [each for each in alike if each.day < first]
    has_enough = len(recent) >= rule.least_recent and len(before) >= rule.least_before
    return Comparison(measure, recent, before) if has_enough else None


async def review(ctx: Ctx) -> None:
    """Figures change only by an import or a logged reading, so this follows those and needs no patrol."""
    if not ctx.settings.notes:
        return
    for measure in _RULES:
        if comparison := await comparison_of(ctx, measure):
            async with ctx.db.transaction():
                await _review_one(ctx, comparison)


async def _review_one(ctx: Ctx, comparison: Comparison) -> None:
    """A note stands until the level is back, or until it has had time to become the baseline."""
    measure = comparison.measure
    standing = False
    for note in await ctx.db.all("SELECT * FROM health_notes WHERE measure = ?", measure.name):
        least = _least_shift(measure, note["usual"])
        age = ctx.today() - date.fromisoformat(note["told"])
        shift = comparison.level - note["usual"]
        is_over = max(abs(shift), abs(comparison.usual - note["usual"])) < least / 4
        if is_over or age > 2 * _BASELINE:
            await ctx.db.write("DELETE FROM health_notes WHERE id = ?", note["id"])
        elif abs(shift) < least:
            standing = True  # coming back to the old level is no second departure
        elif (shift > 0) == note["is_higher"] and age <= _BASELINE:
            standing = True
    if comparison.is_departure and not standing:
        figures = {"is_higher": comparison.is_higher, "usual": comparison.usual, "told": ctx.today().isoformat()}
        await ctx.db.insert(NOTES.name, measure=measure.name, **figures)
        await ctx.notify(await note_on(ctx, comparison), can_wait=True)


async def note_on(ctx: Ctx, comparison: Comparison) -> str:
    measure = comparison.measure
    scale = await scale_of(ctx, measure)

    def typical(days: Sequence[Day]) -> str:
        lowers = [each.lower for each in days if each.lower]
        return scale.text(median(each.value for each in days), median(lowers) if lowers else None)

    subject = "time in bed" if comparison.recent[0].in_bed else "step count" if measure is STEPS else measure.name
    side = ("shorter", "longer") if measure is SLEEP else ("lower", "higher")
    return (
        f"Your {subject} has been {side[comparison.is_higher]} than usual for you on {comparison.days_beyond} of the "
        f"last {len(comparison.recent)} days measured: about {typical(comparison.recent)}, against "
        f"{typical(comparison.before)} in the eight weeks before."
    )


async def told_lately(ctx: Ctx, days: int) -> list[Comparison]:
    """The departures that were told in the last days, and still hold."""
    since = (ctx.today() - timedelta(days)).isoformat()
    told = await ctx.db.column("SELECT measure FROM health_notes WHERE told > ?", since)
    comparisons = [await comparison_of(ctx, measure) for measure in _RULES if measure.name in told]
    return [each for each in comparisons if each and each.is_departure]
