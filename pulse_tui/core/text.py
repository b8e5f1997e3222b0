"""Text from outside: decoding it, and keeping it from acting on a terminal."""

from __future__ import annotations

import re
from dataclasses import dataclass

import webencodings
from rs_chardet import detect_rs_enc_name

# Controls, direction changes, line separators, lone surrogates and characters of no width.
_UNSEEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    r"\ud800-\udfff\U000e0000-\U000e007f]"
)


@dataclass(frozen=True)
class Decoded:
    text: str
    """With plain line ends."""
    encoding: str
    """As browsers name it, such as windows-1252."""
    codec: str
    """Python's name for the same, to write the text back with."""
    is_guess: bool

    @property
    def is_binary(self) -> bool:
        return "\0" in self.text[:4096]

    @property
    def caveat(self) -> str:
        """A sentence for whoever reads the text, or nothing if its encoding is certain."""
        return f"It was read as {self.encoding}, which is a guess." if self.is_guess else ""


def bytes_to_text(data: bytes, declared: str | None = None) -> Decoded:
    """As a browser does it: by a byte-order mark, or else by the `declared` encoding, or else by detection."""
    known = webencodings.lookup(declared or "")
    encoding = known or webencodings.lookup(detect_rs_enc_name(data))
    # Browsers read GBK as its superset, and webencodings does not.
    text, taken = webencodings.decode(data, "gb18030" if encoding.name == "gbk" else encoding)
    # Bytes are hardly ever valid UTF-8 by accident, and UTF-16 is taken only for its mark.
    is_guess = not known and not taken.name.startswith("utf")
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), taken.name, taken.codec_info.name, is_guess)


def decode(data: bytes) -> str | None:
    """A file's text with plain line ends, however it was saved; None if it is not text."""
    decoded = bytes_to_text(data)
    return None if decoded.is_binary else decoded.text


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
