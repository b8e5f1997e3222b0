"""One line that narrows the list under it."""

from __future__ import annotations

from textual.widgets import Input


class SearchBox(Input):
    BINDINGS = [("down", "app.focus_next", "")]

    def __init__(self, placeholder: str, hints: dict[str, str]) -> None:
        super().__init__(placeholder=placeholder, compact=True, select_on_focus=False)
        self.hints = hints
        self.cursor_blink = False  # blinking would redraw an idle screen twice a second
