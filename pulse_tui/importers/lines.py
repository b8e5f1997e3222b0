"""Reading a JSON Lines file from where it was left, while another program may still be writing it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import IO

from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import file_size
from pulse_tui.formats.decoding import bytes_to_text
from pulse_tui.importers.claude_code import ClaudeCode
from pulse_tui.importers.codex import Codex
from pulse_tui.importers.native import Native
from pulse_tui.importers.records import Item, LineFormat, Unreadable

FORMATS: tuple[LineFormat, ...] = (Codex(), ClaudeCode(), Native())
LONGEST_LINE = 16_000_000
BATCH_BYTES = 4_000_000
BATCH_ITEMS = 2000
LINES_TO_DETECT = 200


@dataclass
class Cursor:
    position: int = 0
    state: JsonObject = field(default_factory=dict)


def fingerprint(file: IO[bytes], position: int) -> str:
    """Of the first and the last bytes that were read. It leaves the file at `position`."""
    file.seek(0)
    start = file.read(min(position, 1024))
    file.seek(max(0, position - 1024))
    return hashlib.sha256(start + file.read(min(position, 1024))).hexdigest()[:16]


def _parsed(line: bytes) -> JsonObject:
    try:
        found = json.loads(line)
    except ValueError:  # a line that a person has edited, or saved from an editor
        found = json.loads(bytes_to_text(line).text.strip().strip(",\x1a\u00a0"), strict=False)
    if not isinstance(found, dict):
        raise ValueError("it is not a JSON object")
    return found


def format_of(file: IO[bytes]) -> LineFormat | None:
    file.seek(0)
    for _ in range(LINES_TO_DETECT):
        if file.tell() > 2 * LONGEST_LINE:
            break
        with suppress(ValueError, RecursionError):
            line = _parsed(file.readline(LONGEST_LINE))
            if found := next((each for each in FORMATS if each.recognises(line)), None):
                return found
    return None


def batches(
    file: IO[bytes], form: LineFormat, cursor: Cursor, name: str, zone: tzinfo, *, growing: bool
) -> Iterator[list[Item]]:
    """Whenever a batch is handed over, `cursor` stands just after it.

    A last line that does not parse is left for next time. Unless the file is `growing`, it is reported too.
    """
    items: list[Item] = []
    state = cursor.state
    start = cursor.position
    file.seek(cursor.position)
    while line := file.readline(LONGEST_LINE):
        if not line.strip(b" \t\r\n\x1a\0\xef\xbb\xbf"):
            # A line end may only finish a line that was counted already, before it had one.
            if line.endswith(b"\n") and not state.pop("unended", False):
                state["line"] = state.get("line", 0) + 1
            cursor.position = file.tell()
            continue
        where = state.get("line", 0) + 1
        too_long = len(line) == LONGEST_LINE and not line.endswith(b"\n")
        while too_long and line and not line.endswith(b"\n"):
            line = file.readline(BATCH_BYTES)
        ended = line.endswith(b"\n")
        try:
            if too_long:
                raise ValueError(f"it is longer than the limit of {file_size(LONGEST_LINE)}")
            parsed = _parsed(line)
        except (ValueError, RecursionError) as error:
            why = "it is not valid JSON" if isinstance(error, json.JSONDecodeError | RecursionError) else str(error)
            if ended or not growing:
                items.append(Unreadable(f"{name}, line {where}", why))
            if not ended:
                break
            parsed = None
        state["line"] = where
        state["unended"] = not ended
        cursor.position = file.tell()
        try:
            items += form.read(parsed, state, zone) if parsed is not None else ()
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            items.append(Unreadable(f"{name}, line {where}", str(error)))
        if len(items) >= BATCH_ITEMS or cursor.position - start > BATCH_BYTES:
            yield items
            items = []
            start = cursor.position
            file.seek(cursor.position)
    yield items
