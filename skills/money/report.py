"""A period's report as text with bars, for the terminal and for a notification."""

from __future__ import annotations

import math
from collections.abc import Mapping
from datetime import date, timedelta

from pulse_tui.sdk import count, one_line

from . import bills, budgets, findings
from .amounts import exact, shown
from .periods import ALWAYS, Period, short_day
from .settings import Ctx
from .store import IS_SPENT, TRANSACTIONS
from .totals import Total, gap_in, income_in_words, spent

MOST_BARS = 8
MOST_SHOWN = 5
_WIDTH = 12
"""Of a bar, which has to fit on a phone."""
_EIGHTHS = " ▏▎▍▌▋▊▉"


def last_week(ctx: Ctx) -> Period:
    return Period(ctx.today() - timedelta(days=6), ctx.today())


async def report_on(ctx: Ctx, period: Period) -> str:
    totals = await spent(ctx, period)
    before = {} if period == ALWAYS else {total.currency: total.units for total in await spent(ctx, period.before())}
    blocks = [[f"Money, {period}", await gap_in(ctx, period), "" if totals else "Nothing was spent."]]
    for total in totals:
        blocks.append([_headline(total, before.get(total.currency), period), *_bars(_largest(total), total.currency)])
    if totals and period.days > 1:
        currency = totals[0].currency
        heading = f"Over time, in {currency}" if totals[1:] and currency else "Over time"
        blocks.append([heading, *_bars(await _over_time(ctx, period, currency), currency)])
    if income := await income_in_words(ctx, period):
        blocks.append([f"Came in: {income}."])
    lists = {
        "Largest": await _largest_charges(ctx, period, totals),
        "Budgets": list(map(str, await budgets.standings(ctx, min(period.last, ctx.today())))),
        "Worth a look": [each.reason for each in await findings.between(ctx, period.first, period.last)],
        "Bills not seen paid": [bill.title for bill in await bills.still_open(ctx) if bill.day <= period.last],
    }
    for heading, lines in lists.items():
        more = [f"and {len(lines) - MOST_SHOWN:,} more"] if lines[MOST_SHOWN:] else []
        if lines:
            blocks.append([heading, *(f"- {line}" for line in lines[:MOST_SHOWN] + more)])
    return "\n\n".join("\n".join(filter(None, block)) for block in blocks)


def _headline(total: Total, before: int | None, period: Period) -> str:
    line = f"Spent {shown(total.units, total.currency)} in {count(total.transactions, 'transaction')}"
    if before is None:
        return f"{line}."
    earlier = f"in {period.before().first:%B}" if period.is_month else f"in the {count(period.days, 'day')} before"
    return f"{line}, against {shown(before, total.currency)} {earlier}."


def _largest(total: Total) -> dict[str, int]:
    """The rest share a bar, so that the bars add up to the total."""
    named = list(total.by_category.items())
    if len(named) <= MOST_BARS:
        return total.by_category
    return dict(named[: MOST_BARS - 1]) | {"the rest": sum(units for _, units in named[MOST_BARS - 1 :])}


def _bars(values: Mapping[str, int], currency: str | None) -> list[str]:
    figures = {name: f"{exact(units, currency):,f}" for name, units in values.items()}
    widest = max(map(len, figures.values()))
    longest = max(*values.values(), 1)
    lines = []
    for name, units in values.items():
        eighths = math.ceil(max(units, 0) * _WIDTH * 8 / longest)
        whole, part = divmod(eighths, 8)
        bar = ("█" * whole + _EIGHTHS[part]).rstrip()
        lines.append(f"{bar:{_WIDTH}} {figures[name]:>{widest}} {name}")
    return lines


async def _over_time(ctx: Ctx, period: Period, currency: str | None) -> dict[str, int]:
    """By day, week, month or year, whichever gives a few bars."""
    sql = f"""SELECT day, -sum(units) AS units FROM money_transactions
              WHERE day BETWEEN ? AND ? AND {IS_SPENT} AND currency IS ? GROUP BY day"""
    by_day = {date.fromisoformat(row["day"]): row["units"] for row in await ctx.db.all(sql, *period.bounds, currency)}
    span = Period(min(by_day), max(by_day)) if period == ALWAYS else period
    bars: dict[str, int] = {}
    for offset in range((min(span.last, max(ctx.today(), *by_day)) - span.first).days + 1):
        day = span.first + timedelta(days=offset)
        if span.days <= 10:
            name = f"{day:%a} {day.day}"
        elif span.days <= 70:
            start = day - timedelta(days=offset % 7)
            name = f"from {short_day(start)}"
        else:
            name = f"{day:%b %Y}" if span.days <= 550 else str(day.year)
        bars[name] = bars.get(name, 0) + by_day.get(day, 0)
    return bars


async def _largest_charges(ctx: Ctx, period: Period, totals: list[Total]) -> list[str]:
    if not totals:
        return []
    condition = """id IN (SELECT id FROM money_transactions INDEXED BY money_transactions_day
                          WHERE day BETWEEN ? AND ? AND kind = 'spending' AND currency IS ? ORDER BY units LIMIT 3)
                   ORDER BY units"""
    return [
        f"{shown(-each.units, each.currency)} to {one_line(each.payee, 40)} on {short_day(each.day)}"
        for each in await TRANSACTIONS.select(ctx, condition, *period.bounds, totals[0].currency)
    ]
