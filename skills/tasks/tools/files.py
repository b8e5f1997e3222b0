"""Importing and exporting Markdown checklists and todo.txt."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from pulse_tui.sdk import (
    BadInput,
    Claim,
    Effect,
    Intent,
    NotFound,
    Pack,
    Ref,
    Result,
    bytes_to_text,
    count,
    file_size,
    parse_repeat,
    parse_when,
    replace_file,
)

from .. import formats, store
from ..formats import Line
from ..settings import Ctx
from ..store import TASKS, Priority, Task
from ..syncing import SYNC
from .editing import checked_lead, checked_text, with_due

LARGEST_FILE = 2_000_000
_MARKDOWN = (".md", ".markdown")
_FORMATS = "Name a Markdown checklist, or a todo.txt file."
_PRIORITIES: dict[str, Priority] = {"A": "high", "B": "normal"}
"""Any later letter is low."""
_UNITS = {"d": "days", "w": "weeks", "m": "months", "y": "years"}

part = Pack()


@part.tool(effect=Effect.STORE, silences=False, name="import", title="Import {file}", time_limit="30m", undo=TASKS)
async def import_file(ctx: Ctx, file: Path, list: str = "") -> Result:
    """Import a Markdown checklist or a todo.txt file; a second import adds nothing. `list` is for items without one."""
    if not file.is_file():
        raise NotFound(f"There is no file {file}.", _FORMATS)
    if file.stat().st_size > LARGEST_FILE:
        raise BadInput(f"{file.name} is larger than the limit of {file_size(LARGEST_FILE)}.", "Import it in parts.")
    decoded = bytes_to_text(file.read_bytes())
    if decoded.is_binary:
        raise BadInput(f"{file.name} is not a text file.", _FORMATS)
    lines = formats.read(decoded.text, is_markdown=file.suffix.lower() in _MARKDOWN)
    if not lines:
        raise BadInput(
            f"There is no task in {file.name}.", "Write '- [ ] text' in Markdown, or one a line in todo.txt."
        )
    known = {(each.text, each.list, each.due_day, each.due_at) for each in await TASKS.select(ctx)}
    added = 0
    problems = [decoded.caveat] if decoded.is_guess else []
    for line in lines:
        try:
            task = Task(text=checked_text(line.text), list=await store.list_named(ctx, line.list or list))
        except BadInput as error:
            problems.append(f"Line {line.number} was skipped. {error}")
            continue
        try:
            task = _with_details(ctx, task, line.tags)
        except BadInput as error:
            task = replace(task, notes="\n".join(f"{key}: {value}" for key, value in line.tags.items()))
            problems.append(f"Line {line.number}: its details went into its notes. {error.message}")
        if (task.text, task.list, task.due_day, task.due_at) not in known:
            task = replace(task, outside="" if ctx.typed else file.name, done_at=ctx.now() if line.is_done else None)
            await store.save(ctx, task, deliver=False)
            added += 1
    receipt = f"Added {count(added, 'task')} of the {len(lines):,} in {file.name}."
    if added and await SYNC.unsettled_rows(ctx):
        receipt += " They are not yet on the server; the next sync sends them."
    return Result({"added": added, "problems": problems}, receipt, outside=file.name if problems else "")


def _with_details(ctx: Ctx, task: Task, tags: dict[str, str]) -> Task:
    task = replace(
        with_due(ctx, task, tags.get("due", "")),
        priority=_PRIORITIES.get(tags.get("pri", "B"), "low"),
        notes=tags.get("note", ""),
        waiting_for=tags.get("waiting", ""),
        remind=checked_lead(tags.get("remind", "")),
        link=str(Ref.parse(tags["link"])) if "link" in tags else "",
    )
    if not (repeat := tags.get("rec")):
        return task
    if short := re.fullmatch(r"\+?(\d*)([dwmy])", repeat):
        repeat = f"every {short[1] or 1} {_UNITS[short[2]]}"
    if not task.due_moment(ctx):
        task = with_due(ctx, task, "today")
    start = parse_when(tags["from"], ctx.now(), ctx.zone) if "from" in tags else task.due_moment(ctx) or ctx.now()
    until = parse_when(tags["until"], ctx.now(), ctx.zone) if "until" in tags else None
    timing = parse_repeat(repeat, start, ctx.zone)
    task = replace(task, repeat=timing.rule, repeat_from=start, repeat_until=until or timing.until)
    try:
        if task.schedule:
            task.schedule.next_after(start, ctx.zone)
    except ValueError as error:
        raise BadInput(f"'{repeat}' is not a repeat.", for_person="Write one such as 'every Monday'.") from error
    return task


@part.tool(effect=Effect.STORE, silences=False, title="Export the tasks to {file}", claims=Claim.FILE)
async def export(ctx: Ctx, file: Path, list: str = "", finished: bool = False) -> Result:
    """Write the open tasks to a file: a Markdown checklist if its name ends in .md, and todo.txt otherwise."""
    tasks = [*await store.open_tasks(ctx), *(await store.finished_tasks(ctx) if finished else ())]
    if list:
        wanted = await store.list_named(ctx, list)
        tasks = [each for each in tasks if each.list == wanted]
    write = formats.as_markdown if file.suffix.lower() in _MARKDOWN else formats.as_todo_txt
    replace_file(file, write([_as_line(ctx, each) for each in tasks]).encode())
    return Result({"path": file, "tasks": len(tasks)}, f"Wrote {count(len(tasks), 'task')} to {file}.")


@export.inspect
async def _overwriting(ctx: Ctx, file: Path) -> Intent:
    if file.is_dir():
        raise BadInput(f"{file} is a folder.", "Name a file.")
    return Intent(effect=Effect.DESTROY if file.exists() else None)


def _as_line(ctx: Ctx, task: Task) -> Line:
    def written(moment: datetime | None) -> str:
        return moment.astimezone(ctx.zone).isoformat(timespec="minutes") if moment else ""

    tags = {
        "pri": {"high": "A", "low": "C"}.get(task.priority, ""),
        "due": task.due_day.isoformat() if task.due_day else written(task.due_at),
        "rec": task.repeat,
        "from": written(task.repeat_from),
        "until": written(task.repeat_until),
        "remind": task.remind,
        "waiting": task.waiting_for,
        "link": task.link,
        "note": task.notes,
    }
    return Line(task.text, task.list, bool(task.done_at), {key: value for key, value in tags.items() if value})
