"""One look at everything: read what is new, close what is settled, and offer what is ripe.

With nothing new it asks no model.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from pulse_tui.sdk import OverBudget, Pack, PulseError

from ..settings import Ctx
from . import finding, offers, settling
from .offers import Offer, State

BATCH = 8
MOST_BATCHES = 40
MOST_ANNOUNCED = 5
CHAT_GATHERS_FOR = timedelta(hours=1)
"""So that a conversation costs one request, and not one for each message."""
REPLY_TAKES = timedelta(minutes=10)
"""Until then, Pulse may still be making a task or a reminder of a message."""
RETRIES = (timedelta(minutes=10), timedelta(minutes=30), timedelta(hours=2), timedelta(hours=6))
_SETBACK = "loose ends setback"

part = Pack()


@dataclass(frozen=True)
class Step:
    """One request to the model."""

    take: Callable[[], Awaitable[None]]
    pass_over: Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class Review:
    offered: list[Offer]
    problems: list[str]


@part.lookup
async def has_work(ctx: Ctx) -> bool:
    _, retry_at = await ctx.cursor(_SETBACK, (0, 0))
    if not ctx.has_model or ctx.now().timestamp() < retry_at:
        return False
    return bool(await _next_step(ctx, 1, ctx.now() - CHAT_GATHERS_FOR) or await offers.ripe(ctx))


async def review(ctx: Ctx, *, is_asked_for: bool) -> Review:
    """Nothing is offered while mail that may settle it is unread."""
    failures, _ = await ctx.cursor(_SETBACK, (0, 0))
    chat_until = ctx.now() if is_asked_for else ctx.now() - REPLY_TAKES
    for _ in range(MOST_BATCHES):
        # After two failures it goes one by one, in case a single message is the cause.
        step = await _next_step(ctx, BATCH if failures < 2 else 1, chat_until)
        if step is None:
            return Review(await _offer_ripe(ctx, announce=not is_asked_for), [])
        try:
            await step.take()
        except PulseError as error:
            return Review([], [await _set_back(ctx, step, failures, error)])
        if failures:
            failures = 0
            await _retry_after(ctx, 0, timedelta())
    return Review([], [])


async def _next_step(ctx: Ctx, size: int, chat_until: datetime) -> Step | None:
    for unread in (await finding.unread_mail(ctx, size), await finding.unread_chat(ctx, size, chat_until)):
        if unread.writings:
            return Step(partial(finding.read, ctx, unread), partial(finding.pass_over, ctx, unread))
    if sequels := await settling.unjudged(ctx, size):
        return Step(partial(settling.judge, ctx, sequels), partial(settling.pass_over, ctx, sequels))
    return None


async def _set_back(ctx: Ctx, step: Step, failures: int, error: PulseError) -> str:
    """Returns what the person is told. A message that fails every try is passed over, lest it hold up the rest."""
    if isinstance(error, OverBudget):
        await _retry_after(ctx, failures, RETRIES[1])
    elif failures < len(RETRIES):
        await _retry_after(ctx, failures + 1, RETRIES[failures])
    else:
        await step.pass_over()
        await _retry_after(ctx, 2, RETRIES[0])
        return f"One message could not be read for loose ends, and was passed over. {error}"
    return f"Loose ends could not be looked for, and will be tried again. {error}"


async def _retry_after(ctx: Ctx, failures: int, wait: timedelta) -> None:
    await ctx.move_cursor(_SETBACK, (failures, (ctx.now() + wait).timestamp()))


async def _offer_ripe(ctx: Ctx, *, announce: bool) -> list[Offer]:
    async with ctx.db.transaction():
        now = ctx.now()
        offered = [replace(each, state=State.OFFERED, offered_at=now) for each in await offers.ripe(ctx)]
        for offer in offered:
            await ctx.db.update(offers.OFFERS.name, offer.id, state=offer.state, offered_at=now)
        if offered and announce:
            await _announce(ctx, offered)
    return offered


async def _announce(ctx: Ctx, offered: list[Offer]) -> None:
    named = offered[:MOST_ANNOUNCED]
    if len(offered) == 1:
        lines = [f"A loose end. Shall I add “{named[0].text}” to your tasks?", "", named[0].source(ctx)]
    else:
        lines = ["Loose ends. Shall I add any of these to your tasks?", ""]
        lines += [f"{number}. {each.text}. {each.source(ctx)}" for number, each in enumerate(named, 1)]
    if len(offered) > len(named):
        lines += ["", f"Today has {len(offered) - len(named)} more."]
    await ctx.notify("\n".join(lines), about=[each.line for each in named], can_wait=True)
