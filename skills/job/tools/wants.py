"""What the person wants of a job: hard limits, and preferences."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import Field

from pulse_tui.sdk import BadInput, Effect, Pack, Result, one_line

from .. import profile
from ..formats.pay import read_floor
from ..profile import Level, Remote
from ..settings import Ctx

MOST_ENTRIES = 20
"""Of roles, and of places: on BOSS Zhipin each pair is a search."""
MOST_PREFERENCES = 100
LONGEST_WISH = 300

part = Pack()


@part.tool(effect=Effect.READ, name="profile", title="Show the job profile")
async def show(ctx: Ctx, text: bool = False) -> dict[str, Any]:
    """Show the person's limits, preferences and résumé summary; with `text`, the résumé's whole text too."""
    return (await profile.load(ctx)).model_dump(exclude=None if text else {"text"})


@part.tool(effect=Effect.STORE, silences=True, title="Change the limits of the job search", undo=profile.WISHES)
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
    changes: dict[str, object] = {}
    if roles is not None:
        changes["roles"] = _entries(roles, "[,，、;；]")
    if places is not None:
        changes["places"] = _entries(places, "[，、;；]")  # 'Portland, Maine' is one place
    if remote is not None:
        changes["remote"] = remote
    if salary is not None:
        changes["salary"] = str(read_floor(salary)) if salary.strip() else ""
    if levels is not None:
        changes["levels"] = tuple(dict.fromkeys(filter(None, levels)))
    wishes = (await profile.change(ctx, **changes)).wishes
    shown = {name: each if isinstance(each, str) else " | ".join(each) for name, each in wishes.items() if each}
    return Result(wishes, "; ".join(f"{name}: {each}" for name, each in shown.items()))


@part.tool(
    effect=Effect.STORE,
    silences=True,
    title="Note the job preference: {text}",
    undo=profile.WISHES,
    shown_as={"drop": "no_longer_true"},
)
async def prefer(
    ctx: Ctx,
    text: Annotated[str, Field(description="The whole wish, such as 'no night shifts'.")],
    drop: Annotated[bool, Field(description="Only to take back a wish that was kept earlier.")] = False,
) -> Result:
    """Keep a like or dislike that the person has voiced, such as a company or kind of company to avoid. Not for hard
    limits: use job_want."""
    text = _wish(text)
    async with ctx.db.transaction():
        known = (await profile.load(ctx)).preferences
        others = tuple(each for each in known if each.casefold() != text.casefold())
        is_new = others == known
        if not text or (drop and is_new):
            raise BadInput(f"'{text}' is not a preference.", "See them with: pulse job profile")
        if is_new and len(known) >= MOST_PREFERENCES:
            raise BadInput(f"{MOST_PREFERENCES} preferences are kept already.", "Drop one first.")
        if drop or is_new:
            known = (await profile.change(ctx, preferences=others if drop else (*known, text))).preferences
    return Result({"preferences": known}, f"{'Dropped' if drop else 'Noted'}: {text}")


want.inspect(profile.steering)
prefer.inspect(profile.steering)


def _entries(given: Iterable[str], separator: str) -> tuple[str, ...]:
    """People list several in one."""
    entries = tuple(dict.fromkeys(_wish(part) for each in given for part in re.split(separator, each) if part.strip()))
    if len(entries) > MOST_ENTRIES:
        raise BadInput(f"{len(entries)} are named, and the limit is {MOST_ENTRIES}.", "Name fewer.")
    return entries


def _wish(text: str) -> str:
    if len(text) > LONGEST_WISH:
        raise BadInput(f"'{one_line(text, 40)}' is longer than {LONGEST_WISH} characters.", "Shorten it.")
    return one_line(text, LONGEST_WISH)
