"""Days and times as people and models write them."""

from __future__ import annotations

import re
from datetime import date, datetime
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, parse_when

from .entry import DAY, When, instant
from .settings import Ctx
from .zones import portable

FirstDay = Annotated[str, Field(description="The first day; today if left out.")]
LastDay = Annotated[str, Field(description="The last day, which is included; a week in all if left out.")]
LONGEST = 3660 * DAY


def parse_day(ctx: Ctx, text: str) -> date:
    return parse_when(text, ctx.now(), ctx.zone).astimezone(ctx.zone).date()


def parse_time(ctx: Ctx, text: str, *, all_day: bool = False, now: datetime | None = None) -> When:
    """A bare ISO date is a whole day."""
    moment = parse_when(text, now or ctx.now(), ctx.zone).astimezone(ctx.zone).replace(microsecond=0)
    if not 1000 <= moment.year <= 9000:
        raise BadInput(f"'{text}' is too far away.")
    return moment.date() if all_day or re.fullmatch(r"\d{4}-\d\d-\d\d", text.strip()) else portable(moment)


def parse_span(ctx: Ctx, start: str, end: str) -> tuple[datetime, datetime]:
    first = parse_day(ctx, start or "now")
    last = parse_day(ctx, end) if end else None
    if not all(1000 <= day.year <= 9000 for day in (first, last or first)):
        raise BadInput("That is too far away.")
    last = last or first + 6 * DAY
    if last < first:
        raise BadInput(f"The last day, {last}, is before the first, {first}.")
    if last - first > LONGEST:
        raise BadInput("That is more than ten years.", "Ask for a shorter span.")
    return instant(first, ctx.zone), instant(last + DAY, ctx.zone)
