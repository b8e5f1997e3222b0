"""The person's word on a sender: the category of their mail, muting them, and unsubscribing."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Any
from urllib.parse import parse_qs, unquote, urlsplit

from pydantic import Field

from pulse_tui.sdk import (
    BadInput,
    Claim,
    Effect,
    HttpError,
    Intent,
    NumberOrWords,
    Pack,
    PulseError,
    Result,
    Uncertain,
    one_line,
)

from .. import letters, recipients, searching
from ..letters import Letter
from ..mailboxes import accounts_of
from ..settings import Category, Ctx
from ..store import MESSAGES, SENT, Message, Stage
from .sending import TIME_LIMIT, post

_MUTE_INSTEAD = "Use mail_mute to hear no more of this sender."
_MUTE_BY_COMMAND = "To hear no more of this sender, use: pulse mail mute"

part = Pack()


class _Sorting:
    """What an undo puts back. A key is a table, a column and a row's id."""

    name = "mail_senders"

    async def state(self, ctx: Ctx, key: str) -> Any:
        table, column, id = key.split()
        return await ctx.db.value(f"SELECT {column} FROM {table} WHERE id = ?", int(id))

    async def put_back(self, ctx: Ctx, key: str, state: Any) -> None:
        table, column, id = key.split()
        await ctx.db.update(table, int(id), **{column: state})

    async def set(self, ctx: Ctx, table: str, column: str, id: int, value: object) -> None:
        await ctx.changing(self, f"{table} {column} {id}")
        await ctx.db.update(table, id, **{column: value})


SORTING = _Sorting()


async def _set_for_sender(ctx: Ctx, address: str, column: str, value: object) -> None:
    await ctx.db.write("INSERT OR IGNORE INTO mail_senders (address) VALUES (?)", address)
    id = await ctx.db.value("SELECT id FROM mail_senders WHERE address = ?", address)
    await SORTING.set(ctx, "mail_senders", column, id, value)


async def _received(ctx: Ctx, name: int | str) -> Message:
    message = await searching.named(ctx, name)
    if message.category == SENT:
        raise BadInput(f"Message {message.id} is one that you sent.", "Name one that you received.")
    return message


async def _of_sender(ctx: Ctx, name: int | str) -> Message:
    """Words may fit many threads, as long as they have one sender. Then it is the newest message."""
    if isinstance(name, str) and name.strip():
        sql = """SELECT max(id) FROM mail_messages WHERE category != ?2 AND sender != ''
                 AND instr(lower(sender || ' ' || sender_name), lower(?1)) GROUP BY lower(sender) LIMIT 2"""
        if len(newest := await ctx.db.column(sql, name.strip(), SENT)) == 1:
            return await MESSAGES.get(ctx, newest[0])
    message = await _received(ctx, name)
    if not message.sender:
        raise BadInput(f"Message {message.id} names no sender.", "Name another message of theirs.")
    return message


@part.tool(
    effect=Effect.STORE, silences=True, title="Sort {id} as {category}", claims=Claim.OTHER, shows=(), undo=SORTING
)
async def categorise(
    ctx: Ctx,
    id: NumberOrWords,
    category: Category,
    once: Annotated[bool, Field(description="Only this message, and not its sender's later mail.")] = False,
) -> Result:
    """Correct a message's category; its sender's later mail gets it too. Not for folders or labels."""
    message = await _received(ctx, id)
    holds = bool(message.sender) and not once
    async with ctx.db.transaction():
        await SORTING.set(ctx, "mail_messages", "category", message.id, category)
        sql = "UPDATE mail_messages SET stage = ? WHERE id = ? AND stage = ?"  # or a model would overrule the person
        await ctx.db.write(sql, Stage.CLASSIFIED, message.id, Stage.STORED)
        if holds:
            await _set_for_sender(ctx, message.sender, "category", category)
    later = ", as its sender's later mail will be" if holds else ""
    return Result({"id": message.id, "category": category}, f"Message {message.id} is now {category}{later}.")


@categorise.inspect
async def _correcting(ctx: Ctx, id: int | str, category: Category, once: bool) -> Intent:
    message = await _received(ctx, id)
    later = "" if once else f" and later mail from {message.sender}"
    title = f"Sort message {message.id}{later} as {category}: {message.subject}"
    return Intent(title=title, destinations=(f"message {message.id}",))


@part.tool(
    effect=Effect.STORE,
    silences=True,
    title="Mute the sender of {id}",
    claims=(Claim.OTHER, Claim.MEMORY),
    shows=(),
    undo=SORTING,
)
async def mute(ctx: Ctx, id: NumberOrWords, undo: bool = False) -> Result:
    """Stop telling the person of mail from a message's sender; `undo` unmutes. The sender is not told."""
    message = await _of_sender(ctx, id)
    async with ctx.db.transaction():
        await _set_for_sender(ctx, message.sender, "muted", not undo)
    state = "no longer muted." if undo else "muted: their mail still arrives, and Pulse says nothing of it."
    return Result({"id": message.id, "muted": not undo}, f"The sender of message {message.id} is {state}")


@mute.inspect
async def _muting(ctx: Ctx, id: int | str, undo: bool) -> Intent:
    sender = (await _of_sender(ctx, id)).sender
    return Intent(title=f"{'Unmute' if undo else 'Mute'} {sender}", destinations=(sender,), silences=not undo)


