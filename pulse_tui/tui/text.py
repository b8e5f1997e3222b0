"""Stored text on its way to the screen, and the colours that states take."""

from __future__ import annotations

from collections.abc import Iterable

from rich.table import Table
from rich.text import Text
from textual.content import Content
from textual.widgets import Static

from pulse_tui.core.text import visible

Fields = list[tuple[str, str]]

ACCENT = "$text-primary"
GOOD = "$text-success"
WAITING = "$text-warning"
BAD = "$text-error"
DIM = "$text-muted"
_COLOURS = {
    **dict.fromkeys(("done", "ok", "quiet", "active", "on"), GOOD),
    **dict.fromkeys(("pending", "approved", "running", "waiting", "retrying", "degraded", "missed"), WAITING),
    **dict.fromkeys(("warning", "unchecked", "corrected", "interrupted", "skipped", "inbox", "paused"), WAITING),
    **dict.fromkeys(("failed", "unknown", "resting", "needs you", "handed_over", "broken"), BAD),
}
_DIFF_COLOURS = {"+": "green", "-": "red"}


def literal(text: object, style: str = "") -> Content:
    """Never as markup, and never as an escape."""
    return Content.styled(visible(str(text)).expandtabs(4), style)


def show_text(widget: Static, text: Content) -> None:
    """Updating a widget has the whole screen laid out again, even if its text stays the same."""
    if not (isinstance(widget.content, Content) and widget.content.is_same(text)):
        widget.update(text)


def colour_of(state: str, otherwise: str = DIM) -> str:
    return _COLOURS.get(state, otherwise)


def state_word(state: str, otherwise: str = DIM) -> Content:
    return literal(state.replace("_", " "), colour_of(state, otherwise))


def field_table(fields: Iterable[tuple[str, str]]) -> Table:
    """Values wrap inside their own column, so that none can pass for another field."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True, max_width=20)
    table.add_column(overflow="fold")
    for name, value in fields:
        colours = _DIFF_COLOURS if name == "Change" else {}
        lines = [Text(line, colours.get(line[:1], "")) for line in visible(value).split("\n")]
        table.add_row(Text(visible(name)), Text("\n").join(lines))
    return table
