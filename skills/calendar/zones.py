"""Turning whatever a file calls a time zone into an IANA one.

icalendar keeps a file's own zones in one table for the whole process, by name, so that a second 'Customized Time Zone'
would get the rules of the first. Nothing here relies on that table.
"""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from hashlib import sha256
from zoneinfo import ZoneInfo, available_timezones

_OFFSET = re.compile(r"\(?(?:GMT|UTC) ?([+-])(\d\d?)[:.]?(\d\d)?\)?")
_YEARLY = re.compile(r"(?!.*(?:INTERVAL=0|BY(?:HOUR|MINUTE|SECOND)=\d+,)).*FREQ=YEARLY.*", re.IGNORECASE)
_LIKELIEST = (
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "Australia/Sydney"),
    *("Europe/Berlin", "Europe/London", "Europe/Athens", "Asia/Shanghai", "Asia/Tokyo", "Asia/Kolkata"),
)
_CITIES = {"beijing": "Asia/Shanghai", "new delhi": "Asia/Kolkata", "brasilia": "America/Sao_Paulo"}


class Zones:
    """Those of one file. `defined` holds its VTIMEZONEs by name, and `usual` is for times that name none."""

    def __init__(self, defined: dict[str, str], usual: tzinfo) -> None:
        self._defined, self.usual = defined, usual

    def place(self, wall: datetime, name: str) -> datetime:
        if not name:
            return portable(wall if wall.tzinfo else wall.replace(tzinfo=self.usual))
        if zone := named(name):
            return portable(wall.replace(tzinfo=zone))
        if name in self._defined:
            moment = wall.replace(tzinfo=_own_zone(self._defined[name]))
            twins = _twins(self._defined[name], wall.year, self.usual)
            agreeing = (each for each in twins if wall.replace(tzinfo=each).utcoffset() == moment.utcoffset())
            return portable(moment.astimezone(next(agreeing, UTC)))
        if zone := _from_label(name, wall.year):
            return portable(wall.replace(tzinfo=zone))
        raise ValueError(f"the time zone '{name}' is unknown")


def portable(moment: datetime) -> datetime:
    """In a zone that other programs know by name, or else in UTC."""
    return moment if "/" in (getattr(moment.tzinfo, "key", None) or "") else moment.astimezone(UTC)


@lru_cache(maxsize=256)
def named(name: str) -> tzinfo | None:
    """An IANA or a Windows name, perhaps behind a vendor's prefix such as /mozilla.org/20050126_1/."""
    from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

    parts = WINDOWS_TO_OLSON.get(name.strip(), name.strip()).strip("/").split("/")
    for first in range(len(parts)):
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo("/".join(parts[first:]))
    return None


@lru_cache(maxsize=32)
def _own_zone(definition: str) -> tzinfo:
    from icalendar import Timezone

    # A zone whose clocks change every second would never finish loading.
    if not all(map(_YEARLY.fullmatch, re.findall(r"(?im)^RRULE.*$", definition))):
        raise ValueError("its time zone has a rule that no real one has")
    unique = f"TZID:own-{sha256(definition.encode()).hexdigest()}"
    component = Timezone.from_ical(re.sub(r"(?im)^TZID[:;].*$", unique, definition))
    assert isinstance(component, Timezone)
    zone: tzinfo = component.to_tz(lookup_tzid=False)
    return zone


@lru_cache(maxsize=64)
def _twins(definition: str, year: int, usual: tzinfo) -> list[tzinfo]:
    """Real zones, by how well they agree with a definition over a year. A repeating event needs their rules."""
    from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

    noons = [datetime(year, 1, 1, 12, tzinfo=_own_zone(definition)) + timedelta(day) for day in range(0, 365, 3)]
    offsets = [(noon, noon.utcoffset()) for noon in noons]
    zones = [usual, *filter(None, map(named, (*_LIKELIEST, *WINDOWS_TO_OLSON.values())))]
    return sorted(zones, key=lambda zone: sum(noon.replace(tzinfo=zone).utcoffset() != own for noon, own in offsets))


@lru_cache(maxsize=64)
def _from_label(label: str, year: int) -> tzinfo | None:
    """What Windows shows to people, such as '(UTC+01:00) Amsterdam, Berlin' or 'Pacific Time (US & Canada)'."""
    stated, words = _OFFSET.search(label), _OFFSET.sub("", label)
    offset = stated and int(f"{stated[1]}1") * timedelta(hours=int(stated[2]), minutes=int(stated[3] or 0))
    places = [" ".join(each.split()) for each in re.split(r"[,;:()/]", words)]
    names = [_cities().get(each.lower(), each.removesuffix(" Time") + " Standard Time") for each in places]
    for zone in filter(None, map(named, names)):
        if offset is None or offset in (datetime(year, month, 1, tzinfo=zone).utcoffset() for month in (1, 7)):
            return zone
    # A place beside the offset may keep summer time, so only a bare offset can be taken at its word.
    return timezone(offset) if offset is not None and not words.strip() else None


@cache
def _cities() -> dict[str, str]:
    names = sorted(name for name in available_timezones() if "/" in name)
    return {name.rpartition("/")[2].replace("_", " ").lower(): name for name in names} | _CITIES
