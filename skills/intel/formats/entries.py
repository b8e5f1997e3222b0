"""What every format is read into."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from urllib.parse import urljoin, urlsplit

from pulse_tui.sdk import PulseError, bytes_to_text, one_line, well_formed

MOST_ENTRIES = 10_000
LONGEST_TITLE = 500
LONGEST_TEXT = 1500
# A declaration that can be read as ASCII is not in UTF-16, though .NET programs often say so.
_DECLARATION = re.compile(rb"""(?i)<\?xml[^>]*encoding\s*=\s*["'](?!utf-16)([\w.:-]+)""")


@dataclass(frozen=True)
class Entry:
    title: str
    url: str = ""
    text: str = ""
    guid: str = ""
    dated: datetime | None = None

    @classmethod
    def tidied(cls, title: str, url: str, text: str = "", guid: str = "", dated: datetime | None = None) -> Entry:
        """A microblog's entries have no title, so their first words stand in."""
        text = one_line(well_formed(_trimmed(text)), LONGEST_TEXT)
        title = one_line(well_formed(_trimmed(title)), LONGEST_TITLE) or one_line(text, 100) or url or "(untitled)"
        return cls(title, url, text, well_formed(guid.strip()), dated)


@dataclass(frozen=True)
class Listing:
    kind: Literal["feed", "opml", "page"]
    """A page's entries are the feeds that it names."""
    title: str
    entries: tuple[Entry, ...]
    cut_short: bool = False


def check_number(entries: int) -> None:
    if entries > MOST_ENTRIES:
        raise PulseError(f"It has {entries:,} entries, and the limit is {MOST_ENTRIES:,}.")


def link(written: str, base: str) -> str:
    """Only a web address: a feed may hold javascript: or file: too."""
    with suppress(ValueError):
        url = urljoin(base or "https:", written.strip()) if written.strip() else ""
        if (parts := urlsplit(url)).scheme in ("http", "https") and parts.hostname:
            return well_formed(url).replace(" ", "%20")
    return ""


def text_of(data: bytes, charset: str | None) -> str:
    """The document's own declaration outranks its server's `charset`, which is often only the server's default."""
    declaration = _DECLARATION.search(data[:500])
    decoded = bytes_to_text(data, declaration[1].decode() if declaration else charset)
    if decoded.is_binary and not decoded.text.lstrip().startswith("<"):
        raise PulseError("It is not text.")
    return _trimmed(decoded.text)


def _trimmed(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff]", "", text).strip()
