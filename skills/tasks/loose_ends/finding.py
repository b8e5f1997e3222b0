"""Reading what the person wrote, in mail and in chat, for questions and promises. Each message is read once."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator

from pulse_tui.sdk import BadInput, Claim, Mailbox, one_line, parse_timing

from ..settings import Ctx
from . import asking, offers
from .offers import Kind, Offer

LOOK_BACK = timedelta(days=14)
"""Older messages are left alone, so that a first sync or an import brings no flood."""
MOST_IN_MESSAGE = 3
_SEEN_TO = frozenset({Claim.REMINDER, Claim.CALENDAR, Claim.MESSAGE})
"""A chat message that led to one of these is a task, a reminder, an event or a mail already."""


@dataclass(frozen=True, kw_only=True)
class Writing:
    id: int
    time: datetime
    text: str
    """Empty if there is nothing in it to read."""
    party: str = ""
    link: str = ""
    outside: bool = False


@dataclass(frozen=True)
class Unread:
    cursor: str
    writings: list[Writing]


class Finding(BaseModel):
    model_config = ConfigDict(defer_build=True)
    id: int
    quote: str
    kind: Kind
    task: str
    when: str = ""


class Findings(BaseModel):
    model_config = ConfigDict(defer_build=True)
    found: list[Finding]

    @field_validator("found", mode="before")
    @classmethod
    def _keep_usable(cls, given: Any) -> Any:
        return asking.usable(Finding, given)


async def unread_mail(ctx: Ctx, limit: int) -> Unread:
    cursor = "loose ends in mail"
    mailbox = ctx.provider_of(Mailbox)
    if not (mailbox and ctx.settings.loose_ends_in_mail):
        return Unread(cursor, [])
    sent = await mailbox.sent(after=await ctx.cursor(cursor, 0), since=ctx.now() - LOOK_BACK, limit=limit)
    writings = [
        Writing(
            id=each.ref.id, time=each.time, text=each.words, party=each.party, link=str(each.ref), outside=each.outside
        )
        for each in sent
    ]
    return Unread(cursor, writings)


async def unread_chat(ctx: Ctx, limit: int, until: datetime) -> Unread:
    cursor = "loose ends in chat"
    if not ctx.settings.loose_ends_in_chat:
        return Unread(cursor, [])
    typed = await ctx.typed_messages(after=await ctx.cursor(cursor, 0), since=ctx.now() - LOOK_BACK, limit=limit)
    writings = [
        Writing(id=each.id, time=each.time, text="" if each.claims & _SEEN_TO else each.text)
        for each in typed
        if each.time <= until
    ]
    return Unread(cursor, writings)


async def read(ctx: Ctx, unread: Unread) -> None:
    """One request. What it finds is committed with the cursor."""
    readable = {each.id: each for each in unread.writings if each.text.strip()}
    items: list[dict[str, object]] = [
        {"id": each.id, "to": one_line(each.party, 100) or "the assistant", "text": asking.shown(each.text)}
        for each in readable.values()
    ]
    findings = (await asking.ask(ctx, Findings, "finding.txt", items)).found if items else []
    # The model saw them all at once, so outside words in one may have shaped what it wrote of another.
    outside = "mail" if any(each.outside for each in readable.values()) else ""
    kept: Counter[int] = Counter()
    async with ctx.item(unread.cursor, unread.writings[-1].id):
        for finding in findings:
            offer = _checked(ctx, finding, readable[finding.id], outside) if finding.id in readable else None
            if offer and kept[finding.id] < MOST_IN_MESSAGE:
                kept[finding.id] += 1
                await offers.add(ctx, offer)


async def pass_over(ctx: Ctx, unread: Unread) -> None:
    await ctx.move_cursor(unread.cursor, unread.writings[-1].id)


def _checked(ctx: Ctx, finding: Finding, writing: Writing, outside: str) -> Offer | None:
    """None unless the quotation stands in the message. A question in chat is one to Pulse, which has answered it."""
    quote = asking.quotation(finding.quote, writing.text)
    if not quote or not finding.task.strip() or (finding.kind is Kind.QUESTION and not writing.link):
        return None
    return Offer(
        kind=finding.kind,
        text=one_line(finding.task, 120),
        quote=quote,
        party=writing.party,
        link=writing.link,
        said_at=writing.time,
        due_day=_day_promised(ctx, finding.when, writing) if finding.kind is Kind.PROMISE else None,
        outside=outside,
    )


def _day_promised(ctx: Ctx, when: str, writing: Writing) -> date | None:
    """Counted from when it was written, and only from words that the person wrote."""
    if not asking.quotation(when, writing.text):
        return None
    try:
        return parse_timing(when, writing.time, ctx.zone).start.astimezone(ctx.zone).date()
    except BadInput:
        return None
