"""Tasks as they are stored, and their reminders."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from pulse_tui.sdk import BadInput, LinkedReminders, NotFound, Records, Schedule, parse_duration, spoken, spoken_day

from .settings import Ctx

Priority = Literal["high", "normal", "low"]
PRIORITIES: tuple[Priority, ...] = ("high", "normal", "low")
NO_REMINDER = "off"
_GENERIC = "task todo item list 任务 待办"


@dataclass(frozen=True, kw_only=True)
class Task:
    id: int = 0
    text: str
    list: str = ""
    due_day: date | None = None
    due_at: datetime | None = None
    repeat: str = ""
    repeat_from: datetime | None = None
    repeat_until: datetime | None = None
    remind: str = ""
    priority: Priority = "normal"
    notes: str = ""
    waiting_for: str = ""
    link: str = ""
    outside: str = ""
    done_at: datetime | None = None

    @property
    def schedule(self) -> Schedule | None:
        return Schedule(at=self.repeat_from, rule=self.repeat, until=self.repeat_until) if self.repeat else None

    def due_moment(self, ctx: Ctx) -> datetime | None:
        """In the person's zone. One that is due on a day has the time of its reminder."""
        if self.due_day:
            return datetime.combine(self.due_day, ctx.settings.remind_at, ctx.zone)
        return self.due_at.astimezone(ctx.zone) if self.due_at else None

    def due_in_words(self, ctx: Ctx) -> str:
        if self.due_day:
            return spoken_day(self.due_day, ctx.today())
        return spoken(self.due_at, ctx.now(), ctx.zone) if self.due_at else ""

    def note(self, ctx: Ctx) -> str:
        notes = [
            "overdue" if self.is_overdue(ctx) else "",
            "" if self.priority == "normal" else f"{self.priority} priority",
            f"waiting for {self.waiting_for}" if self.waiting_for else "",
            str(self.schedule or ""),
        ]
        return ", ".join(filter(None, notes))

    def is_overdue(self, ctx: Ctx) -> bool:
        if self.due_day:
            return self.due_day < ctx.today()
        return bool(self.due_at and self.due_at < ctx.now())


TASKS = Records(
    "tasks_items",
    Task,
    kind="task",
    title="text",
    searched=("notes", "list", "waiting_for"),
    personal=("text", "list", "notes", "waiting_for", "outside"),
    time="due_at",
    source="list",
    outside="outside",
    shown_by="show",
    if_missing="Call tasks_list, or run: pulse tasks list",
    found_with="pulse tasks list",
)
REMINDERS = LinkedReminders("tasks_reminders", owner="task", of=TASKS)


def columns_of(task: Task) -> dict[str, object]:
    columns = vars(task) | {"due_day": task.due_day and task.due_day.isoformat()}
    del columns["id"]
    return columns


async def save(ctx: Ctx, task: Task, *, deliver: bool = True) -> tuple[Task, str]:
    """Returns it as it is stored, and any problem with its server or reminder. Without `deliver`, a sync sends it."""
    columns = columns_of(task)
    row = task.id
    if row:
        await TASKS.update(ctx, row, **columns)
    else:
        row = await TASKS.insert(ctx, **columns)
    undelivered = await TASKS.sync.deliver(ctx, row) if TASKS.sync and deliver else ""
    saved = await TASKS.get(ctx, row)
    return saved, f"{undelivered} {await _align_reminder(ctx, saved)}".strip()


async def open_tasks(ctx: Ctx) -> list[Task]:
    """The soonest first, then by priority."""

    def order(task: Task) -> tuple[date, int, float]:
        due = task.due_moment(ctx)
        return due.date() if due else date.max, PRIORITIES.index(task.priority), due.timestamp() if due else 0

    return sorted(await TASKS.select(ctx, "done_at IS NULL ORDER BY id"), key=order)


async def finished_tasks(ctx: Ctx) -> list[Task]:
    return await TASKS.select(ctx, "done_at IS NOT NULL ORDER BY done_at DESC, id DESC")


async def named(ctx: Ctx, name: int | str, *, finished: bool = False) -> Task:
    """By its number, or by its words. An error quotes no text, since it carries no mark."""
    if isinstance(name, int):
        return await TASKS.get(ctx, name)
    tasks = {each.id: each for each in await (finished_tasks(ctx) if finished else open_tasks(ctx))}
    texts = {id: each.text for id, each in tasks.items()}
    with_lists = {id: f"{each.text} {each.list}" for id, each in tasks.items()}
    fitting = ctx.named(name, texts) or ctx.named(name, with_lists, generic=_GENERIC)
    if not fitting:
        state = "finished" if finished else "open"
        raise NotFound(
            f"There is no {state} task '{name}'.",
            "Call tasks_list to see them.",
            for_person="List them with: pulse tasks list",
        )
    if len(fitting) > 1 and not finished:
        raise BadInput(f"'{name}' fits the tasks {', '.join(map(str, fitting[:8]))}.", "Give one of these numbers.")
    return tasks[fitting[0]]


async def list_named(ctx: Ctx, name: str) -> str:
    """The list that exists under nearly that name, so that 'my Shopping list' starts no second one."""
    name = re.sub(r"(?i)^(my|the) |[ _-]list$|(?<=.)清单$", "", " ".join(name.split()))
    known = await ctx.db.column("SELECT DISTINCT list FROM tasks_items")
    for candidate in (ctx.settings.default_list, *known):
        if _bare(candidate) == _bare(name):
            return str(candidate)
    return ctx.settings.default_list if _bare(name) in ("", "todo", "todos", "task", "tasks", "待办") else name


def _bare(name: str) -> str:
    return re.sub("[ _-]", "", name.casefold())


def outside_among(tasks: Iterable[Task]) -> str:
    return next((task.outside for task in tasks if task.outside), "")


async def align_all_reminders(ctx: Ctx) -> None:
    tasks = await open_tasks(ctx)
    for gone in set(await REMINDERS.owners(ctx)) - {task.id for task in tasks}:
        await REMINDERS.align(ctx, gone, [])
    for task in tasks:
        await _align_reminder(ctx, task)


async def _align_reminder(ctx: Ctx, task: Task) -> str:
    due = task.due_moment(ctx)
    wanted = []
    if due and not task.done_at and task.remind != NO_REMINDER:
        at = due - (parse_duration(task.remind) if task.remind else timedelta())
        if at > ctx.now():
            wanted.append((at, f"To do: {task.text}"))
            ctx.mark_outside(task.outside)
    return await REMINDERS.align(ctx, task.id, wanted)
