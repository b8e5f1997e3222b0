"""What every format's reader produces."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any, Protocol

from pulse_tui.core.messages import JsonObject

_COMPACT_DATE = re.compile(r"(19|20)\d{6}")
EARLIEST = 0
LATEST = 7_300_000_000
"""Seconds, from 1970 to 2201. A number past that, such as 20270131093000, is some other way of writing a time."""


@dataclass(slots=True)
class Record:
    """A turn or, with no text, only the tools and tokens of a step."""

    key: str
    """The same wherever and however often this record is read."""
    session: str
    role: str
    text: str
    time: float | None
    id: str | None = None
    speaker: str = ""
    title: str = ""
    project: str = ""
    branch: str = ""
    tools: tuple[str, ...] = ()
    reply: str = ""
    tokens: int = 0


@dataclass(slots=True)
class FactRecord:
    fields: JsonObject


@dataclass(slots=True)
class Unreadable:
    where: str
    why: str


Item = Record | FactRecord | Unreadable


class LineFormat(Protocol):
    """A format with one JSON object a line. All that it remembers between lines is in `state`, which is saved."""

    name: str

    def recognises(self, line: JsonObject) -> bool: ...

    def read(self, line: JsonObject, state: JsonObject, zone: tzinfo) -> Iterator[Item]:
        """Raises ValueError, naming the cause, for a line that should be a record and is not."""


def seconds(value: Any, zone: tzinfo = UTC) -> float | None:
    """From ISO text, or from seconds or milliseconds since 1970."""
    written = str(value).strip() if isinstance(value, str | int | float) else ""
    if not written:
        return None
    with suppress(ValueError):
        if EARLIEST <= (found := _parsed_time(written, zone)) < LATEST:
            return found
    raise ValueError(f"its time is '{written[:40]}'; write it like 2027-01-31T09:30")


def _parsed_time(written: str, zone: tzinfo) -> float:
    if written.replace(".", "", 1).isdigit() and not _COMPACT_DATE.fullmatch(written):
        number = float(written)
        return number / 1000 if number > 1e11 else number
    moment = datetime.fromisoformat(written.upper().replace("/", "-"))
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()


def seconds_or_none(value: Any) -> float | None:
    with suppress(ValueError):
        return seconds(value)
    return None


def blocks_of(content: Any) -> list[JsonObject]:
    """A message's content is text, or a list of texts and blocks."""
    listed = content if isinstance(content, list) else [content]
    return [
        {"type": "text", "text": each} if isinstance(each, str) else each
        for each in listed
        if isinstance(each, str | dict)
    ]


def text_of(content: Any) -> str:
    kinds = ("text", "input_text", "output_text", "audio_transcription")
    blocks = (
        block for block in blocks_of(content) if str(block.get("type") or block.get("content_type")).lower() in kinds
    )
    return "\n".join(block["text"] for block in blocks if isinstance(block.get("text"), str))


def tools_of(content: Any) -> tuple[str, ...]:
    return tuple(str(block.get("name")) for block in blocks_of(content) if block.get("type") == "tool_use")