@part.tool(effect=Effect.READ, title="List muted and corrected senders", outside_content=True)
async def senders(ctx: Ctx) -> list[dict[str, Any]]:
    """List the senders whom the person has muted, or whose category they have corrected."""
    sql = "SELECT address, category, muted FROM mail_senders WHERE muted OR category != '' ORDER BY address"
    return [row | {"muted": bool(row["muted"])} for row in await ctx.db.all(sql)]


@part.tool(effect=Effect.STORE, silences=True, title="Reset {address}", claims=Claim.OTHER, undo=SORTING)
async def reset_sender(ctx: Ctx, address: str) -> Result:
    """Unmute a sender and drop their corrected category, so that their mail is sorted like any other."""
    message = await _of_sender(ctx, int(address) if address.isdecimal() else address)
    async with ctx.db.transaction():
        await _set_for_sender(ctx, message.sender, "category", "")
        await _set_for_sender(ctx, message.sender, "muted", False)
    return Result({"id": message.id}, f"Later mail from the sender of message {message.id} is sorted like any other.")


def _way_out(ctx: Ctx, message: Message) -> str | Letter:
    """An address for a one-click POST or, failing that, a mail. An error quotes none, since it carries no mark."""
    pages = [each for each in message.unsubscribe if each.lower().startswith("https://")] if message.one_click else []
    if public := [each for each in pages if _is_public(ctx, each)]:
        return public[0]
    if mailto := next((each for each in message.unsubscribe if each.lower().startswith("mailto:")), None):
        return _letter(ctx, message, mailto)
    if pages:
        raise PulseError(
            f"Message {message.id}'s unsubscribe address is not on the public internet.",
            _MUTE_INSTEAD,
            for_person=_MUTE_BY_COMMAND,
        )
    if message.unsubscribe:
        hint = f"mail_read shows its address. {_MUTE_INSTEAD}"
        raise PulseError(
            f"Message {message.id} offers only a page, which you must open yourself.",
            hint,
            for_person=f"`pulse mail read {message.id}` shows its address, and `pulse mail mute` silences the sender.",
        )
    raise PulseError(f"Message {message.id} offers no way to unsubscribe.", _MUTE_INSTEAD, for_person=_MUTE_BY_COMMAND)


def _is_public(ctx: Ctx, url: str) -> bool:
    try:
        return not ctx.is_private(url)
    except BadInput:
        return False


def _letter(ctx: Ctx, message: Message, mailto: str) -> Letter:
    """Of the fields that the address may set, only the subject and the body are taken."""
    to, _, query = mailto[len("mailto:") :].partition("?")
    given = {name.lower(): values[0] for name, values in parse_qs(query.replace("+", "%2B")).items()}
    subject = one_line(given.get("subject", "unsubscribe"), 900)
    try:
        account = letters.account_for(ctx, "", message)
        letter = letters.fresh(ctx, unquote(to), "", subject, given.get("body", "unsubscribe"), account)
    except BadInput as error:
        if not accounts_of(ctx):
            raise
        raise PulseError(
            f"Message {message.id}'s unsubscribe address is not usable.", _MUTE_INSTEAD, for_person=_MUTE_BY_COMMAND
        ) from error
    return replace(letter, to=letter.to[:1])


@part.tool(
    effect=Effect.SEND, title="Unsubscribe from {id}", time_limit=TIME_LIMIT, claims=(Claim.MESSAGE, Claim.OTHER)
)
async def unsubscribe(ctx: Ctx, id: NumberOrWords) -> Result:
    """Ask the sender of a newsletter or mailing list to stop, once the person approves. Not for feeds or calendars."""
    message = await _of_sender(ctx, id)
    way = _way_out(ctx, message)
    ctx.mark_outside("mail")
    if isinstance(way, Letter):
        sent = await post(ctx, way)
        return replace(sent, receipt=f"Asked to be unsubscribed. {sent.receipt}", outside="mail")
    try:
        answer = await ctx.post_form(way, {"List-Unsubscribe": "One-Click"})
    except HttpError as error:
        if error.status is None and not error.never_sent:
            raise Uncertain("The list's server did not say whether it took the request.", "Try again.") from error
        reason = f"answered {error.status}" if error.status else "could not be reached"
        raise PulseError(f"You are not unsubscribed: the list's server {reason}.", "Try again later.") from error
    if answer.status >= 300:
        raise Uncertain(
            "The list's server answered with a redirect, which Pulse does not follow.",
            _MUTE_INSTEAD,
            for_person=_MUTE_BY_COMMAND,
        )
    return Result({"id": message.id}, f"The sender of message {message.id} took your request to unsubscribe.")


@unsubscribe.inspect
async def _leaving(ctx: Ctx, id: int | str) -> Intent:
    message = await _of_sender(ctx, id)
    way = _way_out(ctx, message)
    title = f"Unsubscribe from {message.sender}"
    # A stranger chose where it goes and what it says, so no rule about the person's own mail covers it.
    reason = "the sender chose where this goes"
    if isinstance(way, Letter):
        return replace(await recipients.intent_of(ctx, way, with_body=True), title=title, must_ask=reason)
    fields = (("List", message.author), ("Server", urlsplit(way).hostname or ""), ("Request", f"POST {way}"))
    return Intent(title=title, destinations=(way,), fields=fields, must_ask=reason)
