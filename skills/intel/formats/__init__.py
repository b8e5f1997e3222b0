"""Reading what a source holds, known by its content and never by its name."""

from __future__ import annotations

from pathlib import Path

from pulse_tui.sdk import BadInput, NotFound, PulseError, file_size

from . import feeds, markup, opml, pages
from .entries import Entry, Listing, link, text_of

__all__ = ["Entry", "Listing", "link", "parse", "parse_file"]

LARGEST_FILE = 5_000_000


def parse(data: bytes, url: str = "", charset: str | None = None) -> Listing:
    """A feed, an OPML list, GitHub Trending or any other page. Raises PulseError for the rest."""
    text = text_of(data, charset)
    if text.startswith("{"):
        return feeds.from_json(text, url)
    match markup.root_of(text)[0]:
        case "opml":
            return opml.read(text)
        case "rss" | "feed" | "entry" | "rdf" | "channel":
            return feeds.from_xml(text, url)
        case _ if "<" in text:
            return pages.read(text, url)
    raise PulseError(
        "It is not a feed." if text else "It is empty.", "Give the address of the site's RSS or Atom feed."
    )


def parse_file(path: Path) -> Listing:
    """Raises BadInput, since the wrong file was named."""
    if not path.is_file():
        raise NotFound("There is no such file.", "A web address starts with https://.")
    if path.stat().st_size > LARGEST_FILE:
        raise BadInput(
            f"It is larger than the limit of {file_size(LARGEST_FILE)}.", "Split it, or give a smaller file."
        )
    try:
        listing = parse(path.read_bytes())
    except PulseError as error:
        raise BadInput(error.message, error.hint) from error
    if listing.kind == "page":
        raise BadInput("It is not a feed, an OPML list or GitHub Trending.", "Give one of those.")
    return listing
