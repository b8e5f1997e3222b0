"""A reply's Markdown, for Rich to draw. HTML stays text, and a link shows where it leads."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Heading, Markdown

from pulse_tui.core.text import visible

# An entity could spell a character that reorders the line, and a link's definition would be shown nowhere.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"]).disable(["entity", "reference"])
_OUTLINER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference"])


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class Prose(Markdown):
    elements = Markdown.elements | {"heading_open": _Heading}

    def __init__(self, text: str, code_theme: str = "monokai") -> None:
        vars(self).update(vars(_empty(code_theme)))
        self.parsed = parse_markdown(text)


@functools.cache
def _empty(code_theme: str) -> Markdown:
    """Rich builds a parser for each one, which takes as long as drawing a paragraph."""
    return Markdown("", code_theme, hyperlinks=False)


def parse_markdown(text: str) -> list[Token]:
    return _PARSER.parse(visible(text))


def blocks_of(text: str) -> Iterator[str]:
    """Paragraphs, lists, tables and the like. Put together again, they are the whole text."""
    lines = text.split("\n")
    start = 0
    for token in _OUTLINER.parse(text.replace("\r", " ")):
        if token.level == 0 and token.map and token.map[0] > start:
            yield "\n".join(lines[start : token.map[0]]) + "\n"
            start = token.map[0]
    yield "\n".join(lines[start:])


def without_markup(text: str) -> str:
    """Its words, as one line."""
    blocks = ("".join(map(_words_of, token.children or ())) for token in _PARSER.parse(text))
    return " ".join(filter(None, blocks))


def _words_of(token: Token) -> str:
    return " " if token.type in ("softbreak", "hardbreak") else token.content
