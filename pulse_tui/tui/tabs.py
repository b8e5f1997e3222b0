"""A row of tabs. They take no focus, so typing never lands on them."""

from __future__ import annotations

from rich.cells import cell_len
from textual.containers import HorizontalScroll
from textual.message import Message
from textual.widgets import Static

from pulse_tui.tui.text import WAITING, literal, show_text


class Tab(Static):
    ALLOW_SELECT = False

    class Chosen(Message):
        def __init__(self, title: str, at: int) -> None:
            super().__init__()
            self.title = title
            self.at = at

    def __init__(self, title: str, at: int) -> None:
        super().__init__(literal(title))
        self.title = title
        self._at = at

    def show_waiting(self, number: int) -> None:
        show_text(self, literal(f"{self.title} ({number})", WAITING) if number else literal(self.title))

    def on_click(self) -> None:
        self.post_message(self.Chosen(self.title, self._at))


class Tabs(HorizontalScroll, can_focus=False):
    def __init__(self, *titles: str, classes: str = "subtabs") -> None:
        self.tabs = [Tab(title, at) for at, title in enumerate(titles)]
        super().__init__(*self.tabs, classes=classes)

    def tighten_to(self, room: int) -> int:
        """Close the tabs up if they do not fit. Returns the width that they then take."""
        titles = sum(cell_len(tab.title) for tab in self.tabs)
        self.set_class(is_tight := titles + 2 * len(self.tabs) > room, "tight")
        return titles + len(self.tabs) * (1 if is_tight else 2)

    def select(self, chosen: int) -> None:
        for at, tab in enumerate(self.tabs):
            tab.set_class(at == chosen, "chosen")
        if self.max_scroll_x:
            self.scroll_to_center(self.tabs[chosen], animate=False, origin_visible=False)
