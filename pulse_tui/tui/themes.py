"""One accent colour, amber for waiting and red for failure."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

if TYPE_CHECKING:
    from pulse_tui.tui.shell import Shell


_MUTED = ("text-muted", "text-disabled", "foreground-muted")
"""Textual's own shades for these are too faint to read."""

DARK = Theme(
    "pulse-dark",
    primary="#5fb3c4",
    accent="#5fb3c4",
    success="#7fb88a",
    warning="#e0a745",
    error="#e5646c",
    foreground="#d8dee4",
    background="#14171c",
    surface="#1f242c",
    panel="#2b313b",
    variables=dict.fromkeys(_MUTED, "#9ba4ae") | {"input-selection-background": "#2c505a"},
)
LIGHT = Theme(
    "pulse-light",
    primary="#147792",
    accent="#147792",
    success="#2f8f45",
    warning="#c77700",
    error="#e0303d",
    foreground="#22272e",
    background="#fbfbf9",
    surface="#ecece7",
    panel="#d9dad4",
    dark=False,
    variables=dict.fromkeys(_MUTED, "#555d66") | {"input-selection-background": "#b9dae2"},
)


def _ansi(theme: Theme) -> TerminalTheme:
    """Diffs are drawn in the terminal's red and green, for which Textual's own shades are too faint."""
    colours = theme.to_color_system().generate()
    back, text, red, green = (
        Color.parse(colours[name]).rgb for name in ("background", "foreground", "text-error", "text-success")
    )
    return TerminalTheme(back, text, [text, red, green, text, text, text, text, text])


def install(app: Shell) -> None:
    for theme in (DARK, LIGHT):
        app.register_theme(theme)
    app.ansi_theme_dark = _ansi(DARK)
    app.ansi_theme_light = _ansi(LIGHT)
    app.theme = DARK.name


def use(app: Shell, wanted: str) -> None:
    app.theme = wanted if wanted in app.available_themes else DARK.name
    if app.theme != wanted:
        app.tell(f"There is no theme '{wanted}'. /theme lists them.", warn=True)
