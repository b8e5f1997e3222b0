"""A pack's values in people's words."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime
from enum import Enum

from pulse_tui.app.times import Times
from pulse_tui.core.clock import spoken_day
from pulse_tui.formats.cells import cell

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def is_day_or_time(value: object) -> bool:
    return isinstance(value, date) or (isinstance(value, str) and bool(_ISO_DAY.fullmatch(value)))


def in_table(value: object, times: Times) -> str:
    if isinstance(value, datetime) and value.tzinfo:
        return times.short(value)
    return in_page(value, times, 300)


def in_page(value: object, times: Times, longest: int) -> str:
    if isinstance(value, str) and _ISO_DAY.fullmatch(value):
        with suppress(ValueError):
            value = date.fromisoformat(value)
    if isinstance(value, datetime):
        return times.whole(value)
    if isinstance(value, date):
        return spoken_day(value, times.now.astimezone(times.zone))
    if isinstance(value, Enum):
        value = str(value.value).replace("_", " ")
    return cell(value, times.zone, longest)
