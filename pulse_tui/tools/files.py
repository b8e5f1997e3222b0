"""Reading, searching and writing files. The gate has already resolved and guarded every path."""

from __future__ import annotations

import asyncio
import difflib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.permissions import Permissions
from pulse_tui.core.effects import Decision
from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import count, decode, encoding_of, excerpt, file_size, one_line, well_formed
from pulse_tui.safety.rules import Proposal, Rule
from pulse_tui.sdk import Effect, Intent, Pack, Result
from pulse_tui.tools.versions import LARGEST, is_own, read_bytes, write_keeping_old

MOST_LISTED = 500
MOST_MATCHES = 100
MOST_SEARCHED = 20_000
_SKIPPED = {".git", ".hg", ".venv", "node_modules", "__pycache__"}

pack = Pack()


def _text_of(data: bytes, path: Path) -> str:
    if (text := decode(data)) is None:
        raise BadInput(f"{path} is not a text file.")
    return text


@pack.tool(effect=Effect.READ, title="Read {path}")
async def read_file(ctx: LiveContext, path: Path) -> Result:
    """Read a text file. Relative paths are in the workspace. Not for folders or web pages."""
    data = read_bytes(path)
    return Result(_text_of(data, path), outside="" if await is_own(ctx, path, data) else ctx.guard.shown(path))


@pack.tool(effect=Effect.READ, title="List {path}")
async def list_directory(ctx: LiveContext, path: Path) -> Result:
    """List a folder; '.' is the workspace. Not for finding text: use search_files."""
    names = sorted(f"{each.name}/" if each.is_dir() else each.name for each in path.iterdir())
    more = [f"… and {len(names) - MOST_LISTED} more"] if len(names) > MOST_LISTED else []
    return Result(names[:MOST_LISTED] + more, outside="" if path.is_relative_to(ctx.guard.allowed[0]) else str(path))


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


@pack.tool(effect=Effect.STORE, title="Write {path}")
async def write_file(ctx: LiveContext, path: Path, content: str) -> Result:
    """Create or replace a whole text file. Not for a small change: use edit_file."""
    data = well_formed(content).encode()
    await write_keeping_old(ctx, path, data, marked=bool(ctx.caller.outside))
    return Result("Written.", f"Wrote {ctx.guard.shown(path)} ({file_size(len(data))})")


@write_file.inspect
async def _writing(ctx: LiveContext, path: Path, content: str) -> Intent:
    if path.exists() and not path.is_file():
        raise BadInput(f"{path} is not a file.")
    if path.exists() and path.stat().st_size > LARGEST:
        return Intent(effect=Effect.DESTROY, preview="The old version is too large to keep.")
    return Intent(preview=_difference(decode(path.read_bytes()) or "" if path.exists() else "", content))


@pack.tool(effect=Effect.STORE, title="Edit {path}")
async def edit_file(ctx: LiveContext, path: Path, old: str, new: str) -> Result:
    """Replace one exact, unique passage of a text file. Not for new files."""
    data = read_bytes(path)
    marked = bool(ctx.caller.outside) or not await is_own(ctx, path, data)
    await write_keeping_old(ctx, path, _replaced(data, old, new, path), marked=marked)
    return Result("Edited.", f"Edited {ctx.guard.shown(path)}")


@edit_file.inspect
async def _editing(ctx: LiveContext, path: Path, old: str, new: str) -> Intent:
    try:
        data = read_bytes(path)
        return Intent(preview=_difference(_text_of(data, path), _text_of(_replaced(data, old, new, path), path)))
    except BadInput:
        if ctx.guard.is_allowed(path):
            raise
        return Intent()  # the error would tell a model what an unapproved file holds


def _replaced(data: bytes, old: str, new: str, path: Path) -> bytes:
    """The file keeps its encoding and its line ends."""
    if not (encoding := encoding_of(data)):
        raise BadInput(f"{path} is not a text file.")
    try:
        text = data.decode(encoding)
        if "\r\n" in text and (old not in text or "\n" not in old):
            old, new = (each.replace("\r\n", "\n").replace("\n", "\r\n") for each in (old, new))
        if (times := text.count(old)) != 1 or not old:
            raise BadInput(f"That passage is in {path.name} {count(times, 'time')}.", "It must be there exactly once.")
        return text.replace(old, new).encode(encoding)
    except UnicodeError as error:
        raise BadInput(f"{path} is saved as {encoding}, which cannot hold this edit.") from error


def _difference(before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), "before", "after", lineterm="")
    return excerpt("\n".join(lines), 100_000)
