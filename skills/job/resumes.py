"""The text of a résumé, whatever it was written in."""

from __future__ import annotations

import io
import logging
import unicodedata

from pulse_tui.sdk import BadInput, decode, describe, well_formed

FEWEST_LETTERS = 20
_FORMATS = "Save it as PDF, DOCX, Markdown or text."


def text_of(name: str, data: bytes) -> str:
    """The format is told by content, since a file's ending is often wrong."""
    if data.startswith((b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise BadInput(f"{name} is an older Word or RTF file, or is locked with a password.", _FORMATS)
    try:
        text = _pdf(data) if b"%PDF-" in data[:1024] else _docx(data) if data[:4] == b"PK\3\4" else _plain(data)
    except Exception as error:  # each library has its own errors for a damaged file
        raise BadInput(f"{name} could not be read ({describe(error)}).", _FORMATS) from error
    lines = unicodedata.normalize("NFC", well_formed(text or "")).replace("\0", "").splitlines()
    if sum(letter.isalpha() for line in lines for letter in line) < FEWEST_LETTERS:
        raise BadInput(f"{name} has no readable text.", f"A scan holds only a picture. {_FORMATS}")
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def _plain(data: bytes) -> str | None:
    """Text copied out of a PDF may hold a stray NUL, which would have it taken for a binary file."""
    return decode(data) or (decode(data.replace(b"\0", b"")) if data.count(0) * 50 < len(data) else None)


def _pdf(data: bytes) -> str:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    text = "\n".join(page.extract_text() for page in PdfReader(io.BytesIO(data)).pages)
    return unicodedata.normalize("NFKC", text)  # PDFs hold ligatures, and radicals in place of Chinese characters


def _docx(data: bytes) -> str:
    """Templates put much of a résumé in tables, text boxes and the header."""
    import docx

    document = docx.Document(io.BytesIO(data))
    headers = [each.target_part.element for each in document.part.rels.values() if each.reltype.endswith("/header")]
    paragraphs = ".//w:p[not(ancestor::*[local-name() = 'Fallback'])]"
    return "\n".join(each.text for part in (*headers, document.element) for each in part.xpath(paragraphs))
