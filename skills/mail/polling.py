"""Checking every account, by patrol or on request."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass

from pulse_tui.sdk import BadInput, Claim, Effect, HandOver, Intent, PulseError, Result, Skip, count

from .accounts import Server
from .credentials import Refused
from .fetching import Fetch
from .filing import file_new
from .settings import MOST_NAMED, NO_ACCOUNT, Ctx, pack

PATROL = "mail.watch"
_RETRY = "Then run: pulse mail sync --retry"


@dataclass(frozen=True)
class Poll:
    added: int
    problems: list[str]
    reached_any: bool
    misconfigured: bool
    """Every account failed for a mistake in its settings."""


def _servers(ctx: Ctx) -> dict[str, Server]:
    return {name: server for name, account in ctx.settings.accounts.items() if (server := account.incoming)}


async def _refusals(ctx: Ctx) -> dict[str, str]:
    rows = await ctx.db.all("SELECT account, reason FROM mail_refusals")
    return {row["account"]: row["reason"] for row in rows if row["account"] in _servers(ctx)}


async def _check(ctx: Ctx, fetch: Fetch, server: Server, *, tell: bool) -> bool:
    if reason := (await _refusals(ctx)).get(fetch.name):
        fetch.problems.append(f"{reason} {_RETRY}")
        return False
    try:
        await fetch.run(server)
    except Refused as error:
        reason = f"{fetch.name}: {error} {fetch.account.advice}"
        fetch.problems.append(f"{reason} {_RETRY}")
        async with ctx.db.transaction():
            await ctx.db.write(
                "INSERT OR IGNORE INTO mail_refusals (account, reason) VALUES (?, ?)", fetch.name, reason
            )
            # When the last account is refused, the patrol's handover tells the person.
            if tell and len(await _refusals(ctx)) < len(_servers(ctx)):
                await ctx.notify(f"{reason} {_RETRY}")
        return False
    except PulseError as error:
        fetch.problems.append(f"{fetch.name}: {error}")
        fetch.misconfigured = isinstance(error, BadInput)
        return False
    return True


async def _poll(ctx: Ctx, *, tell: bool) -> Poll:
    servers = _servers(ctx)
    fetches = [Fetch(ctx, name, ctx.settings.accounts[name]) for name in servers]
    async with asyncio.TaskGroup() as group:
        checks = [group.create_task(_check(ctx, each, servers[each.name], tell=tell)) for each in fetches]
    problems = [*(problem for each in fetches for problem in each.problems), *await file_new(ctx)]
    added = sum(each.added for each in fetches)
    reached_any = any(each.result() for each in checks)
    return Poll(added, problems, reached_any, all(each.misconfigured for each in fetches))


@pack.tool(
    effect=Effect.STORE, silences=False, title="Check for new mail", time_limit="30m", claims=Claim.OTHER, shows=()
)
async def sync(ctx: Ctx, retry: bool = False) -> Result:
    """Fetch and sort new mail; it stays unread. Set `retry` only once the person has mended a refused password."""
    if not _servers(ctx):
        raise BadInput(*NO_ACCOUNT)
    if retry:
        await ctx.db.write("DELETE FROM mail_refusals")
    poll = await _poll(ctx, tell=False)
    if not poll.reached_any:
        raise (BadInput if poll.misconfigured else PulseError)(" ".join(poll.problems))
    if retry and any(each.name == PATROL and each.enabled for each in await ctx.patrols.states()):
        await ctx.patrols.switch(PATROL, True)  # which ends its handover
    value = {"added": poll.added, "problems": poll.problems[:MOST_NAMED]}
    return Result(value, f"{count(poll.added, 'new message')}.", outside="mail" if poll.problems else "")


@sync.inspect
async def _may_restart(ctx: Ctx, retry: bool) -> Intent:
    return Intent(schedules=retry)


@pack.patrol(every="5m", time_limit="30m")
async def watch(ctx: Ctx) -> str:
    """Fetch and sort new mail, put its dates in the calendar, and tell the person of what matters."""
    if not _servers(ctx):
        await file_new(ctx)  # imported mail that the model failed on
        raise Skip(*NO_ACCOUNT)
    # After a handover it runs only when the person asks, which is their word that the login is mended.
    if await ctx.db.one("SELECT 1 FROM mail_refusals WHERE handed_over"):
        await ctx.db.write("DELETE FROM mail_refusals WHERE handed_over")
    poll = await _poll(ctx, tell=True)
    refusals = await _refusals(ctx)
    if len(refusals) == len(_servers(ctx)):
        await ctx.db.write("UPDATE mail_refusals SET handed_over = 1")
        raise HandOver(" ".join(refusals.values()))
    if not poll.reached_any:
        raise PulseError(" ".join(poll.problems))
    for problem in poll.problems[:MOST_NAMED]:
        ctx.degrade(problem)
    return count(poll.added, "new message") if poll.added else ""


@pack.tool(effect=Effect.READ, name="accounts", title="List mail accounts")
async def list_accounts(ctx: Ctx) -> list[dict[str, object]]:
    """List the accounts in the configuration, with their servers. It does not try to log in: use mail_sync."""
    refusals = await _refusals(ctx)
    rows: list[dict[str, object]] = []
    for name, account in ctx.settings.accounts.items():
        imap, smtp = (
            each and f"{each.host}:{each.port} {each.security}" for each in (account.incoming, account.outgoing)
        )
        rows.append({"name": name, "address": account.address, "imap": imap, "smtp": smtp, "refused": name in refusals})
    return rows
