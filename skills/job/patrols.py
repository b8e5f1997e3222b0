"""Scheduled work: answering recruiters, greeting them, scanning, following mail, and preparing interviews."""

from __future__ import annotations

from datetime import datetime

from pulse_tui.sdk import (
    Call,
    CardLine,
    Mailbox,
    OverBudget,
    Pack,
    PulseError,
    Research,
    Skip,
    count,
    one_line,
)

from . import caution, pacing, store, threads
from .caution import Reading
from .connectors.boss.facts import Facts
from .interviews import book
from .mailbox import STAGES, follow
from .pacing import GREETING
from .profile import load
from .settings import Ctx
from .store import BOSS, POSTINGS, Stage
from .threads import Thread
from .tools.answering import LONGEST_REPLY, card, reply, send_resume
from .tools.briefs import brief
from .tools.greeting import greet, why_not_now
from .tools.pulling import pull_unread
from .tools.scanning import HOW_TO_NAME_ROLES, MOST_TOLD, Scan

MOST_FAILURES = 3
"""After this many runs in which the model could not read a message, it is left to the person."""
_STAGES = {"interview": Stage.INTERVIEW, "offer": Stage.OFFER, "rejection": Stage.REJECTED}

part = Pack()


@part.patrol(every="15m", hours="08:00-21:00", time_limit="2h")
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
        await store.advance(ctx, thread.posting, stage, f"{thread.who} wrote of it.")
        if stage is not Stage.REJECTED:
            news.append(f"Posting {thread.posting} has reached '{stage}'.")
    if start := _coming(ctx, reading.interview):
        news.append(await book(ctx, await POSTINGS.get(ctx, thread.posting), start, "Proposed interview"))
    return news


def _coming(ctx: Ctx, written: str) -> datetime | None:
    """A day and a time that lie ahead."""
    try:
        start = datetime.fromisoformat(written)
        start = start.replace(tzinfo=start.tzinfo or ctx.zone)
        return start if ":" in written and start > ctx.now() else None
    except (ValueError, OverflowError):
        return None


@part.patrol(every="30m", time_limit="2h")
async def outreach(ctx: Ctx) -> str:
    """Offer to greet the best stored matches on BOSS Zhipin, a batch at a time."""
    await pacing.skip_unless_ready(ctx)
    boss = ctx.settings.boss
    waiting = sum(each.tool == greet.name for each in await ctx.waiting())
    room = min(boss.batch, boss.greetings_per_day - await pacing.sent_today(ctx, GREETING)) - waiting
    due = "source = ? AND stage = ? AND NOT closed AND offered < round ORDER BY score DESC, id LIMIT ?"
    offered = 0
    for posting in await POSTINGS.select(ctx, due, BOSS, Stage.MATCHED, max(room, 0)):
        await pacing.skip_unless_ready(ctx)
        if await why_not_now(ctx):
            break
        if not await pacing.was_tried(ctx, GREETING, posting.id):
            await ctx.submit(greet(posting.id), dedupe=f"greet {posting.id} {posting.round}")
            offered += 1
        await ctx.db.update("job_postings", posting.id, offered=posting.round)
    return f"{count(offered, 'greeting')} submitted" if offered else ""


@part.patrol(every="6h", hours="08:00-20:00", time_limit="1h")
async def search(ctx: Ctx) -> str:
    """Scan for jobs, and tell the person of new matches."""
    if not (await load(ctx)).roles:
        raise Skip("No role is named yet.", HOW_TO_NAME_ROLES)
    done = await Scan.run(ctx)
    for fault in done.faults:
        ctx.degrade(fault)
    told = await ctx.cursor("told", [])
    if not (new := [each for each in await done.matches() if each.id not in told]):
        return ""
    heading = count(len(new), "new job match", "new job matches")
    async with ctx.item("told", [*told, *(each.id for each in new)]):
        about = [CardLine(each.name, POSTINGS.ref(each.id), outside=True) for each in new[:MOST_TOLD]]
        listed = [f"{each.id}. {each.name}" for each in new[:MOST_TOLD]]
        await ctx.notify("\n".join([f"{heading}:", *listed]), about=about, can_wait=True)
    return heading


@part.patrol(every="10m")
async def mail(ctx: Ctx) -> str:
    """Move applications along when mail about them has come."""
    if not (mailbox := ctx.provider_of(Mailbox)):
        raise Skip("No mail pack is on.", "Run: pulse skills enable mail")
    moved = 0
    async for event in ctx.events("mail.classified"):
        if stage := STAGES.get(str(event.data["category"])):
            try:
                message = await mailbox.read(event.data["message"])
            except PulseError:  # it has been forgotten, or a rule denies reading it
                continue
            moved += await follow(ctx, message, stage)
    return f"{count(moved, 'application')} moved" if moved else ""


@part.patrol(every="1h", time_limit="4h")
async def prepare(ctx: Ctx) -> str:
    """Write a brief on the company as soon as an application reaches the interview stage."""
    if not (ctx.provider_of(Research) and ctx.can_search and ctx.has_model):
        raise Skip("A brief needs the research pack, web search and a model.", "`pulse doctor` says which is missing.")
    written = 0
    for posting in await POSTINGS.select(ctx, "stage = ? AND brief = '' ORDER BY id", Stage.INTERVIEW):
        if await ctx.cursor(f"brief failed {posting.id}"):  # another try might ask for what was denied
            continue
        receipt = await ctx.submit(brief(posting.id))
        if receipt.status == "done" and receipt.result:
            await ctx.notify("\n".join([receipt.summary, *receipt.result["findings"]]), once=f"brief {posting.id}")
            written += 1
        elif receipt.status in ("failed", "denied"):
            async with ctx.item(f"brief failed {posting.id}", True):
                retry = f"To try again: pulse job brief {posting.id}"
                await ctx.notify(f"No brief for {posting.name}. {receipt.summary} {retry}")
    return f"{count(written, 'brief')} written" if written else ""
