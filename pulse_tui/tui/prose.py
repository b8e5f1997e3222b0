"""A reply as one widget. Textual's own Markdown makes a widget of each block, and styling those stalls the loop."""

from __future__ import annotations

import functools
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.theme import Theme
from textual.color import Color
from textual.geometry import Region, Size
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from pulse_tui.formats.markdown import Prose, blocks_of

_PLAIN = ("list", "item.number", "block_quote", "link", "table.border", "hr")
_BOLD = ("table.header", *(f"h{level}" for level in range(1, 7)))


@functools.lru_cache(maxsize=4)
def _console(accent: str) -> Console:
    styles = dict.fromkeys(_PLAIN, "none") | dict.fromkeys(_BOLD, "bold") | {"code": accent, "link_url": accent}
    return Console(theme=Theme({f"markdown.{name}": style for name, style in styles.items()}), color_system="truecolor")


@functools.lru_cache(maxsize=256)
def _drawn(block: str, width: int, accent: str, dark: bool) -> list[list[Segment]]:
    """Only the last block of a streaming reply changes, and the stored reply has the same ones. They are not kept as
    strips, each of which has seven caches for the garbage collector to search."""
    console = _console(accent)
    prose = Prose(block, "github-dark" if dark else "sas")
    drawn = console.render_lines(prose, console.options.update(width=width), pad=False)
    filled = [at for at, line in enumerate(drawn) if any(map(_shows, line))]
    return drawn[filled[0] : filled[-1] + 1] if filled else []


def _shows(segment: Segment) -> bool:
    return bool(segment.text.strip() or (segment.style and segment.style.bgcolor))


class _Frame(NamedTuple):
    """What all lines of one drawing share. Textual works each of these out anew whenever it is asked."""

    width: int
    style: Style
    selection: Selection | None


class ProseView(Widget):
    def __init__(self, text: str = "") -> None:
        super().__init__()
        self._blocks = list(blocks_of(text))
        self._lines: list[list[Segment]] = []
        self._drawn_for: object = None
        self._frame = _Frame(0, Style(), None)

    def append(self, text: str) -> None:
        # A line that has only begun may yet turn out to belong to the block before it.
        self._blocks[-2:] = blocks_of("".join(self._blocks[-2:]) + text)
        self._drawn_for = None
        if resized := len(self._lines_for(self.size.width)) != self.size.height:
            self.clear_cached_dimensions()
        self.refresh(layout=resized)

    def _lines_for(self, width: int) -> list[list[Segment]]:
        look = (max(width, 8), Color.parse(self.app.theme_variables["text-accent"]).hex6, self.app.current_theme.dark)
        if look != self._drawn_for:
            blocks = filter(None, (_drawn(block, *look) for block in self._blocks))
            self._drawn_for = look
            self._lines = [line for lines in blocks for line in ([], *lines)][1:]
        return self._lines

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines_for(width))

    def render_lines(self, crop: Region) -> list[Strip]:
        """Textual would keep every line that was ever in view, even after the widget has gone."""
        if self.size:  # one that was just removed may be drawn once more
            self._frame = _Frame(self.size.width, self.rich_style, self.text_selection)
            self._lines_for(self._frame.width)
        lines = super().render_lines(crop)
        self._styles_cache.clear()
        return lines

    def render_line(self, y: int) -> Strip:
        width, style, selection = self._frame
        padded = Segment.adjust_line_length(self._lines[y] if y < len(self._lines) else [], width)
        line = Strip(Segment.apply_style(padded, style), width)
        if span := selection and selection.get_span(y):
            line = _highlighted(line, *span, self.screen.get_component_rich_style("screen--selection"))
        return line.apply_offsets(0, y)

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        return selection.extract("\n".join(Strip(line).text.rstrip() for line in self._lines)), "\n"

    def selection_updated(self, selection: Selection | None) -> None:
        self.refresh()


def _highlighted(line: Strip, start: int, end: int, style: Style) -> Strip:
    """`start` and `end` count characters, and an `end` of -1 is the line's."""
    edges = [cell_len(line.text[:at]) for at in (start, len(line.text) if end == -1 else end)]
    chosen = Segment.apply_style(line.crop(*edges), post_style=Style(bgcolor=style.bgcolor))
    return Strip.join([line.crop(0, edges[0]), Strip(chosen), line.crop(edges[1])])
