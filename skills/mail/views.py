"""The pack's views in the Desk."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from pulse_tui.sdk import Pack, Page, ViewAction, ViewField

from . import attachments, letters, places, searching, store
from .settings import Category, Ctx
from .store import DRAFTS, IN_SIGHT, MESSAGES, SENT
from .tools.drafts import discard, send_draft
from .tools.inbox import done, read, task
from .tools.passing_on import forward, save_attachment
from .tools.senders import categorise, mute, unsubscribe
from .tools.sending import reply, send
from .tools.tidying import archive, label, mark, move, move_to_bin

MOST_ON_DESK = 300
MOST_IN_THREAD = 10
NO_SUBJECT = "(no subject)"
_KINDS: dict[str, str] = {
    Category.NEEDS_REPLY: "needs a reply",
    Category.MATERIALS: "asks for papers",
    Category.OTHER: "",
}
Row = dict[str, Any]

part = Pack()


def _check_addresses(ctx: Ctx, text: str) -> None:
    """A contact's name is looked up only when the form is sent."""
    letters.addresses(", ".join(each for each in letters.listed(text) if "@" in each))


_RECIPIENTS = ViewField(example="Anna, my sister, or an address", check=_check_addresses)
_MESSAGE = ViewField("Message", "It is sent only once you approve it.", multiline=True)
_REPLY = ViewAction(reply, "r", asks=("body", "everyone"), fields={"body": _MESSAGE, "everyone": ViewField("To all")})
_WRITE = ViewAction(
    send,
    "n",
    "new mail",
    asks=("cc",),
    on_row=False,
    fields={"to": _RECIPIENTS, "cc": _RECIPIENTS, "body": _MESSAGE},
)
_MAKE_TASK = ViewAction(
    task,
    "t",
    "make a task",
    asks=("text", "due"),
    fields={"text": ViewField("Task", "The subject, unless you type another."), "due": ViewField("Due", "Friday")},
)
_FORWARD = ViewAction(
    forward, "w", asks=("note",), fields={"to": ViewField(example=_RECIPIENTS.example), "note": _MESSAGE}
)
_SAVE = ViewAction(save_attachment, "s", "save files")
_TIDY = [
    ViewAction(archive, "a"),
    ViewAction(move_to_bin, "x", "bin"),
    ViewAction(move, "m", asks=("create",), fields={"folder": ViewField(example="Receipts")}),
    ViewAction(mark, "k", fields={"state": ViewField("Mark as")}),
    ViewAction(label, "l", asks=("remove",)),
    ViewAction(categorise, "c", "category", asks=("once",), fields={"once": ViewField("Only this one")}),
    ViewAction(mute, "z"),
    ViewAction(unsubscribe, "u"),
]


async def _rows(ctx: Ctx, ids: list[int]) -> list[Row]:
    """In the order of `ids`, and without their bodies."""
    waiting = {row["id"] for row in await store.waiting(ctx, MOST_ON_DESK)}
    sql = """SELECT mail_messages.id, time, sender, sender_name, category, subject, done
             FROM json_each(?) CROSS JOIN mail_messages ON mail_messages.id = value ORDER BY key"""
    marks = await places.marks_of(ctx, ids)
    rows = []
    for stored in await ctx.db.all(sql, ids):
        sender = stored["sender_name"] or stored["sender"]
        is_dealt_with = stored["done"] and stored["category"] == Category.NEEDS_REPLY
        rows.append(
            {
                "id": stored["id"],
                "from": sender,
                "subject": stored["subject"] or NO_SUBJECT,
                "time": datetime.fromtimestamp(stored["time"], UTC),
                "kind": "done" if is_dealt_with else _kind(stored["category"]),
                **({"marks": marks.get(stored["id"], "")} if marks else {}),
                "_attention": stored["id"] in waiting,
                "_words": stored["sender"],
                "_about": f"{sender}: {stored['subject'] or NO_SUBJECT}",
            }
        )
    return rows


def _kind(category: str) -> str:
    return _KINDS.get(category, category.replace("_", " "))


