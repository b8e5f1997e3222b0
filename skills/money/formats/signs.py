"""Which of a table's amounts went out. Some tables sign them, some have a word for it, and some two columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from pulse_tui.sdk import BadInput, folded, one_line

from ..amounts import plain
from ..categories import INCOME, TRANSFERS, guessed
from ..payees import REFUND
from .columns import Columns
from .statement import Answers, Entry, SpendingSign, Statement, Unclear, some_of

_CARD = re.compile(r"\bcard|karte|carte|tarjeta|卡|merchant|post(ed|ing)? date")
_MONEY_IN = re.compile(
    r"payment\W+(received|thank)|thank you|^(online|mobile|internet|automatic|autopay) payment|deposit|transfer from"
    r"|gutschrift|eingang|\brecu\b|recibid|abono|转存|存入"
)
_MONEY_OUT = re.compile(
    r"purchase|\bpos\b|kartenzahlung|lastschrift|\b(achat|prlv|compra|recibo)\b|消费|快捷支付|支付宝|财付通"
)
_ROWS_FOR_SIGN = 2000


class Signs:
    """Each entry comes with its amount as written, and its side.

    That is out, in, net, neutral, + for that sign, ? for a word that is not known, or empty.
    """

    def __init__(self, statement: Statement, sides: Sequence[str], columns: Columns, heading: str) -> None:
        self._statement = statement
        self._sides = sides
        self._columns = columns
        self._heading = heading
        self._positive: Counter[str] = Counter()
        self._negative: Counter[str] = Counter()
        for entry, side in zip(statement.entries, sides, strict=True):
            if entry.units:
                (self._positive if entry.units > 0 else self._negative)[side] += 1

    def settle(self, given: Answers, known: Answers) -> None:
        factors = self._factors(given, known)
        readable = []
        for entry, side in zip(self._statement.entries, self._sides, strict=True):
            if side in factors or side == "neutral" or not entry.units:
                entry.units *= factors.get(side, 1)
                entry.neutral = entry.neutral or side == "neutral"
                readable.append(entry)
            else:
                self._statement.unreadable.append(f"row {entry.line} does not say whether money went in or out")
        self._statement.entries = readable

    def _factors(self, given: Answers, known: Answers) -> dict[str, int]:
        """What to multiply the written amounts of each side by."""
        sides = {*self._positive, *self._negative}
        # Among debits or among credits, the rarer sign is a reversal.
        by_side = {
            "out": 1 if self._negative["out"] >= max(1, self._positive["out"]) else -1,
            "in": -1 if self._negative["in"] > self._positive["in"] else 1,
            "net": 1,
        }
        if "amount" not in self._columns.single or self._columns.has_neutral_rows:
            return by_side
        if "direction" in self._columns.single and sides & {"out", "in"} and (self._negative or "?" in sides):
            # A row with a word that is not known, such as Adjustment, goes by its sign if the table has signs.
            signed = by_side["out" if "out" in sides else "in"]
            return by_side | (dict.fromkeys(("", "+", "?"), signed) if self._negative else {})
        if sides & {"out", "in"} or (sides == {"", "+"} and not self._negative):
            # Only one side may be marked, as on a card that writes CR after payments.
            if sides >= {"out", "in"} and not self._negative:
                return by_side
            is_unmarked_in = bool(self._negative) or sides == {"", "out"}
            return by_side | {"+": 1, "": 1 if is_unmarked_in else -1}
        if _hides_its_signs(self._statement.entries):
            message = "The balance both rises and falls, and no column says which amounts went out."
            raise BadInput(message, "If one does, name it direction in --columns. Or download the statement as OFX.")
        spending = given.spending or ("negative" if "+" in sides else None)
        spending = spending or _spending_sign(self._statement.entries, self._heading, known, self._statement.notes)
        return dict.fromkeys(sides, -1 if spending == "positive" else 1)


def _hides_its_signs(entries: Sequence[Entry]) -> bool:
    if any(entry.units < 0 for entry in entries):
        return False
    rises = set()
    for earlier, later in pairwise(entries):
        if earlier.balance is not None and later.balance is not None:
            step = later.balance - earlier.balance
            if step and abs(step) in (earlier.units, later.units):
                rises.add(step > 0)
    return len(rises) == 2


def _spending_sign(entries: Sequence[Entry], heading: str, known: Answers, notes: list[str]) -> SpendingSign:
    """For amounts with nothing but their sign. Banks write spending as negative, and some cards as positive."""
    is_card = bool(_CARD.search(folded(heading)))
    moved = [entry for entry in entries[:_ROWS_FOR_SIGN] if entry.units]
    negative = sum(entry.units < 0 for entry in moved)
    positive = len(moved) - negative
    votes = Counter(_expected_sign(entry, is_card=is_card) * (1 if entry.units > 0 else -1) for entry in moved)
    usual = votes[1]
    reverse = votes[-1]
    is_reversed = reverse > 2 * usual
    if known.spending == "negative" and not is_reversed:
        return "negative"
    if known.spending == "positive" and usual <= max(1, 2 * reverse):
        notes.append("Positive amounts were read as spending, as before for this layout.")
        return "positive"
    if is_reversed and reverse > 1 and negative and positive > negative:
        notes.append("Positive amounts were read as spending, as on a credit card. If not, undo and add --spending.")
        return "positive"
    has_balance = any(entry.balance is not None for entry in moved)
    looks_usual = positive <= negative or (not is_card and (has_balance or positive <= 2 * negative))
    if usual > 2 * reverse or (looks_usual and not is_reversed) or negative > 2 * positive:
        return "negative"
    rows = some_of([f"'{one_line(entry.payee, 30)}, {plain(entry.units, None)}'" for entry in moved[:3]])
    question = f"Is spending positive or negative in these rows? {rows}."
    raise Unclear(question, "Add --spending positive or --spending negative.")


def _expected_sign(entry: Entry, *, is_card: bool) -> int:
    """What its words suggest: 1 for money that came in, -1 for spending, or 0."""
    text = folded(f"{entry.payee} {entry.memo}")
    category = guessed(entry.payee, entry.memo, entry.label)
    if category == INCOME or REFUND.search(text) or _MONEY_IN.search(text) or (is_card and "还款" in text):
        return 1
    return -1 if _MONEY_OUT.search(text) or category not in ("", TRANSFERS) else 0
