"""Writing the transactions to a file."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Literal

from pulse_tui.sdk import BadInput, Claim, Effect, Intent, Pack, Result, count, replace_file

from ..formats.ledgers import as_beancount, as_csv, as_hledger
from ..periods import ALWAYS, period_named
from ..settings import SOURCE, Ctx
from ..store import Kind, account_names
from ..totals import Selection
from .asking import When, selected

Format = Literal["csv", "hledger", "beancount"]
_WRITERS = {"csv": as_csv, "hledger": as_hledger, "beancount": as_beancount}
_BY_ENDING = {".csv": "csv", ".beancount": "beancount", ".bean": "beancount"}
_BY_ENDING |= dict.fromkeys((".journal", ".hledger", ".ledger", ".j"), "hledger")

part = Pack()


@part.tool(effect=Effect.STORE, silences=False, title="Export the transactions to {file}", claims=Claim.FILE, shows=())
async def export(ctx: Ctx, file: Path, format: Format | None = None, period: When = "") -> Result:
    """Write the bank transactions to a file: .csv, .journal for hledger, or .beancount."""
    kind = _format_of(file, format)
    days = period_named(period, ctx.today()) if period.strip() else ALWAYS
    counted = "true" if kind == "csv" else f"kind != '{Kind.NEUTRAL}'"
    transactions = await selected(ctx, days, Selection(counted=counted), "day, id")
    text = await asyncio.to_thread(_WRITERS[kind], transactions, await account_names(ctx))
    replace_file(file, text.encode())
    receipt = f"Wrote {count(len(transactions), 'transaction')} to {file}."
    return Result({"path": file, "transactions": len(transactions)}, receipt, SOURCE if transactions else "")


def _format_of(file: Path, given: str | None) -> str:
    if kind := given or _BY_ENDING.get(file.suffix.lower()):
        return kind
    raise BadInput(f"The name {file.name} does not say which format.", "End it in .csv, .journal or .beancount.")


@export.inspect
async def _overwriting(ctx: Ctx, file: Path, format: Format | None) -> Intent:
    if file.is_dir():
        raise BadInput(f"{file} is a folder.", "Name a file.")
    _format_of(file, format)
    return Intent(effect=Effect.DESTROY if file.exists() else None)
