"""Replying, sending the résumé, and answering cards. Each goes to the person shown, at the point shown."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pulse_tui.sdk import BadInput, Effect, Intent, Pack, PulseError, Result, one_line

from .. import caution, pacing, threads
from ..connectors.boss.facts import Facts
from ..pacing import ANSWER
from ..settings import Ctx
from ..threads import Thread

if TYPE_CHECKING:
    from ..connectors.boss.chat_page import ChatPage

LONGEST_REPLY = 1000
SHOWN_MESSAGES = 4
_WHOEVER_WROTE = "the recruiter who wrote"

part = Pack()


@asynccontextmanager
async def _opened(ctx: Ctx, thread: Thread) -> AsyncIterator[ChatPage]:
    from ..connectors.boss.chat_page import ChatPage
    from ..connectors.boss.visit import visiting

    async with visiting(ctx) as visit:
        await pacing.pause(ctx)
        chat = ChatPage(visit)
        await threads.note_unread(ctx, await chat.unread())
        async for seen in chat.each(thread.name, thread.company):
            if seen.recruiter == thread.recruiter:
                break
        else:
            raise PulseError(
                f"Not sent: the thread with {thread.who} is not in the list of chats.", "Answer on the site itself."
            )
        await _require_unchanged(ctx, chat, thread)
        yield chat
        with suppress(Exception):  # it has been sent, whatever happens now
            await threads.save(ctx, await chat.read(thread.recruiter))


async def _require_unchanged(ctx: Ctx, chat: ChatPage, thread: Thread) -> None:
    seen = await chat.read(thread.recruiter)
    if seen.who != thread.who:
        raise PulseError(
            f"Not sent: the page shows {seen.who}, and not {thread.who}.", "Run `pulse job pull`, and then try again."
        )
    if seen.position != thread.position:
        await threads.save(ctx, seen)
        raise PulseError(f"Not sent: the thread with {thread.who} has moved on.", f"See: pulse job thread {thread.id}")


@asynccontextmanager
async def _sending(ctx: Ctx, chat: ChatPage, thread: Thread) -> AsyncIterator[None]:
    await _require_unchanged(ctx, chat, thread)
    async with pacing.sending(ctx, ANSWER, thread.turn):
        yield


async def _intent(ctx: Ctx, thread: Thread, title: str, *cautions: str, is_prompted: bool = False) -> Intent:
    """`is_prompted`: it is the very answer that the patrol makes from this thread's last messages, and nothing else.

    Only those share a destination, so that one permission covers them all, and no text that was composed elsewhere.
    """
    pacing.require_boss(ctx)
    cap = ctx.settings.boss.replies_per_day
    reasons = [*cautions, caution.about_theirs(thread)]
    if await pacing.was_tried(ctx, ANSWER, thread.turn):
        reasons.append("an earlier answer may have been sent")
    if await pacing.sent_today(ctx, ANSWER) >= cap:
        reasons.append(f"today's cap of {cap} is reached")
    card = [f"card: {thread.request}"] if thread.request else []
    return Intent(
        title=title,
        destinations=(_WHOEVER_WROTE if is_prompted else f"thread {thread.id}",),
        preview="\n".join([f"{thread.who}, about {thread.title}", *thread.transcript(SHOWN_MESSAGES), *card]),
        fingerprint=f"{thread.recruiter} {thread.position}",
        must_ask="; ".join(filter(None, reasons)),
    )


def _other_card(ctx: Ctx, thread: Thread) -> str:
    return "" if all(map(Facts.load(ctx).wants_resume, thread.cards)) else "they sent a card that only you can answer"


@part.tool(
    effect=Effect.SEND, title="Reply in thread {thread}", outside_content=True, needs_resident=True, time_limit="2h"
)
async def reply(ctx: Ctx, thread: int, text: str) -> Result:
    """Send a recruiter a message in an existing thread, once the person approves. Not for a first greeting."""
    known = await threads.get(ctx, thread)
    async with _opened(ctx, known) as chat:
        button = await chat.type(text.strip())
        async with _sending(ctx, chat, known):
            await chat.send_text(button, text)
    return Result({"thread": thread}, f"Replied to {known.who}.")


@reply.inspect
async def _replying(ctx: Ctx, thread: int, text: str) -> Intent:
    if not 0 < len(text.strip()) <= LONGEST_REPLY:
        raise BadInput(f"A reply needs from 1 to {LONGEST_REPLY} characters.")
    known = await threads.get(ctx, thread)
    cautions = await caution.about_ours(ctx, known, text), _other_card(ctx, known)
    reading = caution.known_reading(known)
    is_drafted = reading is not None and reading.reply.strip() == text.strip()
    intent = await _intent(ctx, known, f"Reply to {known.who}", *cautions, is_prompted=is_drafted)
    return replace(intent, revision_keys=(f"reply in {thread}",))


@part.tool(
    effect=Effect.SEND,
    title="Send the résumé in thread {thread}",
    outside_content=True,
    needs_resident=True,
    time_limit="2h",
)
async def send_resume(ctx: Ctx, thread: int) -> Result:
    """Send a recruiter the résumé that is attached to the BOSS Zhipin account, once the person approves."""
    known = await threads.get(ctx, thread)
    # While the résumé is being asked for, the toolbar does nothing. Any other request must not be agreed to.
    requested = Facts.load(ctx).wants_resume(known.request)
    async with _opened(ctx, known) as chat:
        button = await (chat.answer_button(accept=True) if requested else chat.resume_button())
        async with _sending(ctx, chat, known):
            await (chat.send_answer if requested else chat.send_resume)(button)
    return Result({"thread": thread}, f"Sent your résumé to {known.who}.")


@send_resume.inspect
async def _offering(ctx: Ctx, thread: int) -> Intent:
    known = await threads.get(ctx, thread)
    reading = caution.known_reading(known)
    is_wanted = Facts.load(ctx).wants_resume(known.request) or (reading is not None and reading.intent == "resume")
    return await _intent(ctx, known, f"Send your résumé to {known.who}", _other_card(ctx, known), is_prompted=is_wanted)


@part.tool(
    effect=Effect.SEND,
    title="Answer the card in thread {thread}",
    outside_content=True,
    needs_resident=True,
    time_limit="2h",
)
async def card(ctx: Ctx, thread: int, answer: Literal["accept", "decline"]) -> Result:
    """Accept or decline a recruiter's waiting card, such as a request for a telephone number. It always asks."""
    known = await threads.get(ctx, thread)
    async with _opened(ctx, known) as chat:
        button = await chat.answer_button(accept=answer == "accept")
        async with _sending(ctx, chat, known):
            await chat.send_answer(button)
    did = "Accepted" if answer == "accept" else "Declined"
    return Result({"thread": thread}, f"{did} the card from {known.who}.")


@card.inspect
async def _deciding(ctx: Ctx, thread: int, answer: str) -> Intent:
    known = await threads.get(ctx, thread)
    if not known.request:
        raise BadInput(f"No card is waiting in thread {thread}.", f"See: pulse job thread {thread}")
    title = f"{answer.capitalize()} '{one_line(known.request, 60)}' from {known.who}"
    return await _intent(ctx, known, title, "a card is yours to answer")
