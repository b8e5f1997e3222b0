"""Searching the files under a folder, by name and by text."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.permissions import Permissions
from pulse_tui.core.effects import Decision
from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import decode, one_line
from pulse_tui.safety.rules import Proposal, Rule
from pulse_tui.sdk import Effect, Intent, Pack, Result
from pulse_tui.tools.versions import is_own, read_bytes

MOST_MATCHES = 100
MOST_SEARCHED = 20_000
_SKIPPED = {".git", ".hg", ".venv", "node_modules", "__pycache__"}

pack = Pack()


@pack.tool(effect=Effect.READ, title="Search {path} for {query}")
async def search_files(ctx: LiveContext, query: str, path: Path = Path()) -> Result:
    """Find file names and lines that contain a text, under a folder. Not for memories or the web."""
    if not path.exists():
        raise BadInput(f"{path} does not exist.")
    rules = await Permissions(ctx.db).with_rules(ctx.config)
    stops = [rule for rule in rules if rule.destinations and rule.decision is not Decision.ALLOW]
    # A rule that asks for this very folder has had its answer.
    stops = [rule for rule in stops if rule.decision is Decision.DENY or not rule.matches(_reading(ctx, path))]
    lines, sources = await asyncio.to_thread(_search, ctx, query.casefold(), path, stops)
    foreign = [file for file, data in sources.items() if not await is_own(ctx, file, data)]
    return Result(lines or "Nothing matches.", outside=ctx.guard.shown(foreign[0]) if foreign else "")


def _reading(ctx: LiveContext, path: Path, tool: str = "search_files") -> Proposal:
    return Proposal(tool, Effect.READ, ctx.caller, Intent(destinations=(str(path),)))


def _search(ctx: LiveContext, wanted: str, root: Path, stops: list[Rule]) -> tuple[list[str], dict[Path, bytes]]:
    lines: list[str] = []
    sources: dict[Path, bytes] = {}
    for searched, file in enumerate(_files_under(ctx, root)):
        if len(lines) >= MOST_MATCHES or searched == MOST_SEARCHED:
            return [*lines[:MOST_MATCHES], "… stopped early; narrow the search."], sources
        if any(rule.matches(_reading(ctx, file, tool)) for rule in stops for tool in ("read_file", "search_files")):
            continue
        with suppress(OSError, BadInput):
            name, data = ctx.guard.shown(file), read_bytes(file)
            numbered = enumerate((decode(data) or "").splitlines(), 1)
            found = [f"{name}:{number}: {one_line(line)}" for number, line in numbered if wanted in line.casefold()]
            if found := found or ([name] if wanted in file.name.casefold() else []):
                lines, sources[file] = lines + found, data
    return lines[:MOST_MATCHES], sources


def _files_under(ctx: LiveContext, root: Path) -> Iterator[Path]:
    if root.is_file():
        yield root
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(set(folders) - _SKIPPED)
        for name in sorted(names):
            file = Path(os.path.realpath(Path(folder, name)))  # a link may lead out of the folder, or to a key
            if (file.is_relative_to(root) or ctx.guard.is_allowed(file)) and not ctx.guard.refusal(file):
                yield file
