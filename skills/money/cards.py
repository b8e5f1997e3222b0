"""The pack's cards about the day and the week."""

from __future__ import annotations

from datetime import date, timedelta

from pulse_tui.sdk import CardLine, Pack, one_line

from . import bills, budgets, findings
from .amounts import shown
from .periods import Period
from .report import last_week
from .settings import Ctx
from .store import BILLS, FINDINGS, TRANSACTIONS
from .totals import gap_in, spent_in_words

MOST_SHOWN = 3
_NEARLY_USED = 90

part = Pack()


@part.card("Money", order=45, empty="Import a bank statement with /start, or pulse money import FILE.")
async def this_month(ctx: Ctx) -> list[CardLine]:
    day = ctx.today()
    lines = await _spent(ctx, Period.month_of(day), f"in {day:%B}")
    for standing in await budgets.standings(ctx, day):
        if standing.has_reached(min(_NEARLY_USED, ctx.settings.warn_at)):
            lines.append(CardLine(str(standing), outside=bool(standing.outside)))
    lines += await _found(ctx, day - timedelta(days=14))
    for bill in (await bills.still_open(ctx))[-MOST_SHOWN:]:
        lines.append(CardLine(bill.title, BILLS.ref(bill.id), outside=True, note="not seen paid"))
    soon = Period(day, day + timedelta(days=2)).bounds
    for each in await findings.subscriptions(ctx):
        if soon[0] <= each.due <= soon[1]:
            text = f"{one_line(each.payee, 40)}, {shown(each.units, each.currency)}"
            when = f"{date.fromisoformat(each.due):%a}"
            lines.append(CardLine(text, TRANSACTIONS.ref(each.id), outside=True, when=when, note="expected"))
    return lines


@part.card("Money", order=45, weekly=True)
async def this_week(ctx: Ctx) -> list[CardLine]:
    week = last_week(ctx)
    return await _spent(ctx, week, "in these seven days") + await _found(ctx, week.first)


async def _spent(ctx: Ctx, period: Period, when: str) -> list[CardLine]:
    if not await ctx.db.one("SELECT 1 FROM money_transactions"):
        return []
    amounts = await spent_in_words(ctx, period)
    sentences = [f"Spent {amounts} {when}." if amounts else "", await gap_in(ctx, period)]
    return [CardLine(" ".join(filter(None, sentences)) or f"Nothing was spent {when}.")]


async def _found(ctx: Ctx, since: date) -> list[CardLine]:
    recent = [each for each in await findings.between(ctx, since, ctx.today()) if each.kind != "subscription"]
    return [CardLine(each.reason, FINDINGS.ref(each.id), outside=True) for each in recent[:MOST_SHOWN]]
