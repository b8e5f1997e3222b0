"""A table whose selection follows a row's key when rows come and go."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList, Static

from pulse_tui.tui.pane import literal

Key = TypeVar("Key")
WIDEST = 40
"""For any column but the last, which takes the rest of the line."""


class Rows(Vertical, Generic[Key]):
    def __init__(self, *columns: str, empty: str = "", title: str = "", id: str | None = None) -> None:
        super().__init__(id=id, classes="framed" if title else "")
        self.columns, self.empty, self.border_title = columns, empty, literal(title)
        self.options = OptionList(compact=True, markup=False)
        self._heading = Static(classes="heading")
        self._keys: list[Key] = []
        self._drawn: object = None

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self.options

    @property
    def selected(self) -> Key | None:
        at = self.options.highlighted
        return self._keys[at] if at is not None and at < len(self._keys) else None

    def show(self, rows: Mapping[Key, Sequence[Content | str]], *, follow: bool = False) -> None:
        """With `follow`, a selection on the first row stays on whichever row is first."""
        table = [[each if isinstance(each, Content) else literal(each) for each in row] for row in rows.values()]
        drawn = (list(rows), self.columns, self.empty, [[(each.plain, each.spans) for each in row] for row in table])
        if drawn == self._drawn:
            return
        table = [[literal(name) for name in self.columns], *table] if self.columns else table
        widths = [min(WIDEST, max(each.cell_length for each in column)) for column in zip(*table, strict=True)]
        lines = [_line(row, widths) for row in table]
        heading = lines.pop(0) if self.columns else ""
        self._heading.update(heading if rows else literal(self.empty))
        self._heading.display = bool(self.columns or not rows)
        self._heading.set_class(not rows, "empty")
        before, at = self.selected, self.options.highlighted or 0
        self._keys, self._drawn = list(rows), drawn
        self.options.set_options(lines)
        if rows:
            stays = before in rows and not (follow and at == 0)
            self.options.highlighted = (
                self._keys.index(before) if stays and before is not None else min(at, len(rows) - 1)
            )


def _line(row: Sequence[Content], widths: Sequence[int]) -> Content:
    fitted = [each.truncate(width, ellipsis=True, pad=True) for each, width in zip(row[:-1], widths, strict=False)]
    return Content("  ").join([*fitted, *row[-1:]])
