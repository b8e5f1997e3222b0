"""One accent colour, amber for waiting and red for failure."""

from textual.theme import Theme

DARK = Theme(
    "pulse-dark",
    primary="#5fb3c4",
    accent="#5fb3c4",
    success="#7fb88a",
    warning="#e0a745",
    error="#e5646c",
    foreground="#d8dee4",
    background="#14171c",
    surface="#1b1f26",
    panel="#2b313b",
)
LIGHT = Theme(
    "pulse-light",
    primary="#16708a",
    accent="#16708a",
    success="#2f7a3f",
    warning="#a86a00",
    error="#c02f3a",
    foreground="#22272e",
    background="#fbfbf9",
    surface="#f0f0ec",
    panel="#d9dad4",
    dark=False,
)
