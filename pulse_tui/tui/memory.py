"""The Memory screen."""

from __future__ import annotations

from textual.app import ComposeResult

from pulse_tui.memory.facts import Standing
from pulse_tui.tui.pane import Pane
from pulse_tui.tui.rows import Rows


class MemoryView(Pane):
    watches = frozenset({"memory"})

    def __init__(self) -> None:
        super().__init__(id="memory")
        self._rows = Rows[int](empty="Nothing is remembered yet.", title="Memory")

    def compose(self) -> ComposeResult:
        yield self._rows

    async def reload(self) -> None:
        self._rows.show(
            {fact.id: (fact.text,) for fact in await self.pulse.memory.facts.with_status(Standing.ACTIVE, 200)}
        )
