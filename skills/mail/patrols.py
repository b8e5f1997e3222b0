"""The pack's scheduled work."""

from __future__ import annotations

from pulse_tui.sdk import HandOver, Pack, PulseError, Skip, count

from .filing import file_new
from .mailboxes import servers_of
from .polling import poll_accounts
from .sessions import refusals_of
from .settings import MOST_NAMED, NO_ACCOUNT, Ctx

part = Pack()


@part.patrol(every="5m", time_limit="30m")
async def watch(ctx: Ctx) -> str:
    """Fetch and sort new mail, put its dates in the calendar, and tell the person of what matters."""
    if not servers_of(ctx):
        await file_new(ctx)  # imported mail that the model failed on
        raise Skip(*NO_ACCOUNT)
    # After a handover it runs only when the person asks, which is their word that the login is mended.
    if await ctx.db.one("SELECT 1 FROM mail_refusals WHERE handed_over"):
        await ctx.db.write("DELETE FROM mail_refusals WHERE handed_over")
    poll = await poll_accounts(ctx, tell=True)
    refusals = await refusals_of(ctx)
    if len(refusals) == len(servers_of(ctx)):
        await ctx.db.write("UPDATE mail_refusals SET handed_over = 1")
        raise HandOver(" ".join(refusals.values()))
    if not (poll.reached_any or poll.handed_over):
        raise PulseError(" ".join(poll.problems))
    for problem in poll.problems[:MOST_NAMED]:
        ctx.degrade(problem)
    return count(poll.added, "new message") if poll.added else ""
