"""The text of a résumé, whatever it was written in."""

from __future__ import annotations

import io
import logging
import unicodedata
import zipfile
from typing import Any

from pulse_tui.sdk import BadInput, bytes_to_text, describe, file_size, well_formed

FEWEST_LETTERS = 20
FEWEST_BESIDE_PICTURES = 100
"""A scan may carry a stamp, such as its app's name, as text."""
MOST_PAGES = 50
LARGEST_UNPACKED = 100_000_000
_FORMATS = "Save it as PDF, DOCX, Markdown or text."
_SHOWN = "not(ancestor::*[local-name() = 'Fallback' or local-name() = 'del' or local-name() = 'moveFrom'])"


def text_of(name: str, data: bytes) -> str:
    """The format is told by content, since a file's ending is often wrong."""
    if data.startswith((b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise BadInput(f"{name} is an older Word or RTF file, or is locked with a password.", _FORMATS)
    read = _docx if data.startswith(b"PK\3\4") else _pdf if b"%PDF-" in data[:1024] else _plain
    try:
        text = read(data)
    except BadInput as error:
        raise BadInput(f"{name} {error.message}", error.hint) from error
    except Exception as error:  # each library has its own errors for a damaged file
        raise BadInput(f"{name} could not be read ({describe(error)}).", _FORMATS) from error
    lines = unicodedata.normalize("NFC", well_formed(text)).replace("\0", "").splitlines()
    if _letters(text) < FEWEST_LETTERS:
        raise BadInput(f"{name} has no readable text.", f"A scan holds only a picture. {_FORMATS}")
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _plain(data: bytes) -> str:
    text = bytes_to_text(data).text
    controls = sum(each < " " and not each.isspace() for each in text[:4096])
    return "" if controls * 20 > len(text[:4096]) else text  # a picture, say


def _pdf(data: bytes) -> str:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    reader = PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise BadInput("is locked with a password.", "Save a copy without one.")
    if len(reader.pages) > MOST_PAGES:
        raise BadInput(f"has {len(reader.pages)} pages, and the limit is {MOST_PAGES}.")
    text = "\n".join(page.extract_text() for page in reader.pages)
    is_sparse = _letters("".join(set(text.splitlines()))) < FEWEST_BESIDE_PICTURES
    if is_sparse and any(page.images for page in reader.pages):
        return ""
    return unicodedata.normalize("NFKC", text)  # PDFs hold ligatures, and radicals in place of Chinese characters


def _docx(data: bytes) -> str:
    """Templates put much of a résumé in tables, text boxes, content controls, the header and the footer."""
    import docx

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not any(name.startswith("word/") for name in archive.namelist()):
            raise BadInput("is not a Word document.", _FORMATS)
        if sum(each.file_size for each in archive.infolist()) > LARGEST_UNPACKED:
            raise BadInput(f"unpacks to more than {file_size(LARGEST_UNPACKED)}.")
    document = docx.Document(io.BytesIO(data))

    def margins(kind: str) -> list[Any]:
        return [each.target_part.element for each in document.part.rels.values() if each.reltype.endswith(kind)]

    parts = [*margins("/header"), document.element, *margins("/footer")]
    return "\n".join(_line(paragraph) for part in parts for paragraph in part.xpath(f".//w:p[{_SHOWN}]"))


def _line(paragraph: Any) -> str:
    """A text box in it has paragraphs of its own, which get their turn."""
    runs = paragraph.xpath(f".//w:r[{_SHOWN}]")
    return "".join(run.text for run in runs if run.xpath("ancestor::w:p[1]") == [paragraph])
