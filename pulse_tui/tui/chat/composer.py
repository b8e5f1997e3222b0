"""Where the person types: several lines, earlier messages, and completion of slash commands."""

from __future__ import annotations

import re
from typing import Any, cast

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widgets import Static, TextArea

from pulse_tui.app.slash_commands import SlashCommand
from pulse_tui.tui.shell import Shell
from pulse_tui.tui.text import ACCENT, DIM


class Matches(Static):
    """The slash commands that start with what has been typed."""

    ALLOW_SELECT = False

    class Chosen(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self) -> None:
        super().__init__()
        self._commands: list[SlashCommand[Any]] = []
        self.display = False

    def show(self, typed: str) -> None:
        self._commands = cast(Shell, self.app).commands.starting_with(typed)[: max(3, self.app.size.height // 3)]
        self.display = bool(self._commands)
        lines = (Content.assemble((f"/{each.name:14}", ACCENT), (each.help, DIM)) for each in self._commands)
        self.update(Content("\n").join(lines))

    def on_click(self, event: events.Click) -> None:
        if event.y < len(self._commands):
            self.post_message(self.Chosen(f"/{self._commands[event.y].name} "))


class Composer(TextArea):
    class Sent(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self) -> None:
        super().__init__(placeholder="Ask for something, or type / for commands", highlight_cursor_line=False)
        self.cursor_blink = False  # blinking would redraw an idle screen twice a second
        self.earlier: list[str] = []
        self._back = 0
        self._unsent = ""

    async def _on_key(self, event: events.Key) -> None:
        if self._handled(event.key):
            event.stop()
            event.prevent_default()

    def _handled(self, key: str) -> bool:
        row = self.wrapped_document.location_to_offset(self.cursor_location).y
        if key == "enter" and self.text.endswith("\\"):
            self.put(self.text[:-1] + "\n")
        elif key == "enter":
            self._send()
        elif key in ("shift+enter", "alt+enter", "ctrl+j"):
            self.insert("\n")
        elif key == "tab" and (matches := cast(Shell, self.app).commands.starting_with(self.text)):
            self.put(f"/{matches[0].name} ")
        elif key == "up" and row == 0:
            self._browse(1)
        elif key == "down" and row == self.wrapped_document.height - 1 and self._back:
            self._browse(-1)
        else:
            return False
        return True

    def put(self, text: str) -> None:
        self.load_text(text)
        self.move_cursor(self.document.end)

    def give_back(self, text: str) -> None:
        """What could not be sent is not lost. A bare command is not worth keeping, and would be in the way."""
        if not re.fullmatch(r"/[a-z]+", text):
            self.put("\n".join(filter(None, (text, self.text))))

    def _send(self) -> None:
        if text := self.text.strip():
            self.earlier = [*(each for each in self.earlier if each != text), text]
            self._back = 0
            self.put("")  # here and now, so that the keys which follow at once start the next message
            self.post_message(self.Sent(text))

    def _browse(self, step: int) -> None:
        if not self._back:
            self._unsent = self.text
        self._back = min(self._back + step, len(self.earlier))
        self.put(self.earlier[-self._back] if self._back else self._unsent)
