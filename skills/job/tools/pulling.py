"""Fetching recruiters' messages, and showing the stored ones."""

from __future__ import annotations

from typing import Any

from pulse_tui.sdk import Blocked, Effect, Pack, PulseError, Result, count, one_line

from .. import pacing, threads
from ..settings import Ctx

MOST_FAILED_THREADS = 2
"""When this many fail before any is read, the page is taken to have changed."""

part = Pack()


async def pull_unread(ctx: Ctx) -> tuple[int, list[str]]:
    """Returns how many threads were read, and what went wrong. One that fails is tried last the next time."""
    from ..connectors.boss.chat_page import ChatPage
    from ..connectors.boss.visit import visiting

    pulled = 0
    problems = []
    async with visiting(ctx) as visit:
        chat = ChatPage(visit)
        await threads.note_unread(ctx, await chat.unread())
        for row in await ctx.db.all("SELECT id, name, company FROM job_unread ORDER BY failures, id"):
            try:
                async for seen in chat.each(row["name"], row["company"]):
                    await threads.save(ctx, seen)
                    pulled += 1
            except Blocked:
                raise
            except PulseError as error:
                problems.append(str(error))
                await ctx.db.write("UPDATE job_unread SET failures = failures + 1 WHERE id = ?", row["id"])
                if not pulled and len(problems) == MOST_FAILED_THREADS:
                    break
            else:
                await ctx.db.write("DELETE FROM job_unread WHERE id = ?", row["id"])
    return pulled, problems


@part.tool(effect=Effect.FETCH, title="Check for recruiters' messages", outside_content=True, time_limit="30m")
async def pull(ctx: Ctx) -> Result:
    """Fetch unread chats from BOSS Zhipin, which marks them read there. It answers nothing."""
    pacing.require_boss(ctx)
    pulled, problems = await pull_unread(ctx)
    if problems and not pulled:
        raise PulseError(problems[0])
    return Result({"threads": pulled, "problems": problems}, f"{count(pulled, 'unread thread')}.")


@part.tool(effect=Effect.READ, name="thread", title="Read thread {id}", outside_content=True)
async def read_thread(ctx: Ctx, id: int) -> dict[str, Any]:
    """Read one chat with a recruiter, and any card that waits in it."""
    found = await threads.get(ctx, id)
    transcript = "\n".join(found.transcript(len(found.messages)))
    return {"id": id, "with": found.who, "posting": found.posting, "card": found.request, "transcript": transcript}


@part.tool(effect=Effect.READ, name="threads", title="List chats with recruiters", outside_content=True)
async def list_threads(ctx: Ctx) -> list[dict[str, Any]]:
    """List the stored chats with recruiters. It fetches nothing: use job_pull for that."""
    return [
        {
            "id": each.id,
            "with": each.who,
            "job": each.title,
            "waiting": each.is_waiting,
            "last": one_line("".join(each.transcript(1)), 80),
        }
        for each in await threads.select(ctx, "true ORDER BY id DESC")
    ]
