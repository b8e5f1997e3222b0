"""A text area that takes pictures from the clipboard, and files that are dropped on the terminal."""

from __future__ import annotations

from typing import cast

from textual import events
from textual.widgets import TextArea

from pulse_tui.app.clipboard import NoPictureCopied, dropped_as_mentions, pasted_picture
from pulse_tui.tui.shell import Shell


class PastingArea(TextArea):
    """A pasted picture stands in the text as its name in brackets, and is held only in memory until it is sent."""

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder=placeholder, highlight_cursor_line=False)

    def action_paste(self) -> None:
        cast(Shell, self.app).attempt(self._paste_picture())

    async def _paste_picture(self) -> None:
        try:
            picture = await pasted_picture()
        except NoPictureCopied:
            if not self.app.clipboard:
                raise
            super().action_paste()  # text that was copied inside the dashboard
            return
        self._insert_word(cast(Shell, self.app).pulse.agent.hold(picture))

    async def _on_paste(self, event: events.Paste) -> None:
        """After a slash command or an @, a path is wanted as it is."""
        wants_a_path = self.text.startswith("/") or self._last_character == "@"
        if not wants_a_path and (mentions := dropped_as_mentions(event.text)):
            event.prevent_default()
            event.stop()
            self._insert_word(mentions)

    @property
    def _last_character(self) -> str:
        return self.get_text_range((0, 0), self.cursor_location)[-1:]

    def _insert_word(self, word: str) -> None:
        gap = " " if self._last_character.strip() else ""
        self.insert(f"{gap}{word} ", maintain_selection_offset=False)
