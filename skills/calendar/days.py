"""Days and times as people and models write them."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, parse_duration, parse_when

from .entry import DAY, YEARS, When, instant, later
from .settings import Ctx
from .zones import portable

FirstDay = Annotated[str, Field(description="The first day; today if left out.")]
LastDay = Annotated[str, Field(description="The last day, which is included; a week in all if left out.")]
LAST_YEAR = 2200
"""A series is counted from its start, so a look at a later year would take minutes."""


def parse_day(ctx: Ctx, text: str) -> date:
    return parse_time(ctx, text, all_day=True)


def parse_time(ctx: Ctx, text: str, *, all_day: bool = False, now: datetime | None = None) -> When:
    """A bare ISO date is a whole day."""
    far = BadInput(f"'{text}' is too far away.", f"The calendar has the years {YEARS[0]} to {LAST_YEAR}.")
    try:
        moment = parse_when(text, now or ctx.now(), ctx.zone).astimezone(ctx.zone).replace(microsecond=0)
    except OverflowError:
        raise far from None
    if not YEARS[0] <= moment.year <= LAST_YEAR:
        raise far
    return moment.date() if all_day or re.fullmatch(r"\d{4}-\d\d-\d\d", text.strip()) else portable(moment)


def parse_span(ctx: Ctx, start: str, end: str) -> tuple[datetime, datetime]:
    first = parse_day(ctx, start or "now")
    last = parse_day(ctx, end) if end else first + 6 * DAY
    if last < first:
        raise BadInput(f"The last day, {last}, is before the first, {first}.")
    return instant(first, ctx.zone), instant(last + DAY, ctx.zone)


def parse_end(ctx: Ctx, start: When, end: str, usual: timedelta) -> When:
    """`end` is a length, a time or a last day. If it is empty, the event has the `usual` length."""
    try:
        length = parse_duration(end) if end else usual
    except BadInput:
        length = _length_until(ctx, start, end)
    return later(start, length) if isinstance(start, datetime) else start + DAY * max(1, length.days)


def _length_until(ctx: Ctx, start: When, end: str) -> timedelta:
    # A bare time of day, or a weekday, is the first one from the start.
    since = None if "tomorrow" in end.lower() else instant(start, ctx.zone) - timedelta(seconds=1)
    all_day = not isinstance(start, datetime)
    last = parse_time(ctx, end, all_day=all_day, now=since)
    if not all_day and not isinstance(last, datetime):
        raise BadInput(f"'{end}' has no time of day, and the start has one.")
    length = instant(last, UTC) - instant(start, UTC)
    if length < timedelta():
        raise BadInput(f"It would end ({end}) before it starts.")
    return length + DAY if all_day else length
