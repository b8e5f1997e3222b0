"""Where each posting stands: listing, moving and exporting."""

from __future__ import annotations

import csv
import io
import re
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from pulse_tui.sdk import Call, Effect, Intent, Result, count, parse_when, replace_file

from . import postings
from .postings import Posting, Stage
from .settings import Ctx, pack

_ORDER = (Stage.OFFER, Stage.INTERVIEW, Stage.TALKING, Stage.APPLIED, Stage.GREETED, Stage.MATCHED, Stage.FOUND)
_NOT_TEXT = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]|[\d\s.,:/%eE+-]+$|(?i:true|false)$")
"""What a spreadsheet would run as a formula, or turn into a number or a date."""


def row_of(posting: Posting) -> dict[str, Any]:
    names = ("id", "stage", "score", "title", "company", "place", "pay", "reason")
    return {name: getattr(posting, name) for name in names}


async def _ordered(ctx: Ctx, stage: Stage | None, limit: int) -> list[Posting]:
    current = "stage = coalesce(?1, stage) AND NOT (closed AND stage IN ('found', 'matched'))"
    order = "(SELECT key FROM json_each(?2) WHERE value = stage) NULLS LAST, score DESC, id DESC"
    return await postings.select(ctx, f"{current} ORDER BY {order} LIMIT ?3", stage, _ORDER, limit or -1)


async def _history(ctx: Ctx, posting: int) -> str:
    rows = await ctx.db.all("SELECT time, stage, why FROM job_history WHERE posting = ? ORDER BY id", posting)
    return "\n".join(
        f"{datetime.fromtimestamp(row['time'], ctx.zone):%Y-%m-%d %H:%M} {row['stage']}: {row['why']}" for row in rows
    )


async def book(ctx: Ctx, posting: Posting, start: datetime, label: str = "Interview") -> str:
    """Put an interview in the calendar, once however often it is asked. Returns what to tell the person."""
    event = {"summary": f"{label}: {posting.name}", "start": start.isoformat(), "remind": "1h", "notes": posting.url}
    event |= {"key": f"job-{posting.id}-{start.timestamp():.0f}", "source": "job"}
    receipt = await ctx.submit(Call("calendar_add", dict(event)))
    return receipt.summary if receipt.status == "done" else f"It is not in the calendar: {receipt.summary}"


@pack.tool(effect=Effect.READ, name="list", title="List jobs", outside_content=True)
async def list_jobs(
    ctx: Ctx, stage: Stage | None = None, limit: Annotated[int, Field(ge=0, description="0 means all.")] = 50
) -> list[dict[str, Any]]:
    """List stored postings, the furthest along first. It searches nothing: use job_scan for that."""
    return [row_of(each) for each in await _ordered(ctx, stage, limit)]


@pack.tool(effect=Effect.READ, title="Show posting {id}", outside_content=True)
async def show(ctx: Ctx, id: int) -> dict[str, Any]:
    """Show one posting whole, with its history and its link."""
    posting = await postings.get(ctx, id)
    thread = await ctx.db.value("SELECT id FROM job_threads WHERE posting = ?", id)
    more = {"source": posting.source, "url": posting.url, "closed": bool(posting.closed), "thread": thread}
    more |= {"history": await _history(ctx, id), "note": posting.note, "description": posting.description}
    return row_of(posting) | {name: value for name, value in more.items() if value}


@pack.tool(effect=Effect.STORE, title="Move posting {id} to {stage}")
async def move(
    ctx: Ctx,
    id: int,
    stage: Stage,
    why: str = "",
    at: Annotated[str, Field(description="The time of an interview, for the calendar.")] = "",
) -> Result:
    """Record where an application stands, as when the person has applied. It tells nobody."""
    posting, start = await postings.get(ctx, id), parse_when(at, ctx.now(), ctx.zone) if at else None
    await postings.move(ctx, id, stage, why or "Moved on request.")
    booked = await book(ctx, posting, start) if start else ""
    return Result({"id": id, "stage": stage}, f"Posting {id} is now at '{stage}'. {booked}".strip())


@pack.tool(effect=Effect.STORE, title="Export the jobs to {path}")
async def export(ctx: Ctx, path: Path) -> Result:
    """Write every posting, with its history, to a CSV file."""
    found, text = await postings.select(ctx, "true ORDER BY id"), io.StringIO()
    names = ("id", "stage", "score", "title", "company", "place", "pay", "reason", "source", "url")
    writer = csv.writer(text)
    writer.writerow([*names, "history"])
    for posting in found:
        cells = [*(getattr(posting, name) for name in names), await _history(ctx, posting.id)]
        writer.writerow([f"'{each}" if isinstance(each, str) and _NOT_TEXT.match(each) else each for each in cells])
    replace_file(path, text.getvalue().encode("utf-8-sig"))  # without the mark, Excel garbles Chinese
    return Result({"path": str(path), "rows": len(found)}, f"Wrote {count(len(found), 'posting')} to {path}.")


@export.inspect
async def overwriting(ctx: Ctx, path: Path) -> Intent:
    return Intent(effect=Effect.DESTROY if path.exists() else None)


@pack.view("Jobs", empty="No postings yet. Name a role with `pulse job want`, then run: pulse job scan", actions=[show])
async def board(ctx: Ctx) -> list[dict[str, Any]]:
    shown = ("id", "stage", "score", "company", "pay", "title")
    return [{name: getattr(each, name) for name in shown} for each in await _ordered(ctx, None, 200)]
