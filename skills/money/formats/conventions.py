"""How a table writes its dates and decimals. Where the file does not show it, the person is asked."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta

from pulse_tui.sdk import one_line

from ..amounts import decimals_of
from .cells import NO_YEAR, SpreadsheetDate, amount_in, day_and_time, day_readings
from .columns import Columns, Row
from .statement import Answers, DateOrder, DecimalMark, Entry, Unclear, some_of

_ORDERS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first"}
_DATE_IN_TITLE = re.compile(r"((?:19|20)\d\d)[-/.年](\d\d?)(?!\d)|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d")


def quoted(row: Row) -> str:
    """With its empty cells, so that its columns can be counted."""
    return f"'{one_line(', '.join(row).strip(', '), 70)}'"


class Evidence:
    """What the cells of a table prove about how it is written."""

    def __init__(self, columns: Columns, rows: Iterable[Row]) -> None:
        self.orders: Counter[str] = Counter()
        self.marks: Counter[str] = Counter()
        self.open_dates: list[str] = []
        """Some rows whose dates can be read in two ways."""
        self.open_amount = ""
        self._converted: set[date] = set()
        amounts = [*columns.money, *([columns.single["balance"]] if "balance" in columns.single else [])]
        for row in rows:
            if not day_readings(day_and_time(columns.date_in(row))[0]):
                continue
            for at in columns.dates:
                self._note_date(row, row[at], is_used=row[at] == columns.date_in(row))
            for at in amounts:
                self._note_amount(row[at])

    def _note_date(self, row: Row, cell: str, *, is_used: bool) -> None:
        readings = day_readings(day_and_time(cell)[0])
        if isinstance(cell, SpreadsheetDate):
            self._converted.update(readings.values())
        elif len(readings) == 1:
            self.orders.update(list(readings))
        elif is_used and len(set(readings.values())) > 1 and len(self.open_dates) < 3:
            self.open_dates.append(quoted(row))

    def _note_amount(self, cell: str) -> None:
        if not (cell and (amount := amount_in(cell))):
            return
        if len(amount.readings) == 1:
            self.marks.update(list(amount.readings))
        elif len(set(amount.readings.values())) > 1:
            self.open_amount = self.open_amount or cell

    @property
    def is_half_converted(self) -> bool:
        """A spreadsheet that expects the other order turns 03/04 into the wrong date, and leaves 25/04 as text."""
        is_low = bool(self._converted) and all(day.day <= 12 for day in self._converted)
        return is_low and len(self.orders) == 1 and not self.open_dates


def date_order(evidence: Evidence, heading: str, given: Answers, known: Answers, notes: list[str]) -> DateOrder | None:
    """None if it makes no difference. `heading` is the text of the header and of what stands above it."""
    if given.dates:
        return given.dates
    if evidence.orders:
        return "dmy" if evidence.orders["dmy"] >= evidence.orders["mdy"] else "mdy"
    if not evidence.open_dates:
        return None
    titled = [day_readings(found[0]) for found in _DATE_IN_TITLE.finditer(heading)]
    shown = {order for readings in titled if len(readings) == 1 for order in readings}
    for order, pattern in (("dmy", r"\b(dd|tt|jj)\W?mm\W?[yja]"), ("mdy", r"\bmm\W?dd\W?y")):
        if re.search(pattern, heading, re.IGNORECASE):
            shown.add(order)
    if len(shown) == 1:
        return "dmy" if "dmy" in shown else "mdy"
    if known.dates:
        notes.append(f"Dates were read {_ORDERS[known.dates]}, as before for this layout.")
        return known.dates
    question = f"Does the day or the month come first in these rows? {some_of(evidence.open_dates)}."
    raise Unclear(question, "Add --dates dmy or --dates mdy.")


def decimal_mark(evidence: Evidence, currency: str | None, given: Answers, known: Answers) -> DecimalMark:
    if given.decimal_mark:
        return given.decimal_mark
    if evidence.marks or not evidence.open_amount:
        return "," if evidence.marks[","] > evidence.marks["."] else "."
    if known.decimal_mark:
        return known.decimal_mark
    has_comma = "," in evidence.open_amount
    # Three digits after the mark are thousands, except in the few currencies that have three decimals.
    if decimals_of(currency) < 3 and (currency or has_comma):
        return "." if has_comma else ","
    question = f"Is the mark in {evidence.open_amount} a decimal point, or does it set off thousands?"
    raise Unclear(question, "Add --decimal-mark . or --decimal-mark , to say which one marks decimals.")


def fill_in_years(entries: Sequence[Entry], heading: str, year: int | None) -> None:
    """A statement that runs over New Year has its December in the year before `year`."""
    if not (undated := [entry for entry in entries if entry.day.year == NO_YEAR]):
        return
    months = sorted({entry.day.month for entry in undated})
    following = [*months[1:], months[0] + 12]
    last_month = max(zip(months, following, strict=True), key=lambda pair: (pair[1] - pair[0], pair[0]))[0]
    if year is None and (titled := _latest_date_in(heading)):
        is_of_that_year = titled.month == 12 or last_month <= (titled + timedelta(days=31)).month
        year = titled.year if is_of_that_year else titled.year - 1
    if year is None:
        rows = some_of([f"'{entry.day:%d %b}, {one_line(entry.payee, 30)}'" for entry in undated[:3]])
        raise Unclear(f"The dates have no year: {rows}.", "Add --year with the year of the latest row.")
    for entry in undated:
        try:
            entry.day = entry.day.replace(year=year if entry.day.month <= last_month else year - 1)
        except ValueError as error:
            raise Unclear(f"Row {entry.line} is of 29 February, which {year} lacks.", "Add --year.") from error


def _latest_date_in(heading: str) -> date | None:
    days: list[date] = []
    for found in _DATE_IN_TITLE.finditer(heading):
        with suppress(ValueError):
            days += [date(int(found[1]), int(found[2]), 1)] if found[1] else day_readings(found[0]).values()
    return max(days, default=None)
