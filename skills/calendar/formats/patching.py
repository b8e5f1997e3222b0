"""Changing a server's iCalendar text to say what a series says, and nothing else about it."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime, tzinfo

from pulse_tui.sdk import BadInput, Component, ContentLine, changed_fields

from ..entry import NEVER, Entry, When, instant, matching
from ..series import Series
from .properties import address_in
from .reading import read
from .writing import calendar_text, events_text, zone_definition, zones_of

_PROPERTIES = {
    "summary": ("SUMMARY",),
    "start": ("DTSTART", "DTEND", "DURATION"),
    "end": ("DTEND", "DURATION"),
    "all_day": ("X-MICROSOFT-CDO-ALLDAYEVENT",),
    "location": ("LOCATION", "GEO", "X-APPLE-STRUCTURED-LOCATION"),
    "notes": ("DESCRIPTION", "X-ALT-DESC"),
    "organizer": ("ORGANIZER",),
    "busy": ("TRANSP",),
    "cancelled": ("STATUS",),
    "rule": ("RRULE",),
    "added": ("RDATE",),
    "skipped": ("EXDATE",),
    "replaces": ("RECURRENCE-ID",),
    "onward": ("RECURRENCE-ID",),
}
"""What is written anew when a field changes. Those that Pulse never writes would go on saying the old thing."""
_FIELDS = (*_PROPERTIES, "attendees")


def entries_in(text: str, zone: tzinfo) -> list[Entry]:
    """One for each VEVENT, in their order. Raises BadInput unless all can be read."""
    reading = read(text, "It", zone)
    if reading.skipped or not reading.entries:
        raise BadInput(next(iter(reading.problems), "it holds no event").removeprefix("It, "))
    return reading.entries


def with_cancellations_as_gaps(series: Series, but_for: Series | None = None) -> Series:
    """Other programs show a cancelled occurrence struck through, and know a removed one only as an EXDATE."""
    main = series.main
    if main.replaces is not None:
        return series
    struck = (each.replaces for each in but_for.entries if each.cancelled) if but_for else ()
    known = {matching(slot, main.start) for slot in struck if slot}
    gaps = [each.replaces for each in series.entries if each.cancelled and each.replaces and each.replaces not in known]
    rest = [each for each in series.entries if each.replaces is not None and each.replaces not in gaps]
    skipped = sorted({*main.skipped, *gaps}, key=lambda when: instant(when, UTC))
    return series.holding([replace(main, skipped=tuple(skipped)), *rest])


def patched(text: str, series: Series, zone: tzinfo, now: datetime) -> str:
    item = Component.parse(text or calendar_text([], [], heading=""))
    found = list(zip(entries_in(text, zone), item.parts_named("VEVENT"), strict=True)) if text else []
    before = Series().holding([entry for entry, _ in found]) if found else None
    if series.cancelled and not (before and before.cancelled):
        return ""
    wanted = with_cancellations_as_gaps(series, but_for=before).entries
    whole = next(((entry, event) for entry, event in found if entry.replaces is None), None)
    events = []
    for entry, old in zip(wanted, _counterparts(wanted, found), strict=True):
        if model := old or whole:  # a new exception starts as a copy of its series
            events.append(_patched_event(*model, entry, now, is_own=series.is_own_meeting))
        else:
            events.append(_fresh_event(entry))
    others = [part for part in item.parts if part.name != "VEVENT"]
    defined = {part.text("TZID") for part in others}
    used = {line.parameters.get("TZID") for event in events for line in event.lines}
    lacking = [name for name in zones_of(wanted) if name in used and name not in defined]
    item.parts = [*others, *(Component.parse(zone_definition(name)) for name in lacking), *events]
    return str(item)


def _counterparts(
    wanted: tuple[Entry, ...], found: list[tuple[Entry, Component]]
) -> list[tuple[Entry, Component] | None]:
    """When a series moves, its exceptions get other names, and keep their order."""
    form = wanted[0].start

    def slot(entry: Entry) -> When | None:
        return entry.replaces and matching(entry.replaces, form)

    by_slot = {slot(entry): (entry, event) for entry, event in found}
    paired = [by_slot.pop(slot(entry), None) for entry in wanted]
    left = sorted(by_slot.values(), key=lambda pair: instant(pair[0].replaces or NEVER, UTC))
    if len(left) == paired.count(None):
        return [each or left.pop(0) for each in paired]
    return paired


def _fresh_event(entry: Entry) -> Component:
    event = Component.parse(events_text([entry]))
    if not event.all("DTEND"):  # iCloud refuses an event without one
        event.put("DTEND", [ContentLine(line.written.replace("DTSTART", "DTEND", 1)) for line in event.all("DTSTART")])
    return event


def _patched_event(old: Entry, event: Component, new: Entry, now: datetime, *, is_own: bool) -> Component:
    if old.replaces and new.replaces:
        old = replace(old, replaces=matching(old.replaces, new.replaces))
    changed = changed_fields(_comparable(old), _comparable(new), _FIELDS)
    if not changed:
        return event
    event = deepcopy(event)
    fresh = _fresh_event(new)
    for name in {name for field in changed for name in _PROPERTIES.get(field, ())}:
        event.put(name, fresh.all(name))
    if "attendees" in changed:
        event.put("ATTENDEE", _attendee_lines(event, old, fresh, new))
    # Attendees' programs pass over a version that is not counted higher than theirs, as one that is put back is not.
    is_revision = is_own and changed.keys() != {"attendees"}
    event.put_value("SEQUENCE", str(max(old.sequence + is_revision, new.sequence) or ""))
    for name in ("DTSTAMP", "LAST-MODIFIED"):
        event.put_value(name, f"{now.astimezone(UTC):%Y%m%dT%H%M%SZ}")
    return event


def _comparable(entry: Entry) -> Entry:
    return replace(entry, skipped=tuple(sorted(set(entry.skipped), key=lambda when: instant(when, UTC))))


def _attendee_lines(event: Component, old: Entry, fresh: Component, new: Entry) -> list[ContentLine]:
    """Their roles and other parameters stay."""
    lines = []
    for line in event.all("ATTENDEE"):
        address = address_in(line.value, line.parameters)
        if new.answer_of(address) == old.answer_of(address):
            lines.append(line)
        elif new.answer_of(address):
            lines.append(line.with_parameter("PARTSTAT", new.answer_of(address)))
    return lines + [line for line in fresh.all("ATTENDEE") if not old.answer_of(address_in(line.value, {}))]


def says_the_same(one: Entry, other: Entry) -> bool:
    """Whenever it was written."""
    return not changed_fields(_comparable(one), _comparable(other), _FIELDS)
