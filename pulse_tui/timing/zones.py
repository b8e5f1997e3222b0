"""Time zones by the names that people write."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

# People write EST in July and mean New York, so each name stands for a place and follows its seasons.
_NAMES = {
    "America/New_York": ("et", "est", "edt", "eastern", "us eastern", "east coast", "boston"),
    "America/Chicago": ("ct", "cdt", "central", "us central"),
    "America/Denver": ("mt", "mst", "mdt", "mountain"),
    "America/Los_Angeles": ("pt", "pst", "pdt", "pacific", "us pacific", "west coast", "san francisco", "seattle"),
    "America/Anchorage": ("akst", "akdt", "alaska"),
    "Pacific/Honolulu": ("hst", "hawaii"),
    "America/Sao_Paulo": ("brt", "brasilia"),
    "Europe/London": ("bst", "uk", "british"),
    "Europe/Lisbon": ("wet", "west"),
    "Europe/Berlin": ("cet", "cest", "mez", "mesz", "central european", "german"),
    "Europe/Athens": ("eet", "eest", "eastern european"),
    "Europe/Moscow": ("msk",),
    "Africa/Johannesburg": ("sast",),
    "Asia/Kolkata": ("india", "new delhi", "delhi", "mumbai"),
    "Asia/Shanghai": ("china", "beijing"),
    "Asia/Hong_Kong": ("hkt",),
    "Asia/Singapore": ("sgt",),
    "Asia/Seoul": ("kst", "korea"),
    "Asia/Tokyo": ("jst", "japan"),
    "Australia/Perth": ("awst",),
    "Australia/Adelaide": ("acst", "acdt"),
    "Australia/Sydney": ("aet", "aest", "aedt"),
    "Pacific/Auckland": ("nzt", "nzst", "nzdt"),
    "UTC": ("z", "utc", "gmt"),
}
_KEYS = {name: key for key, names in _NAMES.items() for name in names}
SHARED = ("cst", "ist")
"""Each names several zones, and is understood only by someone who lives in one of them."""
SHORT_NAMES = (*_KEYS, *SHARED)
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?")


def zone_named(name: str, home: tzinfo | None = None) -> tzinfo | None:
    """The zone for 'ET', 'Tokyo time', 'Europe/Paris' or 'UTC+2'; None if the name is unknown or names several.

    An abbreviation that `home` itself uses means `home`: MST in Phoenix, CST in Shanghai.
    """
    words = re.sub(r"( standard| daylight| summer)? time$", "", " ".join(name.lower().split()))
    if offset := _OFFSET.fullmatch(words):
        distance = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-distance if offset[1] == "-" else distance)
    if _KEYS.get(words) == "UTC":
        return UTC
    if home and words.upper() in (datetime(2025, month, 1, tzinfo=home).tzname() for month in (1, 7)):
        return home
    key = _KEYS.get(words) or _places().get(words.replace("_", " "))
    return ZoneInfo(key) if key else None


@cache
def _places() -> dict[str, str]:
    """IANA names by themselves and by their city."""
    keys = sorted(key for key in available_timezones() if "/" in key)
    cities = {key.rpartition("/")[2]: key for key in keys if not key.startswith("Etc/")}
    return {name.lower().replace("_", " "): key for name, key in (cities | {key: key for key in keys}).items()}
