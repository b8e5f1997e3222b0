"""Values as a line of a table or as JSON, the same in every front end."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from dataclasses import asdict, is_dataclass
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


def json_text(value: object, zone: tzinfo, *, ascii_only: bool = True) -> str:
    def plain(inner: object) -> object:
        if isinstance(inner, datetime):
            return inner.astimezone(zone).isoformat(timespec="seconds")
        return asdict(inner) if is_dataclass(inner) and not isinstance(inner, type) else str(inner)

    return json.dumps(value, default=plain, ensure_ascii=ascii_only)
