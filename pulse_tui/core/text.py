"""Text for people: counts, sizes and excerpts, and keeping outside text from acting on a terminal."""

from __future__ import annotations

import re

# Controls, direction changes, line separators, lone surrogates and characters of no width.
_UNSEEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    r"\ud800-\udfff\U000e0000-\U000e007f]"
)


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
