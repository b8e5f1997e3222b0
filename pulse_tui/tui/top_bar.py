"""The line at the top: the screens' tabs, and how Pulse stands."""

from __future__ import annotations

from textual import events, on
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from pulse_tui.tui.pane import Pane
from pulse_tui.tui.tabs import Tabs
from pulse_tui.tui.text import BAD, DIM, WAITING, literal

_NAME = "Pulse"
_BETWEEN = " · "
_MARGINS = 3
_LEAST_STATUS = 15
_NAMED_FROM = 80


class TopBar(Pane):
    watches = frozenset({"action", "model", "budget", "patrols", "resident", "clock"})

    def __init__(self, tabs: Tabs) -> None:
        super().__init__()
        self._tabs = tabs
        self._brand = Static(_NAME, id="name")
        self._status = Static(id="status")
        self._parts: list[Content] = []
        self._waiting = 0

    def compose(self) -> ComposeResult:
        yield self._brand
        yield self._tabs
        yield self._status

    async def reload(self) -> None:
        """What matters most comes first, and is the last to go when the terminal is narrow."""
        pulse = self.pulse
        self._waiting = len(await pulse.approvals.pending())
        allowances = await pulse.budget.allowances()
        is_spent = any(each.stopped or (each.share >= 1 and each.used) for each in allowances)
        model = next(iter(pulse.models.names("chat")), "no model").rpartition("/")[2]
        parts = [
            literal(f"{self._waiting} waiting" if self._waiting else "", WAITING),
            literal("paused" if await pulse.patrols.paused() else "", WAITING),
            literal("over budget: F9", BAD) if is_spent else literal(allowances[0], DIM),
            literal(model, DIM),
            literal("resident" if pulse.presence.is_resident else "beside the resident", DIM),
        ]
        if (parts := [part for part in parts if part]) != self._parts:
            self._parts = parts
            self.on_resize()

    def on_resize(self) -> None:
        self._brand.display = self.app.size.width >= _NAMED_FROM
        room = self.app.size.width - _MARGINS - (len(_NAME) + 1 if self._brand.display else 0)
        room -= self._tabs.tighten_to(room - _LEAST_STATUS)
        parts = list(self._parts)
        while parts[1:] and Content(_BETWEEN).join(parts).cell_length > room:
            parts.pop()
        self._status.update(literal(_BETWEEN, DIM).join(parts))

    @on(events.Click, "#status")
    def _to_what_waits(self) -> None:
        if self._waiting:
            self.attempt(self.dashboard.run_command("approvals"))
