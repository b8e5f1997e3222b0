"""Numbers are computed: arithmetic, units, dates, and SQL over a file's tables. None of these needs approval."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Annotated

from pydantic import Field

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.registry import Skill
from pulse_tui.documents.cell_values import DateOrder, DecimalMark
from pulse_tui.documents.child_process import ChildProcess, Stopped
from pulse_tui.documents.table_queries import LONGEST_QUERY_SECONDS, query_tables
from pulse_tui.sdk import BadInput, Effect, Pack, Result
from pulse_tui.tools.calculating import arithmetic, dates, units
from pulse_tui.tools.opening import open_document

Day = Annotated[str, Field(description="YYYY-MM-DD, or today.")]

pack = Pack()
skill = Skill.built_in("calculate", pack)


@pack.tool(effect=Effect.READ, title="Work out {expression}")
async def number(
    ctx: LiveContext, expression: Annotated[str, Field(description="Such as (84.20 + 19.99) / 3, or 15% of 240.")]
) -> Result:
    """Work out arithmetic exactly. Not for a file's rows: use calculate_table."""
    understood, value = arithmetic.calculate(expression)
    return Result(value, f"{understood} = {value}")


@pack.tool(effect=Effect.READ, name="units", title="Convert {quantity} to {to}")
async def convert(
    ctx: LiveContext,
    quantity: Annotated[str, Field(description="A number with its unit, such as 5 miles.")],
    to: Annotated[str, Field(description="The unit wanted, such as km.")],
) -> Result:
    """Convert a length, weight, volume, temperature, speed or other measure. Not for currencies."""
    try:
        async with ChildProcess(LONGEST_QUERY_SECONDS) as child:
            sentence = await child.run(units.convert, quantity, to)
    except Stopped as error:
        raise BadInput(f"{quantity} could not be converted: {error.message}.") from error
    return Result(sentence, sentence)


@pack.tool(effect=Effect.READ, name="date", title="Count {add} from {start}")
async def shift(
    ctx: LiveContext,
    start: Day,
    add: Annotated[str, Field(description="Such as 45 days, -3 weeks or 10 working days.")] = "",
) -> Result:
    """Find the date and weekday that lie some time before or after a date. It schedules nothing. Not for how
    long it is until a date: use calculate_days_between."""
    moment = await asyncio.to_thread(dates.moment_of, start, ctx.now().astimezone(ctx.zone))
    sentence = dates.shifted(moment, add)
    return Result(sentence, sentence)


@pack.tool(effect=Effect.READ, title="Count from {start} to {end}")
async def days_between(ctx: LiveContext, start: Day, end: Day) -> Result:
    """Count the days, weeks and years between two dates, as for an age or a countdown."""
    now = ctx.now().astimezone(ctx.zone)
    first, last = [await asyncio.to_thread(dates.moment_of, each, now) for each in (start, end)]
    sentence = dates.between(first, last)
    return Result(sentence, sentence)


@pack.tool(effect=Effect.READ, title="Query {path}", shows=("sql",))
async def table(
    ctx: LiveContext,
    path: Path,
    sql: Annotated[str, Field(description="One SQLite SELECT on the table t. Leave it out to see the columns.")] = "",
    decimal_mark: DecimalMark | None = None,
    dates: DateOrder | None = None,
) -> Result:
    """Add up, count, average or filter the rows of a spreadsheet, a CSV file or a document's table. Changes nothing."""
    opened = await open_document(ctx, path)
    result = await query_tables(opened.document, sql, decimal_mark=decimal_mark, dates=dates)
    return Result(result.rows, result.summary, outside=opened.outside)
