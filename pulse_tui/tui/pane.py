"""What the dashboard's panes have in common."""

from __future__ import annotations

from collections.abc import Awaitable, Mapping
from functools import cached_property
from typing import ClassVar, cast

from textual.containers import Vertical

from pulse_tui.app.times import Times
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.tui.shell import Shell


class Pane(Vertical):
    watches: ClassVar[frozenset[str]] = frozenset()
    """The subjects of the events after which it reloads. 'clock' comes twice a minute."""
    hints: Mapping[str, str] = {}
    """What each key does while the focus is in it. The footer has the first few, and the help all."""
    is_asking = False
    """Letters that were typed for a dialog before it opened must not act on the pane."""

    @property
    def dashboard(self) -> Shell:
        return cast(Shell, self.app)

    @property
    def pulse(self) -> Pulse:
        return self.dashboard.pulse

    @property
    def times(self) -> Times:
        return self.dashboard.times

    @cached_property
    def inner_panes(self) -> list[Pane]:
        """They never change, and finding them means a walk through every message of the conversation."""
        return list(self.query(Pane))

    @property
    def is_in_use(self) -> bool:
        """False while it waits behind another tab, when reloading it would be wasted."""
        return True

    async def reload(self) -> None:
        """Read what it shows from the database again."""

    def take_focus(self) -> None:
        self.query("OptionList").first().focus()

    def turn(self) -> None:
        """Its key was pressed while it was in sight. A screen with tabs goes to the next."""
        self.take_focus()

    def attempt(self, work: Awaitable[object]) -> None:
        self.dashboard.attempt(work)

    def attempt_asking(self, work: Awaitable[object]) -> None:
        """For work that opens a dialog. `is_asking` holds until it is over."""

        async def ask() -> None:
            try:
                await work
            finally:
                self.is_asking = False

        self.is_asking = True
        self.attempt(ask())
