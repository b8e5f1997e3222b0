"""Bytes and headers as text, when the sender's program may have named the wrong character set or none."""

from __future__ import annotations

import binascii
import re
from contextlib import suppress
from itertools import groupby

from pulse_tui.sdk import decode, well_formed

# Programs label mail with the narrow standard and then use the vendor's wider one.
_WIDER = {
    "gb18030": ("gb2312", "gbk", "x-gbk", "cp936", "gb_2312-80"),
    "cp949": ("ks_c_5601-1987", "ks_c_5601", "euc-kr", "windows-949"),
    "cp932": ("shift_jis", "shift-jis", "sjis", "x-sjis", "windows-31j"),
    "cp950": ("big5",),
    "cp1252": ("iso-8859-1", "latin1"),
    "cp874": ("windows-874", "tis-620"),
    "iso-8859-8": ("iso-8859-8-i",),
    "iso2022_jp_ext": ("iso-2022-jp",),
    "utf-7": ("unicode-1-1-utf-7",),
}
_CODECS = {label: codec for codec, labels in _WIDER.items() for label in labels}
_NO_CHARSETS = re.compile("escape|punycode|idna")
"""Python has codecs of these names, and some take quadratic time."""
_WORD = r"=\?([^?\s]+)\?([bq])\?([^?]*+(?:\?(?!=)[^?]*+){0,3})\?="
_WORDS = re.compile(rf"{_WORD}(?:\s*{_WORD})*", re.IGNORECASE)


def text_of(data: bytes, label: str | None) -> str:
    label = (label or "").strip("\"' ").lower().partition("*")[0]
    codec = "" if _NO_CHARSETS.search(label) else _CODECS.get(label, label)
    if label in ("", "us-ascii") and re.search(rb"\x1b\$[@B]", data):
        codec = "iso2022_jp_ext"
    # Bytes above ASCII are almost never valid UTF-8 by accident.
    for each in (codec, "utf-8") if data.isascii() or codec.startswith("utf") else ("utf-8", codec):
        with suppress(LookupError, ValueError):
            return well_formed(data.decode(each)).removeprefix("\ufeff")
    with suppress(LookupError, ValueError):
        mended = data.decode(codec, "replace")
        if mended.count("\ufffd") * 4 < sum(not each.isascii() for each in mended) or data.isascii():
            return mended
    return decode(data) or data.decode(errors="replace")


def header_text(raw: str) -> str:
    """Encoded words decoded, on one line."""
    return " ".join(_WORDS.sub(lambda run: _decoded(run[0]), raw).split())


def _decoded(run: str) -> str:
    pieces = []
    try:
        # Neighbours are joined first, since some programs split a character between two words.
        for label, words in groupby(re.findall(_WORD, run, re.IGNORECASE), key=lambda word: word[0].lower()):
            pieces.append(text_of(b"".join(_bytes(kind, text.encode()) for _, kind, text in words), label))
    except binascii.Error:
        return run
    return "".join(pieces)


def _bytes(kind: str, text: bytes) -> bytes:
    return binascii.a2b_qp(text, header=True) if kind in "qQ" else binascii.a2b_base64(text + b"==")
