"""The Patrols screen: what is scheduled, and what each run did."""

from __future__ import annotations

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import OptionList

from pulse_tui.core.cells import cell
from pulse_tui.core.text import one_line
from pulse_tui.tui.activity import traced
from pulse_tui.tui.chat.upcoming import soon
from pulse_tui.tui.dialogs import Confirm, Reader, field_table
from pulse_tui.tui.pane import Pane, literal, state_word
from pulse_tui.tui.rows import Rows


class PatrolsView(Pane):
    watches = frozenset({"patrol", "patrols", "clock"})
    hints = (("e", "on/off"), ("r", "run"), ("x", "reset"), ("tab", "runs"), ("f1", "help"))
    BINDINGS = [
        Binding(key, f"do('{verb}')", show=False)
        for key, verb in (("e", "switch"), ("r", "run"), ("x", "reset"), ("delete", "remove"))
    ]

    def __init__(self) -> None:
        super().__init__(id="patrols")
        empty = "Nothing is scheduled. Press F2 and ask for a reminder or a watcher."
        self._patrols = Rows[str]("Name", "State", "Next", "What", "Schedule", empty=empty, title="Patrols")
        self._runs = Rows[int](
            "Started", "Outcome", "Missed", "Output", empty="It has not run yet. r runs it now.", title="Runs"
        )
        self._schedules: dict[str, str] = {}

    def compose(self) -> ComposeResult:
        yield self._patrols
        yield self._runs

    async def reload(self) -> None:
        now, zone, patrols = self.pulse.clock.now(), self.pulse.config().zone, await self.pulse.patrols.all()
        self._schedules = {each.name: f"{one_line(each.text)[:30]} · {each.schedule}" for each in patrols}
        self._patrols.show(
            {
                each.name: (
                    each.name,
                    state_word(each.state),
                    soon(each.next_run, now, zone),
                    one_line(each.text),
                    str(each.schedule),
                )
                for each in patrols
            }
        )
        await self._show_runs()

    async def _show_runs(self) -> None:
        runs = await self.pulse.patrol_history.latest(100, self._patrols.selected) if self._patrols.selected else []
        zone = self.pulse.config().zone
        rows = {
            each.id: (
                cell(each.started_at, zone),
                state_word(each.status),
                str(each.missed or ""),
                one_line(each.output),
            )
            for each in runs
        }
        self._runs.show(rows, follow=True)
        # In a narrow terminal their columns are out of sight.
        self._patrols.border_subtitle = literal(self._schedules.get(self._patrols.selected or "", ""))

    @on(OptionList.OptionHighlighted)
    async def _moved(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_list is self._patrols.options:
            await self._show_runs()

    @on(OptionList.OptionSelected)
    def _opened(self) -> None:
        if self._runs.selected:
            self.attempt(self._read(self._runs.selected))

    async def _read(self, row: int) -> None:
        run = await self.pulse.patrol_history.get(row)
        fields = [("Outcome", run.status), ("Due", cell(run.due, self.pulse.config().zone)), ("Output", run.output)]
        steps = await traced(self.pulse, run.run) if run.run else []
        await self.app.push_screen(Reader(run.patrol, field_table([*fields, *steps])))

    def action_do(self, verb: str) -> None:
        if self._patrols.selected:
            self.attempt(self._do(verb, self._patrols.selected))

    async def _do(self, verb: str, name: str) -> None:
        patrols = self.pulse.patrols
        if verb == "switch":
            await patrols.switch(name, not (await patrols.get(name)).enabled)
        elif verb == "run":
            await self.pulse.scheduler.run_now(name)
        elif verb == "reset":
            await patrols.reset(name)
        elif await self.app.push_screen_wait(Confirm(f"Remove {name}?", (await patrols.get(name)).text, "remove")):
            await patrols.remove(name)
