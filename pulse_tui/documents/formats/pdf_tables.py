"""Finding the tables on a PDF's page by where its words stand.

A PDF's plain text has no empty cells, so money in and money out would look alike. Measuring every word is slow, so
only lines that are wide for their number of characters are measured, and then their neighbours.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from pypdfium2 import raw

Rows = list[list[str]]

_SPARSE = 0.62
"""Of a line's height, for each character. Prose takes about 0.4, and a typewriter's letters 0.55."""
_GAP = 0.8
"""Of a line's height, between two cells."""
_FEWEST_ROWS = 3
_MOST_LINES_BETWEEN_ROWS = 4
_TOUCHING = 2
"""Points. PDFium begins a new line after a raised character, as in km², though the text goes on."""
_WORD = re.compile(r"\S+")
_WIDE = re.compile("[\u2e80-\ud7ff\uff00-\uff60]")


@dataclass(slots=True)
class _Span:
    """A cell, or a column."""

    left: float
    right: float
    text: str = ""
    bottom: float = 0
    top: float = 0

    def overlap(self, other: _Span) -> float:
        # Each cell is set against each column, and calling min and max would take three times as long.
        right = self.right if self.right < other.right else other.right
        left = self.left if self.left > other.left else other.left
        return right - left

    def is_beside(self, other: _Span) -> bool:
        return min(self.top, other.top) - max(self.bottom, other.bottom) > _TOUCHING

    def widen_to(self, left: float, right: float) -> None:
        if left < self.left:
            self.left = left
        if right > self.right:
            self.right = right

    def take_in(self, other: _Span) -> None:
        self.widen_to(other.left, other.right)
        self.text = f"{self.text} {other.text}".strip()


class _Lines:
    def __init__(self, characters: Any, text: str) -> None:
        self.texts = text.split("\r\n")
        self._starts = [0, *accumulate(len(line) + 2 for line in self.texts)]
        self._page = characters.raw
        self._is_aligned = characters.count_chars() == len(text)
        self._box = raw.FS_RECTF()
        self._cells: dict[int, list[_Span]] = {}

    def is_sparse(self, number: int) -> bool:
        line = self.texts[number].rstrip()
        if " " not in line:
            return False
        left = self._measure(self._starts[number]).left
        last = self._measure(self._starts[number] + len(line) - 1)
        length = len(line) if line.isascii() else len(line) + len(_WIDE.findall(line))
        return bool(last.right - left > _SPARSE * length * (last.top - last.bottom))

    def cells(self, number: int) -> list[_Span]:
        if number not in self._cells:
            self._cells[number] = self._split(number)
        return self._cells[number]

    def _split(self, number: int) -> list[_Span]:
        cells: list[_Span] = []
        line_start = self._starts[number]
        for word in _WORD.finditer(self.texts[number]):
            left = self._measure(line_start + word.start()).left
            last = self._measure(line_start + word.end() - 1)
            if cells and left - cells[-1].right < _GAP * (last.top - last.bottom):
                cells[-1].widen_to(left, last.right)
                cells[-1].text += f" {word[0]}"
            else:
                cells.append(_Span(left, last.right, word[0], last.bottom, last.top))
        return cells

    def _measure(self, at: int) -> Any:
        """The box of a character, which holds until the next call."""
        index = at if self._is_aligned else raw.FPDFText_GetCharIndexFromTextIndex(self._page, at)
        raw.FPDFText_GetLooseCharBox(self._page, index, self._box)
        return self._box


def lines_and_tables(characters: Any, text: str) -> Iterator[str | Rows]:
    """All of the page's text, in order."""
    lines = _Lines(characters, text)
    written = 0
    examined = 0
    for number in range(len(lines.texts)):
        if number < examined or not lines.is_sparse(number) or len(lines.cells(number)) < 2:
            continue
        first = _last_row(lines, range(number, examined - 1, -1))
        examined = _last_row(lines, range(number, len(lines.texts))) + 1
        if rows := _table([cell for at in range(first, examined) for cell in lines.cells(at)]):
            yield "\n".join(lines.texts[written:first])
            yield rows
            written = examined
    yield "\n".join(lines.texts[written:])


def _last_row(lines: _Lines, numbers: range) -> int:
    """How far the table goes in one direction. A cell that wraps leaves lines with no gap between its rows."""
    last = numbers[0]
    for number in numbers[1:]:
        if len(lines.cells(number)) > 1:
            last = number
            continue
        cells = lines.cells(number)
        is_heading = bool(cells) and sum(cells[0].overlap(each) > 0 for each in lines.cells(last)) > 1
        if is_heading or abs(number - last) > _MOST_LINES_BETWEEN_ROWS:
            break
    return last


def _table(cells: list[_Span]) -> Rows:
    """Empty if the cells do not line up."""
    rows = _in_rows(cells)
    if sum(len(row) > 1 for row in rows) < _FEWEST_ROWS:
        return []
    columns = _columns(rows)
    if len(columns) > 2 * max(map(len, rows)):
        return []
    table = [[""] * len(columns) for _ in rows]
    for texts, row in zip(table, rows, strict=True):
        for cell in row:
            overlaps = [cell.overlap(column) for column in columns]
            at = overlaps.index(max(overlaps))
            texts[at] = f"{texts[at]} {cell.text}".strip()
    return _under_their_headers(table)


def _in_rows(cells: list[_Span]) -> list[list[_Span]]:
    """A row runs to the right. Text that stands under the cell before it is that cell's next line."""
    rows: list[list[_Span]] = []
    for cell in cells:
        if rows and _continues_last_cell(cell, rows[-1]):
            rows[-1][-1].take_in(cell)
        elif rows and cell.left > rows[-1][-1].right:
            rows[-1].append(cell)
            _join_wrapped_first_cell(rows)
        else:
            rows.append([cell])
    return rows


def _continues_last_cell(cell: _Span, row: list[_Span]) -> bool:
    is_next_line = len(row) > 1 and cell.overlap(row[-1]) > 0 and cell.left > row[-2].right
    return is_next_line or abs(cell.left - row[-1].right) < _TOUCHING


def _join_wrapped_first_cell(rows: list[list[_Span]]) -> None:
    """A line on its own is a heading, unless it stands beside the cells of the row after it."""
    while len(rows) > 1 and len(rows[-2]) == 1 and rows[-2][0].is_beside(rows[-1][-1]):
        (line,) = rows.pop(-2)
        line.take_in(rows[-1][0])
        rows[-1][0] = line


def _columns(rows: list[list[_Span]]) -> list[_Span]:
    """The fullest rows come first, so that a cell across two columns does not join them."""
    columns: list[_Span] = []
    for row in sorted(rows, key=len, reverse=True):
        for cell in row:
            touched = [column for column in columns if cell.overlap(column) > 0]
            if not touched:
                columns.append(_Span(cell.left, cell.right))
            elif len(touched) == 1:
                touched[0].widen_to(cell.left, cell.right)
    return sorted(columns, key=lambda column: column.left)


def _under_their_headers(table: Rows) -> Rows:
    """A header at the left of its column does not touch the amounts at the right of it."""
    header, *body = table
    for at in range(len(header) - 1):
        if header[at] and not header[at + 1] and not any(row[at] for row in body):
            for row in body:
                row[at] = row[at + 1]
                row[at + 1] = ""
    return table
