"""Adding, changing and finishing tasks. Each of these can be undone."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, time
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import (
    BadInput,
    Claim,
    Effect,
    Intent,
    NotFound,
    NumberOrWords,
    Pack,
    Ref,
    Result,
    parse_duration,
    parse_timing,
)

from .. import store
from ..settings import Ctx
from ..store import NO_REMINDER, REMINDERS, TASKS, Priority, Task
from ..syncing import COMMANDS, SYNC
from .reading import as_row

LONGEST_TEXT = 1000
Due = Annotated[str, Field(description="A day or time in the person's words, with any repeat.")]
ListName = Annotated[str, Field(description="Such as shopping.")]
Remind = Annotated[str, Field(description="How long before it is due, such as 30m; or 'off'.")]
CLAIMS = (Claim.OTHER, Claim.REMINDER, Claim.MEMORY, Claim.FILE)
"""A judge may take 'added to your list' for any of these."""

part = Pack()


@part.tool(
    effect=Effect.STORE, silences=False, title="Add the task {text}", claims=CLAIMS, shows=("list", "due"), undo=TASKS
)
async def add(
    ctx: Ctx,
    text: str,
    list: ListName = "",
    due: Due = "",
    priority: Priority = "normal",
    notes: str = "",
    waiting_for: str = "",
    remind: Remind = "",
    link: Annotated[str, Field(description="The record that it came from, as PACK:KIND:ID.")] = "",
) -> Result:
    """Add a to-do, or an item to a list such as shopping. Not for an appointment, or for a reminder alone."""
    if link and not await ctx.look_up(Ref.parse(link)):
        raise NotFound(f"There is no record {link}.", "`pulse search` shows each record's name.")
    await COMMANDS.prepare(ctx)
    task = Task(
        text=checked_text(text),
        list=await store.list_named(ctx, list),
        priority=priority,
        notes=notes.strip(),
        waiting_for=waiting_for.strip(),
        remind=checked_lead(remind),
        link=link.strip(),
        outside=ctx.outside,
    )
    return await _saved(ctx, with_due(ctx, task, due), "Added", just_written=True)


@part.tool(effect=Effect.STORE, silences=True, title="Change task {id}", claims=CLAIMS, undo=TASKS)
async def edit(
    ctx: Ctx,
    id: NumberOrWords,
    text: str | None = None,
    list: str | None = None,
    due: Annotated[str | None, Field(description="It replaces any repeat too. Empty for none.")] = None,
    priority: Priority | None = None,
    notes: str | None = None,
    waiting_for: Annotated[str | None, Field(description="Whom it waits for. Empty for nobody.")] = None,
    remind: str | None = None,
) -> Result:
    """Change a task's text, list, priority, notes or whom it waits for. To put it off, use tasks_postpone."""
    old = await store.named(ctx, id)
    task = replace(
        old,
        text=old.text if text is None else checked_text(text),
        list=old.list if list is None else await store.list_named(ctx, list),
        priority=priority or old.priority,
        notes=old.notes if notes is None else notes.strip(),
        waiting_for=old.waiting_for if waiting_for is None else waiting_for.strip(),
        remind=old.remind if remind is None else checked_lead(remind),
    )
    if task != old:
        task = replace(task, outside=old.outside or ctx.outside)
    return await _saved(ctx, task if due is None else with_due(ctx, task, due), "Changed")


@part.tool(effect=Effect.STORE, silences=True, title="Finish task {id}", claims=CLAIMS, undo=TASKS)
async def done(ctx: Ctx, id: NumberOrWords) -> Result:
    """Tick off a task or an item on a list. One that repeats moves on to its next time."""
    task = await _open(ctx, id)
    due = task.due_moment(ctx) or ctx.now()
    if task.due_day:  # all of that day is done with
        due = datetime.combine(max(task.due_day, ctx.today()), time.max, ctx.zone)
    if task.schedule and (coming := task.schedule.next_after(max(due, ctx.now()), ctx.zone)):
        return await _saved(ctx, _due_on(ctx, task, coming, is_day=bool(task.due_day)), "Finished and renewed")
    return await _saved(ctx, replace(task, done_at=ctx.now()), "Finished")


