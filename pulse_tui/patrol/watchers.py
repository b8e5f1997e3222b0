"""Watching a page, a feed or a file. The check is plain code; a model sees only what has changed."""

from __future__ import annotations

import asyncio
import difflib
import hashlib
import re
from io import BytesIO
from pathlib import Path

from pydantic import BaseModel

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.public_web import PrivateAddress
from pulse_tui.core.errors import HandOver, PulseError, describe
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import excerpt, one_line
from pulse_tui.formats.decoding import decode
from pulse_tui.formats.html import html_to_text
from pulse_tui.net.http import Response
from pulse_tui.timing.scheduled_work import Outcome, Report, Tick

KIND = "watch"
MOST_LINES = 5000
LARGEST_READ = 1_000_000
_TASK = Path(__file__).with_name("watch.txt").read_text("utf-8")


class Finding(BaseModel):
    tell: bool
    message: str = ""


async def look(ctx: LiveContext, payload: JsonObject, memo: JsonObject) -> JsonObject:
    """The target as it is now, in the form that is kept between runs."""
    if "path" in payload:
        path = Path(payload["path"])
        if ctx.guard.resolve(path) != path or ctx.guard.refusal(path):
            raise HandOver(f"{path} now leads somewhere else.", "Remove this watcher and add it again.")
        return _kept(await asyncio.to_thread(_file_lines, path))
    headers = {name: memo[name] for name in ("if-none-match", "if-modified-since") if memo.get(name)}
    answer = await ctx.fetch(payload["url"], private=payload["private"], headers=headers)
    if answer.is_unchanged:
        return memo
    return await asyncio.to_thread(_from_web, answer, memo) | answer.conditions


async def check(ctx: LiveContext, tick: Tick) -> Report:
    try:
        seen = await look(ctx, tick.payload, tick.memo)
    except PrivateAddress as error:
        raise HandOver(error.message, "To watch that, add a watcher for it.") from error
    if seen["digest"] == tick.memo["digest"] or not (change := _difference(tick.memo, seen)):
        return Report(Outcome.QUIET, memo=seen)
    target = tick.payload.get("url") or tick.payload["path"]
    about = tick.payload["about"]
    plain = f"{target} changed:\n{excerpt(change, 600)}"
    if not about:
        return Report(output=plain, memo=seen, notice=plain)
    try:
        finding = await ctx.extract(Finding, f"{_TASK}\nThe person asked: {about}", excerpt(change, 12_000))
    except PulseError as error:  # better the bare change than none
        return Report(Outcome.DEGRADED, f"{plain}\n{describe(error)}", seen, notice=plain)
    if not finding.tell:
        return Report(Outcome.QUIET, f"Not worth telling: {plain}", seen)
    notice = f"{finding.message} ({target})" if finding.message else plain
    return Report(output=notice, memo=seen, notice=notice)


def _kept(lines: list[str]) -> JsonObject:
    digest = hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()
    return {"digest": digest, "lines": [line[:1000] for line in lines[-MOST_LINES:]]}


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


def _from_web(answer: Response, memo: JsonObject) -> JsonObject:
    start = re.sub(r"(?s)<!--.*?-->", "", answer.text[:10_000]).lower()
    root = re.search(r"<([a-z][\w:-]*)", start)
    is_json_feed = start.lstrip().startswith("{") and "jsonfeed.org" in start
    if is_json_feed or (root and root[1].rpartition(":")[2] in ("rss", "feed", "rdf")):
        entries = _entries(answer)
        # Entries drop off a feed and get edited. Only one that was never seen is news.
        known = memo.get("entries", [])
        lines = [line for key, line in entries.items() if key not in known]
        ids = list(dict.fromkeys([*known, *entries]))[-MOST_LINES:]
        return {"entries": ids, "lines": lines, "digest": _kept(ids)["digest"]}
    if "entries" in memo:  # taking it as the new state would make every old entry news again
        raise PulseError(f"{answer.url.partition('?')[0]} no longer answers with a feed.")
    if "html" in answer.media_type or "<html" in start:
        return _kept(html_to_text(answer.text).splitlines())
    return _kept(answer.text.splitlines() or [hashlib.sha256(answer.content).hexdigest()])


def _entries(answer: Response) -> dict[str, str]:
    import feedparser

    is_json = answer.text.lstrip().startswith("{")
    items = answer.json().get("items", []) if is_json else feedparser.parse(BytesIO(answer.content)).entries
    return {str(item.get("id") or _headline(item)): _headline(item) for item in items}


def _headline(item: JsonObject) -> str:
    link = str(item.get("link") or item.get("url") or "")
    return one_line(f"{item.get('title', '')} {link if '://' in link else ''}", 500)


def _difference(before: JsonObject, after: JsonObject) -> str:
    if "entries" in after:
        return "\n".join(f"+ {line}" for line in after["lines"])
    changes = list(difflib.unified_diff(before["lines"], after["lines"], n=0, lineterm=""))[2:]
    return "\n".join(f"{line[0]} {line[1:]}" for line in changes if line[0] != "@") or "(in a part too long to show)"
