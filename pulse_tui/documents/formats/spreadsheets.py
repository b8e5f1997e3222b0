"""Workbooks, and tables saved as delimited text."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, time, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from pulse_tui.core.text import count
from pulse_tui.documents.document import Cell, Document, DocumentPage, DocumentTable
from pulse_tui.documents.formats.archive import Archive, locked

_DELIMITERS = "\t;|,"
_SAMPLED_ROWS = 200
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_workbook(data: bytes, kind: str, notes: tuple[str, ...] = ()) -> Document:
    from python_calamine import CalamineWorkbook, PasswordError

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError as error:
        raise locked() from error
    pages = []
    for number, name in enumerate(workbook.sheet_names, 1):
        rows = workbook.get_sheet_by_name(name, load_merged_cells=False).iter_rows()
        table = DocumentTable.of(([_cell(value) for value in row] for row in rows), name)
        pages.append(DocumentPage(number, table.text, (table,) if table.rows else (), name))
    return Document(kind, tuple(pages), "sheet", notes)


def notes_on_formulas(archive: Archive) -> tuple[str, ...]:
    """A workbook that a script wrote has formulas and no results."""
    sheets = (name for name in archive.names if name.startswith("xl/worksheets/") and name.endswith(".xml"))
    if not (found := sum(len(_UNCALCULATED.findall(archive.read(name))) for name in sheets)):
        return ()
    return (f"No result is stored for {count(found, 'formula')}, shown as empty. A spreadsheet program stores them.",)


@lru_cache(maxsize=50_000, typed=True)
def _cell(value: object) -> Cell:
    """Equal cells become one object, since a long sheet repeats its dates, names and amounts."""
    match value:
        case bool() | str() | date() | time():
            return value
        case int() | float():
            return Decimal(f"{value:.15g}")  # the digits that a spreadsheet keeps; the rest is binary noise
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case _:
            return None


def read_csv(plain: Document) -> Document:
    """Its text stays as it was written, which is a table already."""
    (page,) = plain.pages
    return replace(plain, format="csv", pages=(replace(page, tables=(delimited_table(page.text),)),))


def delimited_table(text: str) -> DocumentTable:
    return DocumentTable.of(delimited_rows(text))


def delimited_rows(text: str) -> Iterator[list[str]]:
    """The rows of CSV with any delimiter, one at a time and as they are written, the empty ones too."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))  # the whole process shares it
    if stated := re.match(r'"?sep=(.)"?[,;\t]*\n', text):  # Excel's own way to name the delimiter
        return _rows(text[stated.end() :], stated[1])
    delimiter = max(_DELIMITERS, key=lambda each: _regularity(text, each))
    return _rows(text, delimiter)


def _rows(text: str, delimiter: str, most: int | None = None) -> Iterator[list[str]]:
    lines = (line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", text.rstrip("\x1a")))  # a StringIO is a large copy
    return islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), most)


def _regularity(text: str, delimiter: str) -> int:
    """How many rows it splits into the same number of cells. The library's sniffer fails on titles above a table."""
    sample = re.sub(r'\t(?="?[,;])', "", text[:1_000_000])  # banks end a cell with a tab, to keep it text
    rows = [row for row in _rows(sample, delimiter, _SAMPLED_ROWS) if any(row)]
    widths = Counter(len(row) for row in rows if any(cell.strip() for cell in row[1:]))
    regular = max(widths.values(), default=0)
    # One column of amounts with decimal commas splits evenly too, but its header does not.
    is_one_column = bool(rows) and len(rows[0]) == 1 and all(re.search(r"\d,\d", ",".join(row)) for row in rows[1:])
    return 0 if delimiter == "," and is_one_column and set(widths) == {2} else regular
