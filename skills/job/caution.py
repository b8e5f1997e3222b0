"""What only the person may say. A model reads both sides, and whatever it cannot read counts as delicate."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from typing import Literal

from pulse_tui.sdk import PulseError

from . import profile
from .settings import Answer, Ctx, ask
from .threads import Thread

Topic = Literal["availability", "interview_time", "pay", "offer", "contact"]
CONTEXT = 12
_CONTACT = re.compile(r"\d(?:[ -]?\d){8,}|\w@\w")


class Topics(Answer):
    topics: list[Topic]


class Reading(Topics):
    intent: Literal["question", "resume", "interview", "offer", "rejection", "nothing"]
    reply: str = ""
    interview: str = ""


def known_reading(thread: Thread) -> Reading | None:
    return Reading.model_validate_json(thread.reading) if thread.reading and thread.read_at == thread.position else None


async def read(ctx: Ctx, thread: Thread) -> Reading:
    if known := known_reading(thread):
        return known
    reading = await ask(
        ctx,
        Reading,
        "thread",
        now=f"{ctx.now().astimezone(ctx.zone):%A %Y-%m-%d %H:%M}",
        candidate=(await profile.load(ctx)).background,
        job=f"{thread.title} at {thread.company}",
        chat=thread.transcript(CONTEXT),
        unanswered=[each.text for each in thread.unanswered],
    )
    await ctx.db.update("job_threads", thread.id, reading=reading.model_dump_json(), read_at=thread.position)
    return reading


def about_theirs(thread: Thread) -> str:
    """A reason to ask that no standing permission lifts, or nothing."""
    if not (thread.unanswered or thread.request):
        return "the recruiter has not written since your last message"
    if not (reading := known_reading(thread)):
        return "their message could not be classified"
    topics = [*reading.topics, *([reading.intent] if reading.intent in ("interview", "offer") else [])]
    return f"their message is about {_named(topics)}" if topics else ""


async def about_ours(ctx: Ctx, thread: Thread, text: str) -> str:
    """The answer is kept, so that no model stands between an approval and its send."""
    digest = hashlib.sha256(f"{thread.id} {thread.position} {text}".encode(errors="replace")).hexdigest()
    if (caution := await ctx.db.value("SELECT caution FROM job_drafts WHERE digest = ?", digest)) is None:
        try:
            topics = (await ask(ctx, Topics, "draft", chat=thread.transcript(4), reply=text)).topics
            topics += ["contact"] if _CONTACT.search(text) else []
            caution = f"the reply is about {_named(topics)}" if topics else ""
        except PulseError:
            caution = "the reply could not be classified"
        await ctx.db.write("INSERT OR IGNORE INTO job_drafts VALUES (?, ?)", digest, caution)
    return str(caution)


def _named(topics: Sequence[str]) -> str:
    return " and ".join(dict.fromkeys(topics)).replace("_", " ")
