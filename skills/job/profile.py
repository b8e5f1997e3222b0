"""Who the person is and what they want. Every change makes a new version, against which postings are judged again."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import Field

from pulse_tui.sdk import Intent

from . import store
from .asking import Answer
from .settings import Ctx
from .store import POSTINGS, Stage

Level = Literal["intern", "junior", "mid", "senior", "lead"]
Remote = Literal["ok", "only", "no"]


class Summary(Answer):
    headline: str
    years: float | None = None
    skills: list[str] = Field(default_factory=list)
    experience: list[str] = Field(default_factory=list)
    education: list[str] = Field(default_factory=list)
    languages: list[str] = Field(default_factory=list)


class Profile(Answer):
    version: int = 0
    roles: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    remote: Remote = "ok"
    salary: str = ""
    levels: tuple[Level, ...] = ()
    preferences: tuple[str, ...] = ()
    file: str = ""
    text: str = ""
    summary: Summary | None = None

    @property
    def background(self) -> object:
        """All that a draft may draw on. The salary floor is left out, so that none can give it away."""
        return self.summary.model_dump() if self.summary else self.text

    @property
    def wishes(self) -> dict[str, Any]:
        return self.model_dump(include={"roles", "places", "remote", "salary", "levels", "preferences"})


async def load(ctx: Ctx) -> Profile:
    row = await ctx.db.one("SELECT content FROM job_profile")
    if row:
        return Profile.model_validate_json(row["content"])
    # It may have been forgotten, and a new one must not pass for a version that postings were judged against.
    return Profile(version=await ctx.db.value("SELECT coalesce(max(judged), 0) FROM job_postings"))


class _Wishes:
    name = "job_profile"

    async def state(self, ctx: Ctx, key: int) -> dict[str, Any]:
        return (await load(ctx)).wishes

    async def put_back(self, ctx: Ctx, key: int, state: dict[str, Any]) -> None:
        await change(ctx, **Profile.model_validate(state).wishes)


WISHES = _Wishes()


async def change(ctx: Ctx, **changes: object) -> Profile:
    async with ctx.db.transaction():
        await ctx.changing(WISHES, 1)
        old = await load(ctx)
        if old.model_copy(update=changes) == old:
            return old
        new = old.model_copy(update=changes | {"version": old.version + 1})
        sql = "INSERT INTO job_profile (id, content) VALUES (1, ?1) ON CONFLICT DO UPDATE SET content = ?1"
        await ctx.db.write(sql, new.model_dump_json())
        for match in await POSTINGS.select(ctx, "stage = ?", Stage.MATCHED):
            await store.move(ctx, match.id, Stage.FOUND, "The profile changed.")
        await ctx.db.write("UPDATE job_postings SET score = NULL, reason = '' WHERE stage = ?", Stage.FOUND)
        return new


async def steering(ctx: Ctx) -> Intent:
    """The profile lasts, and patrols act on it unattended. So after outside content, a change to it asks."""
    return Intent(schedules=True)
