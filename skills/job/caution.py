"""What only the person may say. A model reads both sides, and whatever it cannot read counts as delicate."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

from pulse_tui.sdk import PulseError

from . import profile
from .asking import Answer, ask
from .settings import Ctx
from .threads import Thread

Topic = Literal["availability", "interview_time", "pay", "offer", "contact"]
MOST_CONTEXT = 12
"""How many of a thread's latest messages the model reads."""
_FORMS: dict[Topic, str] = {
    "contact": r"\d(?:[ .()-]{0,2}\d){8}|\w@\w|https?://|\w\.(com|cn|org|io|me)(?![a-z])",
    "interview_time": r"\d:\d\d|\d ?[ap]m(?![a-z])|[\d二两三四五六七八九十]点",
    "pay": r"\d ?(k(?![a-z0-9])|[千万元薪€]|usd|eur|gbp|cny|rmb)|[$€£¥] ?\d",
}
"""Numbers, addresses, times and sums. A recruiter may talk the model round, and these only ever add to its topics."""
_ASSENT = re.compile(
    r"\b(yes|yeah|yep|yup|sure|ok|okay|alright|fine|certainly|absolutely|of course|agreed?|accept\w*|confirm\w*|deal"
    r"|works for me|that works|(sounds|looks) (good|great)|will do|i can|i will|no|nope|oui|ja|s[ií])\b"
    r"|好的|好啊|好呀|可以|没问题|沒問題|是的|对的|同意|接受|愿意|确认|当然|方便|不行|(^|\W)(ok|[好行能对是嗯])(\W|$)"
)
_FEWEST_LETTERS = 8
"""A shorter reply says nothing by itself, so it takes its meaning from what the recruiter wrote."""


class Topics(Answer):
    topics: list[Topic]


class Draft(Topics):
    agrees: bool = False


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
        chat=thread.transcript(MOST_CONTEXT),
        unanswered=[each.text for each in thread.unanswered[-MOST_CONTEXT:]],
    )
    await ctx.db.update("job_threads", thread.id, reading=reading.model_dump_json(), read_at=thread.position)
    return reading


def about_theirs(thread: Thread) -> str:
    """A reason to ask that no standing permission lifts, or nothing."""
    if not thread.is_waiting:
        return "the recruiter has not written since your last message"
    if not (reading := known_reading(thread)) or len(thread.unanswered) > MOST_CONTEXT:
        return "their message could not be classified"
    topics: list[str] = [*reading.topics, *_by_form("\n".join(each.text for each in thread.unanswered))]
    if reading.intent in ("interview", "offer"):
        topics.append(reading.intent)
    return f"their message is about {_named(topics)}" if topics else ""


async def about_ours(ctx: Ctx, thread: Thread, text: str) -> str:
    """The answer is kept, so that no model stands between an approval and its send."""
    digest = hashlib.sha256(f"{thread.turn} {text}".encode(errors="replace")).hexdigest()
    if (caution := await ctx.db.value("SELECT caution FROM job_drafts WHERE digest = ?", digest)) is None:
        try:
            caution = await _about_draft(ctx, thread, text)
        except PulseError:
            caution = "the reply could not be classified"
        await ctx.db.write("INSERT OR IGNORE INTO job_drafts VALUES (?, ?)", digest, caution)
    return str(caution)


async def _about_draft(ctx: Ctx, thread: Thread, text: str) -> str:
    """It is read alone, where no recruiter's words can sway the model, and then after theirs."""
    if topics := _by_form(text):
        return f"the reply is about {_named(topics)}"
    alone = await ask(ctx, Draft, "draft", reply=text)
    if alone.topics:
        return f"the reply is about {_named(alone.topics)}"
    if alone.agrees or _is_yes_or_no(text):
        return "the reply says yes or no to what they wrote"
    topics = (await ask(ctx, Draft, "draft", chat=thread.transcript(MOST_CONTEXT), reply=text)).topics
    return f"the reply is about {_named(topics)}" if topics else ""


def _is_yes_or_no(text: str) -> bool:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return bool(_ASSENT.search(plain)) or sum(each.isalnum() for each in plain) < _FEWEST_LETTERS


def _by_form(text: str) -> list[Topic]:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return [topic for topic, form in _FORMS.items() if re.search(form, plain)]


def _named(topics: Sequence[str]) -> str:
    return " and ".join(dict.fromkeys(topics)).replace("_", " ")
