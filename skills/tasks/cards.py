"""The pack's cards about the day and the week."""

from __future__ import annotations

from datetime import date, datetime, time, timedelta

from pulse_tui.sdk import CardLine, Pack, ViewAction

from .settings import Ctx
from .store import TASKS, Task
from .tools.editing import done, postpone

WEEK = timedelta(days=7)
_ACTIONS = [ViewAction(done, "d"), ViewAction(postpone, "p")]

part = Pack()


@part.card("To do", order=20, empty='Nothing is due. Say "add a task to call the bank today".', actions=_ACTIONS)
async def due_by_tonight(ctx: Ctx) -> list[CardLine]:
    today = ctx.today()
    lines = []
    for task in await _due_by(ctx, today):
        due = task.due_moment(ctx)
        is_today = bool(due and due.date() == today)
        lines.append(_line(ctx, task, f"{due:%H:%M}" if task.due_at and is_today else "", is_deadline=is_today))
    return lines


@part.card("To do", order=20, actions=_ACTIONS, weekly=True)
async def due_this_week(ctx: Ctx) -> list[CardLine]:
    tasks = await _due_by(ctx, ctx.today() + WEEK)
    return [_line(ctx, each, "" if each.is_overdue(ctx) else f"{each.due_moment(ctx):%a}") for each in tasks]


@part.card("Finished", order=50, weekly=True)
async def finished_this_week(ctx: Ctx) -> list[CardLine]:
    return [
        CardLine(each.text, TASKS.ref(each.id), bool(each.outside), when=f"{each.done_at.astimezone(ctx.zone):%a}")
        for each in await TASKS.select(ctx, "done_at > ? ORDER BY done_at", ctx.now() - WEEK)
        if each.done_at
    ]


async def _due_by(ctx: Ctx, day: date) -> list[Task]:
    """The soonest first."""
    limit = datetime.combine(day + timedelta(days=1), time(), ctx.zone)
    tasks = await TASKS.select(ctx, "done_at IS NULL AND (due_day <= ? OR due_at < ?)", day.isoformat(), limit)
    due = {task: moment for task in tasks if (moment := task.due_moment(ctx))}
    return sorted(due, key=lambda task: (due[task], task.id))


def _line(ctx: Ctx, task: Task, when: str, *, is_deadline: bool = False) -> CardLine:
    ref = TASKS.ref(task.id)
    return CardLine(task.text, ref, bool(task.outside), when=when, note=task.note(ctx), is_deadline=is_deadline)
