"""The pack's scheduled work. With nothing new, none of it asks a model."""

from __future__ import annotations

from pulse_tui.sdk import Pack, PulseError, Skip

from . import arrivals, simplefin, sorting
from .notifying import tell_news
from .report import last_week, report_on
from .settings import Ctx

WATCH = "money.watch"
WEEKLY = "money.weekly"
BANK = "money.bank"
_FILES_NAMED = 10

part = Pack()


@part.patrol(every="30m", time_limit="30m")
async def watch(ctx: Ctx) -> str:
    """Import statements from watched folders and mail, note bills, and warn of what they show."""
    arrived = [*await arrivals.from_folders(ctx), *await arrivals.from_mail(ctx)]
    if arrived:
        more = [f"And {len(arrived) - _FILES_NAMED} more files."] if arrived[_FILES_NAMED:] else []
        await ctx.notify("\n".join(arrived[:_FILES_NAMED] + more))
    if ctx.settings.sort_with_model and ctx.has_model:
        try:
            await sorting.sort_new(ctx)
        except PulseError as error:
            ctx.degrade(f"New payees were not sorted. {error}")
    await tell_news(ctx)
    return "\n".join(arrived)


@part.patrol(every="6h")
async def bank(ctx: Ctx) -> str:
    """Fetch new transactions through SimpleFIN."""
    if not simplefin.is_connected(ctx):
        raise Skip(*simplefin.NOT_CONNECTED)
    imported = await simplefin.fetch(ctx)
    for problem in imported.problems:
        ctx.degrade(problem)
        await ctx.notify(problem, once=f"{last_week(ctx).last:%G-%V} {problem}")
    await tell_news(ctx)
    return imported.receipt if imported.added else ""


@part.patrol(cron="0 18 * * 0")
async def weekly(ctx: Ctx) -> str:
    """Send the week's report on Sunday evening, if the statements have anything from that week."""
    week = last_week(ctx)
    if not await ctx.db.one("SELECT 1 FROM money_transactions WHERE day BETWEEN ? AND ?", *week.bounds):
        return ""
    await ctx.notify(await report_on(ctx, week), once=f"report {week.last}", can_wait=True)
    return f"Sent the report for {week}."


async def start_once(ctx: Ctx) -> str:
    """With the first statement, unless a stranger's words may have led to it. Returns a sentence if it did."""
    if ctx.outside or await ctx.cursor("started"):
        return ""
    for patrol in (WATCH, WEEKLY):
        await ctx.patrols.switch(patrol, True)
    await ctx.move_cursor("started", True)
    return f"A report will come on Sundays; `pulse patrols disable {WEEKLY}` stops it."
