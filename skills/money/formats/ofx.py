"""OFX and QFX. Version 1 is SGML whose values have no closing tags, and some XML files leave them out as well."""

from __future__ import annotations

import html
import re
from datetime import date

from pulse_tui.sdk import BadInput, one_line

from ..amounts import currency_in
from .cells import amount_in
from .statement import Entry, Statement, tidy

_TAG = re.compile(r"<(/?[\w.]+)\s*/?>((?:<!\[CDATA\[.*?\]\]>|[^<]|<(?![/\w]))*)", re.DOTALL)
_STATEMENTS = ("STMTRS", "CCSTMTRS", "INVSTMTRS")
_TRADES = re.compile(r"<(?:INVBUY|INVSELL|INCOME|REINVEST)>", re.IGNORECASE)


def is_ofx(head: str) -> bool:
    return bool(re.search(r"^\s*OFXHEADER\s*:|<OFX[\s>]", head, re.IGNORECASE))


def read_ofx(text: str) -> Statement:
    if not re.search(r"</OFX\s*>", text, re.IGNORECASE):
        raise BadInput("The OFX file is cut short.", "Download it again.")
    statement = Statement(layout="ofx")
    outer: dict[str, str] = {}
    fields: dict[str, str] | None = None
    for found in _TAG.finditer(text):
        tag = found[1].upper()
        if fields is not None and tag in ("/STMTTRN", "STMTTRN", "/BANKTRANLIST"):
            _add(statement, fields, outer)
            fields = None
        if tag == "STMTTRN":
            fields = {}
        elif tag in _STATEMENTS:
            outer = {"is_statement": "yes"}
        elif not tag.startswith("/"):
            value = html.unescape(re.sub(r"<!\[CDATA\[|\]\]>", "", found[2])).strip()
            (outer if fields is None else fields).setdefault(tag, value)
    if "is_statement" not in outer:
        said = f" It says: {one_line(outer['MESSAGE'], 100)}" if outer.get("MESSAGE") else ""
        raise BadInput(f"The OFX file holds no statement.{said}", "Download it again, for days that have transactions.")
    if _TRADES.search(text):
        statement.notes.append("Trades and the income of securities were left out. Only cash transactions are read.")
    return statement


def _add(statement: Statement, fields: dict[str, str], outer: dict[str, str]) -> None:
    number = len(statement.entries) + len(statement.unreadable) + 1
    written = fields.get("TRNAMT", "")
    amount = amount_in(written)
    units = amount.units("." if "." in written else ",") if amount else None
    day = _day(fields.get("DTPOSTED") or fields.get("DTUSER", ""))
    if units is None or day is None:
        statement.unreadable.append(f"transaction {number} has no readable {'date' if day is None else 'amount'}")
        return
    texts = [text for name in ("NAME", "MEMO") if (text := fields.get(name))] or [fields.get("TRNTYPE", "")]
    # CURRENCY says that the amount is in another currency, and ORIGCURRENCY that it has been converted from one.
    currency = fields.get("CURSYM") if "CURRENCY" in fields else None
    entry = Entry(
        line=number,
        day=day,
        units=units,
        payee=tidy(texts[0]),
        memo=tidy(*texts[1:]),
        currency=currency_in(currency or outer.get("CURDEF", "")),
        account=tidy(outer.get("ACCTID")),
        reference=fields.get("FITID", ""),
    )
    statement.entries.append(entry)


def _day(written: str) -> date | None:
    """The bank's own day. Converting its time to another zone could move it into the next month."""
    try:
        return date.fromisoformat(written.replace("-", "")[:8])
    except ValueError:
        return None
