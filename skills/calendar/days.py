"""Days and times as people and models write them."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, Timing, parse_duration, parse_timing, parse_when

from .entry import DAY, YEARS, When, instant, later
from .formats.zones import portable
from .settings import Ctx

FirstDay = Annotated[str, Field(description="The first day; today if left out.")]
LastDay = Annotated[str, Field(description="The last day, which is included; a week in all if left out.")]
LAST_YEAR = 2200
"""A series is counted from its start, so a look at a later year would take minutes."""
_ENDS = "Give a length such as 45m, or the day and time at which it ends."
_WEEKS_AHEAD = {
    "this week": 0,
    "next week": 1,
    "week after next": 2,
    "这周": 0,
    "本周": 0,
    "下周": 1,
    "下星期": 1,
    "下下周": 2,
}


def parse_day(ctx: Ctx, text: str) -> date:
    return parse_time(ctx, text, all_day=True)


def parse_time(ctx: Ctx, text: str, *, all_day: bool = False, now: datetime | None = None) -> When:
    """A bare ISO date is a whole day."""
    return _as_when(ctx, parse_when(text, now or ctx.now(), ctx.zone), text, all_day=all_day or _is_bare_date(text))


def parse_start(ctx: Ctx, text: str, *, all_day: bool = False, moving: When | None = None) -> tuple[When, Timing]:
    """The first time, and the repeat if the text has one. `moving` is the start so far."""
    timing = parse_timing(text, ctx.now(), ctx.zone, moving=instant(moving, ctx.zone) if moving else None)
    if moving is None:
        all_day = all_day or _is_bare_date(text)
    elif not isinstance(moving, datetime):
        all_day = timing.start.astimezone(ctx.zone).time() == time()
    return _as_when(ctx, timing.start, text, all_day=all_day), timing


def _as_when(ctx: Ctx, moment: datetime, text: str, *, all_day: bool) -> When:
    if not YEARS[0] <= moment.year <= LAST_YEAR:
        raise BadInput(f"'{text}' is too far away.", f"The calendar has the years {YEARS[0]} to {LAST_YEAR}.")
    local = moment.astimezone(ctx.zone).replace(microsecond=0)
    return local.date() if all_day else portable(local)


def _is_bare_date(text: str) -> bool:
    return bool(re.fullmatch(r"\d{4}-\d\d-\d\d", text.strip()))


def parse_span(ctx: Ctx, start: str, end: str) -> tuple[datetime, datetime]:
    first = parse_day(ctx, start or "now")
    last = parse_day(ctx, end) if end else first + 6 * DAY
    if last < first:
        raise BadInput(f"The last day, {last}, is before the first, {first}.", "Give them in order.")
    return instant(first, ctx.zone), instant(last + DAY, ctx.zone)


def parse_days(ctx: Ctx, words: str) -> tuple[datetime, datetime]:
    """A week, one day, or 'Monday to Wednesday'. Without words, the seven days from tomorrow."""
    today = ctx.today()
    words = re.sub(r"^(sometime |some time )?(in |on |during |from )?(the )?", "", words.strip().lower())
    if words in _WEEKS_AHEAD:
        monday = today + (7 * _WEEKS_AHEAD[words] - today.weekday()) * DAY
        return instant(max(monday, today), ctx.zone), instant(monday + 7 * DAY, ctx.zone)
    if not words:
        return parse_span(ctx, "tomorrow", "")
    first, *rest = re.split(r" (?:to|until|through|-) |–|到", words, maxsplit=1)
    start = instant(parse_day(ctx, first), ctx.zone)
    last = parse_time(ctx, rest[0], all_day=True, now=start) if rest else start.astimezone(ctx.zone).date()
    return parse_span(ctx, f"{start.astimezone(ctx.zone):%F}", last.isoformat())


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
        raise BadInput(f"'{end}' has no time of day, and the start has one.", _ENDS)
    length = instant(last, UTC) - instant(start, UTC)
    if length < timedelta():
        raise BadInput(f"It would end ({end}) before it starts.", _ENDS)
    return length + DAY if all_day else length
