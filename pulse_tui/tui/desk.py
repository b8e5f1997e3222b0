"""The Desk screen: the tables that packs declare, drawn without knowing what they are about."""

from __future__ import annotations

from textual import on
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
        # As bindings they wait their turn behind a move of the selection, which a key handler would overtake.
        *(Binding(str(number), f"act({number - 1})", show=False) for number in range(1, 10)),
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
        at = self._at
        current = self._views[at % len(self._views)]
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
        if at != self._at:  # the person has turned to another view meanwhile
            return None
        columns = list(dict.fromkeys(name for row in rows for name in row if name != "id" and name[0] != "_"))
        self._found = {str(row.get("id", f"row {number}")): row for number, row in enumerate(rows)}
        self._rows.columns, zone = tuple(map(label, columns)), self.pulse.config().zone
        self._rows.show({key: [cell(row.get(name), zone) for name in columns] for key, row in self._found.items()})
        return self.dashboard.show_hints()

    def action_turn(self, step: int) -> None:
        self._at += step
        self._found = {}  # until the new rows come, a key must not act on the old ones
        self._rows.show({})
        self.attempt(self.reload())

    @on(OptionList.OptionSelected)
    def _opened(self) -> None:
        self.action_act(0)

    def action_act(self, number: int) -> None:
        if row := self._found.get(self._rows.selected or ""):
            self.attempt(self._act(self._views[self._at % len(self._views)], number, row))

    async def _act(self, current: DeskView, number: int, row: JsonObject) -> None:
        shown: object = row
        if number < len(current.view.actions):
            tool = current.view.actions[number]
            if tool.effect is Effect.FETCH:
                self.dashboard.tell("Fetching…")
            action = await current.act(tool, row)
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
