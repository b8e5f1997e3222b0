"""Lists of subscriptions.

Many exported lists are not well-formed XML: their descriptions hold bare ampersands, quotes and tags, at which even a
recovering parser drops outlines. So each outline's attributes are picked out on their own.
"""

from __future__ import annotations

import html
import re

from .entries import Entry, Listing, check_number

LONGEST_OUTLINE = 20_000
"""Attributes are looked for among this many of its characters."""
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_OUTLINE = re.compile(r"<(?:\w+:)?outline\b", re.IGNORECASE)
# A value ends at the quote that is followed by another attribute or by the end of the tag.
_ATTRIBUTE = re.compile(
    r"""(?<![\w:-])(text|title|xmlurl|url|type)\s*=\s*(["'])(.{0,2000}?)\2(?=\s*[\w:-]+\s*=\s*["']|\s*/?>)""",
    re.IGNORECASE | re.DOTALL,
)


def read(text: str) -> Listing:
    head, *outlines = _OUTLINE.split(_COMMENT.sub("", text))
    check_number(len(outlines))
    entries = []
    for outline in outlines:
        attributes = _ATTRIBUTE.findall(outline[:LONGEST_OUTLINE])
        fields = {name.lower(): _unescaped(value) for name, _, value in reversed(attributes)}
        if url := fields.get("xmlurl") or (fields.get("url") if fields.get("type") in ("rss", "atom") else ""):
            entries.append(Entry.tidied(fields.get("text") or fields.get("title", ""), url))
    title = re.search(r"<title>([^<]*)", head)
    cut_short = not re.search(r"(?i)</(?:\w+:)?(?:opml|body)", text)
    return Listing("opml", _unescaped(title[1]) if title else "", tuple(entries), cut_short)


def _unescaped(value: str) -> str:
    """Only whole entities: in an address, `&copy=1` is a parameter."""
    return re.sub(r"&#?\w{1,32};", lambda entity: html.unescape(entity[0]), value).strip()
