"""Bringing statements in by hand, and taking them back."""

from __future__ import annotations

import asyncio
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import (
    BadInput,
    Claim,
    Effect,
    Intent,
    Mailbox,
    NotFound,
    Pack,
    Result,
    count,
    document_bytes,
    one_line,
)

from .. import arrivals, importing, patrols, settling
from ..accounts import LONGEST_NAME
from ..amounts import checked_currency
from ..formats.statement import Answers, DateOrder, DecimalMark, SpendingSign, Unclear
from ..importing import IMPORTS, Imported
from ..notifying import tell_news
from ..settings import SOURCE, Ctx

Dates = Annotated[DateOrder | None, Field(description="dmy or mdy: whether the day or the month comes first.")]
Spending = Annotated[SpendingSign | None, Field(description="positive or negative: the sign of what was spent.")]
Year = Annotated[int | None, Field(ge=1950, le=2099, description="Of the latest row, for dates that have none.")]
Currency = Annotated[str, Field(description="Its code, for a statement that names none.")]
Columns = Annotated[str, Field(description="Their meanings in order, such as date,payee,out,in,balance.")]
Account = Annotated[str, Field(description="A name for the account that it is of.")]
Mark = Annotated[DecimalMark | None, Field(description="The mark before the decimals: . or ,")]
SkipUnreadable = Annotated[bool, Field(description="Import the rest, and name the rows that cannot be read.")]

part = Pack()


@part.tool(
    effect=Effect.STORE,
    silences=False,
    name="import",
    title="Import the statement {file}",
    outside_content=True,
    claims=Claim.OTHER,
    shows=(),
    undo=IMPORTS,
)
async def import_file(
    ctx: Ctx,
    file: Path,
    dates: Dates = None,
    spending: Spending = None,
    year: Year = None,
    currency: Currency = "",
    columns: Columns = "",
    account: Account = "",
    decimal_mark: Mark = None,
    skip_unreadable: SkipUnreadable = False,
) -> Result:
    """Import a bank, card or wallet statement: CSV, XLSX, OFX, QFX, CAMT.053 or MT940."""
    given = _answers(dates, spending, year, currency, columns, decimal_mark)
    content = await asyncio.to_thread(document_bytes, file)
    try:
        imported = await importing.import_content(
            ctx, file.name, content, given, account=one_line(account, LONGEST_NAME), skip_unreadable=skip_unreadable
        )
    except Unclear as error:
        if ctx.by_model:
            raise Unclear(error.message, f"Ask the person. Then, in money_import_as: {error.hint}") from error
        raise
    return await result_of(ctx, [imported])


@part.tool(
    effect=Effect.STORE,
    silences=False,
    title="Import the statement {file} with {flags}",
    outside_content=True,
    claims=Claim.OTHER,
    undo=IMPORTS,
)
async def import_as(ctx: Ctx, file: Path, flags: Annotated[str, Field(description="Such as --dates dmy")]) -> Result:
    """Import a bank statement that money_import asked a question about, once the person has answered it."""
    values = import_file.validated({**_named_in(flags), "file": file})
    result: Result = await import_file.function(ctx, **values)
    return result


@import_as.inspect
async def _answering(ctx: Ctx, flags: str) -> Intent:
    """A model that is shown these arguments guesses them, and a wrong guess would misread every row."""
    import_file.validated({**_named_in(flags), "file": "any"})
    return Intent(must_ask="only you know how the statement is to be read" if ctx.by_model else "")


def _named_in(flags: str) -> dict[str, str]:
    if not (found := re.findall(r"(?:--)?([a-z][a-z_-]+)[ =:]+(\S+)", flags.lower())):
        raise BadInput(f"'{flags}' gives no flag its value.", "Write it like --dates dmy --year 2027.")
    return {name.replace("-", "_"): value for name, value in found}


