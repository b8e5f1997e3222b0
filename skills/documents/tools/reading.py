"""Searching the documents, reading one, and querying its tables."""

from __future__ import annotations

import asyncio
from typing import Annotated, Literal

from pydantic import Field

from pulse_tui.sdk import (
    BadInput,
    Document,
    DocumentReader,
    Effect,
    Intent,
    NotFound,
    Pack,
    Result,
    count,
    portion_of,
    query_tables,
    search_document,
)

from .. import store
from ..indexing import LONGEST_OCR_SECONDS, Changes, catch_up
from ..settings import Ctx
from ..store import PASSAGES, File
from ..walking import refusal_of
from .folders import SOURCE, require_folders

MOST_PASSAGES = 5
LONGEST_CATCHING_UP_SECONDS = 5
"""Before a search, so that it finds a note that was saved a moment ago."""

FileName = Annotated[str, Field(description="Its name, as a search gave it.")]

part = Pack()


@part.tool(effect=Effect.READ, title="Search your documents for {query}", shows=())
async def search(
    ctx: Ctx, query: str, limit: Annotated[int, Field(ge=0, description="0 means all.")] = MOST_PASSAGES
) -> Result:
    """Search the person's notes, letters, scans and other documents. Not for mail, memories or the web."""
    await require_folders(ctx)
    changes = await catch_up(ctx, seconds=LONGEST_CATCHING_UP_SECONDS, with_scans=False)
    passages = await ctx.search(PASSAGES, query, limit)
    found = f"The best {count(len(passages), 'passage')}, each with its file." if passages else "No document fits."
    receipt = " ".join([found, *await _gaps(ctx, changes)])
    outside = SOURCE if passages else ""
    if ctx.by_model:
        return Result("\n\n".join(f"[{each.citation}]\n{each.text.strip()}" for each in passages), receipt, outside)
    files = {file.id: file for file in await store.files_with_ids(ctx, [each.file for each in passages])}
    rows = [
        {"id": each.id, "file": files[each.file].name, "page": each.page, "text": each.text.strip()}
        for each in passages
        if each.file in files
    ]
    return Result(rows, receipt, outside)


async def _gaps(ctx: Ctx, changes: Changes) -> list[str]:
    """What the search did not cover."""
    gaps = list(changes.missing)
    if changes.waiting:
        gaps.append(f"Not indexed yet: {count(changes.waiting, 'document')}.")
    if unreadable := await store.unreadable_files(ctx):
        gaps.append(f"Not searched, being unreadable: {count(unreadable, 'file')}.")
    if scans := await store.scans_lacking_tesseract(ctx):
        gaps.append(f"Not searched, since Tesseract is not installed: {count(scans, 'scan')}.")
    return gaps


@part.tool(effect=Effect.READ, title="Read the document {file}", time_limit="30m")
async def read(
    ctx: Ctx,
    file: FileName,
    page: Annotated[int, Field(ge=0, description="Where to read on, in a long one.")] = 0,
    query: Annotated[str, Field(description="Words to find, in a long one.")] = "",
) -> Result:
    """Read one of the person's documents, by page or by words within it. To find which one, use documents_search."""
    if indexed := await _indexed(ctx, file):
        await catch_up(ctx, seconds=LONGEST_CATCHING_UP_SECONDS, with_scans=False)
        name = indexed.name
        document = await store.document_of(ctx, indexed.id)
    else:
        name = ctx.locate(file).name
        document = await _from_disk(ctx, file)
    portion = await asyncio.to_thread(portion_of, document, page or 1)
    if query.strip() and page <= 1 and (portion.extent or not ctx.by_model):
        portion = await asyncio.to_thread(search_document, document, query)
    if not ctx.by_model:
        value = {"file": name, "pages": len(document.pages), "notes": list(document.notes)}
        if not page and not query.strip():
            return Result(value | {"text": document.text}, outside=name)
        return Result(value | {"extent": portion.extent, "text": portion.text}, outside=name)
    sentences = [f"{name}, {portion.extent or 'all of it'}."]
    if portion.next_page:
        sentences.append(f"For more, call documents_read with page {portion.next_page}, or with a query.")
    if indexed and indexed.has_tables:
        sentences.append("To add up or count its rows, call documents_query.")
    return Result(portion.text, " ".join(sentences), outside=name)


@part.tool(effect=Effect.READ, name="query", title="Query the document {file}", shows=("sql",))
async def query_file(
    ctx: Ctx,
    file: FileName,
    sql: Annotated[str, Field(description="One SQLite SELECT on the table t. Leave it out to see the columns.")] = "",
    decimal_mark: Literal[".", ","] | None = None,
    dates: Literal["dmy", "mdy"] | None = None,
) -> Result:
    """Add up, count or filter the rows of a spreadsheet or table among the person's documents. Changes nothing."""
    indexed = await _indexed(ctx, file)
    if indexed and await store.has_forgotten_passages(ctx, indexed):
        raise BadInput("Part of it was forgotten, so it is not queried from the index.", "Attach it with @ instead.")
    if indexed and (indexed.problem or indexed.path.resolve() != indexed.path or refusal_of(ctx, indexed.path)):
        raise BadInput(
            "That document cannot be read.",
            "Call documents_list for the reason.",
            for_person="See why with: pulse documents list",
        )
    document = await _from_disk(ctx, str(indexed.path) if indexed else file)
    result = await query_tables(document, sql, decimal_mark=decimal_mark, dates=dates)
    return Result(result.rows, result.summary, outside=indexed.name if indexed else ctx.locate(file).name)


@read.inspect
@query_file.inspect
async def _reading(ctx: Ctx, file: str) -> Intent:
    """The person has named an indexed file's folder, so it needs no approval."""
    if indexed := await _indexed(ctx, file):
        return Intent(destinations=(str(indexed.path),))
    return ctx.intent_to_read(ctx.locate(file))


@part.tool(effect=Effect.READ, title="Show passage {id}")
async def show(ctx: Ctx, id: int) -> Result:
    """Show one passage that the search of everything found, with its file and page."""
    passage = await PASSAGES.get(ctx, id)
    return Result({"from": passage.citation, "text": passage.text.strip()}, outside=passage.citation)


async def _indexed(ctx: Ctx, name: str) -> File | None:
    """A path that the person typed means the file as it is now."""
    return None if ctx.typed and ctx.locate(name).is_file() else await store.file_named(ctx, name)


async def _from_disk(ctx: Ctx, name: str) -> Document:
    if not (path := ctx.locate(name)).exists():
        raise NotFound(
            f"There is no file or indexed document '{name}'.",
            "Call documents_search to find it.",
            for_person="Find it with: pulse documents search",
        )
    # The person who waits at the command line wants all of a scan.
    async with DocumentReader(ocr_seconds=LONGEST_OCR_SECONDS) if ctx.typed else DocumentReader() as reader:
        return await reader.read_file(path)
