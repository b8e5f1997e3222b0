"""The Desk screen: the tables that packs declare, drawn without knowing what they are about."""

from __future__ import annotations

from collections.abc import Awaitable
from datetime import datetime
from string import ascii_lowercase

from rich.bar import Bar
from rich.table import Table
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from pulse_tui.actions.records import Action, Status
from pulse_tui.actions.results import as_text
from pulse_tui.core.effects import Effect
from pulse_tui.core.errors import BadInput, describe
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import one_line, visible
from pulse_tui.formats.cells import cell, label
from pulse_tui.packs.desk import DeskView, form_for, views_of
from pulse_tui.sdk.views import FILTER_KEY, Chart, ViewAction
from pulse_tui.tui.dialogs import Picker, among
from pulse_tui.tui.forms import Form
from pulse_tui.tui.list_pane import ListPane
from pulse_tui.tui.rows import Rows
from pulse_tui.tui.tabs import Tab, Tabs
from pulse_tui.tui.text import DIM, Fields, literal, state_word

LONGEST_FIELD = 20_000
MOST_BARS = 8
_MORE = "More"
_EVERYTHING = ("", "")
Filter = tuple[str, str]
"""A column, and the text that it must show."""


class Desk(ListPane[str]):
    """After the views of the packs in use comes a tab that lists the dormant ones."""

    watches = frozenset({"patrol", "action", "pack", "clock"})
    BINDINGS = [
        Binding("left", "step(-1)", priority=True),
        Binding("right", "step(1)", priority=True),
        # As bindings they wait their turn behind a move of the selection, which a key handler would overtake.
        *(Binding(key, f"press('{key}')") for key in f"123456789{ascii_lowercase}"),
    ]

    def __init__(self) -> None:
        super().__init__(Rows(title="Desk", empty="No pack has a view."), id="desk")
        self._tabs = Tabs()
        self._chart = Static(classes="framed")
        self._chart.display = False
        self._at = 0
        self._views: list[DeskView] = []
        self._found: dict[str, JsonObject] = {}
        self._filter = _EVERYTHING
        self._is_asking = False

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield self._chart
        yield self.rows

    @property
    def _current(self) -> DeskView | None:
        """None on the tab of dormant packs."""
        return self._views[self._at] if 0 <= self._at < len(self._views) else None

    async def reload(self) -> None:
        shown = self._current
        self._views = views_of(await self.pulse.packs.awake(), self.pulse.gate)
        dormant = await self.pulse.packs.dormant()
        titles = [each.view.title for each in self._views] + ([_MORE] if dormant else [])
        await self._tabs.replace(titles)
        self.on_resize()
        if not titles:
            self._show([], "No pack has a view.")
            return
        if shown and shown.view.title in titles and titles[self._at % len(titles)] != shown.view.title:
            self._at = titles.index(shown.view.title)  # a pack has woken, and its tabs came before this one
        self._at %= len(titles)
        self._tabs.select(self._at)
        if self._current:
            await self._load(self._current)
        else:
            self._set_heading("Packs that are not in use yet", {"enter": "open"})
            self._show([{"id": each.key, "pack": each.name, "for": each.description} for each in dormant], "")

    async def _load(self, current: DeskView) -> None:
        keys = {key: each.label or each.tool.short_name.replace("_", " ") for key, each in current.keys.items()}
        if current.view.detail is None:
            keys.pop("1", None)  # it is Enter
        if current.view.filters:
            keys[FILTER_KEY] = "filter"
        title = " · ".join(filter(None, (current.view.title, self._filter[1])))
        self._set_heading(title, {"enter": "open", **keys})
        try:
            rows = await current.rows()
            chart = await current.chart()
            empty = current.view.empty or "Nothing here yet."
        except Exception as error:  # a pack's own code
            rows = []
            chart = None
            empty = f"This view failed: {describe(error)}"
        if current is self._current:  # else the person has turned to another view meanwhile
            self._show(rows, empty, chart)

    def _set_heading(self, title: str, keys: dict[str, str]) -> None:
        self.rows.border_title = literal(title)
        self.hints = {"←→": "view", **keys, "f1": "help"}
        self.dashboard.show_hints()

    def on_resize(self) -> None:
        self._tabs.tighten_to(self.size.width - 2)

    def _show(self, rows: list[JsonObject], empty: str, chart: Chart | None = None) -> None:
        columns = list(dict.fromkeys(name for row in rows for name in row if name != "id" and name[:1] != "_"))
        self._found = {str(row.get("id", f"row {number}")): row for number, row in enumerate(rows)}
        shown = {key: row for key, row in self._found.items() if self._filter in (_EVERYTHING, *self._filters_of(row))}
        self.rows.columns = tuple(map(label, columns))
        self.rows.empty = f"Nothing passes the filter; {FILTER_KEY} changes it." if rows else empty
        self.rows.show({key: [self._cell(name, row.get(name)) for name in columns] for key, row in shown.items()})
        self._chart.display = bool(chart and chart.bars)
        if chart and chart.bars:
            self._chart.border_title = literal(chart.title)
            self._chart.update(self._bars(chart))

    def _filters_of(self, row: JsonObject) -> list[Filter]:
        columns = self._current.view.filters if self._current else ()
        return [(column, text) for column in columns if (text := cell(row.get(column), self.times.zone))]

    def _bars(self, chart: Chart) -> Table:
        table = Table.grid(padding=(0, 1), expand=True)
        table.add_column()
        table.add_column(justify="right")
        table.add_column(ratio=1)
        longest = max(map(abs, chart.bars.values())) or 1
        colour = self.app.theme_variables["primary"]
        for name, value in list(chart.bars.items())[:MOST_BARS]:
            bar = Bar(longest, 0, abs(value), color=colour)
            table.add_row(Text(visible(one_line(name, 24))), Text(cell(value, self.times.zone)), bar)
        return table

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
        self._filter = _EVERYTHING
        self._show([], "")  # until the new rows come, a key must not act on the old ones
        self.take_focus()
        self.attempt(self.dashboard.reload())

    async def open(self, key: str) -> None:
        if self._current is None:
            await self._wake(key)
        elif "enter" in self._current.keys:
            self.action_press("enter")
        else:
            await self.read(self._current.view.title, self._fields(self._found[key]))

    async def _wake(self, pack: str) -> None:
        await self.pulse.packs.load(self._found[pack]["pack"])
        await self.pulse.packs.wake(pack)
        self._views = views_of(await self.pulse.packs.awake(), self.pulse.gate)
        if own := [at for at, each in enumerate(self._views) if each.skill.pack.name == pack]:
            self._turn_to(own[0])
        else:
            self.dashboard.tell(f"{pack} has no view. Its patrols are now under Patrols (F4).")

    def action_press(self, key: str) -> None:
        if (current := self._current) is None or self._is_asking:
            return
        row = self._found.get(self.rows.selected or "")
        action = current.keys.get(key)
        if key == FILTER_KEY and current.view.filters:
            self._ask(self._choose_filter())
        elif action and (row or not action.on_row):
            start = self._ask if form_for(action, row or {}) else self.attempt
            start(self._act(current, action, row or {}))

    def _ask(self, asking: Awaitable[None]) -> None:
        """Letters that were typed for the dialog before it opened must not act on the row."""

        async def ask() -> None:
            try:
                await asking
            finally:
                self._is_asking = False

        self._is_asking = True
        self.attempt(ask())

    async def _choose_filter(self) -> None:
        present = dict.fromkeys(each for row in self._found.values() for each in self._filters_of(row))
        choices = {_EVERYTHING: ("Everything", "")} | {
            (column, text): (text, label(column)) for column, text in present
        }
        if chosen := await self.dashboard.ask(Picker("Show only", among(choices), "Nothing matches.")):
            self._filter = chosen
            await self.dashboard.reload()

    async def _act(self, current: DeskView, action: ViewAction, row: JsonObject) -> None:
        fields = form_for(action, row)

        async def submit(*texts: str) -> Action:
            outcome = await current.act(action, row, dict(zip(fields, texts, strict=True)))
            if fields and outcome.status is Status.FAILED:  # the form stays open, with what was typed
                raise BadInput(outcome.summary)
            return outcome

        if action.tool.effect is Effect.FETCH:
            self.dashboard.tell("Fetching…")
        title = label(action.label or action.tool.short_name)
        outcome = await (self.dashboard.ask(Form(title, "", list(fields.values()), submit)) if fields else submit())
        if outcome is None:
            return
        if outcome.status is not Status.DONE:
            self.dashboard.tell(f"{outcome.status.capitalize()}: {outcome.summary}", warn=True)
        elif outcome.effect in (Effect.READ, Effect.FETCH):
            await self.read(current.view.title, self._fields(outcome.result))
        else:
            self.dashboard.tell(f"{outcome.summary} ctrl+z undoes it." if outcome.can_be_undone else outcome.summary)

    def _fields(self, result: object) -> Fields:
        if not isinstance(result, dict):
            return [("", as_text(result))]
        fields = []
        for name, value in result.items():
            has_lines = isinstance(value, str) and "\n" in value
            fields.append((label(name), value if has_lines else cell(value, self.times.zone, LONGEST_FIELD)))
        return [field for field in fields if field[1]]
