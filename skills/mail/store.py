"""The pack's tables: messages with their threads, and drafts."""

from __future__ import annotations

from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Any

from pulse_tui.sdk import FORGOTTEN, Document, Records, Table

from .formats.parsing import Parsed, Received
from .formats.quoting import quotes_another
from .settings import NEEDS_ACTION, Category, Ctx

SENT = "sent"
"""In place of a category, for what the person wrote."""
WAITS_FOR = timedelta(days=30)
_NEW_FOR = timedelta(days=2)
IN_SIGHT = "NOT EXISTS (SELECT 1 FROM mail_places WHERE message = mail_messages.id AND away)"
"""A condition on a message: it has not been archived, moved away or removed, here or elsewhere."""
_NOT_MUTED = "NOT EXISTS (SELECT 1 FROM mail_senders WHERE address = mail_messages.sender AND muted)"
# Given the message that has just been stored, which may be either of the two, and its thread. A message is answered
# by one that names it, or is later, and that goes to its author: passing it on to somebody else is no answer.
_CLOSE_ANSWERED = """
    UPDATE mail_messages AS asked SET done = 1 WHERE thread = ?2 AND NOT done AND EXISTS (
        SELECT 1 FROM mail_messages AS answer CROSS JOIN mail_addressees ON message = answer.id
        WHERE answer.thread = ?2 AND +answer.category = ?3 AND ?1 IN (asked.id, answer.id)
          AND (answer.time > asked.time OR asked.message_id IN (SELECT value FROM json_each(answer.ancestors)))
          AND (address = asked.sender OR address IN (SELECT value FROM json_each(asked.reply_to))))"""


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
    done: bool
    """It needs the person no longer."""
    own: bool
    """Every word of it is the person's."""

    @property
    def is_outside(self) -> bool:
        return not self.own

    @property
    def author(self) -> str:
        if self.sender_name and self.sender:
            return f"{self.sender_name} <{self.sender}>"
        return self.sender or self.sender_name


@dataclass(frozen=True)
class Draft:
    id: int
    account: str
    recipients: str
    copies: str
    subject: str
    body: str
    answers: int | None
    own: bool

    @property
    def is_outside(self) -> bool:
        return not self.own


@dataclass(frozen=True)
class Attachment:
    id: int
    message: int
    name: str
    stored: str
    problem: str

    @property
    def document(self) -> Document | None:
        return Document.from_json(self.stored) if self.stored else None

    @property
    def text(self) -> str:
        return document.text if (document := self.document) else ""

    def opening(self, length: int = 7000, *, more: str = "mail_attachment has the rest") -> str:
        """It says so if there is more. For one that could not be read, it says why."""
        if not (document := self.document):
            return f"[{self.problem}]"
        text = document.text_with_notes
        return text if len(text) <= length else f"{text[:length]}… [{more}]"


MESSAGES = Records(
    "mail_messages",
    Message,
    kind="message",
    title="subject",
    searched=("body", "author", "recipients", "attachments"),
    personal=(
        "subject",
        "sender_name",
        "sender",
        "recipients",
        "copies",
        "names",
        "attachments",
        "body",
        "reply_to",
        "message_id",
        "ancestors",
        "gist",
        "dates",
        "invitation",
        "unsubscribe",
    ),
    time="time",
    source="sender",
    outside="is_outside",
    shown_by="read",
    if_missing="List or search the mail to see the ids.",
)
DRAFTS = Records(
    "mail_drafts",
    Draft,
    kind="draft",
    title="subject",
    searched=("body", "recipients"),
    personal=("recipients", "copies", "subject", "body"),
    outside="is_outside",
    shown_by="drafts",
)
ATTACHMENTS = Records(
    "mail_attachments",
    Attachment,
    kind="attachment",
    title="name",
    searched=("text",),
    personal=("name", "stored", "problem"),
    outside=True,
    hidden="problem",
    shown_by="show_attachment",
    blanked={"stored": "", "problem": FORGOTTEN},
)
TABLES = (
    MESSAGES,
    ATTACHMENTS,
    DRAFTS,
    Table("mail_search", personal=(), is_index=True),
    Table("mail_threads", personal=("message_id",)),
    Table("mail_addressees", personal=("address",)),
    Table("mail_markup", personal=()),
    Table("mail_events", personal=()),
    Table("mail_places", personal=()),
    Table("mail_changes", personal=()),
    Table("mail_uploads", personal=()),
    Table("mail_senders", personal=("address",)),
    Table("mail_refusals", personal=("account", "reason")),
)


async def headings(ctx: Ctx, condition: str, *arguments: object, limit: int) -> list[dict[str, Any]]:
    """Newest first, and without their bodies."""
    sql = f"""SELECT id, time, sender AS "from", category, subject FROM mail_messages
              WHERE {condition} ORDER BY time DESC, id DESC LIMIT ?"""
    rows = await ctx.db.all(sql, *arguments, limit or -1)
    return [row | {"time": datetime.fromtimestamp(int(row["time"]), UTC).astimezone(ctx.zone)} for row in rows]


