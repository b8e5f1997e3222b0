"""The Activity screen: the live event log, one run's trace, and spending."""

from __future__ import annotations

from datetime import timedelta

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, Sparkline, Static

from pulse_tui.actions.describing import fields_of
from pulse_tui.core.clock import start_of_day
from pulse_tui.core.events import Event
from pulse_tui.core.text import dollars
from pulse_tui.llm.ledger import Spend
from pulse_tui.tui.list_pane import ListPane
from pulse_tui.tui.pane import Pane
from pulse_tui.tui.rows import Row, Rows
from pulse_tui.tui.search_box import SearchBox
from pulse_tui.tui.text import DIM, colour_of, literal
from pulse_tui.tui.trace import trace_fields

DAYS = 14
MOST_SHOWN = 200


class ActivityView(ListPane[int]):
    watches = frozenset({"*"})
    hints = {"enter": "trace", "/": "filter", "f1": "help"}
    BINDINGS = [("slash", "filter", "")]

    def __init__(self) -> None:
        empty = "No event matches. Everything that Pulse does appears here."
        super().__init__(Rows("Time", "Event", "Details", empty=empty, title="Events"), id="activity")
        self._filter = SearchBox("Filter, such as: action failed, or run=3", {"enter": "to the list", "f1": "help"})
        self._events: dict[int, Event] = {}

    def compose(self) -> ComposeResult:
        yield self._filter
        yield self.rows
        yield Spending(classes="framed")

    async def reload(self) -> None:
        events = await self.pulse.events.matching(self._filter.value.split(), MOST_SHOWN)
        self._events = {event.id: event for event in events}
        self.rows.show({event.id: self._row(event) for event in events}, follow=True)

    def _row(self, event: Event) -> Row:
        times = self.times
        local = event.time.astimezone(times.zone)
        is_today = local >= start_of_day(times.now, times.zone)
        when = literal(f"{local:%T}" if is_today else times.short(local), DIM)
        return when, literal(event.kind, colour_of(event.verb, "")), event.details

    def action_filter(self) -> None:
        self._filter.focus()

    @on(Input.Changed)
    async def _filtered(self) -> None:
        await self.reload()

    @on(Input.Submitted)
    def _back_to_list(self) -> None:
        self.take_focus()

    async def open(self, key: int) -> None:
        event = self._events[key]
        if isinstance(run := event.data.get("run"), int):
            await self.read(f"Run {run}", await trace_fields(self.pulse, run))
        elif event.subject == "action":
            action = await self.pulse.actions.get(event.data["action"])
            outcome = (action.state.capitalize(), action.summary)
            await self.read(event.kind, [*fields_of(action, self.times.now), outcome])
        else:
            data = [(name.capitalize(), str(value)) for name, value in event.data.items()]
            await self.read(event.kind, [("Time", self.times.whole(event.time)), *data])


class Spending(Pane):
    watches = frozenset({"model", "clock"})

    def compose(self) -> ComposeResult:
        yield Sparkline([], summary_function=max)
        yield Static()

    async def reload(self) -> None:
        zone = self.times.zone
        first = start_of_day(self.times.now, zone) - timedelta(days=DAYS - 1)
        by_day = await self.pulse.ledger.breakdown("day", first, zone)
        days = [by_day.get(f"{first + timedelta(days=n):%F}", Spend()).usd for n in range(DAYS)]
        chart = self.query_one(Sparkline)
        caption = self.query_one(Static)
        chart.data = days
        chart.display = any(days)
        self.border_title = f"Spend by day: {dollars(sum(days))} in {DAYS} days"
        figures = f"{first:%d %b} to today; highest {dollars(max(days))}, today {dollars(days[-1])}"
        caption.update(literal(figures if any(days) else "Paid model requests are charted here.", DIM))
