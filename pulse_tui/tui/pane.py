"""What the dashboard's panes have in common."""

from __future__ import annotations

from collections.abc import Awaitable
from typing import TYPE_CHECKING, ClassVar, cast

from textual.containers import Vertical
from textual.content import Content

from pulse_tui.core.text import visible

if TYPE_CHECKING:
    from pulse_tui.kernel.pulse import Pulse
    from pulse_tui.tui.app import Dashboard

GOOD, WAITING, BAD, DIM = "$text-success", "$text-warning", "$text-error", "$foreground 60%"
_COLOURS = {
    **dict.fromkeys(("done", "ok", "quiet", "active"), GOOD),
    **dict.fromkeys(("pending", "approved", "running", "waiting", "retrying", "degraded", "missed"), WAITING),
    **dict.fromkeys(("warning", "unchecked", "corrected", "interrupted", "skipped", "inbox", "paused"), WAITING),
    **dict.fromkeys(("failed", "unknown", "resting", "needs you", "handed_over"), BAD),
}


def literal(text: object, style: str = "") -> Content:
    """The only way in which stored text reaches the screen: never as markup, never as an escape."""
    return Content.styled(visible(str(text)).expandtabs(4), style)


def colour_of(state: str) -> str:
    return _COLOURS.get(state, DIM)


def state_word(state: str) -> Content:
    return literal(state, colour_of(state))


class Pane(Vertical):
    watches: ClassVar[frozenset[str]] = frozenset()
    """The subjects of the events after which it reloads. 'clock' comes twice a minute."""
    hints: tuple[tuple[str, str], ...] = ()
    """Up to five keys for the footer, while the focus is in it."""

    @property
    def dashboard(self) -> Dashboard:
        return cast("Dashboard", self.app)

    @property
    def pulse(self) -> Pulse:
        return self.dashboard.pulse

    async def reload(self) -> None:
        """Read what it shows from the database again."""

    @property
    def is_in_use(self) -> bool:
        """False while it waits behind another tab, when reloading it would be wasted."""
        return True

    def take_focus(self) -> None:
        self.query("OptionList").first().focus()

    def attempt(self, work: Awaitable[object]) -> None:
        self.dashboard.attempt(work)
