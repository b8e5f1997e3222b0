"""The pack's cards about the day and the week."""

from __future__ import annotations

from pulse_tui.sdk import CardLine, Pack, ViewAction, ViewField

from . import store
from .settings import Category, Ctx
from .store import MESSAGES
from .tools.inbox import done, task
from .tools.senders import mute
from .tools.sending import reply
from .tools.tidying import archive, move_to_bin

MOST_ON_CARD = 100
_NOTES: dict[str, str] = {
    Category.INTERVIEW: "interview",
    Category.MATERIALS: "asks for documents",
    Category.OFFER: "offer",
    Category.BILL: "bill",
    Category.OTHER: "not sorted",
}
_ACTIONS = [
    ViewAction(reply, "r", fields={"body": ViewField("Reply", multiline=True)}),
    ViewAction(done, "d"),
    ViewAction(task, "t", "make a task", asks=("text", "due")),
    ViewAction(archive, "a"),
    ViewAction(move_to_bin, "x", "bin"),
    ViewAction(mute, "z"),
]

part = Pack()


@part.card("Mail", order=30, empty="No mail needs you.", actions=_ACTIONS)
@part.card("Unanswered", order=30, actions=_ACTIONS, weekly=True)
async def needs_the_person(ctx: Ctx) -> list[CardLine]:
    waiting = [*await store.waiting(ctx, MOST_ON_CARD), *await store.unsorted(ctx, MOST_ON_CARD)]
    sql = "SELECT id, sender_name FROM mail_messages WHERE id IN (SELECT value FROM json_each(?))"
    names = {row["id"]: row["sender_name"] for row in await ctx.db.all(sql, [row["id"] for row in waiting])}
    return [
        CardLine(
            f"{names.get(row['id']) or row['from']}: {row['subject']}",
            MESSAGES.ref(row["id"]),
            outside=True,
            note=_NOTES.get(row["category"], ""),
        )
        for row in waiting
    ]
