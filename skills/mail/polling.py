"""Checking every account, by patrol or on request."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass

from pulse_tui.sdk import BadInput, LoginRefused, PulseError

from .accounts import Server
from .connectors.credentials import Refused
from .fetching import Fetch
from .filing import file_new
from .mailboxes import accounts_of, servers_of
from .sessions import RETRY, note_refusal, refusals_of
from .settings import Ctx


@dataclass(frozen=True)
class Poll:
    added: int
    sent: int
    """How many were new in the Sent folders."""
    problems: list[str]
    reached_any: bool
    misconfigured: bool
    """Every account failed for a mistake in its settings."""
    handed_over: bool
    """Every account waits for the person, who has been told."""


async def _check(ctx: Ctx, fetch: Fetch, server: Server, *, tell: bool) -> bool:
    if reason := (await refusals_of(ctx)).get(fetch.name):
        fetch.problems.append(f"{reason} {RETRY}")
        return False
    try:
        await fetch.run(server)
    except Refused as error:
        reason = await note_refusal(ctx, fetch.name, error, tell=tell)
        fetch.problems.append(f"{reason} {RETRY}")
        return False
    except LoginRefused as error:
        fetch.problems.append(str(error))
        fetch.handed_over = True
        return False
    except PulseError as error:
        fetch.problems.append(f"{fetch.name}: {error}")
        fetch.misconfigured = isinstance(error, BadInput)
        return False
    return True


async def poll_accounts(ctx: Ctx, *, tell: bool) -> Poll:
    servers = servers_of(ctx)
    fetches = [Fetch(ctx, name, accounts_of(ctx)[name]) for name in servers]
    async with asyncio.TaskGroup() as group:
        checks = [group.create_task(_check(ctx, each, servers[each.name], tell=tell)) for each in fetches]
    problems = [*(problem for each in fetches for problem in each.problems), *await file_new(ctx)]
    return Poll(
        added=sum(each.added for each in fetches),
        sent=sum(each.sent for each in fetches),
        problems=problems,
        reached_any=any(each.result() for each in checks),
        misconfigured=all(each.misconfigured for each in fetches),
        handed_over=all(each.handed_over for each in fetches),
    )
