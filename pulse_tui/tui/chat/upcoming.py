"""What runs next."""

from __future__ import annotations

from datetime import datetime, timedelta, tzinfo

from textual.app import ComposeResult

from pulse_tui.core.clock import spoken
from pulse_tui.core.durations import rough
from pulse_tui.core.text import one_line
from pulse_tui.tui.pane import Pane, state_word
from pulse_tui.tui.rows import Rows


def soon(moment: datetime | None, now: datetime, zone: tzinfo) -> str:
    if moment is None:
        return ""
    if moment - now < timedelta(hours=1):
        return f"in {rough(moment - now)}" if moment > now else "now"
    return f"{moment.astimezone(zone):%a %H:%M}" if moment - now < timedelta(days=6) else spoken(moment, now, zone)


class UpcomingPane(Pane):
    watches = frozenset({"patrol", "patrols", "clock"})

    def compose(self) -> ComposeResult:
        self.rows = Rows[str](empty="Nothing is scheduled. Ask for a reminder, or press F4 for patrols.", title="Next")
        self.rows.options.can_focus = False
        yield self.rows

    async def reload(self) -> None:
        now, zone, paused = self.pulse.clock.now(), self.pulse.config().zone, await self.pulse.patrols.paused()
        self.rows.show(
            {
                each.name: (
                    soon(each.next_run, now, zone),
                    state_word("paused" if paused and each.kind != "reminder" else each.state),
                    each.name if each.is_declared else one_line(each.text),
                )
                for each in await self.pulse.patrols.all()
                if each.enabled
            }
        )
