"""A view's rows as a table."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import date
from textwrap import wrap

from textual.content import Content

from pulse_tui.app.times import Times
from pulse_tui.app.view_values import in_table, is_day_or_time
from pulse_tui.core.messages import JsonObject
from pulse_tui.formats.cells import label
from pulse_tui.tui.columns import GAP, fitted
from pulse_tui.tui.desk.lines import Lines
from pulse_tui.tui.text import DIM, WAITING, literal, state_word

MOST_MEASURED = 60
"""So many rows, spread over the table, decide how wide its columns are."""
_MARK = Content.styled("● ", WAITING)


class Table(Lines):
    """The selection follows a row's key when rows come and go. A row with `_attention` is marked."""

    def __init__(self, moved: Callable[[], None], times: Times) -> None:
        super().__init__(moved)
        self._times = times
        self._rows: Mapping[str, JsonObject] = {}
        self._keys: list[str] = []
        self._at = 0
        self.let_go_of: str | None = None
        """A row that has just been dealt with. If the next rows have it elsewhere, the selection stays behind."""
        self._columns: list[str] = []
        self._title_column = ""
        self._wanted: dict[str, int] = {}
        self._dated: set[str] = set()
        self._widths: dict[str, int] = {}
        self._has_marks = False
        self._empty = ""
        self._drawn: dict[str, Content] = {}

    @property
    def selected(self) -> str | None:
        return self._keys[self._at] if self._keys else None

    def lay_out(self, rows: list[JsonObject], columns: list[str], title_column: str, times: Times) -> None:
        """For all of a view's rows, so that the columns hold still while a filter is typed."""
        self._times = times
        self._columns = columns
        self._title_column = title_column
        self._has_marks = any(row.get("_attention") for row in rows)
        sample = rows[:: len(rows) // MOST_MEASURED + 1] + rows[-1:]  # the last may be alone in another year
        self._wanted = {}
        self._dated = set()
        for name in columns:
            filled = [row for row in sample if row.get(name)] or [row for row in rows if row.get(name)][:MOST_MEASURED]
            widest = max((_styled(name, row.get(name), times).cell_length for row in filled or sample), default=0)
            self._wanted[name] = widest and max(widest, literal(label(name)).cell_length)
            if filled and all(is_day_or_time(row[name]) for row in filled):
                self._dated.add(name)
        self._fit()

    def show(self, rows: Mapping[str, JsonObject], empty: str, *, from_top: bool = False) -> None:
        before = self.selected
        at_before = self._at
        self._rows = rows
        self._keys = list(rows)
        self._empty = empty
        if from_top:
            self._at = 0
        elif before is not None and before in rows and before != self.let_go_of:
            self._at = self._keys.index(before)
        else:
            self._at = max(0, min(self._at, len(rows) - 1))
        self.let_go_of = None
        self._redraw()
        if from_top or self._at != at_before:  # else the wheel may have taken the view away from the selection
            self.reveal(self._at)

    def select(self, key: str) -> None:
        if key in self._rows:
            self.action_move(self._keys.index(key) - self._at)

    def on_resize(self) -> None:
        self._fit()
        self._redraw()
        self.reveal(self._at)

    def _fit(self) -> None:
        order = sorted(self._columns, key=lambda name: name == self._title_column)
        room = max(1, self.room - _MARK.cell_length * self._has_marks)
        uncut = [at for at, name in enumerate(order) if name in self._dated]
        widths = dict(zip(order, fitted([self._wanted[name] for name in order], room, uncut), strict=True))
        self._widths = {name: widths[name] for name in self._columns if widths[name]}
        self._drawn = {}

    def _redraw(self) -> None:
        headings = {name: literal(label(name), f"bold {DIM}") for name in self._widths}
        self.heading = self._joined(headings, is_marked=False) if self._keys else None
        self.set_count(len(self._keys) or len(self._notice))

    @property
    def _notice(self) -> list[str]:
        lines = wrap(self._empty, max(10, self.room - 2))
        return [""] * ((self.size.height - len(lines)) // 2) + lines

    def _joined(self, cells: Mapping[str, Content], *, is_marked: bool) -> Content:
        cut = (each.truncate(self._widths[name], ellipsis=True, pad=True) for name, each in cells.items())
        margin = _MARK if is_marked else " " * _MARK.cell_length * self._has_marks
        return Content.assemble(margin, Content(" " * GAP).join(cut)).truncate(self.size.width, pad=True)

    def line(self, number: int) -> Content:
        if not self._keys:
            return literal("".join(self._notice[number : number + 1]), DIM).center(self.room)
        key = self._keys[number]
        if key not in self._drawn:
            row = self._rows[key]
            cells = {name: _styled(name, row.get(name), self._times) for name in self._widths}
            self._drawn[key] = self._joined(cells, is_marked=bool(row.get("_attention")))
        return self._drawn[key].stylize_before(self.highlight) if number == self._at else self._drawn[key]

    def clicked(self, number: int, x: int) -> bool:
        if number < 0 or not self._keys:
            return False
        self.action_move(number - self._at)
        return True

    def action_move(self, step: int) -> None:
        at = max(0, min(self._at + step, len(self._keys) - 1))
        if at != self._at:
            self._at = at
            self.reveal(at)
            self.moved()


def _styled(column: str, value: object, times: Times) -> Content:
    text = in_table(value, times)
    if column in ("state", "status"):
        return state_word(text, otherwise="")
    return literal(text, DIM if isinstance(value, date) else "")
