"""HTML as plain text."""

from __future__ import annotations

import logging
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

_UNSEEN = "//script|//style|//template|//head|//svg|//comment()"
_BLOCK = re.compile(r"article|aside|blockquote|[bht]r|d[dt]|div|footer|h[1-6]|header|li|main|nav|p|pre|section")
_TOO_DEEP = "[The rest is nested too deeply to be read.]"


@dataclass(frozen=True)
class Page:
    title: str
    text: str
    links: tuple[str, ...]


def parse_html(html: str) -> Any:
    """The root element. Tags that are never closed nest ever deeper, and without `huge_tree` 256 would end the page."""
    import lxml.html

    # As bytes in a stated encoding, since the text may still declare the one that it was decoded from.
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    root = lxml.html.document_fromstring(html.encode(errors="replace") + b"<p></p>", parser=parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        root.append(lxml.html.fragment_fromstring(f"<p>{_TOO_DEEP}</p>"))
    return root


def html_to_text(html: str) -> str:
    """Everything that a browser would show, a line for each block."""
    from lxml.etree import ParserError, iterwalk

    try:
        root = parse_html(html)
    except ParserError:
        return ""
    for element in root.xpath(_UNSEEN):
        if element.getparent() is not None:
            element.drop_tree()
    pieces = []
    open_pre_tags = 0
    for edge, element in iterwalk(root, events=("start", "end")):
        if element.tag == "pre":
            open_pre_tags += 1 if edge == "start" else -1
        if _BLOCK.fullmatch(str(element.tag)):
            pieces.append("\n")
        elif element.tag in ("td", "th"):
            pieces.append(" ")
        text = (element.text if edge == "start" else element.tail) or ""
        pieces.append(text if open_pre_tags else re.sub(r"\s+", " ", text))
    lines = (" ".join(line.split()) for line in "".join(pieces).splitlines())
    return "\n".join(filter(None, lines))


def read_page(html: str, url: str) -> Page:
    """The main text, without menus and advertisements where they can be told apart."""
    with warnings.catch_warnings(action="ignore"):  # it complains that SOCKS, which Pulse does not use, is missing
        import trafilatura
    logging.getLogger("trafilatura").setLevel(logging.CRITICAL)  # a page with no main text is no error

    if not (everything := html_to_text(html)):
        return Page("", "", ())
    root = parse_html(html)
    links = []
    for address in root.xpath("//a/@href"):
        with suppress(ValueError):
            links.append(urljoin(url, str(address).strip()))
    main = trafilatura.extract(html, url, output_format="markdown", include_links=True, favor_recall=True) or ""
    text = main if len(main) > min(400, len(everything) * 0.8) else everything
    return Page(" ".join((root.findtext(".//title") or "").split()), text, tuple(dict.fromkeys(links)))
