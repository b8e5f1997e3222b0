"""What every format is read into."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from urllib.parse import urljoin, urlsplit

from pulse_tui.sdk import PulseError, decode, one_line, well_formed

MOST_ENTRIES = 10_000
LONGEST_TITLE = 500
LONGEST_TEXT = 1500
_DECLARATION = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)""")
# What publishers mean by these names is the larger set that browsers read them as.
_SUPERSETS = {"iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}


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
    """Valid UTF-8 is hardly ever an accident, so it outranks a declaration, which is often stale."""
    declared = _DECLARATION.search(data[:500])
    names = ["" if data.isascii() else "utf-8", declared[1].decode() if declared else "", charset or ""]
    wide = b"\0" in data[:8] or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for name in () if wide else names:
        with suppress(LookupError, ValueError):
            if not (encoding := codecs.lookup(name).name).startswith(("utf-16", "utf-32")):
                return _trimmed(data.decode(_SUPERSETS.get(encoding, encoding)))
    if (text := _mostly_utf8(data) or decode(data)) is None:
        raise PulseError("It is not text.")
    return _trimmed(text)


def _mostly_utf8(data: bytes) -> str:
    """A summary cut in the middle of a character should not garble the whole feed."""
    text = data.decode(errors="replace")
    return text if text.count("\ufffd") * 5 < len(text) - len(text.encode("ascii", "ignore")) else ""


def _trimmed(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff]", "", text).strip()
