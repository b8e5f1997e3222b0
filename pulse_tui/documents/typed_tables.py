"""A table as data: its header found, its columns typed, and its titles and totals set aside."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from pulse_tui.core.text import count, one_line
from pulse_tui.documents.cell_values import DateOrder, DecimalMark, written_date, written_number
from pulse_tui.documents.document import Cell, DocumentTable, cell_text

Row = tuple[Cell, ...]
Kind = Literal["number", "date", "text"]

_ROWS_FOR_HEADER = 50
_LEAST_TYPED = 0.7
"""The share of a column's cells that must be numbers, or dates, for it to be a column of them."""
_DATE_HEADER = re.compile(r"^(date|datum|fecha)\b|(?<!to )(?<!to-)\bdate$|日期", re.IGNORECASE)
_DAY_ZERO = date(1899, 12, 30)
_BLANKS = frozenset(("-", "--", "–", "—", "/", "?", "n/a", "na", "nan", "null", "none", "#n/a", "tbd"))
_TOTAL = re.compile(
    r"((grand|sub) ?-?)?(totals?|totale|totaal|sum|summe|gesamt\w*|somme|suma|итого|[合总總小][计計])( \w+)?:?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class TypedTable:
    columns: tuple[str, ...]
    """As the header has them. Empty where it has no name."""
    kinds: tuple[Kind, ...]
    rows: tuple[Row, ...]
    """A number is a Decimal, a date is a date or a datetime, and an empty cell is None."""
    notes: tuple[str, ...]
    """Sentences on what was left out, or guessed. Pass them on with any result."""


def typed_table(
    table: DocumentTable, *, decimal_mark: DecimalMark | None = None, dates: DateOrder | None = None
) -> TypedTable:
    """`decimal_mark` and `dates` decide 1,234 and 01/02/2027 where the table's other cells do not."""
    width = len(table.rows[0]) if table.rows else 0
    start = _header_at(table.rows)
    header = (None,) * width if start is None else table.rows[start]
    names = tuple(cell_text(cell) for cell in header)
    body = [row for row in table.rows[0 if start is None else start + 1 :] if row != header and not _is_rule(row)]
    notes = [f"Left out above the header: {_quoted(table.rows[:start])}."] if start else []
    if start is not None and _is_units(body):
        notes.append(f"Left out under the header: {_quoted([body.pop(0)])}.")
    if footer := _footer(body):
        notes.append(f"Left out below the table: {_quoted(footer)}.")
        del body[-len(footer) :]
    reader = _ColumnReader(body, decimal_mark, dates)
    columns = [reader.read(name or f"column {at + 1}", [row[at] for row in body]) for at, name in enumerate(names)]
    rows = list(zip(*(cells for _, cells in columns), strict=True))
    kinds = tuple(kind for kind, _ in columns)
    if totals := _totals(body, rows, kinds):
        notes.append(f"Left out, being totals of other rows: {_quoted([body[at] for at in sorted(totals)])}.")
    kept = tuple(row for at, row in enumerate(rows) if at not in totals)
    return TypedTable(names, kinds, kept, (*notes, *reader.notes))


@lru_cache(maxsize=4096)
def _readings(text: str) -> tuple[Kind, Mapping[str, Cell], str]:
    """Its kind, its value under each convention that fits it, and its unit."""
    if number := written_number(text):
        return "number", number.readings, number.unit
    if dates := written_date(text):
        return "date", dates, ""
    return "text", {}, ""


def _kind(cell: Cell) -> Kind:
    if isinstance(cell, str):
        return _readings(cell)[0]
    return "number" if isinstance(cell, Decimal) else "date" if isinstance(cell, date) else "text"


def _is_rule(row: Row) -> bool:
    """A line of dashes, as under the header of a table in Markdown."""
    return all(isinstance(cell, str) and re.fullmatch(r":?[-=]{3,}:?", cell) for cell in row)


def _filled(row: Row) -> int:
    return sum(cell is not None for cell in row)


def _header_at(rows: Sequence[Row]) -> int | None:
    """The first row of names that is about as full as any. A title above it is shorter, or holds a value."""
    top = rows[:_ROWS_FOR_HEADER]
    fullest = max(map(_filled, top), default=0)
    for least in (fullest, max(2, fullest // 2 + 1)):
        for at, row in enumerate(top):
            has_empty_corner = row[0] is None and at + 1 < len(top) and _filled(row) > 1
            is_full = _filled(row) + has_empty_corner >= least
            if is_full and _is_names(row, top[at + 1 :]):
                return at
            if is_full and _filled(row) > 2:
                break  # the data has begun
    return None


def _is_names(row: Row, below: Sequence[Row]) -> bool:
    """A run of years or of dates can be names too, as in a budget."""
    values = [at for at, cell in enumerate(row) if _kind(cell) != "text"]
    if len(values) < 2 or not below:
        return not values

    def is_period(cell: Cell) -> bool:
        return _kind(cell) == "date" or bool(re.fullmatch(r"(19|20)\d\d", cell_text(cell)))

    return all(is_period(row[at]) for at in values) and not all(is_period(below[0][at]) for at in values)


def _is_units(body: Sequence[Row]) -> bool:
    """Whether the first row only goes on with the header: it has words wherever the next rows have values."""
    if len(body) < 3:
        return False
    first, second, third = body[:3]
    typed = [at for at in range(len(first)) if _kind(second[at]) == _kind(third[at]) != "text"]
    worded = [at for at in typed if first[at] is not None and not _is_blank(first[at])]
    is_data = len(typed) == 1 and _filled(first) == len(first) and not re.match(r"[(\[]", str(first[typed[0]]))
    return bool(worded) and not is_data and all(_kind(cell) == "text" for cell in first)


def _footer(body: Sequence[Row]) -> Sequence[Row]:
    """Remarks under a table stand alone in the first cell, as no row of it does."""

    def is_remark(row: Row) -> bool:
        return len(row) > 1 and _filled(row) == 1 and isinstance(row[0], str) and _kind(row[0]) == "text"

    end = len(body)
    while end and is_remark(body[end - 1]):
        end -= 1
    remarks = body[end:]
    is_prose = all(re.search(r"[:#：]|(\S+ ){3}|^-+$", str(row[0])) or _TOTAL.fullmatch(str(row[0])) for row in remarks)
    return remarks if end and (is_prose or _kind(body[0][0]) != "text") else ()


def _totals(written: Sequence[Row], rows: Sequence[Row], kinds: Sequence[Kind]) -> set[int]:
    """A total would be counted twice. Its label is not enough to go by, since Total also sells petrol."""
    totals: set[int] = set()
    whole = [Decimal()] * len(kinds)
    section = list(whole)
    for number, row in enumerate(rows):
        amounts = {at: cell for at, cell in enumerate(row) if isinstance(cell, Decimal)}
        words = [cell_text(cell) for cell in written[number] if cell is not None and _kind(cell) != "number"]
        adds_up = any(cell and cell in (whole[at], section[at]) for at, cell in amounts.items())
        is_last = number == len(rows) - 1
        is_labelled = len(words) == 1 and bool(_TOTAL.fullmatch(words[0]))
        is_bare = not words and number > 1 and _filled(row) < _filled(rows[number - 1])
        if (is_labelled and (adds_up or (is_last and "date" in kinds))) or (is_bare and adds_up):
            totals.add(number)
            section = [Decimal()] * len(kinds)
            continue
        for at, cell in amounts.items():
            whole[at] += cell
            section[at] += cell
    return totals


class _ColumnReader:
    def __init__(self, body: Sequence[Row], decimal_mark: DecimalMark | None, dates: DateOrder | None) -> None:
        self._in_table = _conventions(cell for row in body for cell in row)
        self._given = {"number": decimal_mark, "date": dates}
        self.notes: list[str] = []

    def read(self, name: str, cells: list[Cell]) -> tuple[Kind, list[Cell]]:
        filled = [cell for cell in cells if cell is not None and not _is_blank(cell) and not _is_label(cell)]
        kinds = Counter(map(_kind, filled))
        kind, most = kinds.most_common(1)[0] if kinds else ("text", 0)
        has_codes = any(isinstance(cell, str) and cell.isdigit() and _kind(cell) == "text" for cell in filled)
        if kind == "text" or most < _LEAST_TYPED * len(filled) or has_codes:
            return "text", [None if cell is None else cell_text(cell) for cell in cells]
        if kind == "number" and _DATE_HEADER.search(name) and all(map(_serial_date, filled)):
            self.notes.append(f"The numbers in {name} were taken as a spreadsheet's dates.")
            return "date", [_serial_date(cell) for cell in cells]
        texts = [cell for cell in filled if isinstance(cell, str) and _kind(cell) == kind]
        convention = self._convention(name, kind, texts)
        if odd := [[cell] for cell in cells if _kind(cell) != kind and _is_word(cell)]:
            self.notes.append(f"In {name}, {count(len(odd), 'cell')} with no {kind} counted as empty: {_quoted(odd)}.")
        if len(units := sorted({_readings(text)[2] for text in texts} - {""})) > 1:
            self.notes.append(f"{name} mixes {' and '.join(units)}, which are not converted: a sum of it means little.")
        return kind, [_value(cell, convention) if _kind(cell) == kind else None for cell in cells]

    def _convention(self, name: str, kind: Kind, texts: list[str]) -> str:
        """By the column's own cells, or else as the caller says, or else by the rest of the table."""
        choices = {".", ","} if kind == "number" else {"dmy", "mdy"}
        in_column = _conventions(texts) & choices
        given = {each for each in choices if each == self._given[kind]}
        for known in (in_column, given, self._in_table & choices):
            if len(known) == 1 and (len(in_column) < 2 or known == given):
                return known.pop()
        usual = "." if kind == "number" else "dmy"
        if doubtful := next((text for text in texts if len(set(_readings(text)[1].values())) > 1), None):
            option = "decimal_mark ','" if kind == "number" else "dates 'mdy'"
            value = cell_text(_value(doubtful, usual))
            self.notes.append(f"In {name}, {doubtful} was taken as {value}, which is a guess. If not, give {option}.")
        return usual


def _conventions(cells: Iterable[Cell]) -> set[str]:
    """Those that some cell can only be read by."""
    readings = (_readings(cell)[1] for cell in cells if isinstance(cell, str))
    return {convention for each in readings if len(each) == 1 for convention in each}


def _value(cell: Cell, convention: str) -> Cell:
    if not isinstance(cell, str):
        return cell
    readings = _readings(cell)[1]
    return readings.get(convention, next(iter(readings.values())))


def _serial_date(cell: Cell) -> date | None:
    """A spreadsheet counts days, and shows the count where a cell has lost its format."""
    text = cell_text(cell)
    return _DAY_ZERO + timedelta(days=int(text)) if re.fullmatch(r"[2-6]\d{4}", text) else None


def _is_word(cell: Cell) -> bool:
    """Unlike a dash, which only marks an empty cell."""
    return not _is_label(cell) and bool(re.search(r"\w", cell_text(cell)))


def _is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.lower() in _BLANKS


def _is_label(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_TOTAL.fullmatch(cell))


def _quoted(rows: Sequence[Sequence[Cell]]) -> str:
    shown = [f"'{one_line(' '.join(map(cell_text, row)), 60)}'" for row in rows[:3]]
    return ", ".join(shown) + (f" and {len(rows) - 3:,} more" if len(rows) > 3 else "")
