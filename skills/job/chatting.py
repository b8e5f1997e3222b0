"""Pulling recruiters' messages, and working out what each one needs."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime
from typing import Any

from pulse_tui.sdk import Blocked, Call, Effect, OverBudget, PulseError, Result, Skip, count, one_line

from . import caution, pacing, postings, threads
from .answering import LONGEST, card, reply, send_resume
from .boss.facts import Facts
from .caution import Reading
from .pipeline import book
from .postings import BOSS, Stage
from .settings import Ctx, pack
from .threads import Thread

MOST_FAILURES = 3
_STAGES = {"interview": Stage.INTERVIEW, "offer": Stage.OFFER, "rejection": Stage.REJECTED}


async def _pull(ctx: Ctx) -> tuple[int, list[str]]:
    """Returns how many threads were read, and what went wrong. One that fails stays noted for the next time."""
    from .boss.chat_page import ChatPage
    from .boss.visit import visiting

    pulled, problems = 0, []
    async with visiting(ctx) as visit:
        chat = ChatPage(visit)
        await threads.note_unread(ctx, await chat.unread())
        for row in await ctx.db.all("SELECT name, company FROM job_unread"):
            try:
                async for seen in chat.each(row["name"], row["company"]):
                    await threads.store(ctx, seen)
                    pulled += 1
            except Blocked:
                raise
            except PulseError as error:
                problems.append(str(error))
                if not pulled and problems[1:]:
                    break
            else:
                await ctx.db.write("DELETE FROM job_unread WHERE name = ? AND company = ?", *row.values())
    if problems and not pulled:
        raise PulseError(problems[0])
    return pulled, problems


@pack.tool(effect=Effect.FETCH, title="Check for recruiters' messages", time_limit="30m")
async def pull(ctx: Ctx) -> Result:
    """Fetch unread chats from BOSS Zhipin, which marks them read there. It answers nothing."""
    pacing.require_boss(ctx)
    pulled, problems = await _pull(ctx)
    return Result({"threads": pulled, "problems": problems}, f"{count(pulled, 'unread thread')}.", outside=BOSS)


@pack.patrol(every="15m", hours="08:00-21:00", time_limit="2h")
async def chat(ctx: Ctx) -> str:
    """Read recruiters' messages on BOSS Zhipin, and offer an answer to each."""
    if not ctx.settings.boss.enabled:
        raise Skip("BOSS Zhipin is not switched on.")
    for problem in (await _pull(ctx))[1]:
        ctx.degrade(problem)
    due = [each for each in await threads.select(ctx, "true ORDER BY id") if each.handled != each.position]
    due = [each for each in due if each.unanswered or each.request]
    for each in due:
        if await ctx.browser.is_blocked(ctx.settings.boss.url):
            raise Skip("BOSS Zhipin waits for you to log in.")
        if await _handle(ctx, each):
            await ctx.db.update("job_threads", each.id, handled=each.position, failures=0)
    return f"{count(len(due), 'thread')} with news" if due else ""


async def _handle(ctx: Ctx, thread: Thread) -> bool:
    """Returns whether it is dealt with. Every step may be repeated after a crash."""
    reading, news = None, []
    try:
        reading = await caution.read(ctx, thread)
        news = await _record(ctx, thread, reading)
    except PulseError as error:
        ctx.degrade(f"The message from {thread.who} could not be classified. {error}")
        await ctx.db.update("job_threads", thread.id, failures=thread.failures + (not isinstance(error, OverBudget)))
    if call := _answer(ctx, thread, reading):
        receipt = await ctx.submit(call, dedupe=f"answer {thread.id} {thread.position}")
        if receipt.status == "failed":
            news.append(f"The answer failed: {receipt.summary}")
    elif not reading or reading.intent not in ("nothing", "rejection") or thread.unanswered[-1].kind == "card":
        news.append(f'It needs your own answer: pulse job reply {thread.id} "…"')
    if news:
        once = f"job {thread.id} {thread.position} {bool(reading)}"
        said = one_line(" ".join(each.text for each in thread.unanswered) or thread.request, 300)
        await ctx.notify("\n".join([f"{thread.who}: {said}", *news]), once=once)
    return bool(reading or call) or thread.failures + 1 >= MOST_FAILURES


def _answer(ctx: Ctx, thread: Thread, reading: Reading | None) -> Call | None:
    if thread.request:
        return send_resume(thread.id) if Facts.load(ctx).wants_resume(thread.request) else card(thread.id, "accept")
    if reading and reading.intent == "resume":
        return send_resume(thread.id)
    if reading and reading.intent != "nothing" and 0 < len(text := reading.reply.strip()) <= LONGEST:
        return reply(thread.id, text)
    return None


async def _record(ctx: Ctx, thread: Thread, reading: Reading) -> list[str]:
    news = []
    if stage := _STAGES.get(reading.intent):
        await postings.advance(ctx, thread.posting, stage, f"{thread.who} wrote of it.")
        news += [] if stage is Stage.REJECTED else [f"Posting {thread.posting} has reached '{stage}'."]
    with suppress(ValueError, OverflowError):
        start = datetime.fromisoformat(reading.interview)
        if "T" in reading.interview and (start := start.replace(tzinfo=start.tzinfo or ctx.zone)) > ctx.now():
            news.append(await book(ctx, await postings.get(ctx, thread.posting), start, "Proposed interview"))
    return news


@pack.tool(effect=Effect.READ, name="threads", title="List chats with recruiters", outside_content=True)
async def list_threads(ctx: Ctx) -> list[dict[str, Any]]:
    """List the stored chats with recruiters. It fetches nothing: use job_pull for that."""
    return [
        {"id": each.id, "with": each.who, "job": each.title, "waiting": bool(each.unanswered or each.request)}
        | {"last": one_line("".join(each.transcript(1)), 80)}
        for each in await threads.select(ctx, "true ORDER BY id DESC")
    ]


@pack.tool(effect=Effect.READ, name="thread", title="Read thread {id}", outside_content=True)
async def read_thread(ctx: Ctx, id: int) -> dict[str, Any]:
    """Read one chat with a recruiter, and any card that waits in it."""
    found = await threads.get(ctx, id)
    messages = "\n".join(found.transcript(len(found.messages)))
    return {"id": id, "with": found.who, "posting": found.posting, "card": found.request, "messages": messages}


pack.view("Recruiters", empty="No chats yet. They come from BOSS Zhipin, with: pulse job pull", actions=[read_thread])(
    list_threads.function
)
