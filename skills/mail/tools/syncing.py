"""Fetching mail on request, and listing the accounts."""

from __future__ import annotations

from pulse_tui.sdk import BadInput, Claim, Effect, Intent, Pack, PulseError, Result, count

from ..mailboxes import accounts_of, servers_of
from ..polling import poll_accounts
from ..sessions import refusals_of
from ..settings import MOST_NAMED, NO_ACCOUNT, Ctx

PATROL = "mail.watch"

part = Pack()


@part.tool(
    effect=Effect.STORE, silences=False, title="Check for new mail", time_limit="30m", claims=Claim.OTHER, shows=()
)
async def sync(ctx: Ctx, retry: bool = False) -> Result:
    """Fetch and sort new mail; it stays unread. Set `retry` only once the person has mended a refused password."""
    if not servers_of(ctx):
        raise BadInput(*NO_ACCOUNT)
    if retry:
        await ctx.db.write("DELETE FROM mail_refusals")
        for shared in ctx.accounts.values():
            await shared.accepted("mail")
    poll = await poll_accounts(ctx, tell=False)
    if not poll.reached_any:
        raise (BadInput if poll.misconfigured else PulseError)(" ".join(poll.problems))
    if retry and (patrol := await ctx.patrols.state(PATROL)) and patrol.enabled:
        await ctx.patrols.switch(PATROL, True)  # which ends its handover
    value = {"added": poll.added, "problems": poll.problems[:MOST_NAMED]}
    sent = f", and {poll.sent:,} that you sent" if poll.sent else ""
    return Result(value, f"{count(poll.added, 'new message')}{sent}.", outside="mail" if poll.problems else "")


@sync.inspect
async def _may_restart(ctx: Ctx, retry: bool) -> Intent:
    return Intent(schedules=retry)


@part.tool(effect=Effect.READ, name="accounts", title="List mail accounts")
async def list_accounts(ctx: Ctx) -> list[dict[str, object]]:
    """List the accounts in the configuration, with their servers. It does not try to log in: use mail_sync."""
    refusals = await refusals_of(ctx)
    rows: list[dict[str, object]] = []
    for name, account in accounts_of(ctx).items():
        imap, smtp = (
            each and f"{each.host}:{each.port} {each.security}" for each in (account.incoming, account.outgoing)
        )
        rows.append({"name": name, "address": account.address, "imap": imap, "smtp": smtp, "refused": name in refusals})
    return rows
