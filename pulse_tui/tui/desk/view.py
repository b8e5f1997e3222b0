"""The Desk's parts put together: a side list, the chosen view's rows, the selected row's page, and the keys."""

from __future__ import annotations

import asyncio
from datetime import timedelta
from string import ascii_lowercase

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from pulse_tui.actions.records import Status
from pulse_tui.app.listing import Listing
from pulse_tui.core.effects import Effect
from pulse_tui.core.errors import explain
from pulse_tui.core.messages import JsonObject
from pulse_tui.formats.cells import label
from pulse_tui.packs.desk import DeskView, form_for, verb_of, views_of
from pulse_tui.packs.discovery import Found
from pulse_tui.packs.pages import page_of
from pulse_tui.sdk.views import FILTER_KEY, Page, ViewAction
from pulse_tui.tui.desk.acting import act, keys_of, tell_outcome
from pulse_tui.tui.desk.chart import Bars
from pulse_tui.tui.desk.detail import Detail, PageReader
from pulse_tui.tui.desk.lines import Lines
from pulse_tui.tui.desk.rows_pane import RowsPane
from pulse_tui.tui.desk.side_list import SideList
from pulse_tui.tui.key_bar import KeyBar
from pulse_tui.tui.pane import Pane
from pulse_tui.tui.postponed import Postponed

PAUSE_SECONDS = 0.06
"""A key that is held down loads no page and no view until it is let go."""


