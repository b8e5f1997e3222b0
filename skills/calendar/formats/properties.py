"""An event that icalendar has parsed, as an entry."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from hashlib import sha256
from typing import Any

from pulse_tui.sdk import one_line

from ..entry import (
    ANSWERS,
    DAY,
    LONGEST_LINE,
    NEVER,
    UNANSWERED,
    Attendee,
    Entry,
    When,
    day_of,
    instant,
    later,
    matching,
)
from .zones import Zones

_HIGHEST_SEQUENCE = 2**30
"""Some programs write the time there, and icalendar writes no number above 2**31."""


def entry_of(event: Any, zones: Zones, *, cancelled: bool = False) -> Entry:
    """All of it but its rule. Raises ValueError for a time that cannot be read."""
    cancelled = cancelled or _text(event, "STATUS").upper() == "CANCELLED"
    start = _time(event, "DTSTART", zones)
    if isinstance(start, datetime) and start.tzinfo:
        zones = zones.with_usual(start.tzinfo)  # some programs name the zone for the start alone
    replaces = _time(event, "RECURRENCE-ID", zones)
    if start is None:
        if not cancelled:
            raise ValueError("it has no start")
        start = replaces or NEVER  # a cancellation need not say when the event was
    end = _end(event, start, zones)
    if _text(event, "X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE" and _midnights(start, end):
        start = day_of(start)
        end = day_of(end)
    summary = one_line(_text(event, "SUMMARY"), LONGEST_LINE)
    sequence = _text(event, "SEQUENCE")
    transparency = _text(event, "TRANSP").upper()
    return Entry(
        uid=_text(event, "UID") or sha256(f"{summary} {start}".encode()).hexdigest()[:32],
        summary=summary,
        start=start,
        end=end,
        location=one_line(_text(event, "LOCATION"), LONGEST_LINE),
        notes=_text(event, "DESCRIPTION"),
        organizer=next((address_in(each, each.params) for each in _all(event, "ORGANIZER")), ""),
        attendees=_attendees(event),
        busy=transparency != "TRANSPARENT" if transparency else isinstance(start, datetime),
        cancelled=cancelled,
        added=tuple(matching(each, start) for each in _times(event, "RDATE", zones)),
        skipped=tuple(matching(each, start) for each in _times(event, "EXDATE", zones)),
        replaces=replaces,
        onward=replaces is not None and _all(event, "RECURRENCE-ID")[0].params.get("RANGE") == "THISANDFUTURE",
        sequence=min(int(sequence), _HIGHEST_SEQUENCE) if sequence.isdecimal() else 0,
        stamp=_stamp(event),
    )


def address_in(value: str, parameters: Mapping[str, Any]) -> str:
    """Apple names people by a path on its server, and gives the mail address beside it."""
    address = "".join(str(value if "@" in value else parameters.get("EMAIL") or value).split())
    return address.lower().removeprefix("mailto:")


def _attendees(event: Any) -> tuple[Attendee, ...]:
    found: dict[str, Attendee] = {}
    for line in _all(event, "ATTENDEE"):
        address = address_in(line, line.params)
        answer = str(line.params.get("PARTSTAT", "")).upper()
        name = one_line(str(line.params.get("CN", "")).replace('"', "'"), 80)
        name = "" if name.lower() == address else name
        found.setdefault(address, Attendee(address, name, answer if answer in ANSWERS else UNANSWERED))
    return tuple(each for each in found.values() if each.address)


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
        length = _duration(event)
        end = later(start + timedelta(length.days), timedelta(seconds=length.seconds))
    end = matching(end, start)
    if instant(end, UTC) > instant(start, UTC):
        return end
    return start if isinstance(start, datetime) else start + DAY


def _duration(event: Any) -> timedelta:
    for line in _all(event, "DURATION"):
        if isinstance(line, str) or not isinstance(line.dt, timedelta):
            raise ValueError("its DURATION is not a length of time")
        return line.dt
    return timedelta()


def _midnights(start: When, end: When) -> bool:
    return start != end and all(isinstance(each, datetime) and not (each.hour or each.minute) for each in (start, end))


def _stamp(event: Any) -> datetime:
    with suppress(ValueError):
        return instant(_time(event, "DTSTAMP", Zones({}, UTC)) or NEVER, UTC)
    return NEVER
