"""Small modal screens for reading and choosing. Esc closes each without doing anything."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Generic, TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from pulse_tui.tui.hints import Hints
from pulse_tui.tui.rows import Row, Rows
from pulse_tui.tui.text import Fields, field_table, literal

T = TypeVar("T")
Search = Callable[[str], Awaitable[Mapping[T, Row]]]


class Dialog(ModalScreen[T | None], Generic[T]):
    BINDINGS = [("escape", "close", "")]
    closes_on_click_outside = True

    def __init__(self, title: str, hints: Mapping[str, str], intro: str = "") -> None:
        super().__init__()
        self._box = Vertical(classes="dialog")
        self._hints = Hints(hints)
        self._intro = intro
        self._box.border_title = literal(title)

    def compose(self) -> ComposeResult:
        with self._box:
            if self._intro:
                yield Static(literal(self._intro), classes="intro")
            yield from self.body()
            yield self._hints

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def dismiss(self, result: T | None = None) -> AwaitComplete:
        """A key that was pressed twice arrives twice, and must not close the screen underneath."""
        return super().dismiss(result) if self.is_active else AwaitComplete()

    def action_close(self) -> None:
        self.dismiss(None)

    def on_click(self, event: events.Click) -> None:
        is_outside = not self._box.region.contains_point(event.screen_offset)
        if self.closes_on_click_outside and is_outside and event.chain == 1:
            self.action_close()


class Reader(Dialog[bool]):
    def __init__(self, title: str, text: str | Fields, hints: Mapping[str, str] | None = None) -> None:
        super().__init__(title, hints or {"esc": "close"})
        self._text = literal(text) if isinstance(text, str) else field_table(text)

    def body(self) -> ComposeResult:
        yield VerticalScroll(Static(self._text))


class Confirm(Reader):
    """Enter does nothing here: saying yes takes its own key."""

    BINDINGS = [("y", "yes", ""), ("n", "close", "")]

    def __init__(self, title: str, text: str | Fields, verb: str) -> None:
        super().__init__(title, text, {"y": verb, "esc": "cancel"})

    def action_yes(self) -> None:
        self.dismiss(True)


class Menu(Dialog[T]):
    """A few fixed choices."""

    closes_on_click_outside = False

    def __init__(self, title: str, intro: str, choices: Mapping[T, Row], *, leave: str, at: T | None = None) -> None:
        super().__init__(title, {"enter": "choose", "esc": leave}, intro)
        self._choices = choices
        self._at = at
        self._rows = Rows[T](menu=True)

    def body(self) -> ComposeResult:
        yield self._rows

    def on_mount(self) -> None:
        self._rows.show(self._choices)
        if self._at is not None:
            self._rows.select(self._at)

    @on(OptionList.OptionSelected)
    def _chosen(self) -> None:
        self.dismiss(self._rows.selected)


class Picker(Dialog[T]):
    """A list that is searched as the person types."""

    BINDINGS = [("down", "down", ""), ("up", "up", "")]

    def __init__(self, title: str, search: Search[T], empty: str, typed: str = "") -> None:
        super().__init__(title, {"enter": "choose", "esc": "cancel"})
        self._search = search
        self._typed_first = typed
        self._rows = Rows[T](empty=empty, menu=True)
        self._rows.options.can_focus = False

    def body(self) -> ComposeResult:
        yield Input(self._typed_first, placeholder="Type to search", compact=True, select_on_focus=False)
        yield self._rows

    async def on_mount(self) -> None:
        self._rows.show(await self._search(self._typed_first))

    @on(Input.Changed)
    async def _typed(self, event: Input.Changed) -> None:
        self._rows.show(await self._search(event.value), follow=True)

    def action_down(self) -> None:
        self._rows.options.action_cursor_down()

    def action_up(self) -> None:
        self._rows.options.action_cursor_up()

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _chosen(self) -> None:
        self.dismiss(self._rows.selected)


def among(rows: Mapping[T, Sequence[str]]) -> Search[T]:
    """A Picker's search, over a fixed list."""

    async def search(text: str) -> Mapping[T, Row]:
        return {key: row for key, row in rows.items() if text.lower() in " ".join(row).lower()}

    return search
