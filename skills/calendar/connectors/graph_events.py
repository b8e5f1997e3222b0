"""Microsoft Graph's events as entries, and entries as the properties that Graph is sent."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any, TypeAlias

from pulse_tui.sdk import BadInput, changed_fields, html_to_text

from .. import rules
from ..entry import ACCEPTED, DECLINED, TENTATIVE, UNANSWERED, Attendee, Entry, When, day_of, instant, on_day
from ..formats.zones import named, portable

Json: TypeAlias = dict[str, Any]
_ANSWERS = {"accepted": ACCEPTED, "organizer": ACCEPTED, "declined": DECLINED, "tentativelyAccepted": TENTATIVE}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_NAMES = {name[:2].upper(): name for name in _WEEKDAYS}
_POSITIONS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "last": "-1"}
_KNOWN_PARTS = {"FREQ", "INTERVAL", "COUNT", "UNTIL", "WKST", "BYDAY", "BYMONTHDAY", "BYMONTH", "BYSETPOS"}


def entries_of(event: Json, own: tuple[str, ...]) -> list[Entry]:
    """A single event, or a series with its exceptions. `own` are the person's addresses."""
    recurrence = event.get("recurrence") or {}
    names = (recurrence.get("range", {}).get("recurrenceTimeZone"), event.get("originalStartTimeZone"))
    zone = next(filter(None, (named(name) for name in names if name)), UTC)
    # Graph chooses a new event's UID itself, so the one that Pulse gave it travels in the transaction's id.
    _, _, own_uid = (event.get("transactionId") or "").partition(" ")
    uid = own_uid or event.get("uid") or event["iCalUId"]
    main = _entry(event, uid, zone, own)
    if not recurrence:
        return [main]
    days = (date.fromisoformat(each.rpartition(".")[2]) for each in event.get("cancelledOccurrences") or ())
    skipped = tuple(on_day(day, main.start) for day in sorted(days))
    entries = [replace(main, rule=rules.checked(_rule(recurrence), main.start), skipped=skipped)]
    for exception in sorted(event.get("exceptionOccurrences") or (), key=lambda each: each["originalStart"]):
        entries.append(replace(_entry(exception, uid, zone, own), replaces=slot_of(exception, main)))
    return entries


def slot_of(occurrence: Json, main: Entry) -> When:
    """The start that it has by its series' rule."""
    if isinstance(main.start, datetime):
        return datetime.fromisoformat(occurrence["originalStart"]).astimezone(main.start.tzinfo)
    if name := occurrence.get("occurrenceId"):
        return date.fromisoformat(name.rpartition(".")[2])
    return (datetime.fromisoformat(occurrence["originalStart"]) + timedelta(hours=12)).date()  # a midnight, in UTC


def _entry(event: Json, uid: str, zone: tzinfo, own: tuple[str, ...]) -> Entry:
    body = event.get("body") or {}
    notes = body.get("content") or ""
    organizer = _address(event.get("organizer") or {})
    attendees = [
        Attendee(_address(each), each["emailAddress"].get("name") or "", _answer(each.get("status")))
        for each in event.get("attendees") or ()
    ]
    entry = Entry(
        uid=uid,
        summary=event.get("subject") or "",
        start=_when(event["start"], zone, all_day=bool(event.get("isAllDay"))),
        end=_when(event["end"], zone, all_day=bool(event.get("isAllDay"))),
        location=(event.get("location") or {}).get("displayName") or "",
        notes=(html_to_text(notes) if body.get("contentType") == "html" else notes).replace("\r\n", "\n").strip(),
        busy=event.get("showAs") != "free",
        cancelled=bool(event.get("isCancelled")),
        attendees=tuple(each for each in attendees if each.address),
    )
    if event.get("isOrganizer", True):
        if not entry.attendees:
            return entry
        guests = [each for each in entry.attendees if each.address not in own]
        return replace(entry, organizer=own[0], attendees=(Attendee(own[0], answer=ACCEPTED), *guests))
    me = next((each.address for each in attendees if each.address in own), own[0])
    return replace(entry, organizer=organizer).with_answer(me, _answer(event.get("responseStatus")))


def _address(person: Json) -> str:
    return str((person.get("emailAddress") or {}).get("address") or "").lower()


def _answer(status: Json | None) -> str:
    return _ANSWERS.get((status or {}).get("response", ""), UNANSWERED)


def _when(stated: Json, zone: tzinfo, *, all_day: bool) -> When:
    wall = datetime.fromisoformat(stated["dateTime"]).replace(microsecond=0)
    if all_day:
        return wall.date()
    return portable(wall.replace(tzinfo=named(stated.get("timeZone") or "UTC") or UTC).astimezone(zone))


def _rule(recurrence: Json) -> str:
    pattern = recurrence["pattern"]
    kind = pattern["type"]
    span = recurrence["range"]
    parts = {"FREQ": kind.removeprefix("absolute").removeprefix("relative").upper()}
    if pattern.get("interval", 1) > 1:
        parts["INTERVAL"] = str(pattern["interval"])
        if kind == "weekly":
            parts["WKST"] = pattern.get("firstDayOfWeek", "sunday")[:2].upper()
    if kind == "weekly" or kind.startswith("relative"):
        parts["BYDAY"] = ",".join(day[:2].upper() for day in pattern["daysOfWeek"])
    if kind.startswith("relative"):
        parts["BYSETPOS"] = _POSITIONS[pattern.get("index", "first")]
    if kind.startswith("absolute"):
        parts["BYMONTHDAY"] = str(day := pattern["dayOfMonth"])
        if day > 28:  # in a month that lacks the day, Outlook takes the last
            parts |= {"BYMONTHDAY": ",".join(map(str, range(28, day + 1))), "BYSETPOS": "-1"}
    if kind.endswith("Yearly"):
        parts["BYMONTH"] = str(pattern["month"])
    if span["type"] == "endDate":
        parts["UNTIL"] = span["endDate"].replace("-", "")
    elif span["type"] == "numbered":
        parts["COUNT"] = str(span["numberOfOccurrences"])
    return ";".join(f"{name}={value}" for name, value in parts.items())


