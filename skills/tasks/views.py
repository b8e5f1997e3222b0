"""The pack's views in the Desk, its card about the day, and what the model has at hand."""

from __future__ import annotations

from datetime import datetime

from pulse_tui.sdk import AtHand, CardLine, Pack, ViewAction

from . import store
from .settings import Ctx
from .store import TASKS, Task
from .tools.editing import add, done, edit, postpone, remove, reopen
from .tools.reading import show

MOST_ON_DESK = 200
_DETAILS = ("due", "list", "priority", "waiting_for", "notes")

part = Pack()


@part.view(
    "Tasks",
    empty="Nothing to do. a adds a task, or ask in Chat.",
    detail=show,
    actions=[
        ViewAction(add, "a", asks=_DETAILS, on_row=False),
        ViewAction(done, "d"),
        ViewAction(postpone, "p"),
        ViewAction(edit, "e", asks=("text", *_DETAILS)),
        ViewAction(remove, "x"),
    ],
    filters=["list"],
)
async def to_do(ctx: Ctx) -> list[dict[str, object]]:
    return [
        {"id": each.id, "list": each.list, "text": each.text, "due": each.due_in_words(ctx), "note": _note(ctx, each)}
        | {"_priority": each.priority, "_waiting_for": each.waiting_for, "_notes": each.notes}
        for each in await store.open_tasks(ctx)
    ]


@part.view("Done", empty="Nothing is finished yet.", detail=show, actions=[ViewAction(reopen, "r")], filters=["list"])
async def finished(ctx: Ctx) -> list[dict[str, object]]:
    tasks = (await store.finished_tasks(ctx))[:MOST_ON_DESK]
    return [{"id": each.id, "list": each.list, "text": each.text, "finished": each.done_at} for each in tasks]


@part.card("To do", order=20)
async def due_by_tonight(ctx: Ctx) -> list[CardLine]:
    today = ctx.now().astimezone(ctx.zone).date()
    lines = []
    for task in await store.open_tasks(ctx):
        if (due := task.due_moment(ctx)) and due.date() <= today:
            details = [f"{due:%H:%M}" if task.due_at and due.date() == today else "", _note(ctx, task)]
            text = f"{task.text} ({', '.join(filter(None, details))})" if any(details) else task.text
            lines.append(CardLine(text, TASKS.ref(task.id), bool(task.outside)))
    return lines


@part.at_hand
async def due_soon(ctx: Ctx, until: datetime) -> list[AtHand]:
    return [
        AtHand(kind="task", id=str(each.id), time=each.due_day or due, text=each.text, outside=bool(each.outside))
        for each in await store.open_tasks(ctx)
        if (due := each.due_moment(ctx)) and due < until and not each.is_overdue(ctx)
    ]


def _note(ctx: Ctx, task: Task) -> str:
    notes = [
        "overdue" if task.is_overdue(ctx) else "",
        "" if task.priority == "normal" else f"{task.priority} priority",
        f"waiting for {task.waiting_for}" if task.waiting_for else "",
        str(task.schedule or ""),
    ]
    return ", ".join(filter(None, notes))
