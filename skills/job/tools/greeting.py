"""Greeting recruiters on BOSS Zhipin: a few at a time, in working hours, and never twice."""

from __future__ import annotations

from pulse_tui.sdk import BadInput, Blocked, Effect, Intent, Pack, PulseError, Result, Uncertain, count

from .. import pacing, store
from ..pacing import GREETING
from ..settings import Ctx
from ..store import BOSS, POSTINGS, Posting, Stage

MOST_ROUNDS = 3
"""The patrol gives a posting up after this many greetings that failed for a reason of its own."""

part = Pack()


class Postponed(PulseError):
    """Nothing is wrong with the posting, and it will be offered again."""


async def _greetable(ctx: Ctx, id: int) -> Posting:
    posting = await POSTINGS.get(ctx, id)
    if posting.source != BOSS:
        raise BadInput(f"Posting {id} is on a public board.", f"For a note and its link, run: pulse job note {id}")
    pacing.require_boss(ctx)
    if posting.stage.rank > Stage.MATCHED.rank or await pacing.was_tried(ctx, GREETING, id):
        raise PulseError(
            f"Posting {id} has been greeted, or may have been. Pulse never greets twice.", f"See: pulse job show {id}"
        )
    return posting


async def why_not_now(ctx: Ctx) -> str:
    boss = ctx.settings.boss
    if await ctx.cursor("limit") == pacing.today(ctx):
        return "The site's limit for today is reached."
    if await pacing.sent_today(ctx, GREETING) >= boss.greetings_per_day:
        return f"Today's cap of {count(boss.greetings_per_day, 'greeting')} is reached."
    return "" if pacing.in_hours(ctx) else "It is outside working hours."


async def _require_free(ctx: Ctx) -> None:
    if hindrance := await why_not_now(ctx):
        raise Postponed(f"Not sent. {hindrance}", "Try again later.")


@part.tool(
    effect=Effect.SEND, title="Greet about posting {id}", outside_content=True, needs_resident=True, time_limit="2h"
)
async def greet(ctx: Ctx, id: int) -> Result:
    """Send a BOSS Zhipin recruiter the account's preset greeting, once the person approves. Not for a board's
    posting: use job_note."""
    try:
        return await _greet(ctx, id)
    except Uncertain:
        raise
    except (Postponed, Blocked):
        await ctx.db.write("UPDATE job_postings SET round = round + 1 WHERE id = ?", id)
        raise
    except PulseError:
        await ctx.db.write("UPDATE job_postings SET round = round + 1 WHERE id = ? AND round < ?", id, MOST_ROUNDS)
        raise


async def _greet(ctx: Ctx, id: int) -> Result:
    from ..connectors.boss.job_page import LimitReached, click_greet, open_job
    from ..connectors.boss.visit import visiting

    await _require_free(ctx)
    async with visiting(ctx) as visit:
        await pacing.pause(ctx)
        await _require_free(ctx)  # others of its batch may have gone out while it waited
        posting = await _greetable(ctx, id)
        state = await open_job(visit, posting)
        if state == "closed":
            await ctx.db.update("job_postings", id, closed=True)
            raise PulseError(f"Not sent: {posting.name} is closed.", "Find others with: pulse job list")
        if state == "known":
            await store.advance(ctx, id, Stage.GREETED, "The site shows an earlier chat.")
            raise PulseError(f"Not sent: you are in touch about {posting.name} already.", "See: pulse job threads")
        try:
            async with pacing.sending(ctx, GREETING, id):
                await click_greet(visit, posting)
        except LimitReached as error:
            async with ctx.item("limit", pacing.today(ctx)):
                await ctx.notify("BOSS Zhipin takes no more greetings today.", once=f"job limit {pacing.today(ctx)}")
            raise Postponed(error.message) from error
        except Uncertain:
            await store.move(ctx, id, posting.stage, "A greeting may have gone out, and will not be repeated.")
            raise
        await store.advance(ctx, id, Stage.GREETED, "The site confirmed the greeting.")
    return Result({"id": id, "stage": Stage.GREETED}, f"Greeted the recruiter for {posting.name}.")


@greet.inspect
async def _shown(ctx: Ctx, id: int) -> Intent:
    posting = await _greetable(ctx, id)
    facts = ", ".join(filter(None, [posting.place, posting.pay or "pay unknown"]))
    verdict = posting.reason if posting.score is None else f"Score {posting.score}: {posting.reason}"
    return Intent(
        title=f"Greet {posting.name}",
        destinations=("the recruiter of a matched job",),
        preview="\n".join(filter(None, ["Sends your account's preset greeting.", posting.name, facts, verdict])),
        fingerprint=f"{posting.name} {posting.stage}",
        must_ask="" if posting.stage is Stage.MATCHED else "it has not been judged a match",
    )