@part.tool(effect=Effect.STORE, silences=False, title="Reopen task {id}", claims=CLAIMS, undo=TASKS)
async def reopen(ctx: Ctx, id: NumberOrWords) -> Result:
    """Put a finished task back on its list."""
    task = await store.named(ctx, id, finished=True)
    if not task.done_at:
        raise BadInput(f"Task {task.id} is open.", "Only a finished one can be reopened.")
    return await _saved(ctx, replace(task, done_at=None), "Reopened")


@part.tool(effect=Effect.STORE, silences=True, title="Postpone task {id} to {when}", claims=CLAIMS, undo=TASKS)
async def postpone(ctx: Ctx, id: NumberOrWords, when: Annotated[str, Field(description="Such as tomorrow.")]) -> Result:
    """Move a task to another day or time, with its reminder. Its repeat stays. Not for calendar events."""
    task = await _open(ctx, id)
    timing = parse_timing(when, ctx.now(), ctx.zone, moving=task.due_moment(ctx))
    if timing.rule:
        return await _saved(ctx, with_due(ctx, task, when), "Moved")
    return await _saved(ctx, _due_on(ctx, task, timing.start, is_day=timing.is_day and not task.due_at), "Moved")


@part.tool(effect=Effect.STORE, silences=True, title="Remove task {id}", claims=CLAIMS, undo=TASKS)
async def remove(ctx: Ctx, id: NumberOrWords) -> Result:
    """Delete a task that is no longer wanted. Not for one that is done: use tasks_done."""
    task = await store.named(ctx, id)
    await TASKS.delete(ctx, task.id)
    await REMINDERS.align(ctx, task.id, [])
    receipt = ". ".join(filter(None, (f"Removed task {task.id}: {task.text}", await SYNC.deliver(ctx, task.id))))
    return Result(as_row(ctx, task), receipt, task.outside)


@edit.inspect
@done.inspect
@postpone.inspect
@remove.inspect
async def _changing(ctx: Ctx, id: int | str) -> Intent:
    """Words may name another task by the time that the person approves. The destination then differs."""
    task = await store.named(ctx, id)
    return Intent(destinations=(f"task {task.id}",), preview=task.text)


def with_due(ctx: Ctx, task: Task, words: str) -> Task:
    task = replace(task, due_day=None, due_at=None, repeat="", repeat_from=None, repeat_until=None)
    if words.strip().lower() in ("", "none", "never"):
        return task
    timing = parse_timing(words, ctx.now(), ctx.zone)
    if timing.rule:
        task = replace(task, repeat=timing.rule, repeat_from=timing.start, repeat_until=timing.until)
    return _due_on(ctx, task, timing.start, is_day=timing.is_day)


def _due_on(ctx: Ctx, task: Task, moment: datetime, *, is_day: bool) -> Task:
    if is_day:
        return replace(task, due_day=moment.astimezone(ctx.zone).date(), due_at=None)
    return replace(task, due_day=None, due_at=moment.replace(microsecond=0))


def checked_text(text: str) -> str:
    if not text.strip():
        raise BadInput("The task has no text.", "Say what is to be done.")
    if len(text) > LONGEST_TEXT:
        raise BadInput(f"The task has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}.", "Use its notes.")
    return " ".join(text.split())


def checked_lead(remind: str) -> str:
    lead = remind.strip().lower()
    if lead not in ("", NO_REMINDER):
        parse_duration(lead)
    return lead


async def _open(ctx: Ctx, id: int | str) -> Task:
    task = await store.named(ctx, id)
    if task.done_at:
        raise BadInput(f"Task {task.id} is finished already.", "Reopen it first.")
    return task


async def _saved(ctx: Ctx, task: Task, verb: str, *, just_written: bool = False) -> Result:
    """Text that the caller has just written brings it nothing new from outside."""
    task, problem = await store.save(ctx, task)
    return saved_result(ctx, task, verb, problem, "" if just_written else task.outside)


def saved_result(ctx: Ctx, task: Task, verb: str, problem: str, outside: str) -> Result:
    due = f", due {task.due_in_words(ctx)}" if task.due_moment(ctx) and not task.done_at else ""
    repeats = f", then {task.schedule}" if task.schedule and due else ""
    receipt = f"{verb} task {task.id} on {task.list}: {task.text}{due}{repeats}. {problem}".strip()
    return Result(as_row(ctx, task), receipt, outside)
