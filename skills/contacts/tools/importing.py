"""Importing vCard and CSV files."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, Claim, Effect, Intent, NotFound, Pack, Result, bytes_to_text, count, file_size

from ..birthdays import DateOrder
from ..formats import tables, vcard
from ..formats.entries import Book
from ..merging import Merge
from ..settings import Ctx
from ..store import PEOPLE

LARGEST_FILE = 200_000_000
MOST_NAMED = 50
_FORMATS = "Pulse reads vCard files, and CSV from Google Contacts or Outlook."
Order = Annotated[DateOrder | None, Field(description="Whether 3/4/1990 has the day or the month first.")]

part = Pack()


@part.tool(
    effect=Effect.STORE,
    silences=True,
    name="import",
    title="Import contacts from {file}",
    time_limit="30m",
    claims=(Claim.MEMORY, Claim.FILE, Claim.OTHER),
    shows=(),
    undo=PEOPLE,
)
async def import_file(ctx: Ctx, file: Path, dates: Order = None) -> Result:
    """Import a vCard file, or a CSV file from Google Contacts or Outlook; a second import adds nobody."""
    book = await asyncio.to_thread(_read, file, ctx.today(), dates)
    if not book.entries:
        raise BadInput(f"Nobody was imported from {file.name}.", book.problems[0] if book.problems else "It is empty.")
    merge = Merge(ctx, file.name)
    async with ctx.db.transaction():
        await merge.take(book.entries)
    problems = [*merge.redirections, *book.problems]
    if len(problems) > MOST_NAMED:
        problems = [*problems[:MOST_NAMED], f"There are {len(problems) - MOST_NAMED:,} more such notes."]
    others = {"updated": merge.updated, "already here": merge.known}
    rest = [f"{number:,} {what}" for what, number in others.items() if number]
    receipt = ", ".join([f"Added {count(merge.added, 'contact')}", *rest])
    value = {"added": merge.added, "updated": merge.updated, "known": merge.known, "problems": problems}
    return Result(value, f"{receipt}.", outside=file.name if problems else "")


@import_file.inspect
async def _whose_addresses(ctx: Ctx, file: Path, dates: DateOrder | None) -> Intent:
    """Anybody may have written the file, so only the person can vouch for it."""
    if ctx.typed:
        return Intent()
    intent = Intent(must_ask="the file decides where mail to these people goes")
    if ctx.intent_to_read(file).concern:  # it may not be read before the person agrees
        return intent
    book = await asyncio.to_thread(_read, file, ctx.today(), dates)
    lines = [f"{entry.person.name}: {', '.join(entry.person.emails) or 'no address'}" for entry in book.entries]
    if len(lines) > MOST_NAMED:
        lines = [*lines[:MOST_NAMED], f"and {len(lines) - MOST_NAMED:,} more"]
    return replace(intent, preview="\n".join(lines))


def _read(file: Path, today: date, order: DateOrder | None) -> Book:
    if not file.is_file():
        raise NotFound(f"There is no file {file}.", _FORMATS)
    if file.stat().st_size > LARGEST_FILE:
        raise BadInput(f"{file.name} is larger than the limit of {file_size(LARGEST_FILE)}.", "Export it in parts.")
    # An iPhone's cards, once mailed through Windows, end each line with two returns.
    data = file.read_bytes().replace(b"\r\r\n", b"\r\n")
    decoded = bytes_to_text(data, vcard.declared_encoding(data))
    if not decoded.text.strip():
        return Book()
    if decoded.is_binary:
        raise BadInput(f"{file.name} is not a text file.", _FORMATS)
    read = vcard.read if vcard.is_vcard(decoded.text) else tables.read
    book = read(decoded.text, today, order)
    if book is None:
        raise BadInput(f"{file.name} has no vCard, and no row of headings such as First Name and E-mail.", _FORMATS)
    if decoded.is_guess:
        book.problems.append(decoded.caveat)
    return book
