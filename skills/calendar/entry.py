"""One VEVENT: a single event, the first of a series, an exception to one, or an occurrence."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import TypeAlias

from pulse_tui.sdk import spoken, spoken_day

When: TypeAlias = date | datetime
"""A datetime always has a zone."""
NEVER = datetime(1970, 1, 1, tzinfo=UTC)
DAY = timedelta(days=1)
YEARS = range(1000, 9001)
"""Well inside what a datetime can hold, so that no arithmetic on an event overflows."""
LONGEST_LINE = 500
"""Characters of a summary or a location."""
UNANSWERED = "NEEDS-ACTION"
ACCEPTED = "ACCEPTED"
DECLINED = "DECLINED"
TENTATIVE = "TENTATIVE"
ANSWERS = {
    UNANSWERED: "not answered",
    ACCEPTED: "accepted",
    DECLINED: "declined",
    TENTATIVE: "maybe",
    "DELEGATED": "passed on",
}
"""iCalendar's words, and people's."""


@dataclass(frozen=True)
class Attendee:
    address: str
    name: str = ""
    """They may have written it themselves."""
    answer: str = UNANSWERED


@dataclass(frozen=True, kw_only=True)
class Entry:
    uid: str
    summary: str
    start: When
    end: When
    """Exclusive: an event of one day ends on the next."""
    location: str = ""
    notes: str = ""
    organizer: str = ""
    attendees: tuple[Attendee, ...] = ()
    busy: bool = True
    cancelled: bool = False
    rule: str = ""
    added: tuple[When, ...] = ()
    skipped: tuple[When, ...] = ()
    replaces: When | None = None
    """The start that this occurrence has by its series' rule."""
    onward: bool = False
    """It replaces the later occurrences too."""
    sequence: int = 0
    stamp: datetime = NEVER

    @property
    def all_day(self) -> bool:
        return not isinstance(self.start, datetime)

    @property
    def length(self) -> timedelta:
        return instant(self.end, UTC) - instant(self.start, UTC)

    @property
    def title(self) -> str:
        return self.summary or "(no title)"

    def answer_of(self, address: str) -> str:
        """Empty for somebody who is not invited."""
        return next((each.answer for each in self.attendees if each.address == address), "")

    def with_answer(self, address: str, answer: str) -> Entry:
        invited = self.attendees if self.answer_of(address) else (*self.attendees, Attendee(address))
        answered = (replace(each, answer=answer) if each.address == address else each for each in invited)
        return replace(self, attendees=tuple(answered))

    def times(self, now: datetime, zone: tzinfo) -> str:
        """'Tue 5 Jan 14:00–15:00', or 'Tue 5 Jan, all day'."""
        start = local(self.start, zone)
        end = local(self.end, zone)
        today = now.astimezone(zone).date()
        if self.all_day and self.length == DAY:
            return f"{spoken_day(self.start, today)}, all day"
        if self.all_day:
            return f"{spoken_day(self.start, today)} – {spoken_day(self.end - DAY, today)}"
        if not self.length:
            return spoken(start, now, zone)
        if start.date() == end.date():
            return f"{spoken(start, now, zone)}–{end:%H:%M}"
        return f"{spoken(start, now, zone)} – {spoken(end, now, zone)}"


def instant(when: When, zone: tzinfo) -> datetime:
    """In UTC, where arithmetic is not misled by a clock change. A day begins at midnight in `zone`."""
    return (when if isinstance(when, datetime) else datetime.combine(when, time(), zone)).astimezone(UTC)


def local(when: When, zone: tzinfo) -> datetime:
    """On the clock of `zone`."""
    return instant(when, zone).astimezone(zone)


def day_of(when: When) -> date:
    return when.date() if isinstance(when, datetime) else when


def later(when: When, by: timedelta) -> When:
    return (when.astimezone(UTC) + by).astimezone(when.tzinfo) if isinstance(when, datetime) else when + by


def on_day(day: date, like: When) -> When:
    return datetime.combine(day, like.timetz()) if isinstance(like, datetime) else day


def matching(when: When, start: When) -> When:
    """`when` in the form of `start`. Exchange names a day of an all-day series by its midnight."""
    if isinstance(when, datetime) and isinstance(start, datetime):
        return when.astimezone(start.tzinfo)
    return on_day(day_of(when), start)
