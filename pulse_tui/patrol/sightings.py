"""What a watcher sees of a page, a feed or a file, in the form that it keeps between runs."""

from __future__ import annotations

import difflib
import hashlib
import re
from io import BytesIO
from pathlib import Path

from pulse_tui.core.errors import PulseError
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import one_line
from pulse_tui.formats.decoding import decode
from pulse_tui.formats.html import html_to_text
from pulse_tui.net.http import Response

MOST_LINES = 5000
LARGEST_READ = 1_000_000


def _of_lines(lines: list[str]) -> JsonObject:
    digest = hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()
    return {"digest": digest, "lines": [line[:1000] for line in lines[-MOST_LINES:]]}


def of_file(path: Path) -> JsonObject:
    return _of_lines(_file_lines(path))


def _file_lines(path: Path) -> list[str]:
    if path.is_dir():
        return [
            f"{each.name} ({each.lstat().st_size} bytes, {each.lstat().st_mtime:.0f})"
            for each in sorted(path.iterdir())
        ]
    if not path.is_file():
        return ["(it does not exist)"]
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        size = file.tell()
        file.seek(max(0, size - LARGEST_READ))  # the end, since a large file that changes is usually a log
        if size > LARGEST_READ:
            file.readline()  # it may start in the middle of a character
        text = decode(file.read())
    whole = text is not None and size <= LARGEST_READ
    return (text or "").splitlines() + ([] if whole else [f"({size:,} bytes, {digest[:12]})"])


def of_answer(answer: Response, memo: JsonObject) -> JsonObject:
    start = re.sub(r"(?s)<!--.*?-->", "", answer.text[:10_000]).lower()
    root = re.search(r"<([a-z][\w:-]*)", start)
    is_json_feed = start.lstrip().startswith("{") and "jsonfeed.org" in start
    if is_json_feed or (root and root[1].rpartition(":")[2] in ("rss", "feed", "rdf")):
        entries = _entries(answer)
        # Entries drop off a feed and get edited. Only one that was never seen is news.
        known = memo.get("entries", [])
        lines = [line for key, line in entries.items() if key not in known]
        ids = list(dict.fromkeys([*known, *entries]))[-MOST_LINES:]
        return {"entries": ids, "lines": lines, "digest": _of_lines(ids)["digest"]}
    if "entries" in memo:  # taking it as the new state would make every old entry news again
        raise PulseError(
            f"{answer.url.partition('?')[0]} no longer answers with a feed.", "If it has moved, watch the new address."
        )
    if "html" in answer.media_type or "<html" in start:
        return _of_lines(html_to_text(answer.text).splitlines())
    return _of_lines(answer.text.splitlines() or [hashlib.sha256(answer.content).hexdigest()])


def _entries(answer: Response) -> dict[str, str]:
    import feedparser

    is_json = answer.text.lstrip().startswith("{")
    items = answer.json().get("items", []) if is_json else feedparser.parse(BytesIO(answer.content)).entries
    return {str(item.get("id") or _headline(item)): _headline(item) for item in items}


def _headline(item: JsonObject) -> str:
    link = str(item.get("link") or item.get("url") or "")
    return one_line(f"{item.get('title', '')} {link if '://' in link else ''}", 500)


def difference(before: JsonObject, after: JsonObject) -> str:
    if "entries" in after:
        return "\n".join(f"+ {line}" for line in after["lines"])
    changes = list(difflib.unified_diff(before["lines"], after["lines"], n=0, lineterm=""))[2:]
    return "\n".join(f"{line[0]} {line[1:]}" for line in changes if line[0] != "@") or "(in a part too long to show)"
