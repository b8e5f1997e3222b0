"""Text from outside: decoding it, and keeping it from acting on a terminal."""

from __future__ import annotations

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Controls, direction changes, line separators, lone surrogates and characters of no width.
_UNSEEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    r"\ud800-\udfff\U000e0000-\U000e007f]"
)
_LETTER_RUN = re.compile(rb"[\x80-\xff]{3,}")


def encoding_of(data: bytes) -> str | None:
    """The encoding that a file was most likely saved in; None if it is not text."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:4096]
    if b"\0" in head:
        even, odd = head[::2].count(0), head[1::2].count(0)
        if max(even, odd) > len(head) * 0.3 and min(even, odd) <= len(head) * 0.02:
            return "utf-16-le" if odd > even else "utf-16-be"
        return None
    try:
        codecs.getincrementaldecoder("utf-8")().decode(data, final=len(data) < 4096)
    except UnicodeDecodeError:
        return _legacy_encoding(data)
    return "utf-8"


def _legacy_encoding(data: bytes) -> str:
    # Lone accented letters among ASCII are too little for a detector, and nearly always Western.
    if not _LETTER_RUN.search(data):
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(data[:200_000]).best()
    return best.encoding if best else "cp1252"


def decode(data: bytes) -> str | None:
    """A file's text with plain line ends, however it was saved; None if it is not text."""
    encoding = encoding_of(data)
    if encoding is None:
        return None
    return data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")


def well_formed(text: str) -> str:
    """Replace lone surrogates, which neither SQLite nor JSON over HTTP can carry."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def visible(text: str) -> str:
    """Spell out every character that could move the cursor, reorder the line or hide."""
    return _UNSEEN.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text)


def one_line(text: str, width: int = 200) -> str:
    line = " ".join(text[: width * 8].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def file_size(size: float) -> str:
    for unit, step in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= step:
            return f"{size / step:.1f}".removesuffix(".0") + f" {unit}"
    return f"{size:.0f} bytes"


def dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}".removesuffix(".00")


def excerpt(text: str, limit: int, gap: str = "…") -> str:
    """The start and the end, where a command's error usually is."""
    return text if len(text) <= limit else f"{text[: limit * 3 // 4]}\n{gap}\n{text[-(limit // 4) :]}"


def estimate_tokens(text: str) -> int:
    """For limits and for providers that report no usage; one token is about four bytes."""
    return (len(text.encode(errors="replace")) + 3) // 4
