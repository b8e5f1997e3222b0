"""iCalendar text as entries. Each event is parsed alone, so that a broken one costs only itself."""

from __future__ import annotations

import warnings
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo

from pulse_tui.sdk import BadInput, one_line

from .. import rules
from ..entry import DAY, NEVER, YEARS, Entry, instant, matching
from . import syntax
from .properties import entry_of
from .writing import events_text
from .zones import Zones, named, portable

LONGEST_OCCURRENCE = 366 * DAY
"""Of a repeating event. Its neighbours are looked for this far around every day that is shown."""
MOST_AT_ONCE = 200
"""Occurrences of one series that overlap each other."""
_NO_CHANGE = ("REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH")
"""Attendees send these. Only the organiser's messages change an event."""


@dataclass
class Reading:
    name: str = ""
    entries: list[Entry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    skipped: int = 0


def read(text: str, origin: str, zone: tzinfo) -> Reading:
    """`zone` is for times that name none. Raises BadInput if the text is no calendar at all."""
    if not (calendars := syntax.calendars(text)):
        raise BadInput(f"{origin} is not an iCalendar file.", "It should start with BEGIN:VCALENDAR.")
    reading = Reading(name=syntax.value(calendars[0], "X-WR-CALNAME"))
    for calendar in calendars:
        _read_calendar(reading, calendar, origin, zone)
    return reading


def stored(text: str) -> tuple[Entry, ...]:
    """Entries that this pack wrote itself."""
    events = syntax.blocks(text.replace("\r\n ", "").replace("\r\n", "\n"), "VEVENT")
    return tuple(_parsed(event, Zones({}, UTC)) for event in events)


def _read_calendar(reading: Reading, calendar: str, origin: str, zone: tzinfo) -> None:
    method = syntax.value(calendar, "METHOD").upper()
    home = named(syntax.value(calendar, "X-WR-TIMEZONE"))
    if method in _NO_CHANGE:
        return
    zones = Zones({syntax.value(each, "TZID"): each for each in syntax.blocks(calendar, "VTIMEZONE")}, home or zone)
    entries = []
    for number, event in enumerate(syntax.blocks(calendar, "VEVENT"), len(reading.entries) + reading.skipped + 1):
        try:
            entries.append(_vetted(_parsed(syntax.mended(event), zones, cancelled=method == "CANCEL"), home))
            several = len({*syntax.values(event, "RRULE"), *syntax.values(event, "EXRULE")} - {""}) > 1
            problem = "it has several rules, and only the first is followed" if several else ""
        except Exception as error:  # the parser fails in many ways on what strangers wrote
            reason = error.message if isinstance(error, BadInput) else str(error)  # its hint is for one's own event
            problem = one_line(reason, 120) or "it cannot be read"
            reading.skipped += 1
        if problem:
            title = one_line(syntax.value(event, "SUMMARY"), 60) or "no title"
            reading.problems.append(f"{origin}, event {number} ({title}): {problem}")
    reading.entries += _told_apart(entries) if method in ("", "PUBLISH") else entries


def _told_apart(entries: list[Entry]) -> list[Entry]:
    """Some sites give all their events one UID. A revision would have counted the sequence up."""
    singles = [each for each in entries if each.replaces is None and not each.cancelled]
    starts = {(each.uid, each.sequence, each.start) for each in singles}
    versions = Counter((uid, sequence) for uid, sequence, _ in starts)
    shared = {uid for (uid, _), number in versions.items() if number > 1}
    shared -= {each.uid for each in entries if each.replaces is not None}
    return [
        replace(each, uid=f"{each.uid} {each.summary} {each.start.isoformat()}") if each.uid in shared else each
        for each in entries
    ]


def _parsed(block: str, zones: Zones, *, cancelled: bool = False) -> Entry:
    from icalendar import Event

    if not block.upper().endswith("END:VEVENT"):
        raise ValueError("it is cut off")
    with warnings.catch_warnings(action="ignore"):  # it warns of guesses at zones, which are not used
        entry = entry_of(Event.from_ical(block), zones, cancelled=cancelled)
    # The rule is taken as text, since Exchange writes some that icalendar refuses.
    return replace(entry, rule=rules.spelled(syntax.value(block, "RRULE")) if entry.replaces is None else "")


def _vetted(entry: Entry, home: tzinfo | None) -> Entry:
    """What is stored must be fit to write and expand, or it would break every later look at the calendar."""
    # Google writes times in UTC and names the zone once. A series must follow that zone's clock changes.
    if home and entry.rule and isinstance(entry.start, datetime) and entry.start.tzinfo is UTC:
        start = portable(entry.start.astimezone(home))
        entry = replace(entry, start=start, end=matching(entry.end, start))
    if not all(each.year in YEARS for each in (entry.start, entry.end, entry.replaces or NEVER, *entry.added)):
        raise ValueError("it is too far from today")
    check_reach(entry)
    entry = replace(entry, rule=entry.rule and rules.checked(entry.rule, entry.start))
    events_text([entry])
    return entry


def check_reach(entry: Entry) -> None:
    if (entry.rule or entry.added or entry.replaces) and entry.length > LONGEST_OCCURRENCE:
        raise BadInput("An event that repeats cannot last more than a year.", "Shorten it, or drop the repeat.")
    if entry.rule and rules.most_within(entry.rule, entry.length.days) > MOST_AT_ONCE:
        raise BadInput("It lasts far longer than the time between its repeats.", "Shorten it, or repeat it less.")
    shift = instant(entry.start, UTC) - instant(entry.replaces or entry.start, UTC)
    if entry.onward and abs(shift) > LONGEST_OCCURRENCE:
        raise BadInput("The rest of a series cannot be moved by more than a year.", "Add it as a new event.")
