"""The Memory screen's four parts."""

from __future__ import annotations

from textual import on
from textual.app import ComposeResult
from textual.widgets import ContentSwitcher

from pulse_tui.tui.memory.diary import DiaryPart
from pulse_tui.tui.memory.inbox import InboxPart
from pulse_tui.tui.memory.search import SearchPart
from pulse_tui.tui.memory.soul import SoulPart
from pulse_tui.tui.pane import Pane
from pulse_tui.tui.tabs import Tab, Tabs


class MemoryView(Pane):
    watches = frozenset({"memory", "soul"})

    def __init__(self) -> None:
        super().__init__(id="memory")
        self._inbox = InboxPart()
        self._at = 0
        self._parts = (SearchPart(), self._inbox, SoulPart(), DiaryPart())
        self._tabs = Tabs(*(part.tab for part in self._parts))
        self._switcher = ContentSwitcher(*self._parts, initial=self._parts[0].id)

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield self._switcher

    async def reload(self) -> None:
        self._tabs.tabs[self._parts.index(self._inbox)].show_waiting(len(await self._inbox.inbox.all()))

    def take_focus(self) -> None:
        self._tabs.select(self._at)
        self._switcher.current = self._parts[self._at].id
        self._parts[self._at].take_focus()

    def turn(self) -> None:
        self._turn_to((self._at + 1) % len(self._parts))

    @on(Tab.Chosen)
    def _clicked(self, event: Tab.Chosen) -> None:
        event.stop()
        self._turn_to(event.at)

    def _turn_to(self, at: int) -> None:
        self._at = at
        self.take_focus()
        self.attempt(self.dashboard.reload())
