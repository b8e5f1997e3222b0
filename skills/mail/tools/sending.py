"""Sending and replying, which wait at the gate."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import Claim, Effect, Intent, NumberOrWords, Pack, Result

from .. import letters, places, recipients, searching, store, tending, uploads
from ..connectors import smtp
from ..connectors.credentials import Login, Refused, with_login
from ..connectors.folders import ANSWERED
from ..formats.parsing import parse
from ..letters import Letter
from ..settings import Ctx

Addresses = Annotated[str, Field(description="An address, or a contact as the person named them: Anna, my sister.")]
From = Annotated[str, Field(description="The account to send from, if not the usual one.")]
TIME_LIMIT = "15m"

part = Pack()


async def post(ctx: Ctx, letter: Letter, draft: int | None = None) -> Result:
    sender = letter.sender
    server = sender.outgoing
    assert server  # `Letter.intent` has checked it
    data = await asyncio.to_thread(letter.written, ctx.now().astimezone(ctx.zone))
    copy = await asyncio.to_thread(parse, data)

    async def deliver(login: Login) -> None:
        await asyncio.to_thread(smtp.deliver, server, login, sender.address, letter.recipients, data)

    try:
        # Some organisations switch SMTP off, which must not stop their mail being read.
        await with_login(ctx, sender, deliver, reports=False)
    except Refused as error:
        raise Refused(error.message, sender.advice) from None
    async with ctx.db.transaction():
        row = await store.add(ctx, copy, letter.account, sent=True)
        from_outside = await ctx.db.one("SELECT 1 FROM mail_drafts WHERE id = ? AND NOT own", draft)
        if row and not (from_outside or letter.answers or ctx.outside):
            await ctx.db.update("mail_messages", row, own=True)
        await ctx.db.write("DELETE FROM mail_drafts WHERE id = ?", draft)
        if letter.answers:
            await ctx.db.update("mail_messages", letter.answers.id, done=True)
            if (await places.of_message(ctx, letter.answers.id)).account:
                await tending.queue(ctx, letter.answers.id, ANSWERED, True)
        await uploads.note_sent(ctx, letter, row, copy.message_id, data)
        await ctx.emit("sent", message=row)
    outside = "mail" if letter.answers else ""
    # The mail has gone out, so nothing that follows may fail its action.
    problem = " ".join((await uploads.upload(ctx) or await tending.send_queued(ctx))[:1])
    said = f"Sent to {', '.join(letter.recipients)}. {problem}".strip()
    return Result({"id": row, "to": letter.recipients}, said, outside=outside)


@part.tool(effect=Effect.SEND, title="Mail {to}: {subject}", time_limit=TIME_LIMIT, claims=Claim.MESSAGE, shows=())
async def send(
    ctx: Ctx,
    to: Addresses,
    subject: str,
    body: str,
    cc: Addresses = "",
    attach: tuple[Path, ...] = (),
    account: From = "",
) -> Result:
    """Mail somebody, or tell them something, once the person approves. Not for answering one: use mail_reply."""
    letter = await recipients.addressed(ctx, to, cc, subject, body, account)
    return await post(ctx, replace(letter, files=attach))


@send.inspect
async def _new(ctx: Ctx, to: str, subject: str, body: str, cc: str, attach: tuple[Path, ...], account: str) -> Intent:
    letter = await recipients.addressed(ctx, to, cc, subject, body, account)
    return await recipients.intent_of(ctx, replace(letter, files=attach))


@part.tool(effect=Effect.SEND, title="Reply to message {id}", time_limit=TIME_LIMIT, claims=Claim.MESSAGE, shows=())
async def reply(
    ctx: Ctx, id: NumberOrWords, body: str, everyone: bool = False, attach: tuple[Path, ...] = (), account: From = ""
) -> Result:
    """Answer a message in its thread, once the person approves. Not for only preparing an answer."""
    letter = letters.answer(ctx, await searching.named(ctx, id), body, account, everyone=everyone)
    return await post(ctx, replace(letter, files=attach))


@reply.inspect
async def _answer(ctx: Ctx, id: int | str, body: str, everyone: bool, attach: tuple[Path, ...], account: str) -> Intent:
    letter = letters.answer(ctx, await searching.named(ctx, id), body, account, everyone=everyone)
    return await recipients.intent_of(ctx, replace(letter, files=attach))
