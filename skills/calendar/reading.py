"""iCalendar text as entries. Each event is parsed alone, so that a broken one costs only itself."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from hashlib import sha256
from typing import Any

from pulse_tui.sdk import BadInput, decode, one_line

from . import rules
from .entry import DAY, NEVER, Entry, When, day_of, instant, later, matching
from .writing import events_text
from .zones import Zones, named, portable

_NO_CHANGE = ("REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH")
"""Attendees send these. Only the organiser's messages change an event."""


@dataclass
class Reading:
    name: str = ""
    entries: list[Entry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def text_of(data: bytes) -> str:
    # Some programs fold a line in the middle of a character, so lines are joined before they are decoded.
    return decode(re.sub(rb"\r?\n[ \t](?!\0)", b"", data)) or ""


def read(text: str, origin: str, zone: tzinfo) -> Reading:
    """`zone` is for times that name none. Raises BadInput if the text is no calendar at all."""
    text = re.sub(r"(?m)[ \t]+$", "", re.sub(r"\n+[ \t]", "", re.sub(r"\r+\n?", "\n", text)))
    _, *calendars = re.split(r"(?im)^\W*BEGIN:VCALENDAR$", text)
    if not calendars:
        raise BadInput(f"{origin} is not an iCalendar file.", "It should start with BEGIN:VCALENDAR.")
    reading, number = Reading(name=_property(text, "X-WR-CALNAME")), 0
    for calendar in calendars:
        method, home = _property(calendar, "METHOD").upper(), named(_property(calendar, "X-WR-TIMEZONE"))
        zones = Zones({_property(each, "TZID"): each for each in _blocks(calendar, "VTIMEZONE")}, home or zone)
        for block in () if method in _NO_CHANGE else _blocks(calendar, "VEVENT"):
            number += 1
            try:
                reading.entries.append(_vetted(_parsed(block, zones, cancelled=method == "CANCEL"), home))
            except Exception as error:  # the parser fails in many ways on what strangers wrote
                title = one_line(_property(block, "SUMMARY"), 60) or "no title"
                reading.problems.append(f"{origin}, event {number} ({title}): {one_line(str(error), 120)}")
    return reading


def stored(text: str) -> tuple[Entry, ...]:
    """Entries that this pack wrote itself."""
    return tuple(_parsed(block, Zones({}, UTC)) for block in _blocks(text.replace("\r\n", "\n"), "VEVENT"))


def _blocks(text: str, kind: str) -> Iterator[str]:
    for rest in re.split(rf"(?im)^BEGIN:{kind}$", text)[1:]:
        end = re.search(rf"(?im)^END:{kind}$", rest)
        yield f"BEGIN:{kind}{rest[: end.end()] if end else rest}"


def _property(text: str, name: str) -> str:
    found = re.search(rf"(?im)^{name}(?:;[^:\n]*)?:(.*)$", text)
    return re.sub(r"\\([,;])", r"\1", found[1]).strip().strip('"') if found else ""


def _parsed(block: str, zones: Zones, *, cancelled: bool = False) -> Entry:
    from icalendar import Event

    if not block.upper().endswith("END:VEVENT"):
        raise ValueError("it is cut off")
    # The rule is taken as text, since Exchange writes some that icalendar refuses.
    rule = _property(block.replace("\n ", ""), "RRULE")
    with warnings.catch_warnings(action="ignore"):  # it warns of guesses at zones, which are not used
        event = Event.from_ical(re.sub(r"(?ims)^BEGIN:VALARM$.*?^END:VALARM\n", "", block))
    entry = entry_of(event, zones, cancelled=cancelled)
    return replace(entry, rule=rules.spelled(rule) if entry.replaces is None else "")


def _vetted(entry: Entry, home: tzinfo | None) -> Entry:
    """What is stored must be fit to write and expand, or it would break every later look at the calendar."""
    # Google writes times in UTC and names the zone once. A series must follow that zone's clock changes.
    if home and entry.rule and isinstance(entry.start, datetime) and entry.start.tzinfo is UTC:
        start = portable(entry.start.astimezone(home))
        entry = replace(entry, start=start, end=matching(entry.end, start))
    if not all(1000 <= each.year <= 9000 for each in (entry.start, entry.end, entry.replaces or NEVER, *entry.added)):
        raise ValueError("it is too far from today")
    entry = replace(entry, rule=entry.rule and rules.checked(entry.rule, entry.start))
    events_text([entry])
    return entry


def entry_of(event: Any, zones: Zones, *, cancelled: bool = False) -> Entry:
    """All of an icalendar Event but its rule."""
    cancelled = cancelled or _text(event, "STATUS").upper() == "CANCELLED"
    replaces = _time(event, "RECURRENCE-ID", zones)
    # A cancellation need not say when the event was.
    if (start := _time(event, "DTSTART", zones) or (cancelled and (replaces or NEVER)) or None) is None:
        raise ValueError("it has no start")
    end = _end(event, start, zones)
    if _text(event, "X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE" and _midnights(start, end):
        start, end = day_of(start), day_of(end)
    summary, sequence = one_line(_text(event, "SUMMARY"), 500), _text(event, "SEQUENCE")
    free = _text(event, "TRANSP").upper() or ("" if isinstance(start, datetime) else "TRANSPARENT")
    return Entry(
        uid=_text(event, "UID") or sha256(f"{summary} {start}".encode()).hexdigest()[:32],
        summary=summary,
        start=start,
        end=end,
        location=one_line(_text(event, "LOCATION"), 500),
        notes=_text(event, "DESCRIPTION"),
        organizer="".join(_text(event, "ORGANIZER").split()).lower().removeprefix("mailto:"),
        busy=free != "TRANSPARENT",
        cancelled=cancelled,
        added=tuple(matching(each, start) for each in _times(event, "RDATE", zones)),
        skipped=tuple(matching(each, start) for each in _times(event, "EXDATE", zones)),
        replaces=replaces,
        onward=replaces is not None and _all(event, "RECURRENCE-ID")[0].params.get("RANGE") == "THISANDFUTURE",
        sequence=int(sequence) if sequence.isdecimal() else 0,
        stamp=_stamp(event),
    )


def _all(event: Any, name: str) -> list[Any]:
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]


def _text(event: Any, name: str) -> str:
    value = next(iter(_all(event, name)), "")
    return str(int(value) if isinstance(value, int) else value).strip()


def _times(event: Any, name: str, zones: Zones) -> Iterator[When]:
    for line in _all(event, name):
        if isinstance(line, str):  # icalendar keeps what it cannot parse as text
            if line.strip():
                raise ValueError(f"its {name} '{line}' is not a time")
            continue
        for each in line.dts if name in ("RDATE", "EXDATE") else [line]:
            value = each.dt[0] if isinstance(each.dt, tuple) else each.dt
            if not isinstance(value, date):
                raise ValueError(f"its {name} has no date")
            if isinstance(value, datetime) and (line.params.get("VALUE", "").upper() != "DATE" or value.hour):
                yield zones.place(value, str(line.params.get("TZID", "")))
            else:
                yield day_of(value)


def _time(event: Any, name: str, zones: Zones) -> When | None:
    return next(_times(event, name, zones), None)


def _end(event: Any, start: When, zones: Zones) -> When:
    end = _time(event, "DTEND", zones)
    if end is None:
        length = next((each.dt for each in _all(event, "DURATION")), timedelta())
        end = later(start + timedelta(length.days), timedelta(seconds=length.seconds))
    end = matching(end, start)
    if instant(end, UTC) > instant(start, UTC):
        return end
    return start if isinstance(start, datetime) else start + DAY


def _midnights(start: When, end: When) -> bool:
    return start != end and all(isinstance(each, datetime) and not (each.hour or each.minute) for each in (start, end))


def _stamp(event: Any) -> datetime:
    with suppress(ValueError):
        return instant(_time(event, "DTSTAMP", Zones({}, UTC)) or NEVER, UTC)
    return NEVER
