"""The table of messages, and their threads."""

from __future__ import annotations

import json
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from enum import StrEnum

from pulse_tui.sdk import NotFound

from .parsing import Parsed
from .settings import Category, Ctx

SENT = "sent"
"""In place of a category, for what the person wrote."""
_LISTS = ("ancestors", "recipients", "copies", "reply_to", "attachments")


class Stage(StrEnum):
    STORED = "stored"
    CLASSIFIED = "classified"
    FILED = "filed"


@dataclass(frozen=True, kw_only=True)
class Message(Parsed):
    id: int
    account: str
    thread: int
    time: datetime
    category: str
    gist: str
    dates: str
    """JSON, as the model gave them."""
    attempts: int
    seen: bool

    @property
    def author(self) -> str:
        if self.sender_name and self.sender:
            return f"{self.sender_name} <{self.sender}>"
        return self.sender or self.sender_name


async def select(ctx: Ctx, rest: str, *arguments: object) -> list[Message]:
    columns = ", ".join(each.name for each in fields(Message))
    rows = await ctx.db.all(f"SELECT {columns} FROM mail_messages WHERE {rest}", *arguments)
    for row in rows:
        row |= {name: tuple(json.loads(row[name])) for name in _LISTS}
        row["time"] = datetime.fromtimestamp(row["time"], UTC)
    return [Message(**row) for row in rows]


async def get(ctx: Ctx, id: int) -> Message:
    if found := await select(ctx, "id = ?", id):
        return found[0]
    raise NotFound(f"There is no message {id}.", "List or search the mail to see the ids.")


async def add(
    ctx: Ctx,
    parsed: Parsed,
    account: str = "",
    *,
    arrived: datetime | None = None,
    seen: bool = False,
    answered: bool = False,
    sent: bool = False,
) -> int | None:
    """Returns its id, or None if it was there already."""
    async with ctx.db.transaction():
        if await ctx.db.one("SELECT 1 FROM mail_messages WHERE fingerprint = ?", parsed.fingerprint):
            return None
        names = [name for name in (*parsed.ancestors, parsed.message_id) if name]
        thread = await _thread_of(ctx, names)
        category = SENT if sent else await _plain_category(ctx, parsed, thread)
        # A date in the future would keep a message at the top of every list.
        time = max(min(parsed.time or arrived or ctx.now(), ctx.now()), datetime.fromtimestamp(0, UTC))
        row = await ctx.db.insert(
            "mail_messages",
            **vars(parsed) | {"time": time, "fingerprint": parsed.fingerprint, "account": account, "thread": thread},
            category=category,
            stage=Stage.FILED if sent else Stage.STORED,
            seen=seen,
            done=answered or sent,
        )
        await ctx.db.update("mail_messages", row, thread=thread or row)
        sql = "INSERT OR IGNORE INTO mail_threads VALUES (?, ?)"
        await ctx.db.write_many(sql, [(name, thread or row) for name in names])
        return row


async def _thread_of(ctx: Ctx, names: list[str]) -> int:
    """0 for a new one. A message that names two threads joins them."""
    sql = "SELECT DISTINCT thread FROM mail_threads WHERE message_id IN (SELECT value FROM json_each(?)) ORDER BY 1"
    first, *others = await ctx.db.column(sql, names) or [0]
    for other in others:
        for table in ("mail_messages", "mail_threads"):
            await ctx.db.write(f"UPDATE {table} SET thread = ? WHERE thread = ?", first, other)
    return int(first)


async def _plain_category(ctx: Ctx, parsed: Parsed, thread: int) -> Category:
    """All that structure can tell. Words are for a model to judge: a rejection says 'interview' too."""
    if "METHOD:REQUEST" in parsed.invitation.upper():
        return Category.NEEDS_REPLY
    if parsed.bulk:
        return Category.NEWSLETTER
    answers = await ctx.db.one("SELECT 1 FROM mail_messages WHERE thread = ? AND category = ?", thread, SENT)
    return Category.NEEDS_REPLY if answers else Category.OTHER
