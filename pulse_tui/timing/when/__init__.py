"""Times in words. Every word is understood, or the time is refused.

`reading` turns a text into a `Phrase`: other languages are put into English first, so there is one grammar.
`moments` finds the point in time that a phrase names, and `repeats` the series.

Those are imported late: most commands read no time, and should not pay for compiling the grammar.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo


@dataclass(frozen=True)
class Timing:
    """When something first happens, and how it repeats."""

    start: datetime
    rule: str = ""
    """An iCalendar rule, counted from `start` in the person's zone. Empty for what happens once."""
    every: timedelta | None = None
    """The same as `rule`, where that is a plain interval."""
    until: datetime | None = None
    """Nothing occurs later."""
    is_day: bool = field(default=False, compare=False)
    """The words name no time of day, so that of `start` is only a usual one."""


def parse_when(text: str, now: datetime, zone: tzinfo) -> datetime:
    """The moment that `text` names, preferring the future. What could mean two things is refused."""
    from pulse_tui.timing.when.moments import read_moment

    return read_moment(text, now, zone)


def parse_timing(text: str, now: datetime, zone: tzinfo, *, moving: datetime | None = None) -> Timing:
    """Like `parse_when`, but `text` may be a repeat, such as 'every other Tuesday at 9'.

    `moving` is the time that the thing has so far. What `text` leaves out is kept from it, and 'an hour later'
    counts from it.
    """
    from pulse_tui.timing.when.repeats import read_timing

    return read_timing(text, now, zone, moving)


def parse_repeat(text: str, start: datetime, zone: tzinfo) -> Timing:
    """A repeat whose start is given apart from it: 'monthly', 'other Tuesday' or an iCalendar rule."""
    from pulse_tui.timing.when.repeats import read_repeat

    return read_repeat(text, start, zone)