class Desk(Pane):
    """After the views of the packs in use comes one that lists the dormant packs."""

    watches = frozenset({"patrol", "action", "pack", "memory", "clock"})
    # All with priority, so that a letter never overtakes a move of the selection, or the opening of the filter.
    BINDINGS = [
        Binding("left", "sideways(-1)", priority=True),
        Binding("right", "sideways(1)", priority=True),
        Binding("enter", "enter", priority=True),
        Binding("escape", "back", priority=True),
        Binding("slash", "type_filter", priority=True),
        Binding("question_mark", "ask_about", priority=True),
        *(Binding(key, f"press('{key}')", priority=True) for key in f"123456789{ascii_lowercase}<>."),
    ]

    def __init__(self) -> None:
        super().__init__(id="desk")
        self._views: list[DeskView] = []
        self._dormant: list[Found] = []
        self._oldest_wanted = 0
        """A load that started before this one is of another view, or older than what is shown."""
        self._page_soon = Postponed(self, PAUSE_SECONDS, self._show_page)
        self._load_soon = Postponed(self, PAUSE_SECONDS, self._load)

    def compose(self) -> ComposeResult:
        self._side = SideList(self._view_chosen)
        self._chart = Bars()
        self._rows = RowsPane(self._moved, self._week_turned, self.times)
        self._detail = Detail(self.times)
        self._key_bar = KeyBar(self.action_press)
        with Horizontal(id="desk-panes"):
            yield self._side
            with Vertical(id="desk-view"):
                yield Vertical(self._chart, self._rows, id="desk-list")
                yield self._detail
        yield self._key_bar

    @property
    def _current(self) -> DeskView | None:
        """None while the dormant packs are listed."""
        return self._views[self._side.at] if self._side.at < len(self._views) else None

    @property
    def _is_reading(self) -> bool:
        return self.has_class("reading")

    async def reload(self) -> None:
        """The rows come in the background, so that a slow view holds up nothing else."""
        views = views_of(await self.pulse.packs.awake(), self.pulse.gate)
        self._dormant = await self.pulse.packs.dormant()
        last = {each.name for each in self.pulse.packs.usable() if each.is_always_awake}
        views.sort(key=lambda each: (each.skill.name in last, each.section))
        places = [each.key for each in views] + ([None] if self._dormant else [])
        before = self._current.key if self._current else None
        stays = bool(self._side.number_of_views) and before in places
        self._views = views
        self._side.show(views, places.index(before) if stays else 0, has_dormant=bool(self._dormant))
        if stays:
            self._load_soon.start()
        else:
            self._view_chosen()

    def _view_chosen(self) -> None:
        had_focus = self.has_focus_within and not self._side.has_focus
        self._rows.turn_to(self._current)
        self._chart.show(None, self.times)
        self.set_class(self._rows.is_week, "week")
        if had_focus:
            self.take_focus()
        self._load_afresh()

    def _week_turned(self) -> None:
        self._rows.clear()
        self._load_afresh()

    def _load_afresh(self) -> None:
        self._load_soon.start()
        self._oldest_wanted = self._load_soon.starts

    async def _load(self) -> None:
        start = self._load_soon.starts
        current = self._current
        chart = None
        try:
            if current:
                rows = await current.rows(self._rows.week.day)
                chart = await current.chart()
                empty = current.view.empty or "Nothing here yet."
            else:
                rows = [{"id": each.key, "name": each.name, "for": each.description} for each in self._dormant]
                empty = "No pack has a view."
            listing = await asyncio.to_thread(Listing, rows, current.view.filters if current else (), self.times)
        except Exception as error:  # a pack's own code
            listing = Listing([], (), self.times)
            empty = f"This view failed: {explain(error)}"
        if start >= self._oldest_wanted:
            self._oldest_wanted = start
            self._chart.show(chart, self.times)
            self._rows.show(listing, empty)
            self.set_class(not (listing.rows or self._rows.is_week), "bare")

    def _moved(self) -> None:
        if self._is_reading and self._rows.row is None:
            self._read(False)
        self._show_keys()
        self._page_soon.start()

    async def _show_page(self) -> None:
        start = self._page_soon.starts
        page = await self._page()
        if start == self._page_soon.starts:  # else a later move has overtaken this one
            self._detail.show(page, self.times)

    async def _page(self) -> Page | None:
        row = self._rows.row
        if row is None:
            day = self._rows.week.day
            return Page(f"{day:%A} {day.day} {day:%B}", body=self._rows.empty) if self._rows.is_week else None
        if self._current is None:
            return Page(row["name"], body=f"{row['for']}\n\nEnter starts using it.")
        try:
            return await self._current.page(row)
        except Exception as error:  # a pack's own code
            return Page("This cannot be shown", body=explain(error))

    def take_focus(self) -> None:
        self.screen.set_focus(self._detail if self._is_reading else self._rows.lines)

    def turn(self) -> None:
        self._side.choose((self._side.at + 1) % max(1, self._side.number_of_views))
        self.take_focus()

    def on_descendant_focus(self) -> None:
        self._show_keys()

    def _show_keys(self) -> None:
        """The view's own keys are in the bar, and the footer has those that every view shares."""
        current = self._current
        row = self._rows.row
        if self._is_reading:
            hints = {"esc": "back to the list", "?": "ask about this"}
        elif current is None:
            hints = {"enter": "start using it", "/": "filter"}
        elif row:
            opening = self._opening(current, row)
            hints = {"enter": verb_of(opening) if opening else "read", "/": "filter", "?": "ask about this"}
        else:
            hints = {"/": "filter"}
        if not self._is_reading:
            sideways = {"←→": "day"} if self._rows.is_week else {"←": "packs"}
            hints |= {"esc": "show all"} if self._rows.is_narrowed else sideways
        self.hints = hints | {"f1": "help"}
        self._key_bar.show_keys(keys_of(current) if current else {})
        self.dashboard.show_hints()

    def _opening(self, current: DeskView, row: JsonObject) -> ViewAction | None:
        """What Enter does, if that is more than giving the page more room."""
        return None if current.reader_of(row) else current.keys.get("enter")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """In the filter, keys are typed. With nothing to go back from, Esc leaves the Desk."""
        if action == "back":
            return self._is_reading or self._rows.is_narrowed
        return action == "enter" or not self._rows.box.has_focus

    def action_back(self) -> None:
        if not self._is_reading:
            self._rows.show_all()
        self._read(False)

    def action_type_filter(self) -> None:
        self._read(False)
        self._rows.start_typing()

    def action_sideways(self, step: int) -> None:
        week = self._rows.week
        if self._side.has_focus:
            if step > 0:
                self.take_focus()
        elif self._detail.has_focus:
            if step < 0:
                self._read(False)
        elif self._rows.is_week and (step > 0 or week.day.weekday()):
            week.go_to(week.day + timedelta(days=step))
        elif step < 0:
            self.screen.set_focus(self._side)
        elif self._rows.row:
            self.screen.set_focus(self._detail)

    @on(SideList.Clicked)
    def _to_the_rows(self) -> None:
        self._rows.stop_typing()
        self._read(False)

    @on(Lines.Opened)
    def action_enter(self) -> None:
        current = self._current
        row = self._rows.row
        if self._side.has_focus or self._rows.box.has_focus:
            self._to_the_rows()
        elif current and self._opening(current, row or {}):
            self.action_press("enter")
        elif current and row:
            self._read(not self._is_reading)
        elif row:
            self.attempt(self._wake(row))

    def _read(self, is_reading: bool) -> None:
        """The page takes the list's room too. The view's keys go on working."""
        self.set_class(is_reading, "reading")
        self._detail.show_whole(is_reading)
        if self.display:
            self.take_focus()
        self._show_keys()

    async def _wake(self, pack: JsonObject) -> None:
        await self.pulse.packs.load(pack["name"])
        await self.pulse.packs.wake(pack["id"])
        await self.reload()
        if own := [at for at, each in enumerate(self._views) if each.skill.name == pack["name"]]:
            self._side.choose(own[0])
        else:
            self.dashboard.tell(f"{pack['name']} has no view. Its patrols are now under Patrols (F4).")

    def action_ask_about(self) -> None:
        if (current := self._current) and (row := self._rows.row) and not self.is_asking:
            self.dashboard.ask_about(current.title_of(row), current.ref_of(row))

    def action_press(self, key: str) -> None:
        if (current := self._current) is None or self.is_asking:
            return
        row = self._rows.row
        action = current.keys.get(key)
        if key == FILTER_KEY and current.view.filters:
            self.attempt_asking(self._rows.choose_filter())
        elif key == "." and current.view.week:
            self._rows.week.go_to(self.times.now.astimezone(self.times.zone).date())
        elif key in ("<", ">") and current.view.week:
            self._rows.week.action_page(1 if key == ">" else -1)
        elif action and (row or not action.on_row):
            start = self.attempt_asking if form_for(action, row or {}) else self.attempt
            start(self._act(current, action, row or {}))

    async def _act(self, current: DeskView, action: ViewAction, row: JsonObject) -> None:
        day = self._rows.week.day
        begun = {"start": f"{day.day} {day:%b %Y} "} if current.view.week and not action.on_row else {}
        outcome = await act(self.dashboard, current, action, row, begun)
        if outcome is None:
            return
        if outcome.status is Status.DONE and outcome.effect in (Effect.READ, Effect.FETCH):
            await self.app.push_screen(PageReader(label(verb_of(action)), page_of(outcome.result, ""), self.times))
            return
        tell_outcome(self.dashboard, outcome)
        if self._current is None or self._current.key != current.key:
            return
        if action.on_row and not form_for(action, row):
            self._rows.let_go_of(row)
        elif not action.on_row and isinstance(outcome.result, dict):
            self._rows.select_when_shown(str(outcome.result.get("id")))
