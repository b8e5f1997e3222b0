"""A pane built round a list, whose keys act on the selected row."""

from __future__ import annotations

from typing import Generic, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import OptionList, Static

from pulse_tui.tui.dialogs import Reader
from pulse_tui.tui.pane import Pane
from pulse_tui.tui.rows import Rows
from pulse_tui.tui.text import Fields, field_table

Key = TypeVar("Key")


class ListPane(Pane, Generic[Key]):
    """Binding a key to `selected('edit')` runs `self.edit(key)` in the background, where it may open dialogs."""

    def __init__(self, rows: Rows[Key], *, id: str) -> None:
        super().__init__(id=id)
        self.rows = rows

    def action_selected(self, method: str) -> None:
        if (key := self.rows.selected) is not None:
            self.attempt(getattr(self, method)(key))

    @on(OptionList.OptionSelected)
    def _opened(self) -> None:
        self.action_selected("open")

    async def open(self, key: Key) -> None:
        """Enter, or a double click."""

    async def read(self, title: str, fields: Fields) -> None:
        await self.app.push_screen(Reader(title, fields))


class DetailPane(ListPane[Key]):
    """The selected row's details are always in sight, and Enter shows them with more room."""

    def __init__(self, rows: Rows[Key], *, id: str) -> None:
        super().__init__(rows, id=id)
        self._fields = Static()
        self.detail = VerticalScroll(self._fields, classes="framed detail")
        self.detail.border_title = "Details"
        self.detail.display = False

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.detail

    async def fields(self, key: Key) -> Fields:
        raise NotImplementedError

    async def show_detail(self) -> None:
        key = self.rows.selected
        fields = [] if key is None else await self.fields(key)
        if key == self.rows.selected:  # else a later move has overtaken this one
            self._fields.update(field_table(fields))
            self.detail.display = bool(fields)

    @on(OptionList.OptionHighlighted)
    def _moved(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_list is self.rows.options:
            self.attempt(self.show_detail())

    async def open(self, key: Key) -> None:
        await self.read("Details", await self.fields(key))
