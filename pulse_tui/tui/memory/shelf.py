"""A list with the selected row's details under it: the shape of each part of the Memory screen."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator
from typing import Generic, TypeVar

from textual import events, on
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import OptionList, Static

from pulse_tui.memory.describing import record_fields
from pulse_tui.tui.dialogs import Editor, Reader, field_table
from pulse_tui.tui.pane import Pane
from pulse_tui.tui.rows import Rows

Key = TypeVar("Key")
Fields = list[tuple[str, str]]


class Shelf(Pane, Generic[Key]):
    watches = frozenset({"memory", "soul"})

    def __init__(self, name: str, empty: str) -> None:
        super().__init__(id=f"memory-{name}")
        self.rows, self._detail = Rows[Key](empty=empty, title=name.capitalize()), Static()

    @property
    def is_in_use(self) -> bool:
        return self.display

    def compose(self) -> Iterator[Widget]:
        yield self.rows
        yield VerticalScroll(self._detail, classes="framed detail")

    async def fields(self, key: Key) -> Fields:
        return []

    async def press(self, letter: str, key: Key | None) -> None:
        """One of the letters that the footer offers."""

    async def fact_fields(self, fact: int) -> Fields:
        return record_fields(await self.pulse.memory.provenance(fact), self.pulse.config().zone)

    async def edit(self, title: str, text: str, save: Callable[[str], Awaitable[object]]) -> None:
        await self.app.push_screen_wait(Editor(title, {"Text": text}, lambda texts: save(texts["Text"])))

    async def show_detail(self) -> None:
        key = self.rows.selected
        self._detail.update("" if key is None else field_table(await self.fields(key)))

    @on(OptionList.OptionHighlighted)
    def _moved(self) -> None:
        self.attempt(self.show_detail())

    @on(OptionList.OptionSelected)
    async def _opened(self) -> None:
        if (key := self.rows.selected) is not None:
            self.app.push_screen(Reader(str(self.rows.border_title), field_table(await self.fields(key))))

    def on_key(self, event: events.Key) -> None:
        if event.character and event.character in dict(self.hints):
            event.stop()
            self.attempt(self.press(event.character, self.rows.selected))
