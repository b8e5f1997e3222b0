"""Values as one line of a table, in the terminal and in the dashboard alike."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo

from pulse_tui.core.clock import spoken
from pulse_tui.core.text import one_line, visible

_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)")


def label(name: str) -> str:
    return visible(name.replace("_", " ").capitalize())


def cell(value: object, zone: tzinfo, width: int = 300) -> str:
    if isinstance(value, str) and _ISO_TIME.fullmatch(value):
        with suppress(ValueError):
            value = datetime.fromisoformat(value)
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case datetime():
            return spoken(value, datetime.now(UTC), zone)
        case float():
            return f"{value:.4f}".rstrip("0").removesuffix(".")
        case dict():
            value = json.dumps(value, ensure_ascii=False, default=str)
        case list() | tuple():
            value = ", ".join(cell(each, zone, width) for each in value)
    return visible(one_line(str(value), width))
