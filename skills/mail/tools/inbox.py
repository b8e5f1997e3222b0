"""Listing, searching and reading what is stored."""

from __future__ import annotations

import re
from typing import Annotated, Any

from pydantic import Field

from pulse_tui.sdk import BadInput, Claim, Effect, Intent, NumberOrWords, Pack, Result, TaskList, count, one_line

from .. import attachments, places, searching, server_search, store
from ..mailboxes import account_named
from ..settings import Category, Ctx
from ..store import ATTACHMENTS, IN_SIGHT, MESSAGES, SENT, Message

Limit = Annotated[int, Field(ge=0, description="How many to list; 0 means all.")]
Archived = Annotated[bool, Field(description="What was archived, moved away or removed.")]
MOST_LOOSE_MATCHES = 5
SNIPPET = 120
MOST_QUOTED = 3
LONGEST_QUOTED = 1200
LONGEST_ATTACHED = 4000
_MORE_OF_ATTACHMENTS = "The mail is here, with its attachments' text. If one is cut short, mail_attachment reads on."

part = Pack()


async def _outside_among(ctx: Ctx, ids: list[int]) -> str:
    sql = "SELECT 1 FROM mail_messages WHERE NOT own AND id IN (SELECT value FROM json_each(?))"
    return "mail" if await ctx.db.one(sql, ids) else ""


@part.tool(effect=Effect.READ, name="list", title="List mail", shows=("sent",))
async def list_mail(
    ctx: Ctx,
    category: Category | None = None,
    account: str = "",
    sent: bool = False,
    limit: Limit = 50,
    archived: Archived = False,
) -> Result:
    """List the inbox, newest first; with `sent`, what the person sent. It fetches nothing: use mail_sync for that."""
    account = account and account_named(ctx, account)
    condition = "(category = ?1) = ?2 AND (?3 IS NULL OR category = ?3) AND ?4 IN ('', account)"
    condition += f" AND (?2 OR ({IN_SIGHT}) != ?5)"
    rows = await store.headings(ctx, condition, SENT, sent, category, account, archived, limit=limit)
    if marks := await places.marks_of(ctx, [row["id"] for row in rows]):
        rows = [row | {"marks": marks.get(row["id"], "")} for row in rows]
    return Result(rows, outside=await _outside_among(ctx, [row["id"] for row in rows]))


@part.tool(effect=Effect.READ, title="List mail that needs the person", outside_content=True, shows=())
async def waiting(ctx: Ctx, limit: Limit = 50) -> list[dict[str, Any]]:
    """List the last 30 days' mail that needs the person and is not answered or marked done. Not for all mail."""
    return await store.waiting(ctx, limit)


@part.tool(effect=Effect.READ, title="Search mail for {query}", shows=())
async def search(
    ctx: Ctx, query: str, limit: Limit = 20, local: Annotated[bool, Field(description="Ask no server.")] = False
) -> Result:
    """Find mail by a few words, such as its sender or subject, and read the best matches. It takes no operators."""
    words = searching.words_of(query)
    coverage = [await server_search.local_coverage(ctx)]
    ids = await searching.with_all(ctx, words, limit)
    if not local and (not limit or len(ids) < limit):
        for each in await server_search.search_servers(ctx, words):
            ids += each.ids
            coverage.append(each.coverage)
        among = "id IN (SELECT value FROM json_each(?))"
        ids = [row["id"] for row in await store.headings(ctx, among, ids, limit=limit)]
    receipt = ""
    if not ids:
        ids = await _with_all_in_an_attachment(ctx, query, limit)
    if not ids and ctx.by_model:
        ids = await searching.with_some(ctx, query, MOST_LOOSE_MATCHES)
        receipt = "No mail has all of those words; these have some of them." if ids else ""
    rows = await store.headings(ctx, "id IN (SELECT value FROM json_each(?))", ids, limit=0)
    place = {id: at for at, id in enumerate(ids)}
    rows.sort(key=lambda row: place[row["id"]])
    for at, row in enumerate(rows):
        message = await MESSAGES.get(ctx, row["id"])
        row["name"] = message.sender_name
        if ctx.by_model and at < MOST_QUOTED:  # so that one call answers a question about a message
            row |= await _quoted(ctx, message)
        else:
            row["snippet"] = _snippet(message.body, words)
    if not receipt and any("attached" in row for row in rows):
        receipt = _MORE_OF_ATTACHMENTS
    found = f"Found {count(len(rows), 'message')}." if rows else "No mail matches."
    return Result(rows, " ".join([receipt or found, *coverage]), await _outside_among(ctx, ids))