async def waiting(ctx: Ctx, limit: int) -> list[dict[str, Any]]:
    """The headings of those that need the person."""
    newest = f"""SELECT id FROM mail_messages INDEXED BY mail_messages_by_category
                WHERE category IN (SELECT value FROM json_each(?)) AND done = 0 AND time > ?
                  AND {IN_SIGHT} AND {_NOT_MUTED}
                ORDER BY time DESC, id DESC LIMIT ?"""
    return await headings(ctx, f"id IN ({newest})", NEEDS_ACTION, ctx.now() - WAITS_FOR, limit or -1, limit=limit)


async def unsorted(ctx: Ctx, limit: int) -> list[dict[str, Any]]:
    """The headings of new, unread messages that no model has judged. Any of them may need the person."""
    newest = f"""SELECT id FROM mail_messages INDEXED BY mail_messages_by_category
                WHERE category = ? AND done = 0 AND time > ? AND NOT seen AND (stage = ? OR NOT ?)
                  AND {IN_SIGHT} AND {_NOT_MUTED}
                ORDER BY time DESC, id DESC LIMIT ?"""
    values = (Category.OTHER, ctx.now() - _NEW_FOR, Stage.STORED, ctx.has_model, limit)
    return await headings(ctx, f"id IN ({newest})", *values, limit=limit)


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
        is_muted = await ctx.db.one("SELECT 1 FROM mail_senders WHERE address = ? AND muted", parsed.sender)
        # A date in the future would keep a message at the top of every list.
        time = max(min(parsed.time or arrived or ctx.now(), ctx.now()), datetime.fromtimestamp(0, UTC))
        columns = {each.name: getattr(parsed, each.name) for each in fields(Parsed)}
        row = await ctx.db.insert(
            "mail_messages",
            **columns | {"time": time, "fingerprint": parsed.fingerprint, "account": account, "thread": thread},
            category=category,
            stage=Stage.FILED if sent or is_muted else Stage.STORED,
            seen=seen,
            done=answered or sent,
        )
        await ctx.db.update("mail_messages", row, thread=thread or row)
        sql = "INSERT OR IGNORE INTO mail_threads VALUES (?, ?)"
        await ctx.db.write_many(sql, [(name, thread or row) for name in names])
        if sent:
            await _note_addressees(ctx, row, parsed)
        elif isinstance(parsed, Received) and parsed.markup and not is_muted:
            await ctx.db.write_many(
                "INSERT INTO mail_markup VALUES (?, ?, ?)", [(row, *each) for each in parsed.markup]
            )
        if thread:
            await ctx.db.write(_CLOSE_ANSWERED, row, thread, SENT)
        return row


async def add_sent(ctx: Ctx, parsed: Parsed, account: str = "", *, arrived: datetime | None = None) -> int | None:
    """For what the person sent with another program. If it was stored as incoming, it becomes theirs."""
    is_own = not (parsed.ancestors or parsed.invitation or parsed.attachments or quotes_another(parsed.body))
    async with ctx.db.transaction():
        if row := await add(ctx, parsed, account, arrived=arrived, seen=True, sent=True):
            await ctx.db.update("mail_messages", row, own=is_own)
            return row
        sql = "SELECT id, thread FROM mail_messages WHERE fingerprint = ? AND category != ?"
        if mistaken := await ctx.db.one(sql, parsed.fingerprint, SENT):
            await ctx.db.update("mail_messages", mistaken["id"], category=SENT, stage=Stage.FILED, done=True, gist="")
            await _note_addressees(ctx, mistaken["id"], parsed)
            await ctx.db.write(_CLOSE_ANSWERED, mistaken["id"], mistaken["thread"], SENT)
        return None


async def _note_addressees(ctx: Ctx, row: int, parsed: Parsed) -> None:
    sql = "INSERT OR IGNORE INTO mail_addressees (address, message) VALUES (?, ?)"
    await ctx.db.write_many(sql, [(address, row) for address in (*parsed.recipients, *parsed.copies)])


async def _thread_of(ctx: Ctx, names: list[str]) -> int:
    """0 for a new one. A message that names two threads joins them."""
    sql = "SELECT DISTINCT thread FROM mail_threads WHERE message_id IN (SELECT value FROM json_each(?)) ORDER BY 1"
    first, *others = await ctx.db.column(sql, names) or [0]
    for other in others:
        for table in ("mail_messages", "mail_threads"):
            await ctx.db.write(f"UPDATE {table} SET thread = ? WHERE thread = ?", first, other)
    return int(first)


async def corrected_category(ctx: Ctx, sender: str) -> Category | None:
    """What the person has said that this sender's mail is."""
    category = await ctx.db.value("SELECT category FROM mail_senders WHERE address = ?", sender)
    return Category(category) if category else None


async def _plain_category(ctx: Ctx, parsed: Parsed, thread: int) -> Category:
    """All that structure can tell. Words are for a model to judge: a rejection says 'interview' too."""
    if corrected := await corrected_category(ctx, parsed.sender):
        return corrected
    if "METHOD:REQUEST" in parsed.invitation.upper():
        return Category.NEEDS_REPLY
    if parsed.bulk:
        return Category.NEWSLETTER
    answers = await ctx.db.one("SELECT 1 FROM mail_messages WHERE thread = ? AND +category = ?", thread, SENT)
    return Category.NEEDS_REPLY if answers else Category.OTHER
