"""SWIFT's MT940."""

from __future__ import annotations

import io
import logging
import re
from datetime import date
from typing import Any

from pulse_tui.sdk import BadInput, one_line

from ..amounts import currency_in, units_of
from .balances import check_closing_balance
from .statement import Entry, Statement, tidy


def is_mt940(head: str) -> bool:
    return bool(re.search(r"^\s*:20:", head, re.MULTILINE) and re.search(r"^\s*:(25|60[FM]):", head, re.MULTILINE))


def read_mt940(text: str) -> Statement:
    import mt940

    logging.getLogger("mt940").setLevel(logging.CRITICAL)  # it logs its own patterns before it raises
    statement = Statement(layout="mt940")
    try:
        blocks = mt940.parse_statements(io.StringIO(text))
    except (RuntimeError, ValueError, ArithmeticError) as error:
        message = f"The MT940 file has a line that cannot be read: {one_line(str(error.args[-1]), 80)}."
        raise BadInput(message, "Download it again, or as CSV or CAMT.053.") from error
    for block in blocks:
        account = tidy(block.data.get("account_identification"))
        first = len(statement.entries)
        for transaction in block:
            _add(statement, transaction.data, account)
        opening = _balance(block.data, "opening")
        closing = _balance(block.data, "closing")
        if opening is not None and closing is not None:
            check_closing_balance(statement, statement.entries[first:], opening, closing)
        elif opening is not None:
            statement.notes.append("A statement has no closing balance. The file may be cut short.")
    return statement


def _balance(data: dict[str, Any], which: str) -> int | None:
    balance = data.get(f"final_{which}_balance") or data.get(f"intermediate_{which}_balance")
    return units_of(balance.amount.amount) if balance else None


def _add(statement: Statement, data: dict[str, Any], account: str) -> None:
    number = len(statement.entries) + len(statement.unreadable) + 1
    if "amount" not in data or (units := units_of(abs(data["amount"].amount))) is None:
        statement.unreadable.append(f"transaction {number} has no readable amount")
        return
    details = (data.get("transaction_details") or "").replace("\n", "")
    tagged = re.search(r"/NAME/([^/]+)", details)
    name = data.get("applicant_name") or (tagged[1] if tagged else "")
    name = re.sub(r"^[A-Z]{2}\d{14,}", "", name)  # the library puts the other party's IBAN in front
    parts = (name, data.get("purpose"), details, data.get("posting_text"), data.get("extra_details"))
    texts = [text for text in parts if text]
    day = data.get("entry_date") or data["date"]
    entry = Entry(
        line=number,
        day=date(day.year, day.month, day.day),
        units=-units if data["status"].upper() in ("D", "RC") else units,  # RC reverses a credit
        payee=tidy(*texts[:1]),
        memo=tidy(*texts[1:]),
        currency=currency_in(data["amount"].currency or ""),
        account=account,
    )
    statement.entries.append(entry)
