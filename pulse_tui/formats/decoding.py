"""Bytes to text, however it was saved."""

from __future__ import annotations

from dataclasses import dataclass

import webencodings
from rs_chardet import detect_rs_enc_name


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
