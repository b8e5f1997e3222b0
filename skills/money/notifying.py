"""Telling the person what new rows mean: a budget that is used up, something that was found, a bill that is paid."""

from __future__ import annotations

from contextlib import suppress
from datetime import timedelta

from pulse_tui.sdk import CardLine, Mailbox, PulseError

from . import budgets, findings
from .periods import Period
from .settings import Ctx
from .store import BILLS, FINDINGS, TRANSACTIONS

FRESH = timedelta(days=35)
"""A monthly statement is news. Last year's are not, so importing them brings no flood."""
MOST_TOLD = 5


async def tell_news(ctx: Ctx) -> None:
    await _warn_of_budgets(ctx)
    await _tell_findings(ctx)
    await _tick_off_bills(ctx)


async def _warn_of_budgets(ctx: Ctx) -> None:
    """Last month counts too, since its statement may only now have come."""
    for day in (Period.month_of(ctx.today()).before().last, ctx.today()):
        for standing in await budgets.standings(ctx, day):
            if standing.since <= day and standing.has_reached(ctx.settings.warn_at):
                opening = "Over budget." if standing.is_over else "A budget is running out."
                line = CardLine(str(standing), outside=bool(standing.outside))
                await ctx.notify(f"{opening} {line}", once=f"budget {standing.id} {day:%Y-%m}", about=[line])


async def _tell_findings(ctx: Ctx) -> None:
    told = await ctx.cursor("findings", 0)
    new = [each for each in await findings.between(ctx, ctx.today() - FRESH, ctx.today()) if each.id > told]
    if not new:
        return
    new.sort(key=lambda each: each.kind == "subscription")
    lines = [CardLine(each.reason, FINDINGS.ref(each.id), outside=True) for each in new[:MOST_TOLD]]
    more = [f"{len(new) - MOST_TOLD} more: pulse money findings"] if new[MOST_TOLD:] else []
    async with ctx.item("findings", max(each.id for each in new)):
        await ctx.notify("\n".join(["In your statements:", *map(str, lines), *more]), about=lines)


async def _tick_off_bills(ctx: Ctx) -> None:
    for bill in await BILLS.select(ctx, "paid_by NOT NULL AND NOT told"):
        payment = await TRANSACTIONS.get(ctx, bill.paid_by or 0)
        if mailbox := ctx.provider_of(Mailbox):
            with suppress(PulseError):  # the message may have been forgotten
                await mailbox.mark_done(bill.message)
        text = f"{bill.title}, was paid to {payment.payee} on {payment.day}."
        line = CardLine(text, BILLS.ref(bill.id), outside=True)
        async with ctx.db.transaction():
            await ctx.db.update(BILLS.name, bill.id, told=True)
            await ctx.notify(f"Bill paid: {line}", about=[line], can_wait=True)
