"""What is on screen while the rest of Pulse loads. It takes typing, so it must import next to nothing."""

from __future__ import annotations

import asyncio

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.geometry import Region
from textual.strip import Strip
from textual.widgets import Static, TextArea

PLACEHOLDER = " Ask for something, or type / for commands"
"""The cursor stands on the space."""


class EarlyInput(TextArea):
    """It stands where the real input will, and keeps what is typed for it."""

    def __init__(self) -> None:
        super().__init__(placeholder=PLACEHOLDER, highlight_cursor_line=False)
        self.cursor_blink = False
        self.entered: list[str] = []
        """Each text after which Enter was pressed."""

    async def _on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            self.entered.append(self.text)
            self.load_text("")
            self.border_title = "It will be sent in a moment"
        elif event.key in ("shift+enter", "alt+enter", "ctrl+j"):
            self.insert("\n")
        else:
            return
        event.stop()
        event.prevent_default()

    def render_lines(self, crop: Region) -> list[Strip]:
        """It may be drawn once more just after its removal, when its styles have gone."""
        if not self.is_attached:
            return [Strip.blank(crop.width)] * crop.height
        return super().render_lines(crop)

    async def catch_up(self) -> None:
        """Wait until it has dealt with every key that it was given."""
        reached = asyncio.Event()
        if self.call_later(reached.set):
            await reached.wait()


class FirstFrame(Vertical):
    DEFAULT_CSS = """
    FirstFrame { padding-bottom: 1; }
    FirstFrame #first-name { padding: 0 1; color: $text-primary; text-style: bold; }
    FirstFrame #first-pane { height: 1fr; padding: 0 1; border: round $foreground 25%; color: $text-muted; }
    FirstFrame EarlyInput, FirstFrame EarlyInput:focus {
        height: auto;
        max-height: 40%;
        border: round $primary;
        background: $background;
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.input = EarlyInput()

    def compose(self) -> ComposeResult:
        yield Static("Pulse", id="first-name")
        yield Static("Opening…", id="first-pane")
        yield self.input
