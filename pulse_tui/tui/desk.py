"""The Desk screen: the tables that packs declare, drawn without knowing what they are about."""

from __future__ import annotations

from datetime import datetime

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from pulse_tui.actions.records import Status
from pulse_tui.actions.results import as_text
from pulse_tui.core.effects import Effect
from pulse_tui.core.errors import describe
from pulse_tui.core.messages import JsonObject
from pulse_tui.formats.cells import cell, label
from pulse_tui.packs.desk import DeskView, views_of
from pulse_tui.tui.list_pane import ListPane
from pulse_tui.tui.rows import Rows
from pulse_tui.tui.tabs import Tab, Tabs
from pulse_tui.tui.text import DIM, Fields, literal, state_word

LONGEST_FIELD = 20_000


class Desk(ListPane[str]):
    watches = frozenset({"patrol", "action", "clock"})
    BINDINGS = [
        Binding("left", "step(-1)", priority=True),
        Binding("right", "step(1)", priority=True),
        # As bindings they wait their turn behind a move of the selection, which a key handler would overtake.
        *(Binding(str(number), f"act({number - 1})") for number in range(1, 10)),
    ]

    def __init__(self) -> None:
        super().__init__(Rows(title="Desk", empty="No pack has a view."), id="desk")
        self._tabs = Tabs()
        self._at = 0
        self._views: list[DeskView] = []
        self._found: dict[str, JsonObject] = {}

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield self.rows

    async def reload(self) -> None:
        self._views = views_of((await self.pulse.packs.load_all())[0], self.pulse.gate)
        await self._tabs.replace(each.view.title for each in self._views)
        self.on_resize()
        if self._views:
            self._at %= len(self._views)
            await self._load(self._at)
        else:
            self._show([], "No pack has a view.")

    async def _load(self, at: int) -> None:
        current = self._views[at]
        self._tabs.select(at)
        self.rows.border_title = literal(current.view.title)
        first, *others = [tool.short_name.replace("_", " ") for tool in current.view.actions] or ["open"]
        numbered = {str(number): verb for number, verb in enumerate(others, 2)}
        self.hints = {"←→": "view", "enter": first, **numbered, "f1": "help"}
        self.dashboard.show_hints()
        try:
            rows = await current.rows()
            empty = current.view.empty or "Nothing here yet."
        except Exception as error:  # a pack's own code
            rows = []
            empty = f"This view failed: {describe(error)}"
        if at == self._at:  # else the person has turned to another view meanwhile
            self._show(rows, empty)

    def on_resize(self) -> None:
        self._tabs.tighten_to(self.size.width - 2)

    def _show(self, rows: list[JsonObject], empty: str) -> None:
        columns = list(dict.fromkeys(name for row in rows for name in row if name != "id" and name[:1] != "_"))
        self._found = {str(row.get("id", f"row {number}")): row for number, row in enumerate(rows)}
        self.rows.columns = tuple(map(label, columns))
        self.rows.empty = empty
        self.rows.show({key: [self._cell(name, row.get(name)) for name in columns] for key, row in self._found.items()})

    def _cell(self, column: str, value: object) -> Content:
        if isinstance(value, datetime) and value.tzinfo:
            return literal(self.times.short(value), DIM)
        text = cell(value, self.times.zone)
        return state_word(text, otherwise="") if column in ("state", "status") else literal(text)

    def turn(self) -> None:
        self.action_step(1)

    def action_step(self, step: int) -> None:
        self._turn_to(self._at + step)

    @on(Tab.Chosen)
    def _clicked(self, event: Tab.Chosen) -> None:
        event.stop()
        self._turn_to(event.at)

    def _turn_to(self, at: int) -> None:
        self._at = at
        self._show([], "")  # until the new rows come, a key must not act on the old ones
        self.take_focus()
        self.attempt(self.dashboard.reload())

    async def open(self, key: str) -> None:
        self.action_act(0)

    def action_act(self, number: int) -> None:
        if row := self._found.get(self.rows.selected or ""):
            self.attempt(self._act(self._views[self._at], number, row))

    async def _act(self, current: DeskView, number: int, row: JsonObject) -> None:
        if number >= len(current.view.actions):
            await self.read(current.view.title, self._fields(row))
            return
        tool = current.view.actions[number]
        if tool.effect is Effect.FETCH:
            self.dashboard.tell("Fetching…")
        action = await current.act(tool, row)
        if action.status is not Status.DONE:
            self.dashboard.tell(f"{action.status.capitalize()}: {action.summary}", warn=True)
        elif action.effect in (Effect.READ, Effect.FETCH):
            await self.read(current.view.title, self._fields(action.result))
        else:
            self.dashboard.tell(action.summary)

    def _fields(self, result: object) -> Fields:
        if not isinstance(result, dict):
            return [("", as_text(result))]
        fields = []
        for name, value in result.items():
            has_lines = isinstance(value, str) and "\n" in value
            fields.append((label(name), value if has_lines else cell(value, self.times.zone, LONGEST_FIELD)))
        return [field for field in fields if field[1]]
