"""What a text says about a time, before it is set against the calendar."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from pulse_tui.core.errors import BadInput
from pulse_tui.timing.durations import Length

EXAMPLES = "Try 'in 20 minutes', 'tomorrow 9am', 'Friday 17:30' or 2027-01-31T09:00."
MISFIT = "says two things that do not fit together"
SHORT_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class Unclear(Exception):
    """`cause` continues a sentence that starts with the person's text."""

    def __init__(self, cause: str, hint: str = EXAMPLES) -> None:
        super().__init__(cause)
        self.cause = cause
        self.hint = hint


@contextmanager
def refusing(text: str) -> Iterator[None]:
    try:
        yield
    except Unclear as error:
        raise BadInput(f"'{text}' {error.cause}.", error.hint) from None
    except (OverflowError, ValueError):
        raise BadInput(f"'{text}' is too far away.", EXAMPLES) from None


@dataclass
class TimeOfDay:
    """'7:30 in the evening'. Either the hour or the part of the day may be missing."""

    hour: int | None = None
    minute: int = 0
    second: int = 0
    half: str = ""
    """'a' or 'p', from am or pm."""
    part: str = ""
    form: Literal["hour", "hour and minute", "24-hour"] = "hour"
    minutes_before: int = 0
    """The 15 of 'quarter to one', which is taken off once the hour is known."""


@dataclass
class Phrase:
    day_first: bool = False
    """Whether its language settles that 3/4 is in April."""

    times: list[TimeOfDay] = field(default_factory=list)
    same_time: bool = False
    may_be_date: bool = False
    """Its time is written like 17.10."""
    zone: str | None = None

    from_now: Length | None = None
    from_itself: bool = False
    """It says 'later', so `from_now` counts from the time of whatever is being moved."""
    earlier: Length | None = None
    shift: Length | None = None
    """The 'two days before' of 'two days before Friday'."""
    days_ahead: int | None = None
    weeks_ahead: int | None = None
    months_ahead: int | None = None
    years_ahead: int | None = None
    year: int | None = None
    month: int | None = None
    month_days: list[int] = field(default_factory=list)
    weekdays: list[int] = field(default_factory=list)
    which: str | None = None
    """'next' or 'last', before a weekday."""
    places: list[int] = field(default_factory=list)
    """The 2 of 'the second Tuesday'."""
    any_of_weekdays: bool = False
    """The weekdays stand for one day, as in 'this weekend' or 'the last working day'."""

    repeats: bool = False
    of_the_month: bool = False
    """'The last day of the month' repeats where a repeat can be, and is the next such day elsewhere."""
    every: Length | None = None
    every_other: bool = False
    except_weekdays: list[int] = field(default_factory=list)
    begins: Phrase | None = None
    ends: Phrase | None = None
    lasts: Length | None = None
    count: int | None = None

    def state(self, **facts: object) -> None:
        for name, value in facts.items():
            if getattr(self, name) not in (None, value):
                raise Unclear(MISFIT)
            setattr(self, name, value)

    def time_without(self, lacking: Literal["hour", "part"]) -> TimeOfDay:
        """The time of day that is being described, or a further one if that has its hour or part already."""
        if not self.times or getattr(self.times[-1], lacking) not in (None, ""):
            self.times.append(TimeOfDay())
        return self.times[-1]

    @property
    def names_time_of_day(self) -> bool:
        lengths = filter(None, (self.from_now, self.earlier, self.shift, self.every))
        is_within_a_day = any(each.seconds or each == Length() for each in lengths)
        return bool(self.times or is_within_a_day or (self.begins and self.begins.names_time_of_day))

    @property
    def names_date(self) -> bool:
        return bool(self.month_days or self.places) or self.month is not None

    @property
    def names_day(self) -> bool:
        relative = (self.from_now, self.days_ahead, self.weeks_ahead, self.months_ahead, self.years_ahead)
        return self.names_date or bool(self.weekdays) or any(each is not None for each in relative)
