"""The lines of an iCalendar file: cut into components, and mended where programs bend the standard.

icalendar gives up on a whole file for one bad line, so it is handed each event alone.
"""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from pulse_tui.sdk import bytes_to_text

_TIMES = re.compile(r"(?im)^(DTSTART|DTEND|EXDATE|RDATE|RECURRENCE-ID)(?=[;:]).*$")
# Outlook leaves the quotes off a zone's name, though it may hold colons and commas.
_BARE_ZONE = re.compile(r'(?i);TZID=([^";]{0,200}[:,][^";]{0,200}?)(?=:\d{8}(?:T\d{6}Z?)?(?:,|$)|;)')
# Booking sites and schedulers write times with dashes, offsets or fractions.
_ISO_TIME = re.compile(r"(?<=[:,])\d{4}-?\d\d-?\d\d(?:T[\d:.]{4,15}(?:Z|[+-][\d:]{2,5})?)?(?=,|$)")
_PRINTABLE = re.compile(r"(?im)^(SUMMARY|LOCATION|DESCRIPTION)(;[^:\n]{0,200}):((?:.*=\n)*+.*)")


def text_of(data: bytes) -> str:
    # Some programs fold a line in the middle of a character, so lines are joined before they are decoded.
    whole = re.sub(rb"(?<=[\x80-\xff])\r?\n[ \t](?=[\x80-\xbf])", b"", data)
    return bytes_to_text(whole).text


def calendars(text: str) -> list[str]:
    """The text of each, with every property on one line. Events that stand alone count as one."""
    lines = (line for line in re.split(r"[\r\n]+", text.replace("\ufeff", "")) if line)
    unfolded = re.sub(r"\n[ \t]", "", "\n".join(lines))
    text = "\n".join(line.rstrip() for line in unfolded.split("\n"))
    before, *found = re.split(r"(?im)BEGIN:VCALENDAR$", text)
    return [before, *found] if any(blocks(before, "VEVENT")) else found


def blocks(text: str, kind: str) -> Iterator[str]:
    """One that lacks its end runs up to the next."""
    for rest in re.split(rf"(?im)^BEGIN:{kind}$", text)[1:]:
        end = re.search(rf"(?im)^END:{kind}$", rest)
        yield f"BEGIN:{kind}{rest[: end.end()] if end else rest}"


def values(text: str, name: str) -> list[str]:
    found = re.findall(rf"(?im)^{name}(?:;[^:\n]*)?:(.*)$", text)
    return [re.sub(r"\\([,;])", r"\1", each).strip().strip('"') for each in found]


def value(text: str, name: str) -> str:
    return next(iter(values(text, name)), "")


def mended(event: str) -> str:
    """With its times and texts written as the standard asks.

    Its alarms are taken out: they are not used, and some servers damage them so that icalendar refuses the event.
    """
    head, *alarms = re.split(r"(?im)^BEGIN:VALARM\n", event)
    after_alarms = (re.split(r"(?im)^END:VALARM\n|^(?=END:VEVENT)", each, maxsplit=1)[1:] for each in alarms)
    event = head + "".join("".join(each) for each in after_alarms)
    return _TIMES.sub(_standard_times, _PRINTABLE.sub(_plain_text, event))


def _standard_times(found: re.Match[str]) -> str:
    line = _ISO_TIME.sub(_standard_time, _BARE_ZONE.sub(r';TZID="\1"', found[0].rstrip(",")))
    # icalendar would read a day that names a zone as midnight there.
    if re.search(r":\d{8}$", line) and "VALUE=" not in line.upper():
        return f"{found[1]};VALUE=DATE:{line[-8:]}"
    return line


def _standard_time(found: re.Match[str]) -> str:
    with suppress(ValueError, OverflowError):
        stated = datetime.fromisoformat(found[0])
        moment = stated.astimezone(UTC) if stated.tzinfo else stated
        digits = re.sub(r"[-:]", "", moment.isoformat()[:19])
        return digits[:8] if "T" not in found[0] else f"{digits}Z" if stated.tzinfo else digits
    return found[0]


def _plain_text(found: re.Match[str]) -> str:
    """vCalendar 1.0, which some phones and booking sites still write, has quoted-printable text."""
    name, parameters, text = found.groups()
    if "QUOTED-PRINTABLE" not in parameters.upper():
        return found[0]
    data = binascii.a2b_qp(text.encode(errors="replace"))
    charset = re.search(r"(?i)CHARSET=([\w-]+)", parameters)
    text = bytes_to_text(data, charset[1] if charset else None).text
    return f"{name}:" + "\\n".join(text.splitlines())
