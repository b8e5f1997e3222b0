"""Reading what is attached to a message, and querying its tables."""

from __future__ import annotations

import asyncio
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import (
    BadInput,
    Effect,
    NotFound,
    NumberOrWords,
    Pack,
    Result,
    portion_of,
    query_tables,
    search_document,
)

from .. import attachments, places, searching
from ..settings import Ctx
from ..store import ATTACHMENTS, Attachment

Name = Annotated[str, Field(description="The file's name, if the message has several.")]

part = Pack()


@part.tool(effect=Effect.READ, title="Read what is attached to message {id}")
async def attachment(
    ctx: Ctx,
    id: NumberOrWords,
    name: Name = "",
    page: Annotated[int, Field(ge=0, description="Where to read on, in a long one.")] = 0,
    query: Annotated[str, Field(description="Words to find, in a long one.")] = "",
) -> Result:
    """Read a PDF or other file that is attached to a message. The id is the message's."""
    found, source = await _named(ctx, id, name)
    if not (document := found.document):
        return Result({"name": found.name, "text": "", "notes": [found.problem]}, found.problem, source)
    portion = await asyncio.to_thread(portion_of, document, page or 1)
    if query.strip() and page <= 1 and (portion.extent or not ctx.by_model):
        portion = await asyncio.to_thread(search_document, document, query)
    if not ctx.by_model:
        text = portion.text if page or query.strip() else document.text
        return Result({"name": found.name, "notes": list(document.notes), "text": text}, outside=source)
    sentences = [f"{found.name}, {portion.extent or 'all of it'}."]
    if portion.next_page:
        sentences.append(f"For more, call mail_attachment with page {portion.next_page}, or with a query.")
    if document.tables:
        sentences.append("To add up or count its rows, call mail_query_attachment.")
    return Result(portion.text, " ".join(sentences), source)


@part.tool(effect=Effect.READ, title="Query what is attached to message {id}")
async def query_attachment(
    ctx: Ctx,
    id: NumberOrWords,
    name: Name = "",
    sql: Annotated[str, Field(description="One SQLite SELECT on the table t. Leave it out to see the columns.")] = "",
) -> Result:
    """Add up, count or filter the rows of a spreadsheet or table that is attached to a message."""
    found, source = await _named(ctx, id, name)
    if not (document := found.document):
        return Result([], found.problem, source)
    result = await query_tables(document, sql)
    return Result(result.rows, result.summary, source)


@part.tool(effect=Effect.READ, title="Show attachment {id}")
async def show_attachment(ctx: Ctx, id: int) -> Result:
    """Show the start of an attachment that the search of everything found, and which message it came with."""
    found = await ATTACHMENTS.get(ctx, id)
    return Result({"message": found.message, "name": found.name, "text": found.opening()}, outside="mail")


async def _named(ctx: Ctx, id: int | str, name: str) -> tuple[Attachment, str]:
    """With its source. An error quotes no name, since it carries no mark."""
    message = await searching.named(ctx, id)
    kept = await attachments.of_message(ctx, message.id)
    is_on_server = bool((await places.of_message(ctx, message.id)).account)
    if not kept and message.attachments and is_on_server:
        kept = await attachments.fetched(ctx, message)
    if not kept:
        if is_on_server or not message.attachments:
            raise NotFound(
                f"Message {message.id} has no attachment.",
                "mail_read shows its text.",
                for_person=f"Read its text with: pulse mail read {message.id}",
            )
        hint = "Save the message from your mail program, and run: pulse mail import FILE"
        raise NotFound(f"The text of message {message.id}'s attachments was not kept.", hint)
    readable = [each for each in kept if each.stored]
    fitting = [each for each in kept if each.name.casefold() == name.strip().casefold()][:1]
    if not fitting and name.strip():
        fitting = [kept[at] for at in ctx.named(name, {at: each.name for at, each in enumerate(kept)})]
    if len(fitting := fitting or readable or kept[:1]) > 1:
        raise BadInput(
            f"Message {message.id} has {len(kept)} attachments.",
            "Give a name that mail_read shows.",
            for_person=f"See their names with: pulse mail read {message.id}",
        )
    return fitting[0], f"mail from {message.sender or 'an unknown sender'}"
