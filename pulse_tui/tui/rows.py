"""A table whose selection follows a row's key when rows come and go."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList, Static

from pulse_tui.tui.columns import GAP, fitted
from pulse_tui.tui.text import literal

Key = TypeVar("Key")
Row = Sequence[Content | str]
_SCROLLBAR = 1


class Options(OptionList):
    """A click selects an option. Textual's own list would open it too."""

    def __init__(self, clicks_to_open: int) -> None:
        super().__init__(compact=True, markup=False)
        self._clicks_to_open = clicks_to_open

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        clicked = event.style.meta.get("option")
        if clicked is not None and not self.options[clicked].disabled:
            self.highlighted = clicked
            if event.chain == self._clicks_to_open:
                self.action_select()


class Rows(Vertical, Generic[Key]):
    """A click selects a row and a double click opens it; in a `menu`, one click does both."""

    def __init__(self, *columns: str, empty: str = "", title: str = "", menu: bool = False) -> None:
        super().__init__(classes="framed" if title else "")
        self.columns = columns
        self.empty = empty
        self.border_title = literal(title)
        self.options = Options(clicks_to_open=1 if menu else 2)
        self._heading = Static(classes="heading")
        self._rows: dict[Key, list[Content]] = {}
        self._keys: list[Key] = []
        self._drawn: object = None

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self.options

    @property
    def selected(self) -> Key | None:
        at = self.options.highlighted
        return self._keys[at] if at is not None and at < len(self._keys) else None

    def select(self, key: Key) -> None:
        self.options.highlighted = self._keys.index(key)

    def show(self, rows: Mapping[Key, Row], *, follow: bool = False) -> None:
        """With `follow`, a selection on the first row stays on whichever row is first."""
        self._rows = {key: [_as_content(each) for each in row] for key, row in rows.items()}
        self._draw(follow=follow)

    def on_resize(self) -> None:
        if self._drawn:
            self._draw(follow=False)

    def _draw(self, *, follow: bool) -> None:
        room = (self.size.width or self.app.size.width) - _SCROLLBAR
        cells = [(key, [(each.plain, each.spans) for each in row]) for key, row in self._rows.items()]
        if (drawing := (room, self.columns, self.empty, cells)) == self._drawn:
            return
        self._drawn = drawing
        widths = fitted(self._wanted_widths(), room)
        self.set_class(not self._rows, "empty")
        self._heading.display = bool(self.columns or not self._rows)
        self._heading.update(_line(self.columns, widths) if self._rows else literal(self.empty))
        self._replace([_line(row, widths) for row in self._rows.values()], follow=follow)

    def _wanted_widths(self) -> list[int]:
        """A column with nothing in it wants no room, not even for its heading."""
        widths = [max(each.cell_length for each in column) for column in zip(*self._rows.values(), strict=True)]
        headings = [literal(name).cell_length for name in self.columns] or [0] * len(widths)
        return [width and max(width, heading) for width, heading in zip(widths, headings, strict=False)]

    def _replace(self, lines: list[Content], *, follow: bool) -> None:
        before = self.selected
        at = self.options.highlighted or 0
        scrolled = self.options.scroll_y
        self._keys = list(self._rows)
        self.options.set_options(lines)
        self.options.scroll_y = scrolled
        if before is not None and before in self._rows and not (follow and at == 0):
            self.select(before)
        elif lines:
            self.options.highlighted = min(at, len(lines) - 1)
        if self.options.highlighted == at:  # the wheel may have taken the view away from the selection
            self.options.scroll_to(y=scrolled, animate=False, immediate=True)


def _as_content(cell: Content | str) -> Content:
    return cell if isinstance(cell, Content) else literal(cell)


def _line(row: Row, widths: Sequence[int]) -> Content:
    cells = zip(map(_as_content, row), widths, strict=False)
    return Content(" " * GAP).join(each.truncate(width, ellipsis=True, pad=True) for each, width in cells if width)
