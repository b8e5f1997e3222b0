"""Listing, searching and reading what is stored."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import Field

from pulse_tui.sdk import BadInput, Effect, Result

from . import messages
from .messages import SENT
from .settings import NEEDS_ACTION, Category, Ctx, pack

Limit = Annotated[int, Field(ge=0, description="How many to list; 0 means all.")]
MOST_WORDS = 20
WAITS_FOR = timedelta(days=30)
_WAITING = "NOT done AND category IN (SELECT value FROM json_each(?)) AND time > ?"


async def _rows(ctx: Ctx, condition: str, *arguments: object, limit: int) -> list[dict[str, Any]]:
    sql = f"""SELECT id, time, sender AS "from", category, subject FROM mail_messages
              WHERE {condition} ORDER BY time DESC, id DESC LIMIT ?"""
    rows = await ctx.db.all(sql, *arguments, limit or -1)
    return [row | {"time": datetime.fromtimestamp(int(row["time"]), UTC).astimezone(ctx.zone)} for row in rows]


@pack.tool(effect=Effect.READ, name="list", title="List mail", outside_content=True)
async def list_mail(
    ctx: Ctx, category: Category | None = None, account: str = "", sent: bool = False, limit: Limit = 50
) -> list[dict[str, Any]]:
    """List stored mail, newest first; with `sent`, what Pulse sent. It fetches nothing: use mail_sync for that."""
    account = account and ctx.settings.account_named(account)
    condition = "(category = ?1) = ?2 AND (?3 IS NULL OR category = ?3) AND ?4 IN ('', account)"
    return await _rows(ctx, condition, SENT, sent, category, account, limit=limit)


@pack.tool(effect=Effect.READ, title="List mail that needs the person", outside_content=True)
async def waiting(ctx: Ctx, limit: Limit = 50) -> list[dict[str, Any]]:
    """List the last 30 days' mail that needs the person and is not answered or marked done. Not for all mail."""
    return await _rows(ctx, _WAITING, NEEDS_ACTION, ctx.now() - WAITS_FOR, limit=limit)


@pack.tool(effect=Effect.READ, title="Search mail for {query}", outside_content=True)
async def search(ctx: Ctx, query: str, limit: Limit = 20) -> list[dict[str, Any]]:
    """Find stored mail with all the words in its text, subject, addresses or file names. It takes no operators."""
    words = [phrase or word for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', query.replace("\0", " "))][
        :MOST_WORDS
    ]
    if not words:
        raise BadInput("There is nothing to search for.")
    # The index knows no word of under three characters, and most Chinese words have two.
    arguments = [word for word in words if len(word) < 3]
    conditions = ["instr(lower(concat_ws(' ', subject, sender, sender_name, body)), lower(?))"] * len(arguments)
    if indexed := " ".join(f'"{word}"' for word in words if len(word) >= 3):
        conditions.append("id IN (SELECT rowid FROM mail_search WHERE mail_search MATCH ?)")
        arguments.append(indexed)
    return await _rows(ctx, " AND ".join(conditions), *arguments, limit=limit)


@pack.tool(effect=Effect.READ, title="Read message {id}")
async def read(ctx: Ctx, id: int) -> Result:
    """Read one message whole. It stays unread on the server. Not for finding one: use mail_search."""
    message = await messages.get(ctx, id)
    sql = "SELECT id FROM mail_messages WHERE thread = ? AND id != ? ORDER BY time, id"
    optional = {
        "name": message.sender_name,
        "reply_to": message.reply_to,
        "to": message.recipients,
        "cc": message.copies,
        "attachments": message.attachments,
        "thread": await ctx.db.column(sql, message.thread, id),
        "events": await ctx.db.column("SELECT event FROM mail_events WHERE message = ? AND NOT cancelled", id),
        "gist": message.gist,
    }
    value = {"id": id, "time": message.time.astimezone(ctx.zone).replace(microsecond=0), "from": message.sender}
    value |= {name: each for name, each in optional.items() if each}
    value |= {"category": message.category, "subject": message.subject, "body": message.body}
    return Result(value, outside=f"mail from {message.sender or 'an unknown sender'}")


@pack.tool(effect=Effect.STORE, title="Mark message {id} as done")
async def done(ctx: Ctx, id: int, undo: bool = False) -> Result:
    """Take a message off the list of those that need the person. Nothing changes on the server."""
    await ctx.db.update("mail_messages", (await messages.get(ctx, id)).id, done=not undo)
    return Result({"id": id, "done": not undo}, f"Message {id} is {'open again' if undo else 'done'}.")


@pack.view(
    "Mail", empty="No mail yet. Add a mailbox with /start in Chat, or run: pulse mail import", actions=[read, done]
)
async def latest(ctx: Ctx) -> list[dict[str, Any]]:
    first = await _rows(ctx, _WAITING, NEEDS_ACTION, ctx.now() - WAITS_FOR, limit=100)
    rest = [row for row in await _rows(ctx, "category != ?", SENT, limit=100) if row not in first]
    return [
        {"id": row["id"], "time": row["time"], "from": row["from"]}
        | {"kind": f"{'!' if row in first else ' '} {row['category'].replace('_', ' ')}", "subject": row["subject"]}
        for row in (*first, *rest)
    ]