async def _page(ctx: Ctx, row: Row) -> Page:
    message = await MESSAGES.get(ctx, row["id"])
    sql = """SELECT time, sender, sender_name, category FROM mail_messages
             WHERE thread = ? AND id != ? ORDER BY time DESC LIMIT ?"""
    thread = []
    for other in await ctx.db.all(sql, message.thread, message.id, MOST_IN_THREAD):
        time = datetime.fromtimestamp(other["time"], ctx.zone)
        writer = "You" if other["category"] == SENT else other["sender_name"] or other["sender"]
        thread.append(f"{time.day} {time:%b %H:%M}  {writer}")
    place = await places.of_message(ctx, message.id)
    fields = {
        "From": message.author,
        "Reply to": [each for each in message.reply_to if each != message.sender],
        "To": message.recipients,
        "Cc": message.copies,
        "Date": message.time,
        "Folder": "" if place.folder == places.INBOX else place.folder,
        "Marks": place.marks,
        "Attached": message.attachments,
        "Note": ": ".join(filter(None, (row["kind"], message.gist))) if row.get("_attention") else "",
    }
    more = f"all of it: pulse mail attachment {message.id}"
    sections = {each.name: each.opening(more=more) for each in await attachments.of_message(ctx, message.id)}
    sections["Also in this thread"] = "\n".join(thread)
    return Page(message.subject or NO_SUBJECT, fields, message.body, sections)


async def _search(ctx: Ctx, typed: str) -> list[Row]:
    words = searching.words_of(typed) if typed.strip('" \0') else []
    return await _rows(ctx, await searching.with_all(ctx, words, MOST_ON_DESK)) if words else []


@part.view(
    "Mail",
    empty="No mail yet. Add a mailbox with /start in Chat, or run: pulse mail import",
    detail=read,
    page=_page,
    search=_search,
    actions=[_REPLY, ViewAction(done, "d"), _MAKE_TASK, _WRITE, *_TIDY, _FORWARD, _SAVE],
    filters=["kind"],
)
async def latest(ctx: Ctx) -> list[Row]:
    first = await store.waiting(ctx, MOST_ON_DESK)
    rest = await store.headings(ctx, f"category != ? AND {IN_SIGHT}", SENT, limit=MOST_ON_DESK)
    return await _rows(ctx, list(dict.fromkeys(row["id"] for row in (*first, *rest))))


@part.view(
    "Sent",
    empty="Nothing sent yet. n writes a mail.",
    detail=read,
    page=_page,
    actions=[_REPLY, _WRITE, _FORWARD, _SAVE],
)
async def sent(ctx: Ctx) -> list[Row]:
    sql = """SELECT id, time, subject, (SELECT group_concat(value, ', ') FROM json_each(recipients)) AS recipients
             FROM mail_messages WHERE category = ? ORDER BY time DESC, id DESC LIMIT ?"""
    return [
        {
            "id": stored["id"],
            "to": stored["recipients"],
            "subject": stored["subject"] or NO_SUBJECT,
            "time": datetime.fromtimestamp(stored["time"], UTC),
        }
        for stored in await ctx.db.all(sql, SENT, MOST_ON_DESK)
    ]


async def _draft_page(ctx: Ctx, row: Row) -> Page:
    draft = await DRAFTS.get(ctx, row["id"])
    return Page(draft.subject or NO_SUBJECT, {"To": draft.recipients, "Cc": draft.copies}, draft.body)


@part.view(
    "Drafts",
    empty="No drafts. Ask in Chat for one, and it waits here.",
    page=_draft_page,
    actions=[ViewAction(send_draft, "s", "send"), ViewAction(discard, "x")],
)
async def drafts(ctx: Ctx) -> list[Row]:
    return [
        {"id": each.id, "to": each.recipients, "subject": each.subject or NO_SUBJECT, "_ref": DRAFTS.ref(each.id)}
        for each in await DRAFTS.select(ctx, "true ORDER BY id DESC")
    ]
