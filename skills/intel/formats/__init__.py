"""Reading what a source holds, known by its content and never by its name."""

from __future__ import annotations

import re
from pathlib import Path

from pulse_tui.sdk import PulseError, file_size

from . import feeds, opml, pages
from .entries import Entry, Listing, link, text_of

__all__ = ["Entry", "Listing", "link", "parse", "parse_file"]

LARGEST_FILE = 5_000_000
_ROOT = re.compile(r"<(?:\w+:)?(opml|rss|feed|rdf|channel|html|body|!doctype\s+html)[\s>]", re.IGNORECASE)


def parse(data: bytes, url: str = "", charset: str | None = None) -> Listing:
    """A feed, an OPML list, GitHub Trending or any other page. Raises PulseError for the rest."""
    text = text_of(data, charset)
    if text.startswith("{"):
        return feeds.from_json(text, url)
    root = _ROOT.search(opml.without_comments(text[:100_000]))
    match root[1].lower() if root else "":
        case "opml":
            return opml.read(text)
        case "rss" | "feed" | "rdf" | "channel":
            return feeds.from_xml(text, url)
        case _ if "<" in text:
            return pages.read(text, url)
    raise PulseError("It is not a feed." if text else "It is empty.")


def parse_file(path: Path) -> Listing:
    if not path.is_file():
        raise PulseError("There is no such file.", "A web address starts with https://.")
    if path.stat().st_size > LARGEST_FILE:
        raise PulseError(f"It is larger than the limit of {file_size(LARGEST_FILE)}.")
    if (listing := parse(path.read_bytes())).kind == "page":
        raise PulseError("It is not a feed, an OPML list or GitHub Trending.")
    return listing
