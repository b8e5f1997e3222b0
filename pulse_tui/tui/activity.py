"""The Activity screen: the live event log, one run's trace, and spending."""

from __future__ import annotations

from datetime import timedelta
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import Input, OptionList, Sparkline, Static

from pulse_tui.actions.describing import fields_of
from pulse_tui.agent.trace import trace
from pulse_tui.core.clock import start_of_day
from pulse_tui.core.events import Event
from pulse_tui.core.text import dollars, excerpt
from pulse_tui.llm.ledger import Spend
from pulse_tui.tui.dialogs import Reader, field_table
from pulse_tui.tui.pane import DIM, Pane, colour_of, literal
from pulse_tui.tui.rows import Rows

if TYPE_CHECKING:
    from pulse_tui.kernel.pulse import Pulse

DAYS = 14
MOST_SHOWN = 200


async def traced(pulse: Pulse, run: int) -> list[tuple[str, str]]:
    zone = pulse.config().zone
    return [
        (
            f"{step.time.astimezone(zone):%T} {step.kind}",
            f"[{step.status}] " * bool(step.status) + excerpt(step.detail, 2000),
        )
        for step in await trace(pulse.db, run)
    ]


class ActivityView(Pane):
    watches = frozenset({"*"})
    hints = (("enter", "trace"), ("/", "filter"), ("esc", "chat"), ("f1", "help"))
    BINDINGS = [Binding("slash", "filter", show=False)]

    def __init__(self) -> None:
        super().__init__(id="activity")
        self._rows = Rows[int](empty="No event matches. Everything that Pulse does appears here.", title="Events")
        self._filter = Input(placeholder="Filter, such as: action failed, or run=3", compact=True)
        self._spend, self._chart = Vertical(id="spend", classes="framed"), Sparkline([], summary_function=max)
        self._axis = Static()
        self._events: dict[int, Event] = {}

    def compose(self) -> ComposeResult:
        yield self._rows
        yield self._filter
        with self._spend:
            yield self._chart
            yield self._axis

    async def reload(self) -> None:
        zone, events = (
            self.pulse.config().zone,
            await self.pulse.events.matching(self._filter.value.split(), MOST_SHOWN),
        )
        self._events = {event.id: event for event in events}
        rows = {
            each.id: (
                literal(f"{each.time.astimezone(zone):%d %b %T}", DIM),
                literal(each.kind, colour if (colour := colour_of(each.kind.partition(".")[2])) != DIM else ""),
                each.details,
            )
            for each in events
        }
        self._rows.show(rows, follow=True)
        first = start_of_day(self.pulse.clock.now(), zone) - timedelta(days=DAYS - 1)
        by_day = await self.pulse.ledger.breakdown("day", first, zone)
        self._chart.data = days = [by_day.get(f"{first + timedelta(days=n):%F}", Spend()).usd for n in range(DAYS)]
        self._spend.border_title = f"Spend by day: {dollars(sum(days))} in {DAYS} days"
        self._axis.update(
            literal(f"{first:%d %b} to today; highest {dollars(max(days))}, today {dollars(days[-1])}", DIM)
        )

    def action_filter(self) -> None:
        self._filter.focus()

    @on(Input.Changed)
    async def _filtered(self) -> None:
        await self.reload()

    @on(Input.Submitted)
    def _back_to_list(self) -> None:
        self._rows.options.focus()

    @on(OptionList.OptionSelected)
    def _opened(self) -> None:
        if event := self._events.get(self._rows.selected or 0):
            self.attempt(self._trace(event))

    async def _trace(self, event: Event) -> None:
        title, fields = event.kind, [(name, str(value)) for name, value in event.data.items()]
        if isinstance(run := event.data.get("run"), int):
            title, fields = f"Run {run}", await traced(self.pulse, run)
        elif event.subject == "action":
            action = await self.pulse.actions.get(event.data["action"])
            fields = [*fields_of(action, self.pulse.clock.now()), (action.status.capitalize(), action.summary)]
        await self.app.push_screen(Reader(title, field_table(fields)))
