"""Searching the files under a folder, by name and by text."""

from __future__ import annotations

import asyncio
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.permissions import Permissions
from pulse_tui.core.effects import Decision
from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import count, file_size, one_line
from pulse_tui.documents.reader import DocumentReader
from pulse_tui.formats.decoding import decode
from pulse_tui.formats.words import folded
from pulse_tui.safety.rules import Proposal, Rule
from pulse_tui.sdk import Effect, Intent, Pack, Result
from pulse_tui.tools.versions import LARGEST, is_own, read_bytes

MOST_MATCHES = 100
MOST_SEARCHED = 20_000
MOST_PARTIAL_LINES = 5
LONGEST_IN_DOCUMENTS = 20
"""Seconds."""
_DOCUMENTS = {".pdf", ".docx", ".xlsx", ".xls", ".pptx", ".odt", ".ods", ".odp", ".epub", ".rtf"}
_LEAD = 60
_SKIPPED = {".git", ".hg", ".venv", "node_modules", "__pycache__"}

pack = Pack()


@pack.tool(effect=Effect.READ, title="Search {path} for {query}")
async def search_files(ctx: LiveContext, query: str, path: Path = Path()) -> Result:
    """Find file names and lines that contain some words, under a folder. Not for memories or the web."""
    if not query.replace('"', " ").strip():
        raise BadInput("There is nothing to search for.", "Give some words.")
    if not path.exists():
        raise BadInput(f"{path} does not exist.", for_person="Check its name and its folder.")
    rules = await Permissions(ctx.db).with_rules(ctx.config)
    stops = [rule for rule in rules if rule.destinations and rule.decision is not Decision.ALLOW]
    # A rule that asks for this very folder has had its answer.
    stops = [rule for rule in stops if rule.decision is Decision.DENY or not rule.matches(_reading(ctx, path))]
    documents: list[Path] = []
    lines, sources = await asyncio.to_thread(_search, ctx, folded(query), path, stops, documents)
    foreign = [file for file, data in sources.items() if not await is_own(ctx, file, data)]
    in_documents, found_documents = await _search_documents(ctx, folded(query), documents, MOST_MATCHES - len(lines))
    lines += in_documents
    foreign += found_documents
    return Result(lines or "Nothing matches.", outside=ctx.guard.shown(foreign[0]) if foreign else "")


def _reading(ctx: LiveContext, path: Path, tool: str = "search_files") -> Proposal:
    return Proposal(tool, Effect.READ, ctx.caller, Intent(destinations=(str(path),)))


async def _search_documents(
    ctx: LiveContext, wanted: str, files: list[Path], room: int
) -> tuple[list[str], list[Path]]:
    """A match is given with its page in place of its line."""
    lines: list[str] = []
    sources = []
    unread = 0
    deadline = time.monotonic() + LONGEST_IN_DOCUMENTS
    async with DocumentReader(ocr_seconds=0) as reader:
        for file in files:
            shown = ctx.guard.shown(file)
            pages = {}
            if len(lines) < room and time.monotonic() < deadline:
                with suppress(BadInput):
                    document = await reader.read_file(file)
                    pages = {document.label(page): page.text for page in document.pages}
            unread += not pages
            found = [
                f"{shown}, {label}: {line.partition(': ')[2]}"
                for label, text in pages.items()
                for line in _found_in(text, "", "", wanted)
            ]
            if found := found or _found_in("", file.name, shown, wanted):
                lines += found
                sources.append(file)
    notes = [f"… searched only by name, being scanned, unreadable or too many: {count(unread, 'document')}."]
    return lines[: max(room, 0)] + (notes if unread else []), sources


def _search(
    ctx: LiveContext, wanted: str, root: Path, stops: list[Rule], documents: list[Path]
) -> tuple[list[str], dict[Path, bytes]]:
    """Files that need the reader are only added to `documents`."""
    lines: list[str] = []
    sources: dict[Path, bytes] = {}
    too_large = 0
    for searched, file in enumerate(_files_under(ctx, root)):
        if len(lines) >= MOST_MATCHES or searched == MOST_SEARCHED:
            return [*lines[:MOST_MATCHES], "… stopped early; narrow the search."], sources
        if any(rule.matches(_reading(ctx, file, tool)) for rule in stops for tool in ("read_file", "search_files")):
            continue
        if file.suffix.lower() in _DOCUMENTS:
            documents.append(file)
            continue
        with suppress(OSError, BadInput):
            is_too_large = file.stat().st_size > LARGEST
            too_large += is_too_large
            data = b"" if is_too_large else read_bytes(file)
            if found := _found_in(decode(data) or "", file.name, ctx.guard.shown(file), wanted):
                lines += found
                sources[file] = data
    notes = [f"… searched only by name, being over the limit of {file_size(LARGEST)}: {count(too_large, 'file')}."]
    return lines[:MOST_MATCHES] + (notes if too_large else []), sources


def _found_in(text: str, name: str, shown: str, wanted: str) -> list[str]:
    """The lines with the whole of `wanted`. Failing that, if the file has all of its words, those with the most."""
    words = wanted.replace('"', " ").split()
    plain_text = folded(text)
    plain_name = folded(name)
    if not all(word in plain_text or word in plain_name for word in words):
        return []
    lines = text.split("\n")
    plain_lines = plain_text.split("\n")
    places = [at for at, line in enumerate(plain_lines) if wanted in line]
    if not places:
        held = {at: sum(word in line for word in words) for at, line in enumerate(plain_lines)}
        places = sorted(sorted(filter(held.__getitem__, held), key=lambda at: -held[at])[:MOST_PARTIAL_LINES])
    found = [
        f"{shown}:{at + 1}: {_around(lines[at], plain_lines[at], [wanted, *words])}" for at in places[:MOST_MATCHES]
    ]
    return found or [shown]


def _around(line: str, plain_line: str, words: list[str]) -> str:
    """Of a long line, the part with the match."""
    place = next(plain_line.index(word) for word in words if word in plain_line)
    return one_line(line) if place < 2 * _LEAD else f"…{one_line(line[place - _LEAD :])}"


def _files_under(ctx: LiveContext, root: Path) -> Iterator[Path]:
    if root.is_file():
        yield root
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(set(folders) - _SKIPPED)
        for name in sorted(names):
            file = Path(os.path.realpath(Path(folder, name)))  # a link may lead out of the folder, or to a key
            if (file.is_relative_to(root) or ctx.guard.is_allowed(file)) and not ctx.guard.refusal(file):
                yield file
