"""Who the person is and what they want. Every change makes a new version, against which postings are judged again."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from pulse_tui.sdk import BadInput, Effect, PulseError, Result, file_size, one_line, replace_file

from . import postings
from .pay import read_floor
from .pipeline import overwriting
from .postings import Stage
from .resumes import text_of
from .settings import Answer, Ctx, ask, pack

Level = Literal["intern", "junior", "mid", "senior", "lead"]
Remote = Literal["ok", "only", "no"]
LARGEST, MOST_TEXT = 20_000_000, 20_000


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
        return self.summary.model_dump() if self.summary else self.text[:MOST_TEXT]

    @property
    def wishes(self) -> dict[str, Any]:
        return self.model_dump(include={"roles", "places", "remote", "salary", "levels", "preferences"})


async def load(ctx: Ctx) -> Profile:
    row = await ctx.db.one("SELECT content FROM job_profile")
    return Profile.model_validate_json(row["content"]) if row else Profile()


async def _change(ctx: Ctx, **changes: object) -> Profile:
    async with ctx.db.transaction():
        old = await load(ctx)
        if old.model_copy(update=changes) == old:
            return old
        new = old.model_copy(update=changes | {"version": old.version + 1})
        sql = """INSERT INTO job_profile (id, version, content) VALUES (1, ?1, ?2)
                 ON CONFLICT DO UPDATE SET version = ?1, content = ?2"""
        await ctx.db.write(sql, new.version, new.model_dump_json())
        for match in await postings.select(ctx, "stage = ?", Stage.MATCHED):
            await postings.move(ctx, match.id, Stage.FOUND, "The profile changed.")
        await ctx.db.write("UPDATE job_postings SET score = NULL, reason = '' WHERE stage = ?", Stage.FOUND)
        return new


@pack.tool(effect=Effect.READ, name="profile", title="Show the job profile")
async def show(ctx: Ctx, text: bool = False) -> dict[str, Any]:
    """Show the person's limits, preferences and résumé summary; with `text`, the résumé's whole text too."""
    return (await load(ctx)).model_dump(exclude=None if text else {"text"})


@pack.tool(effect=Effect.STORE, title="Read the résumé {path}")
async def resume(ctx: Ctx, path: Path) -> Result:
    """Take the person's résumé from a PDF, DOCX, Markdown or text file. Not for sending it: use job_send_resume."""
    if not path.is_file():
        raise BadInput(f"{path} is not a file.")
    if (size := path.stat().st_size) > LARGEST:
        raise BadInput(f"{path.name} is {file_size(size)}, and the limit is {file_size(LARGEST)}.")
    data, known, problems = path.read_bytes(), await load(ctx), []
    text = await asyncio.to_thread(text_of, path.name, data)
    summary = known.summary if text == known.text else None
    try:
        summary = summary or await ask(ctx, Summary, "resume", resume=text[:MOST_TEXT])
    except PulseError as error:
        problems.append(f"It has no summary, so its text is used instead. {error}")
    async with ctx.db.transaction():
        await _change(ctx, file=path.name, text=text, summary=summary)
        await ctx.db.write("UPDATE job_profile SET original = ?", data)
    return Result({"file": path.name, "summary": summary, "problems": problems}, f"Kept {path.name} as your résumé.")


@pack.tool(effect=Effect.STORE, title="Write the résumé to {path}")
async def original(ctx: Ctx, path: Path) -> Result:
    """Write out the résumé's file, exactly as the person gave it."""
    if not (data := await ctx.db.value("SELECT original FROM job_profile")):
        raise BadInput("No résumé is kept.", "Run: pulse job resume FILE")
    replace_file(path, data)
    return Result(str(path), f"Wrote {path}.")


original.inspect(overwriting)


@pack.tool(effect=Effect.STORE, title="Change the limits of the job search")
async def want(
    ctx: Ctx,
    roles: Annotated[list[str] | None, Field(description="Job titles, which are also searched for.")] = None,
    places: Annotated[list[str] | None, Field(description="Cities or countries, as postings name them.")] = None,
    remote: Remote | None = None,
    salary: Annotated[str | None, Field(description="The floor, such as 70k EUR/year or 25k CNY/month.")] = None,
    levels: list[Level | Literal[""]] | None = None,
) -> Result:
    """Set hard limits that the person has stated. One left out stays; an empty one is lifted. Not for leanings: use
    job_prefer."""
    changes: dict[str, object] = {"remote": remote} if remote else {}
    for name, given in (("roles", roles), ("places", places), ("levels", levels)):
        if given is not None:
            changes[name] = tuple(dict.fromkeys(one_line(each) for each in given if each.strip()))
    if salary is not None:
        changes["salary"] = str(read_floor(salary)) if salary.strip() else ""
    wishes = (await _change(ctx, **changes)).wishes
    shown = {name: each if isinstance(each, str) else ", ".join(each) for name, each in wishes.items() if each}
    return Result(wishes, "; ".join(f"{name}: {each}" for name, each in shown.items()))


@pack.tool(effect=Effect.STORE, title="Note the job preference: {text}")
async def prefer(ctx: Ctx, text: str, drop: bool = False) -> Result:
    """Keep a like or dislike that the person has voiced, such as a company or kind of company to avoid; `drop`
    removes one. Not for hard limits: use job_want."""
    text = one_line(text, 300)
    async with ctx.db.transaction():
        known = (await load(ctx)).preferences
        same = [each for each in known if each.casefold() == text.casefold()]
        if not text or (drop and not same):
            raise BadInput(f"'{text}' is not a preference.", "See them with: pulse job profile")
        kept = tuple(each for each in known if each not in same) if drop else known if same else (*known, text)
        await _change(ctx, preferences=kept)
    return Result(kept, f"{'Dropped' if drop else 'Noted'}: {text}")
