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
_SHORT = "(?!UTC)[A-Z]{3,4}"
_LIKELIEST = (
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "Australia/Sydney"),
    *("Europe/Berlin", "Europe/London", "Europe/Athens", "Asia/Shanghai", "Asia/Tokyo", "Asia/Kolkata"),
)
# People write EST in July and mean New York. CST and IST are left out: each names several zones.
_ABBREVIATIONS = {
    "America/New_York": ("EST", "EDT"),
    "America/Chicago": ("CDT",),
    "America/Denver": ("MST", "MDT"),
    "America/Los_Angeles": ("PST", "PDT"),
    "Europe/Berlin": ("CET", "CEST"),
    "Europe/London": ("BST",),
    "Asia/Tokyo": ("JST",),
    "UTC": ("Z", "tzone://Microsoft/Utc"),
}
_ABBREVIATED = {short: name for name, shorts in _ABBREVIATIONS.items() for short in shorts}
_CITIES = {"beijing": "Asia/Shanghai", "new delhi": "Asia/Kolkata", "brasilia": "America/Sao_Paulo"}


class Zones:
    """Those of one file. `defined` holds its VTIMEZONEs by name, and `usual` is for times that name none."""

    def __init__(self, defined: dict[str, str], usual: tzinfo) -> None:
        self._defined = defined
        self._usual = usual

    def with_usual(self, usual: tzinfo) -> Zones:
        return Zones(self._defined, usual)

    def place(self, wall: datetime, name: str) -> datetime:
        if not name:
            return portable(wall if wall.tzinfo else wall.replace(tzinfo=self._usual))
        zone = named(name)
        # A short name such as EST or GMT means what the file says, if the file gives it any rules.
        if "TZOFFSETTO" in self._defined.get(name, "").upper() and (not zone or re.fullmatch(_SHORT, name)):
            return self._by_definition(wall, self._defined[name])
        if zone := zone or _from_label(name, wall.year):
            return portable(wall.replace(tzinfo=zone))
        raise ValueError(f"the time zone '{name}' is unknown")

    def _by_definition(self, wall: datetime, definition: str) -> datetime:
        moment = wall.replace(tzinfo=_own_zone(definition))
        twins = _twins(definition, wall.year, self._usual)
        agreeing = (each for each in twins if wall.replace(tzinfo=each).utcoffset() == moment.utcoffset())
        return portable(moment.astimezone(next(agreeing, UTC)))


def portable(moment: datetime) -> datetime:
    """In a zone that other programs know by name, or else in UTC."""
    key = getattr(moment.tzinfo, "key", None) or "UTC"
    return moment.astimezone(UTC) if key in ("UTC", "GMT", "EST", "MST", "localtime") else moment


@lru_cache(maxsize=256)
def named(name: str) -> tzinfo | None:
    """An IANA or a Windows name, perhaps behind a vendor's prefix such as /mozilla.org/20050126_1/."""
    from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

    name = name.strip()
    parts = (_ABBREVIATED.get(name) or WINDOWS_TO_OLSON.get(name, name)).strip("/").split("/")[-3:]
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
    stated = _OFFSET.search(label)
    words = _OFFSET.sub("", re.sub(r"^\((GMT|UTC)\)", "", label))
    offset = stated and int(f"{stated[1]}1") * timedelta(hours=int(stated[2]), minutes=int(stated[3] or 0))
    names = (_spellings().get(_loosely(each), "") for each in (words, *re.split(r"[,;:()/]", words)))
    for zone in filter(None, map(named, names)):
        if offset is None or offset in (datetime(year, month, 1, tzinfo=zone).utcoffset() for month in (1, 7)):
            return zone
    # A place beside the offset may keep summer time, so only a bare offset can be taken at its word.
    return timezone(offset) if offset is not None and not words.strip() else None


def _loosely(name: str) -> str:
    """Outlook numbers the second zone of one name."""
    return " ".join(
        word for word in re.findall(r"[a-z]+", name.lower()) if word not in ("standard", "daylight", "time")
    )


@cache
def _spellings() -> dict[str, str]:
    """IANA names by their city, by their Windows name and by themselves."""
    from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

    regional = sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    windows = {label: name for label, name in WINDOWS_TO_OLSON.items() if not re.search(r"\d", label)}
    cities = {name.rpartition("/")[2]: name for name in regional} | _CITIES
    known = {name: name for name in regional} | cities | windows | {"Coordinated Universal Time": "UTC"}
    return {_loosely(spelling): name for spelling, name in known.items()}
