"""The pack's scheduled work."""

from __future__ import annotations

import asyncio
from hashlib import sha256
from urllib.parse import urlsplit

from pulse_tui.sdk import Pack, PulseError, count

from . import reminders
from .settings import Ctx
from .tools import exporting
from .tools.briefing import briefing_of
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
    change = ""
    problem = ""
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


@part.patrol(cron="30 7 * * *", outside_content=False)
async def briefing(ctx: Ctx) -> str:
    """Each morning, tell the person their day: agenda, reminders, tasks, mail, weather, approvals and news."""
    return await _tell(ctx, "briefing", weekly=False)


@part.patrol(cron="0 18 * * 0", outside_content=False)
async def review(ctx: Ctx) -> str:
    """On Sunday evening, tell the person what they finished, what is still open, and what the next week holds."""
    return await _tell(ctx, "review", weekly=True)


async def _tell(ctx: Ctx, name: str, *, weekly: bool) -> str:
    if not (cards := await ctx.cards(weekly=weekly)):
        return ""
    if any(line.outside for card in cards for line in card.lines):
        ctx.mark_outside(f"the {name}")
    told = briefing_of(ctx, cards, weekly=weekly)
    await ctx.notify(told.text, once=f"{name} {ctx.today()}", about=told.items, can_wait=True)
    return told.text
