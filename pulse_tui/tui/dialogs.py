"""Small modal screens. Esc closes each without doing anything."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Generic, TypeVar

from rich.table import Table
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.visual import VisualType
from textual.widgets import Input, OptionList, Static, TextArea

from pulse_tui.core.errors import PulseError
from pulse_tui.core.text import visible
from pulse_tui.tui.pane import BAD, literal
from pulse_tui.tui.rows import Rows

T = TypeVar("T")
_DIFF_COLOURS = {"+": "green", "-": "red"}


def field_table(fields: Iterable[tuple[str, str]]) -> Table:
    """Values wrap inside their own column, so that none can pass for another field."""
    table = Table.grid(padding=(0, 1))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in fields:
        lines = [
            Text(line, _DIFF_COLOURS.get(line[:1], "") if name == "Change" else "")
            for line in visible(value).split("\n")
        ]
        table.add_row(Text(visible(name)), Text("\n").join(lines))
    return table


class Dialog(ModalScreen[T | None], Generic[T]):
    BINDINGS = [Binding("escape", "close", show=False)]

    def __init__(self, title: str, keys: str) -> None:
        super().__init__()
        self.box = Vertical(classes="dialog")
        self.box.border_title, self.box.border_subtitle = literal(title), literal(keys)

    def dismiss(self, result: T | None = None) -> AwaitComplete:
        """A key that was pressed twice arrives twice, and must not close the screen underneath."""
        return super().dismiss(result) if self.is_active else AwaitComplete()

    def action_close(self) -> None:
        self.dismiss(None)


class Reader(Dialog[bool]):
    def __init__(self, title: str, body: VisualType, keys: str = "esc close") -> None:
        super().__init__(title, keys)
        self._body = literal(body) if isinstance(body, str) else body

    def compose(self) -> ComposeResult:
        with self.box, VerticalScroll():
            yield Static(self._body)


class Confirm(Reader):
    """Enter does nothing here: saying yes takes its own key."""

    BINDINGS = [Binding("y", "yes", show=False), Binding("n", "close", show=False)]

    def __init__(self, title: str, body: VisualType, verb: str) -> None:
        super().__init__(title, body, f"y {verb}  esc cancel")

    def action_yes(self) -> None:
        self.dismiss(True)


class Question(Dialog[str]):
    def __init__(self, title: str, explanation: str, *, value: str = "", password: bool = False) -> None:
        super().__init__(title, "enter ok  esc cancel")
        self._explanation, self._input = explanation, Input(value, password=password, compact=True)

    def compose(self) -> ComposeResult:
        with self.box:
            yield Static(literal(self._explanation))
            yield self._input

    @on(Input.Submitted)
    def _submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)


class Editor(Dialog[bool]):
    """It stays open, with the text intact, for as long as `save` refuses it."""

    BINDINGS = [Binding("ctrl+s", "save", show=False, priority=True)]

    def __init__(
        self, title: str, texts: Mapping[str, str], save: Callable[[dict[str, str]], Awaitable[object]]
    ) -> None:
        super().__init__(title, "ctrl+s save  tab next  esc cancel" if len(texts) > 1 else "ctrl+s save  esc cancel")
        self._texts, self._save, self._problem = texts, save, Static()
        self._areas = {name: TextArea(visible(text), compact=True) for name, text in texts.items()}

    def compose(self) -> ComposeResult:
        with self.box:
            with VerticalScroll(can_focus=False):
                for name, area in self._areas.items():
                    yield Static(literal(name), classes="heading")
                    yield area
            yield self._problem

    async def action_save(self) -> None:
        untouched = {name: text for name, text in self._texts.items() if self._areas[name].text == visible(text)}
        try:
            await self._save({name: area.text for name, area in self._areas.items()} | untouched)
        except PulseError as error:
            self._problem.update(literal(error, BAD))
        else:
            self.dismiss(True)


class Picker(Dialog[T]):
    """A list that is searched as the person types."""

    BINDINGS = [Binding("down", "move(1)", show=False), Binding("up", "move(-1)", show=False)]

    def __init__(
        self, title: str, search: Callable[[str], Awaitable[Mapping[T, Sequence[Content | str]]]], empty: str
    ) -> None:
        super().__init__(title, "type to search  enter choose  esc cancel")
        self._search, self._rows = search, Rows[T](empty=empty)

    def compose(self) -> ComposeResult:
        with self.box:
            yield Input(placeholder="Search", compact=True)
            yield self._rows

    async def on_mount(self) -> None:
        self._rows.show(await self._search(""))

    @on(Input.Changed)
    async def _typed(self, event: Input.Changed) -> None:
        self._rows.show(await self._search(event.value), follow=True)

    def action_move(self, step: int) -> None:
        (self._rows.options.action_cursor_down if step > 0 else self._rows.options.action_cursor_up)()

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _chosen(self) -> None:
        self.dismiss(self._rows.selected)


def among(rows: Mapping[T, Sequence[str]]) -> Callable[[str], Awaitable[Mapping[T, Sequence[str]]]]:
    """A Picker's search, over a fixed list."""

    async def search(text: str) -> Mapping[T, Sequence[str]]:
        return {key: row for key, row in rows.items() if text.lower() in " ".join(row).lower()}

    return search
