"""Postings, and the stages that they pass through."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from pulse_tui.sdk import NotFound, one_line, well_formed

from .settings import Ctx

BOSS = "boss"


class Stage(StrEnum):
    FOUND = "found"
    MATCHED = "matched"
    GREETED = "greeted"
    APPLIED = "applied"
    TALKING = "talking"
    INTERVIEW = "interview"
    OFFER = "offer"
    REJECTED = "rejected"

    @property
    def rank(self) -> int:
        return list(Stage).index(self)


@dataclass(frozen=True, kw_only=True)
class Listing:
    """A posting as its source gives it. What the source does not say is empty or None."""

    source: str
    key: str
    title: str
    company: str
    url: str = ""
    place: str = ""
    remote: bool | None = None
    pay: str = ""
    description: str = ""
    recruiter: str = ""


@dataclass(frozen=True, kw_only=True)
class Posting(Listing):
    id: int
    stage: Stage
    closed: bool
    judged: int
    score: int | None
    reason: str
    note: str
    round: int
    offered: int

    @property
    def name(self) -> str:
        return one_line(f"{self.title} at {self.company}", 120)

    def fields(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}


async def select(ctx: Ctx, condition: str, *arguments: object) -> list[Posting]:
    rows = await ctx.db.all(f"SELECT * FROM job_postings WHERE {condition}", *arguments)
    for row in rows:
        remote = None if row["remote"] is None else bool(row["remote"])
        row |= {"stage": Stage(row["stage"]), "remote": remote, "closed": bool(row["closed"])}
    return [Posting(**row) for row in rows]


async def get(ctx: Ctx, posting: int) -> Posting:
    if found := await select(ctx, "id = ?", posting):
        return found[0]
    raise NotFound(f"There is no posting {posting}.", "List them with: pulse job list")


async def store(ctx: Ctx, listings: list[Listing]) -> list[int]:
    """Add or refresh them, and return their ids. A description that was not read again is kept."""
    ids = []
    async with ctx.db.transaction():
        for listing in listings:
            columns = {name: well_formed(it) if isinstance(it, str) else it for name, it in vars(listing).items()}
            if known := await select(ctx, "source = ? AND key = ?", listing.source, listing.key):
                columns |= {"description": columns["description"] or known[0].description, "closed": False}
                if known[0].fields(*columns) != columns:
                    await ctx.db.update("job_postings", known[0].id, **columns)
                ids.append(known[0].id)
            else:
                ids.append(await ctx.db.insert("job_postings", **columns))
                await _record(ctx, ids[-1], Stage.FOUND, f"On {listing.source}.")
    return ids


async def move(ctx: Ctx, posting: int, stage: Stage, why: str) -> None:
    async with ctx.db.transaction():
        await ctx.db.update("job_postings", posting, stage=stage)
        await _record(ctx, posting, stage, why)
        await ctx.emit("moved", posting=posting, stage=stage)


async def advance(ctx: Ctx, posting: int, stage: Stage, why: str) -> bool:
    """Only the person moves a posting backwards."""
    async with ctx.db.transaction():
        if later := stage.rank > (await get(ctx, posting)).stage.rank:
            await move(ctx, posting, stage, why)
        return later


async def history(ctx: Ctx, posting: int) -> str:
    rows = await ctx.db.all("SELECT time, stage, why FROM job_history WHERE posting = ? ORDER BY id", posting)
    return "\n".join(
        f"{datetime.fromtimestamp(row['time'], ctx.zone):%Y-%m-%d %H:%M} {row['stage']}: {row['why']}" for row in rows
    )


async def _record(ctx: Ctx, posting: int, stage: Stage, why: str) -> None:
    await ctx.db.insert("job_history", posting=posting, time=ctx.now(), stage=stage, why=one_line(why, 400))
