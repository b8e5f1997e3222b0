"""Putting a small model's arguments back into the person's words, where it has cut or embroidered them."""

from __future__ import annotations

import re
from datetime import datetime, tzinfo

from pulse_tui.core.messages import JsonObject
from pulse_tui.sdk.tool import Tool

_MADE_UP_FOLDER = re.compile(r"/?path/to/(?:your/)?(?P<file>.+)")


def as_meant(tool: Tool, arguments: JsonObject, message: str, now: datetime, zone: tzinfo) -> JsonObject:
    """The time of a move is left alone, since its message has two times."""
    meant = {name: _file_as_named(value, message) for name, value in arguments.items()}
    when = meant.get("when")
    if isinstance(when, str) and tool.silences is False:
        from pulse_tui.timing.when.quoting import repeat_as_said, whole_time  # the grammar takes long to compile

        when = whole_time(when, message, now, zone)
        meant["when"] = repeat_as_said(when, message, now, zone)
    return meant


def _file_as_named(value: object, message: str) -> object:
    """'/path/to/steps.csv' is the 'steps.csv' of the message."""
    found = _MADE_UP_FOLDER.fullmatch(value) if isinstance(value, str) else None
    if found and found["file"] in message and found[0] not in message:
        return found["file"]
    return value
