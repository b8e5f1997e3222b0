"""Screens as plain text, in snapshots/. To accept a change, and then read it in `git diff`:

UPDATE_SNAPSHOTS=1 pytest tests/tui/test_snapshots.py
"""

import asyncio
import os
import re
from contextlib import suppress
from difflib import unified_diff
from pathlib import Path

from rich.cells import cell_len
from textual.geometry import Region

LEAST_CONTRAST = 4.5
"""WCAG's level AA for body text."""
UPDATING = bool(os.environ.get("UPDATE_SNAPSHOTS"))


class Album:
    """One file, with a picture for each step of a test."""

    def __init__(self, screen, name):
        self._screen, self._file = screen, Path(__file__).with_name("snapshots") / f"{name}.txt"
        parts = [] if UPDATING else re.split(r"(?m)^## (.*)\n", self._file.read_text("utf-8"))
        self._pictures = dict(zip(parts[1::2], parts[2::2], strict=True))

    async def after(self, keys, title):
        """Press the keys. The screen must come to look like its picture, and be readable."""
        await self._screen.press(*keys.split())
        if UPDATING:
            await self._redraw(title)
        with suppress(AssertionError):  # the comparison below says more
            await self._screen.until(lambda: self._picture() == self._pictures[title])
        wanted, shown = self._pictures[title].splitlines(), self._picture().splitlines()
        difference = "\n".join(unified_diff(wanted, shown, title, "now", lineterm=""))
        assert not difference, f"UPDATE_SNAPSHOTS=1 accepts this change:\n{difference}"
        assert {cell_len(strip.text) for strip in self._screen.strips} == {self._screen.app.size.width}
        assert not (faint := faint_words(self._foreground())), f"Too faint in {title}: {faint}"

    async def _redraw(self, title):
        while self._pictures.get(title) != self._picture():
            self._pictures[title] = self._picture()
            await asyncio.sleep(1.5)
        self._file.write_text("".join(f"## {name}\n{each}" for name, each in self._pictures.items()), "utf-8")

    def _foreground(self):
        """The open dialog without the dimmed screen behind it, or else all of the screen."""
        boxes = self._screen.app.screen.query(".dialog, CommandPalette > Vertical")
        box = boxes.first().region if boxes else Region(0, 0, *self._screen.app.size)
        return [strip.crop(box.x, box.right) for strip in self._screen.strips[box.y : box.bottom]]

    def _picture(self):
        lines = "\n".join(strip.text.rstrip() for strip in self._foreground())
        return lines.strip("\n") + "\n"


def faint_words(strips):
    words = (each for strip in strips for each in strip if re.search(r"\w", each.text))
    return [(each.text, ratio) for each in words if (ratio := _contrast(each.style)) < LEAST_CONTRAST]


def _contrast(style):
    darker, lighter = sorted(_luminance(colour.get_truecolor()) for colour in (style.color, style.bgcolor))
    return round((lighter + 0.05) / (darker + 0.05), 2)


def _luminance(colour):
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in colour.normalized
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