@part.tool(
    effect=Effect.STORE,
    silences=False,
    title="Import the statement in message {message}",
    outside_content=True,
    claims=Claim.OTHER,
    shows=(),
    undo=IMPORTS,
)
async def import_mail(
    ctx: Ctx,
    message: int,
    dates: Dates = None,
    spending: Spending = None,
    year: Year = None,
    currency: Currency = "",
    columns: Columns = "",
    account: Account = "",
    decimal_mark: Mark = None,
    skip_unreadable: SkipUnreadable = False,
) -> Result:
    """Import the bank statement that is attached to a mail, by the message's id."""
    mailbox = ctx.provider_of(Mailbox)
    if not (mailbox and (mail := await mailbox.contents(message))):
        raise NotFound(
            f"There is no message {message}.",
            "mail_search finds its id.",
            for_person="Find its number with: pulse mail search",
        )
    if not (attached := arrivals.statements_attached(mail)):
        hint = "If it has one that Pulse did not keep, save it with mail_save_attachment and import the file."
        raise NotFound(
            f"Message {message} has no statement attached.",
            hint,
            for_person="If Pulse did not keep it, save it with `pulse mail save-attachment` and import the file.",
        )
    given = _answers(dates, spending, year, currency, columns, decimal_mark)
    async with ctx.db.transaction():
        imports = [
            await importing.import_content(
                ctx, *each, given, account=one_line(account, LONGEST_NAME), skip_unreadable=skip_unreadable
            )
            for each in attached
        ]
    return await result_of(ctx, imports)


def _answers(dates: Dates, spending: Spending, year: Year, currency: str, columns: str, decimal_mark: Mark) -> Answers:
    return Answers(
        dates=dates,
        spending=spending,
        year=year,
        currency=checked_currency(currency) if currency.strip() else None,
        columns=columns.strip() or None,
        decimal_mark=decimal_mark,
    )


async def result_of(ctx: Ctx, imports: list[Imported]) -> Result:
    added = sum(each.added for each in imports)
    started = await patrols.start_once(ctx) if added else ""
    await tell_news(ctx)
    value = {
        "id": imports[-1].id,
        "added": added,
        "skipped": sum(each.skipped for each in imports),
        "problems": [problem for each in imports for problem in each.problems],
    }
    return Result(value, " ".join(each.receipt for each in imports), SOURCE, hint=started)


@part.tool(effect=Effect.READ, title="List the imported statements", outside_content=True)
async def imports(ctx: Ctx) -> list[dict[str, object]]:
    """List the bank statements that have been imported, the newest first."""
    sql = """SELECT id, name, time, coalesce(added, 0) AS added, first, last FROM money_imports LEFT JOIN (
                 SELECT origin AS id, count(*) AS added, min(day) AS first, max(day) AS last
                 FROM money_transactions GROUP BY 1
             ) USING (id) ORDER BY id DESC"""
    return [row | {"time": datetime.fromtimestamp(row["time"], UTC)} for row in await ctx.db.all(sql)]


@part.tool(effect=Effect.DESTROY, title="Take back import {id}", claims=Claim.OTHER)
async def remove_import(ctx: Ctx, id: int) -> Result:
    """Remove the transactions that one imported bank statement added. Its file is not touched."""
    async with ctx.db.transaction():
        removed = await importing.remove(ctx, id)
        await settling.settle_all(ctx)
    return Result({"id": id, "removed": removed}, f"Took back import {id}, with {count(removed, 'transaction')}.")


@remove_import.inspect
async def _removing(ctx: Ctx, id: int) -> Intent:
    if not await IMPORTS.state(ctx, id):
        raise NotFound(
            f"There is no import {id}.",
            "money_imports gives their numbers.",
            for_person="List them with: pulse money imports",
        )
    rows = await ctx.db.value("SELECT count(*) FROM money_transactions WHERE origin = ?", id)
    return Intent(title=f"Take back import {id}, of {count(rows, 'transaction')}", destinations=(f"import {id}",))
