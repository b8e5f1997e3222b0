"""Where the person types: several lines, earlier messages, and completion."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from textual import events, on
from textual.message import Message
from textual.widgets import TextArea

from pulse_tui.tui.chat.completion import Matches
from pulse_tui.tui.chat.pasting import PastingArea
from pulse_tui.tui.first_frame import PLACEHOLDER, EarlyInput
from pulse_tui.tui.shell import Shell


class Composer(PastingArea):
    class Sent(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self, folders: Sequence[Path]) -> None:
        """`folders` are those that the conversation may use, besides the usual ones."""
        super().__init__(PLACEHOLDER)
        self.matches = Matches(folders, self._complete)
        """To be put just above it."""
        self.cursor_blink = False  # blinking would redraw an idle screen twice a second
        self.earlier: list[str] = []
        self._back = 0
        self._unsent = ""

    async def _on_key(self, event: events.Key) -> None:
        if event.key == "tab":  # it may come before the list for the last letter has
            await self.matches.offer(self._before_cursor)
        if self._completed_by(event.key) or self._handled(event.key):
            event.stop()
            event.prevent_default()

    @property
    def _before_cursor(self) -> str:
        return self.get_text_range((0, 0), self.cursor_location)

    @on(TextArea.Changed)
    @on(TextArea.SelectionChanged)
    def _offer(self) -> None:
        cast(Shell, self.app).attempt(self.matches.offer(self._before_cursor))

    def _completed_by(self, key: str) -> bool:
        """A message that was brought back with the arrows keeps them, whatever it ends in."""
        matches = self.matches
        if not matches.choice_for(self._before_cursor):
            return False
        if key == "tab" or (key == "enter" and matches.is_picked):
            self._complete()
        elif key in ("up", "down") and not self._back:
            matches.step(1 if key == "down" else -1)
        elif key == "escape":
            matches.close()
        else:
            return False
        return True

    def _complete(self) -> None:
        if choice := self.matches.choice_for(self._before_cursor):
            length, inserted = choice
            row, column = self.cursor_location
            self.replace(inserted, (row, column - length), (row, column), maintain_selection_offset=False)
            self.focus()

    def _handled(self, key: str) -> bool:
        row = self.wrapped_document.location_to_offset(self.cursor_location).y
        if key == "enter" and self.text.endswith("\\"):
            self.put(self.text[:-1] + "\n")
        elif key == "enter":
            self._send()
        elif key in ("shift+enter", "alt+enter", "ctrl+j"):
            self.insert("\n")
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

    def take_over(self, early: EarlyInput) -> None:
        """Go on as if all that was typed while Pulse opened had been typed here."""
        for text in early.entered:
            self.insert(text)
            self._handled("enter")
        self.insert(early.text)
        if self.text == early.text:
            self.selection = early.selection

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