def properties(old: Entry | None, new: Entry, present: Json) -> Json:
    """Only those that differ, so that Graph keeps the rest. `present` is the event as Graph has it."""
    fields = ("summary", "start", "end", "location", "notes", "busy", "rule")
    changed = changed_fields(old, new, fields) if old else fields
    found: Json = {}
    if "summary" in changed:
        found["subject"] = new.summary
    if "start" in changed or "end" in changed:
        found |= time_slot(new) | {"isAllDay": new.all_day}
    if "location" in changed:
        found["location"] = {"displayName": new.location}
    if "notes" in changed:
        if present.get("isOnlineMeeting"):
            raise BadInput("Outlook would lose the meeting's link with its notes.", "Change them in Outlook.")
        found["body"] = {"contentType": "text", "content": new.notes}
    if "busy" in changed:
        found["showAs"] = "busy" if new.busy else "free"
    if new.rule and ("rule" in changed or "start" in changed):
        found["recurrence"] = _recurrence(new)
    elif old and "rule" in changed:
        found["recurrence"] = None
    if _guests(new) != (_guests(old) if old else []):
        known = {_address(each): each for each in present.get("attendees") or ()}
        invited = ({"emailAddress": {"address": each}, "type": "required"} for each in _guests(new))
        found["attendees"] = [known.get(_address(each), each) for each in invited]
    return found


def _guests(entry: Entry) -> list[str]:
    return sorted(each.address for each in entry.attendees if each.address != entry.organizer)


def time_slot(entry: Entry) -> Json:
    def stated(when: When) -> Json:
        wall = when if isinstance(when, datetime) else datetime.combine(when, time())
        return {"dateTime": f"{wall:%Y-%m-%dT%H:%M:%S}", "timeZone": _zone_name(when)}

    return {"start": stated(entry.start), "end": stated(entry.end)}


def _zone_name(when: When) -> str:
    return str(getattr(getattr(when, "tzinfo", None), "key", "UTC"))


def _recurrence(entry: Entry) -> Json:
    parts = rules.parts_of(entry.rule)
    span: Json = {"type": "noEnd", "startDate": f"{day_of(entry.start):%F}"}
    if last := rules.last_day(entry.rule, entry.start):
        span |= {"type": "endDate", "endDate": f"{last:%F}"}
    elif "COUNT" in parts:
        span |= {"type": "numbered", "numberOfOccurrences": int(parts["COUNT"])}
    pattern = None if entry.added or parts.keys() - _KNOWN_PARTS else _pattern(parts, day_of(entry.start))
    if pattern is None:
        raise BadInput(f"Outlook cannot repeat an event as {entry.rule}.", "Move it, with a simpler repeat.")
    pattern["interval"] = int(parts.get("INTERVAL", 1))
    return {"pattern": pattern, "range": span | {"recurrenceTimeZone": _zone_name(entry.start)}}


def _pattern(parts: dict[str, str], start: date) -> Json | None:
    """None for a rule that Outlook does not have."""
    frequency = parts["FREQ"].capitalize()
    days = [each for each in parts.get("BYDAY", "").split(",") if each]
    names = [_DAY_NAMES[each[-2:]] for each in days]
    if frequency in ("Daily", "Weekly"):
        skips_days = frequency == "Daily" and days and "INTERVAL" in parts
        if skips_days or parts.keys() & {"BYMONTH", "BYMONTHDAY", "BYSETPOS"}:
            return None
        if frequency == "Daily" and not days:
            return {"type": "daily"}
        first_day = _DAY_NAMES[parts.get("WKST", "MO")]
        return {"type": "weekly", "daysOfWeek": names or [_WEEKDAYS[start.weekday()]], "firstDayOfWeek": first_day}
    if frequency == "Hourly" or "," in parts.get("BYMONTH", "") or (frequency == "Monthly" and "BYMONTH" in parts):
        return None
    month = {"month": int(parts.get("BYMONTH", start.month))} if frequency == "Yearly" else {}
    if days:
        positions = {parts.get("BYSETPOS") or each[:-2].lstrip("+") for each in days}
        index = next((name for name, number in _POSITIONS.items() if {number} == positions), None)
        is_one_a_month = index and (len(days) == 1 or "BYSETPOS" in parts) and "BYMONTHDAY" not in parts
        if not is_one_a_month:
            return None
        return {"type": f"relative{frequency}", "daysOfWeek": names, "index": index, **month}
    numbers = [int(each) for each in parts.get("BYMONTHDAY", str(start.day)).split(",")]
    day = 31 if numbers == [-1] else max(numbers)
    if day < 1 or (numbers[1:] and parts.get("BYSETPOS") != "-1"):
        return None
    return {"type": f"absolute{frequency}", "dayOfMonth": day, **month}


def window_around(slot: When) -> dict[str, str]:
    moment = instant(slot, UTC)
    return window(moment - timedelta(days=2), moment + timedelta(days=2))


def window(start: datetime, end: datetime) -> dict[str, str]:
    return {"startDateTime": f"{start:%Y-%m-%dT%H:%M:%SZ}", "endDateTime": f"{end:%Y-%m-%dT%H:%M:%SZ}"}
