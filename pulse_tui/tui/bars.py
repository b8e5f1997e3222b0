"""The lines at the top and the bottom of the dashboard."""

from __future__ import annotations

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from pulse_tui.tui.pane import BAD, DIM, WAITING, Pane, literal

_MARGINS, _NAME = 2, len("Pulse ")


class Tab(Static):
    class Chosen(Message):
        def __init__(self, target: str) -> None:
            super().__init__()
            self.target = target

    def __init__(self, target: str) -> None:
        super().__init__(target.capitalize())
        self.target = target

    def on_click(self) -> None:
        self.post_message(self.Chosen(self.target))


class Tabs(Horizontal):
    """They take no focus, so typing never lands on them."""

    def __init__(self, *targets: str, id: str) -> None:
        self.tabs = {target: Tab(target) for target in targets}
        super().__init__(*self.tabs.values(), id=id)

    def select(self, target: str) -> None:
        for tab in self.tabs.values():
            tab.set_class(tab.target == target, "chosen")


class TopBar(Pane):
    watches = frozenset({"action", "model", "budget", "patrols", "resident", "clock"})

    def __init__(self, tabs: Tabs) -> None:
        super().__init__()
        self._tabs, self._status = tabs, Static(id="status")
        self._parts: list[Content] = []

    def compose(self) -> ComposeResult:
        yield Static("Pulse", id="name")
        yield self._tabs
        yield self._status

    async def reload(self) -> None:
        pulse = self.pulse
        waiting, allowances = len(await pulse.approvals.pending()), await pulse.budget.allowances()
        spent = any(each.share >= 1 and each.used for each in allowances)
        model = next(iter(pulse.models.names("chat")), "no model").rpartition("/")[2]
        parts = [
            literal("sample data" * self.dashboard.sample, WAITING),
            literal(f"{waiting} waiting" if waiting else "", WAITING),
            literal("paused" if await pulse.patrols.paused() else "", WAITING),
            literal("budget spent: F9", BAD) if spent else literal(allowances[0], DIM),
            literal(model, DIM),
            literal("resident" if pulse.presence.is_resident else "beside the resident", DIM),
        ]
        if (parts := [part for part in parts if part]) != self._parts:
            self._parts = parts
            self.on_resize()

    def on_resize(self) -> None:
        """What matters most comes first, and is the last to go when the terminal is narrow."""
        parts, room = list(self._parts), self.app.size.width - _MARGINS - sum(len(name) + 2 for name in self._tabs.tabs)
        self.query_one("#name").display = named = room > 24
        room -= _NAME * named
        while len(parts) > 1 and sum(part.cell_length + 3 for part in parts) - 3 > room:
            parts.pop()
        self._status.update(literal(" · ", DIM).join(parts))


class Hints(Static):
    def show(self, hints: Sequence[tuple[str, str]]) -> None:
        parts = [Content.assemble((key, "$text-primary"), " ", (verb, DIM)) for key, verb in hints[:5]]
        while len(parts) > 1 and sum(part.cell_length + 2 for part in parts) > self.app.size.width:
            parts.pop(-2)  # the last one says how to get help or how to get back
        self.update(Content("  ").join(parts))
