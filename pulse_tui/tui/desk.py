"""The Desk screen: the tables that packs declare, drawn without knowing what they are about."""

from __future__ import annotations

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList, Static

from pulse_tui.actions.records import Status
from pulse_tui.actions.results import as_text
from pulse_tui.core.cells import cell, label
from pulse_tui.core.effects import Effect
from pulse_tui.core.errors import describe
from pulse_tui.core.messages import JsonObject
from pulse_tui.packs.desk import DeskView, views_of
from pulse_tui.tui.dialogs import Reader, field_table
from pulse_tui.tui.pane import DIM, Pane, literal
from pulse_tui.tui.rows import Rows


class Desk(Pane):
    watches = frozenset({"patrol", "action", "clock"})
    BINDINGS = [
        Binding("left", "turn(-1)", show=False, priority=True),
        Binding("right", "turn(1)", show=False, priority=True),
    ]

    def __init__(self) -> None:
        super().__init__(id="desk")
        self._titles, self._rows = Static(id="views"), Rows[str](title="Desk")
        self._views: list[DeskView] = []
        self._found: dict[str, JsonObject] = {}
        self._at = 0

    def compose(self) -> ComposeResult:
        yield self._titles
        yield self._rows

    async def reload(self) -> None:
        self._views = views_of((await self.pulse.shelf.load_all())[0], self.pulse.gate)
        if not self._views:
            self._rows.empty = "No pack has a view."
            return self._rows.show({})
        current = self._views[self._at % len(self._views)]
        titles = (literal(each.view.title, "bold $text-primary" if each is current else DIM) for each in self._views)
        self._titles.update(Content("  ").join(titles))
        keys = [(str(number), tool.short_name.replace("_", " ")) for number, tool in enumerate(current.view.actions, 1)]
        self.hints = (("←→", "view"), ("enter", keys[0][1] if keys else "open"), *keys[1:3], ("f1", "help"))
        self._rows.border_title, self._rows.empty = (
            literal(current.view.title),
            current.view.empty or "Nothing here yet.",
        )
        try:
            rows = await current.rows()
        except Exception as error:  # a pack's own code
            rows, self._rows.empty = [], f"This view failed: {describe(error)}"
        columns = list(dict.fromkeys(name for row in rows for name in row if name != "id" and name[0] != "_"))
        self._found = {str(row.get("id", f"row {number}")): row for number, row in enumerate(rows)}
        self._rows.columns, zone = tuple(map(label, columns)), self.pulse.config().zone
        self._rows.show({key: [cell(row.get(name), zone) for name in columns] for key, row in self._found.items()})
        return self.dashboard.show_hints()

    def action_turn(self, step: int) -> None:
        self._at += step
        self.attempt(self.reload())

    @on(OptionList.OptionSelected)
    def _opened(self) -> None:
        self.attempt(self._act(0))

    def on_key(self, event: events.Key) -> None:
        if event.key in tuple("123456789"):
            self.attempt(self._act(int(event.key) - 1))

    async def _act(self, number: int) -> None:
        if not (row := self._found.get(self._rows.selected or "")):
            return
        current = self._views[self._at % len(self._views)]
        shown: object = row
        if number < len(current.view.actions):
            action = await current.act(current.view.actions[number], row)
            if action.status is not Status.DONE or action.effect not in (Effect.READ, Effect.FETCH):
                self.dashboard.tell(f"{action.status}: {action.summary}", warn=action.status is not Status.DONE)
                return
            shown = action.result
        zone = self.pulse.config().zone
        fields = shown.items() if isinstance(shown, dict) else [("", as_text(shown))]
        body = field_table(
            (label(name), value if "\n" in str(value) else cell(value, zone, 20_000)) for name, value in fields
        )
        await self.app.push_screen(Reader(current.view.title, body))
