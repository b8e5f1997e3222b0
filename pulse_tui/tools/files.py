"""Reading and writing files. The gate has already resolved and guarded every path."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Annotated

from pydantic import Field

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.file_marks import Provenance
from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import count, file_size, well_formed
from pulse_tui.documents.document import Document
from pulse_tui.documents.portions import PORTION, portion_of, search_document
from pulse_tui.formats.decoding import Decoded, bytes_to_text, decode
from pulse_tui.sdk import Claim, Effect, Intent, Pack, Result
from pulse_tui.tools.opening import Opened, open_document, open_picture
from pulse_tui.tools.versions import FILES, LARGEST, difference, read_bytes, write_keeping_old

MOST_LISTED = 500

pack = Pack()


def _decoded(data: bytes, path: Path) -> Decoded:
    decoded = bytes_to_text(data)
    if decoded.is_binary:
        raise BadInput(f"{path} is not a text file.", for_person="Choose a text file.")
    return decoded


@pack.tool(effect=Effect.READ, title="Read {path}", shows=("page", "query"))
async def read_file(
    ctx: LiveContext,
    path: Path,
    page: Annotated[int, Field(ge=0, description="Where to read on, in a long one.")] = 0,
    query: Annotated[str, Field(description="Words to find, in a long one.")] = "",
    source: Annotated[bool, Field(description="HTML or a saved mail as it is written.")] = False,
) -> Result:
    """Read a file: text, PDF, Office or picture. Relative paths are in the workspace. Not for folders or web pages."""
    if ctx.by_model and ctx.caller.run and (picture := await open_picture(ctx, path)):  # other callers get its text
        return picture
    opened = await open_document(ctx, path, source=source)
    document = opened.document
    if ctx.by_model and len(document.text) <= PORTION:  # a small model gives a page and a query, needed or not
        return _whole(opened, path)
    if query.strip() and page <= 1:
        found = await asyncio.to_thread(search_document, document, query)
        advice = "To read more, call read_file with a page and no query."
        return Result(found.text, f"In {path.name}, {found.extent}. {advice}", outside=opened.outside)
    wants_all = not ctx.by_model or document.format == "text"
    if not page and wants_all and len(document.text) <= LARGEST:
        return _whole(opened, path)
    portion = await asyncio.to_thread(portion_of, document, page or 1)
    receipt = f"{path.name}, {portion.extent or 'all of it'}."
    if portion.next_page:
        receipt += f" For more, call read_file with page {portion.next_page}, or with a query."
    return Result(portion.text, receipt + _advice_on_tables(document), outside=opened.outside)


def _whole(opened: Opened, path: Path) -> Result:
    advice = _advice_on_tables(opened.document)
    if opened.document.format == "html":
        advice += " This is its text. For its markup, call read_file with source true."
    return Result(opened.document.text_with_notes, advice and f"Read {path.name}.{advice}", outside=opened.outside)


def _advice_on_tables(document: Document) -> str:
    return " To add up or count its rows, call calculate_table." if document.tables else ""


@pack.tool(effect=Effect.READ, title="List {path}")
async def list_directory(ctx: LiveContext, path: Path) -> Result:
    """List a folder; '.' is the workspace. Not for finding text: use search_files."""
    names = sorted(f"{each.name}/" if each.is_dir() else each.name for each in path.iterdir())
    more = [f"… and {len(names) - MOST_LISTED} more"] if len(names) > MOST_LISTED else []
    return Result(names[:MOST_LISTED] + more, outside=await _source_of_names(ctx, path))


async def _source_of_names(ctx: LiveContext, folder: Path) -> str:
    if not folder.is_relative_to(ctx.guard.allowed[0]):
        return str(folder)
    has_marked = any(path.parent == folder for path in await ctx.file_marks.marked([folder]))
    return "a file's name" if has_marked else ""


@pack.tool(effect=Effect.STORE, silences=False, title="Write {path}", claims=Claim.FILE, undo=FILES)
async def write_file(ctx: LiveContext, path: Path, content: str) -> Result:
    """Create or replace a whole text file. Not for a small change: use edit_file."""
    data = well_formed(content).encode()
    await write_keeping_old(ctx, path, data, Provenance.OWN)
    return Result("Written.", f"Wrote {ctx.guard.shown(path)} ({file_size(len(data))})")


@write_file.inspect
async def _writing(ctx: LiveContext, path: Path, content: str) -> Intent:
    if path.exists() and not path.is_file():
        raise BadInput(f"{path} is not a file.", "Give a file's name.")
    if path.exists() and path.stat().st_size > LARGEST:
        return Intent(effect=Effect.DESTROY, preview="The old version is too large to keep.")
    before = decode(path.read_bytes()) or "" if path.exists() else ""
    return Intent(preview=difference(before, content), revision_keys=(str(path),))


@pack.tool(effect=Effect.STORE, silences=False, title="Edit {path}", claims=Claim.FILE, undo=FILES)
async def edit_file(ctx: LiveContext, path: Path, old: str, new: str) -> Result:
    """Replace one exact, unique passage of a text file. Not for new files."""
    data = read_bytes(path)
    provenance = await ctx.file_marks.provenance(path, data)
    await write_keeping_old(ctx, path, _replaced(data, old, new, path), provenance)
    return Result("Edited.", f"Edited {ctx.guard.shown(path)}")


@edit_file.inspect
async def _editing(ctx: LiveContext, path: Path, old: str, new: str) -> Intent:
    try:
        data = read_bytes(path)
        before = _decoded(data, path)
        after = bytes_to_text(_replaced(data, old, new, path), before.encoding)
        return Intent(preview=difference(before.text, after.text))
    except BadInput:
        if ctx.guard.is_allowed(path):
            raise
        return Intent()  # the error would tell a model what an unapproved file holds


def _replaced(data: bytes, old: str, new: str, path: Path) -> bytes:
    """The file keeps its encoding and its line ends."""
    saved = _decoded(data, path)
    try:
        text = data.decode(saved.codec)
        if "\r\n" in text and (old not in text or "\n" not in old):
            old, new = (each.replace("\r\n", "\n").replace("\n", "\r\n") for each in (old, new))
        if (times := text.count(old)) != 1 or not old:
            raise BadInput(f"That passage is in {path.name} {count(times, 'time')}.", "It must be there exactly once.")
        return text.replace(old, new).encode(saved.codec)
    except UnicodeError as error:
        raise BadInput(
            f"{path} is saved as {saved.encoding}, which cannot hold this edit.",
            "Write the whole file anew, which saves it as UTF-8.",
        ) from error