async def _quoted(ctx: Ctx, message: Message) -> dict[str, object]:
    body = message.body.strip()
    text = body if len(body) <= LONGEST_QUOTED else f"{body[:LONGEST_QUOTED]}… [mail_read has the rest]"
    attached = await _attached_texts(ctx, message.id, LONGEST_QUOTED)
    return {"text": text, "attached": attached} if attached else {"text": text}


def _snippet(body: str, words: list[str]) -> str:
    """From a little before the first of the words."""
    match = re.search("|".join(map(re.escape, words)), body, re.IGNORECASE)
    start = max(match.start() - SNIPPET // 3, 0) if match else 0
    return ("…" if start else "") + one_line(body[start : start + SNIPPET * 10], SNIPPET)


async def _with_all_in_an_attachment(ctx: Ctx, query: str, limit: int) -> list[int]:
    """The ids of their messages."""
    words = [word.casefold() for word in searching.words_of(query)]
    found = (
        (each.message, f"{each.name} {each.text}".casefold()) for each in await ctx.search(ATTACHMENTS, query, limit)
    )
    return list(dict.fromkeys(message for message, text in found if all(word in text for word in words)))


async def _attached_texts(ctx: Ctx, message: int, length: int) -> list[dict[str, str]]:
    """The start of each attachment, within that length in all."""
    kept = await attachments.of_message(ctx, message)
    return [{"name": each.name, "text": each.opening(length // len(kept))} for each in kept]


@part.tool(effect=Effect.READ, title="Read message {id}")
async def read(ctx: Ctx, id: NumberOrWords) -> Result:
    """Read one message whole. It stays unread on the server. Not for finding one: use mail_search."""
    message = await searching.named(ctx, id)
    id = message.id
    sql = "SELECT id FROM mail_messages WHERE thread = ? AND id != ? ORDER BY time, id"
    place = await places.of_message(ctx, id)
    optional = {
        "name": message.sender_name,
        "reply_to": message.reply_to,
        "to": message.recipients,
        "cc": message.copies,
        "attachments": message.attachments,
        "thread": await ctx.db.column(sql, message.thread, id),
        "events": await ctx.db.column("SELECT event FROM mail_events WHERE message = ? AND NOT cancelled", id),
        "gist": message.gist,
        "folder": "" if place.folder == places.INBOX else place.folder,
        "marks": place.marks,
        "unsubscribe": () if ctx.by_model else message.unsubscribe,
    }
    value = {"id": id, "time": message.time.astimezone(ctx.zone).replace(microsecond=0), "from": message.sender}
    value |= {name: each for name, each in optional.items() if each}
    value |= {"category": message.category, "subject": message.subject, "body": message.body}
    receipt = ""
    if ctx.by_model and (texts := await _attached_texts(ctx, id, LONGEST_ATTACHED)):
        value["attached"] = texts
        receipt = _MORE_OF_ATTACHMENTS
    if message.own:
        return Result(value)
    return Result(value, receipt, outside=f"mail from {message.sender or 'an unknown sender'}")


@part.tool(
    effect=Effect.STORE, silences=True, title="Mark message {id} as done", claims=Claim.OTHER, shows=(), undo=MESSAGES
)
async def done(ctx: Ctx, id: NumberOrWords, undo: bool = False) -> Result:
    """Take a message off the list of those that need the person. Nothing changes on the server."""
    id = (await searching.named(ctx, id)).id
    await MESSAGES.update(ctx, id, done=not undo)
    return Result({"id": id, "done": not undo}, f"Message {id} is {'open again' if undo else 'done'}.")


@done.inspect
async def _closing(ctx: Ctx, id: int | str, undo: bool) -> Intent:
    message = await searching.named(ctx, id)
    title = f"Mark message {message.id} as {'open' if undo else 'done'}: {message.subject}"
    return Intent(title=title, destinations=(f"message {message.id}",), silences=not undo)


@part.tool(
    effect=Effect.STORE, silences=False, title="Make a task of message {id}", claims=Claim.OTHER, undo="submitted"
)
async def task(ctx: Ctx, id: NumberOrWords, text: str = "", due: str = "") -> Result:
    """Put a message on the to-do list, with a link to it. The text is its subject unless given."""
    message = await searching.named(ctx, id)
    if not (tasks := ctx.provider_of(TaskList)):
        raise BadInput("No pack for to-dos is on.", "See: pulse skills")
    source = "mail" if message.is_outside and not text else ""
    ctx.mark_outside(source)
    added = await tasks.add(text or one_line(message.subject) or "(no subject)", due=due, link=MESSAGES.ref(message.id))
    return Result({"task": added.id, "text": added.text}, f"Added task {added.id}: {added.text}", source)
