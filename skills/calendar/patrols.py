"""The pack's scheduled work."""

from __future__ import annotations

import asyncio
from hashlib import sha256
from urllib.parse import urlsplit

from pulse_tui.sdk import (
    Pack,
    PulseError,
    count,
)

from . import reminders
from .settings import Ctx
from .tools import exporting
from .tools.briefing import briefing_text
from .tools.subscriptions import Subscription, all_subscriptions, mirror

part = Pack()


@part.patrol(every="1h")
async def refresh(ctx: Ctx) -> str:
    """Fetch subscribed calendars, and set the next reminders of repeating events."""
    changes = await asyncio.gather(*(_refreshed(ctx, each) for each in await all_subscriptions(ctx)))
    await reminders.align_all(ctx)
    if problem := await exporting.keep_current(ctx):
        ctx.degrade(problem)
    return "\n".join(filter(None, changes))


async def _refreshed(ctx: Ctx, known: Subscription) -> str:
    change = problem = ""
    try:
        answer = await ctx.fetch(known.url, private=known.private, headers=known.validators)
        if not answer.is_unchanged and sha256(answer.content).hexdigest() != known.digest:
            _, events, problems = await mirror(ctx, known, answer)
            change = f"{known.name}: {count(events, 'event')}"
            for each in problems[:5]:
                ctx.degrade(each)
    except PulseError as error:
        problem = str(error).replace(known.url.partition("?")[0], str(urlsplit(known.url).hostname))
        ctx.degrade(f"{known.name}: {problem}")
    await ctx.db.update("calendar_subscriptions", known.id, checked_at=ctx.now(), problem=problem)
    return change


@part.patrol(cron="30 7 * * *")
async def briefing(ctx: Ctx) -> str:
    """Each morning, tell the person the agenda, mail that needs them, waiting approvals and the top news."""
    if not (cards := await ctx.cards()):
        return ""
    text = briefing_text(ctx, cards)
    await ctx.notify(text, once=f"briefing {ctx.now().astimezone(ctx.zone):%F}")
    return text
