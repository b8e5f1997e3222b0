"""Where each posting stands: listing, showing and moving."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field

from pulse_tui.sdk import FORGOTTEN, BadInput, Effect, Intent, Pack, Result, parse_when

from .. import store
from ..interviews import book
from ..settings import Ctx
from ..store import POSTINGS, Posting, Stage

_ORDER = (Stage.OFFER, Stage.INTERVIEW, Stage.TALKING, Stage.APPLIED, Stage.GREETED, Stage.MATCHED, Stage.FOUND)
_LISTED = ("id", "stage", "score", "title", "company", "place", "pay", "reason")

part = Pack()


class _Stages:
    name = "job_postings"

    async def state(self, ctx: Ctx, key: int) -> str:
        return (await POSTINGS.get(ctx, key)).stage

    async def put_back(self, ctx: Ctx, key: int, state: str) -> None:
        await store.move(ctx, key, Stage(state), "The move was undone.")


_STAGES = _Stages()


async def ordered(ctx: Ctx, stage: Stage | None, limit: int) -> list[Posting]:
    current = "stage = coalesce(?1, stage) AND NOT (closed AND stage IN ('found', 'matched')) AND title != ?4"
    order = "(SELECT key FROM json_each(?2) WHERE value = stage) NULLS LAST, score DESC, id DESC"
    return await POSTINGS.select(ctx, f"{current} ORDER BY {order} LIMIT ?3", stage, _ORDER, limit or -1, FORGOTTEN)


@part.tool(effect=Effect.READ, name="list", title="List jobs", outside_content=True)
async def list_jobs(
    ctx: Ctx, stage: Stage | None = None, limit: Annotated[int, Field(ge=0, description="0 means all.")] = 50
) -> list[dict[str, Any]]:
    """List stored postings, the furthest along first. It searches nothing: use job_scan for that."""
    return [each.fields(*_LISTED) for each in await ordered(ctx, stage, limit)]


@part.tool(effect=Effect.READ, title="Show posting {id}", outside_content=True)
async def show(ctx: Ctx, id: int) -> dict[str, Any]:
    """Show one posting whole, with its history and its link."""
    posting = await POSTINGS.get(ctx, id)
    return {
        **posting.fields(*_LISTED, "source", "url", "closed"),
        "thread": await ctx.db.value("SELECT id FROM job_threads WHERE posting = ?", id),
        "history": await store.history(ctx, id),
        **posting.fields("note", "brief", "description"),
    }


@part.tool(effect=Effect.STORE, silences=True, title="Move posting {id} to {stage}", undo=_STAGES)
async def move(
    ctx: Ctx,
    id: int,
    stage: Stage,
    why: str = "",
    at: Annotated[str, Field(description="The time of an interview, for the calendar.")] = "",
) -> Result:
    """Record where an application stands, as when the person has applied. It tells nobody."""
    if at and stage is not Stage.INTERVIEW:
        raise BadInput("A time goes only with the stage 'interview'.", "Leave it out.")
    posting = await POSTINGS.get(ctx, id)
    start = parse_when(at, ctx.now(), ctx.zone) if at else None
    await ctx.changing(_STAGES, id)
    await store.move(ctx, id, stage, why or "Moved on request.")
    value = {"id": id, "stage": stage}
    receipt = f"Posting {id} is now at '{stage}'."
    hint = f"To prepare: pulse job brief {id}" if stage is Stage.INTERVIEW and not posting.brief else ""
    if start:
        return Result(value, f"{receipt} {await book(ctx, posting, start)}", outside=posting.source, hint=hint)
    return Result(value, receipt, hint=hint)


@move.inspect
async def _moving(ctx: Ctx, id: int, stage: Stage) -> Intent:
    """A standing permission greets whatever is matched. Only a step forward keeps a posting as much in sight."""
    posting = await POSTINGS.get(ctx, id)
    goes_forward = stage in _ORDER and (
        posting.stage not in _ORDER or _ORDER.index(stage) <= _ORDER.index(posting.stage)
    )
    return Intent(
        preview=f"{posting.name}, now at '{posting.stage}'", schedules=stage is Stage.MATCHED, silences=not goes_forward
    )
