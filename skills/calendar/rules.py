"""Recurrence rules: from people's words, and checked before anything expands them."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, time
from math import prod

from pulse_tui.sdk import BadInput

from .entry import When, day_of, on_day

_WORDS = {
    "daily": "FREQ=DAILY",
    "weekdays": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
    "weekly": "FREQ=WEEKLY",
    "fortnightly": "FREQ=WEEKLY;INTERVAL=2",
    "monthly": "FREQ=MONTHLY",
    "yearly": "FREQ=YEARLY",
}
_LAST_CYCLE = 9968
"""Weekdays and leap years repeat every 28 years, and the search for an occurrence stops in 9999."""


def parts_of(rule: str) -> dict[str, str]:
    pairs = (part.partition("=") for part in re.sub(r"\s|\\", "", rule).upper().removeprefix("RRULE:").split(";"))
    return {name: value for name, _, value in pairs if value and not name.startswith("X-")}


def checked(rule: str) -> str:
    """Raises ValueError for a rule that is malformed, or that would take minutes to expand."""
    parts = parts_of(rule)
    if "UNTIL" in parts:
        parts.pop("COUNT", None)
    each_day = prod(parts.get(name, "").count(",") + 1 for name in ("BYHOUR", "BYMINUTE", "BYSECOND"))
    hourly = parts.get("FREQ") == "HOURLY"
    if parts.get("FREQ") in ("MINUTELY", "SECONDLY") or each_day > (1 if hourly and "BYHOUR" not in parts else 24):
        raise ValueError("it repeats more often than hourly")
    if "FREQ" not in parts or not re.fullmatch(r"0*[1-9]\d*", parts.get("INTERVAL", "1")):
        raise ValueError(f"its rule '{rule}' is malformed")
    if _first(parts, datetime(_LAST_CYCLE, 1, 1, tzinfo=UTC)) is None:
        raise ValueError(f"no day fits its rule '{rule}'")
    return _joined(parts)


def from_words(repeat: str, start: When, until: date | None) -> str:
    try:
        parts = parts_of(checked(_WORDS.get(repeat.strip().lower(), repeat)))
    except ValueError as error:
        hint = f"Use {', '.join(_WORDS)}, or a rule like FREQ=WEEKLY;BYDAY=MO,TH."
        raise BadInput(f"An event cannot repeat as '{repeat}'.", hint) from error
    if until is None:
        return _joined(parts)
    if until < day_of(start):
        raise BadInput(f"It would stop repeating on {until}, before it starts.")
    last = f"{until:%Y%m%d}"
    if isinstance(start, datetime):
        last = f"{datetime.combine(until, time(23, 59, 59), start.tzinfo).astimezone(UTC):%Y%m%dT%H%M%SZ}"
    return _joined(parts | {"UNTIL": last}, "COUNT")


def last_day(rule: str, start: When) -> date | None:
    """The day of its UNTIL, in the zone of `start`."""
    if not (until := parts_of(rule).get("UNTIL")):
        return None
    stated = datetime.fromisoformat(until)
    return (stated.astimezone(start.tzinfo) if stated.tzinfo and isinstance(start, datetime) else stated).date()


def first_from(start: When, rule: str) -> When:
    """`start`, or the first day after it that fits the rule."""
    wall = start.replace(tzinfo=UTC) if isinstance(start, datetime) else datetime.combine(start, time(), UTC)
    return on_day((_first(parts_of(rule), wall) or wall).date(), start)


def _first(parts: dict[str, str], start: datetime) -> datetime | None:
    from dateutil.rrule import rrulestr  # type: ignore[import-untyped, unused-ignore]

    return next(iter(rrulestr(_joined(parts, "COUNT", "UNTIL", "INTERVAL"), dtstart=start)), None)


def _joined(parts: dict[str, str], *without: str) -> str:
    return ";".join(f"{name}={value}" for name, value in parts.items() if name not in without)
