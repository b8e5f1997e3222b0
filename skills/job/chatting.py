"""The patrol that works out what each recruiter's message needs, and offers that."""

from __future__ import annotations

from datetime import datetime

from pulse_tui.sdk import Call, OverBudget, PulseError, count, one_line

from . import caution, pacing, postings, threads
from .answering import LONGEST_REPLY, card, reply, send_resume
from .boss.facts import Facts
from .caution import Reading
from .interviews import book
from .postings import Stage
from .pulling import pull_unread
from .settings import Ctx, pack
from .threads import Thread

MOST_FAILURES = 3
"""After this many runs in which the model could not read a message, it is left to the person."""
_STAGES = {"interview": Stage.INTERVIEW, "offer": Stage.OFFER, "rejection": Stage.REJECTED}


@pack.patrol(every="15m", hours="08:00-21:00", time_limit="2h")
async def chat(ctx: Ctx) -> str:
    """Read recruiters' messages on BOSS Zhipin, and offer an answer to each."""
    await pacing.skip_unless_ready(ctx)
    _, problems = await pull_unread(ctx)
    for problem in problems:
        ctx.degrade(problem)
    stored = await threads.select(ctx, "true ORDER BY id")
    due = [each for each in stored if each.is_waiting and each.handled != each.position]
    for each in due:
        await pacing.skip_unless_ready(ctx)
        if await _handle(ctx, each):
            await ctx.db.update("job_threads", each.id, handled=each.position, failures=0)
    return f"{count(len(due), 'thread')} with news" if due else ""


async def _handle(ctx: Ctx, thread: Thread) -> bool:
    """Returns whether it is dealt with. Every step may be repeated after a crash."""
    reading = None
    news = []
    try:
        reading = await caution.read(ctx, thread)
        news = await _record(ctx, thread, reading)
    except PulseError as error:
        ctx.degrade(f"The message from {thread.who} could not be classified. {error}")
        if not isinstance(error, OverBudget):
            await ctx.db.update("job_threads", thread.id, failures=thread.failures + 1)
    if call := _answer(ctx, thread, reading):
        receipt = await ctx.submit(call, dedupe=f"answer {thread.turn}")
        if receipt.status in ("approved", "running"):
            await pacing.reserve_answer(ctx, thread.turn)
        elif receipt.status == "failed":
            news.append(f"The answer failed: {receipt.summary}")
    elif not reading or reading.intent not in ("nothing", "rejection") or thread.cards:
        news.append(f'It needs your own answer: pulse job reply {thread.id} "…"')
    if news:
        said = one_line(" ".join(each.text for each in thread.unanswered) or thread.request, 300)
        await ctx.notify("\n".join([f"{thread.who}: {said}", *news]), once=f"job {thread.turn} {bool(reading)}")
    return bool(reading or call) or thread.failures + 1 >= MOST_FAILURES


def _answer(ctx: Ctx, thread: Thread, reading: Reading | None) -> Call | None:
    if thread.request:
        return send_resume(thread.id) if Facts.load(ctx).wants_resume(thread.request) else card(thread.id, "accept")
    if not reading or reading.intent == "nothing":
        return None
    if reading.intent == "resume":
        return send_resume(thread.id)
    text = reading.reply.strip()
    return reply(thread.id, text) if 0 < len(text) <= LONGEST_REPLY else None


async def _record(ctx: Ctx, thread: Thread, reading: Reading) -> list[str]:
    news = []
    if stage := _STAGES.get(reading.intent):
        await postings.advance(ctx, thread.posting, stage, f"{thread.who} wrote of it.")
        if stage is not Stage.REJECTED:
            news.append(f"Posting {thread.posting} has reached '{stage}'.")
    if start := _coming(ctx, reading.interview):
        news.append(await book(ctx, await postings.get(ctx, thread.posting), start, "Proposed interview"))
    return news


def _coming(ctx: Ctx, written: str) -> datetime | None:
    """A day and a time that lie ahead."""
    try:
        start = datetime.fromisoformat(written)
        start = start.replace(tzinfo=start.tzinfo or ctx.zone)
        return start if ":" in written and start > ctx.now() else None
    except (ValueError, OverflowError):
        return None
