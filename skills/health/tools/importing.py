"""Importing exports."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import Claim, Effect, Pack, Result, count, one_line, spoken_day

from .. import baseline
from ..formats.cells import DateOrder
from ..formats.files import FileReader
from ..formats.tables import Options
from ..gathering import Gathered
from ..measures import plain_words
from ..merging import Merged, merge
from ..settings import Ctx, WeightUnit
from ..store import IMPORTS

CLAIMS = (Claim.OTHER, Claim.MEMORY, Claim.FILE)
"""A judge may take 'saved your weight' for any of these."""
_KINDS_NAMED = 12

part = Pack()


@part.tool(
    effect=Effect.STORE,
    silences=False,
    name="import",
    title="Import {file}",
    time_limit="2h",
    claims=CLAIMS,
    shows=(),
    undo=IMPORTS,
)
async def import_file(
    ctx: Ctx,
    file: Path,
    dates: Annotated[DateOrder | None, Field(description="How a table writes 03/04/2027.")] = None,
    weight_unit: Annotated[WeightUnit | None, Field(description="For a table that does not say.")] = None,
) -> Result:
    """Import an Apple Health export, FIT files from a watch, or a CSV file of weight, steps or sleep."""
    options = Options(ctx.zone, dates, weight_unit or ctx.settings.weight_unit)
    gathered = await FileReader(options, ctx.progress).read(file)
    merged = await merge(ctx, gathered, outside="" if ctx.typed else file.name)
    await baseline.review(ctx)
    not_kept = [one_line(plain_words(kind), 40) for kind, _ in gathered.not_kept.most_common(_KINDS_NAMED)]
    counts = {
        "records": gathered.records,
        "workouts": gathered.workouts_held,
        "added": merged.readings + merged.workouts,
        "not_kept": not_kept,
        "problems": gathered.problems,
    }
    return Result(
        counts,
        _receipt(ctx, file.name, gathered, merged),
        outside=file.name if gathered.problems or not_kept else "",
        hint=f"Pulse does not keep: {', '.join(not_kept)}." if not_kept else "",
    )


def _receipt(ctx: Ctx, name: str, gathered: Gathered, merged: Merged) -> str:
    held = f"{name} holds {count(gathered.records, 'record')} and {count(gathered.workouts_held, 'workout')}."
    skipped = " Some could not be read." if gathered.problems else ""
    if not merged.days:
        return f"{held}{skipped} Nothing was added."
    first, last = (spoken_day(day, ctx.today()) for day in (min(merged.days), max(merged.days)))
    days = f"for {first}" if first == last else f"from {first} to {last}"
    kinds = [*([count(merged.workouts, "workout")] if merged.workouts else []), *merged.measures]
    return f"{held}{skipped} Added {days}: {', '.join(kinds)}."
