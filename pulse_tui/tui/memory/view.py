"""The Memory screen's four parts."""

from __future__ import annotations

from textual import on
from textual.app import ComposeResult
from textual.widgets import ContentSwitcher

from pulse_tui.memory.facts import Standing
from pulse_tui.tui.bars import Tab, Tabs
from pulse_tui.tui.memory.diary import DiaryPane
from pulse_tui.tui.memory.found import SearchPane
from pulse_tui.tui.memory.inbox import InboxPane
from pulse_tui.tui.memory.soul import SoulPane
from pulse_tui.tui.pane import WAITING, Pane, literal

PARTS = ("search", "inbox", "soul", "diary")


class MemoryView(Pane):
    watches = frozenset({"memory", "soul"})

    def __init__(self) -> None:
        super().__init__(id="memory")
        self._tabs, self._part = Tabs(*PARTS, id="memory-tabs"), PARTS[0]
        self._parts = ContentSwitcher(SearchPane(), InboxPane(), SoulPane(), DiaryPane(), initial="memory-search")

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield self._parts

    async def reload(self) -> None:
        memory = self.pulse.memory
        waiting = len(await memory.facts.with_status(Standing.INBOX)) + len(await memory.patterns.all())
        waiting += len(await memory.soul.changes(status="queued"))
        self._tabs.tabs["inbox"].update(literal(f"Inbox ({waiting})", WAITING) if waiting else "Inbox")

    def take_focus(self) -> None:
        self._tabs.select(self._part)
        self._parts.current = f"memory-{self._part}"
        self._parts.get_child_by_id(f"memory-{self._part}", Pane).take_focus()

    def turn(self, part: str = "") -> None:
        """Go to a part: by default, the next."""
        self._part = part or PARTS[(PARTS.index(self._part) + 1) % len(PARTS)]
        self.take_focus()
        self.attempt(self.dashboard.reload())

    @on(Tab.Chosen)
    def _clicked(self, event: Tab.Chosen) -> None:
        event.stop()
        self.turn(event.target)
