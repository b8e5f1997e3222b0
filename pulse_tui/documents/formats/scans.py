"""The text in pictures and scanned pages, through Tesseract."""

from __future__ import annotations

import io
import os
import re
import shutil
import subprocess
import time
from functools import cache
from typing import TYPE_CHECKING

from pulse_tui.documents.document import Document, NeedsTesseract, UnreadableDocument
from pulse_tui.documents.formats.pages import PageWriter
from pulse_tui.documents.time_limit import stop_after

if TYPE_CHECKING:
    from collections.abc import Callable

    from PIL.Image import Image

GET_TESSERACT = "Install Tesseract to read scans: `apt install tesseract-ocr`, or `brew install tesseract`."
SCANNED_PAGE_SECONDS = 60
"""For Tesseract to read one page."""
MOST_LANGUAGES = 4
"""Tesseract is given all of its installed languages, up to so many. With more, it is given English and the locale's."""
LONGEST_SIDE = 4000
_SHORT_SIDE = 1200
_LOCALES = {"de": "deu", "es": "spa", "fr": "fra", "it": "ita", "ja": "jpn", "ko": "kor", "nl": "nld", "pl": "pol"}
_LOCALES |= {"pt": "por", "ru": "rus", "sv": "swe", "tr": "tur", "uk": "ukr", "zh": "chi_sim"}
_GAP_IN_CHINESE = re.compile(r"(?<=[\u3000-\u9fff]) (?=[\u3000-\u9fff])")


def has_tesseract() -> bool:
    """Whether the text in scans and pictures can be read."""
    return shutil.which("tesseract") is not None


class Scans:
    """The scanned pages of one document, and what became of them."""

    def __init__(self, seconds: float, by_rows: bool) -> None:
        self._by_rows = by_rows
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._read: list[int] = []
        self._unread: dict[str, list[int]] = {}

    def text_of(self, number: int, picture: Callable[[], Image]) -> str:
        """Empty if it could not be read, which `notes` then says."""
        if not has_tesseract():
            return self._leave(number, GET_TESSERACT)
        if not self._seconds:
            return self._leave(number, "Scans take longer, and have not been read yet.")
        if self._read and time.monotonic() > self._deadline:
            return self._leave(number, "Time ran out. Scans in an indexed folder are given longer.")
        left = stop_after(2 * SCANNED_PAGE_SECONDS)  # the clock for parsing stands still meanwhile
        try:
            text = _recognise(picture(), self._by_rows)
        except subprocess.SubprocessError:
            self._deadline -= SCANNED_PAGE_SECONDS
            return self._leave(number, "Tesseract failed. `tesseract --list-langs` must name a language.")
        finally:
            stop_after(left)
        self._read.append(number)
        return text

    @property
    def unread(self) -> int:
        return sum(map(len, self._unread.values()))

    def notes(self, *, has_text: bool) -> tuple[str, ...]:
        """Raises if nothing at all could be read."""
        if self._unread and not has_text and not self._read:
            refusal = UnreadableDocument if has_tesseract() and self._seconds else NeedsTesseract
            raise refusal("is a scan or a picture, and its text could not be read.", next(iter(self._unread)))
        notes = [f"Not read, being scanned: {_spans(pages)}. {why}" for why, pages in self._unread.items()]
        if self._read:
            notes.append(f"Read from a picture by OCR, which can make mistakes: {_spans(self._read)}.")
        return tuple(notes)

    def _leave(self, number: int, why: str) -> str:
        self._unread.setdefault(why, []).append(number)
        return ""


def read_picture(data: bytes, ocr_seconds: float, by_rows: bool) -> Document:
    from PIL import Image, ImageSequence

    scans = Scans(ocr_seconds, by_rows)
    writer = PageWriter()
    try:
        opened = Image.open(io.BytesIO(data))
    except Image.DecompressionBombError as error:
        raise UnreadableDocument("has too many pixels to be read.", "Scale it down.") from error
    frames = ImageSequence.Iterator(opened) if opened.format == "TIFF" else [opened]
    for number, frame in enumerate(frames, 1):
        writer.add_text(scans.text_of(number, lambda frame=frame: _prepared(frame)))  # type: ignore[misc]
        writer.end_page(is_scan=True)
    return Document("picture", writer.pages(), notes=scans.notes(has_text=False))


def _prepared(picture: Image) -> Image:
    """Upright, grey, on white, and of a size at which Tesseract reads well."""
    from PIL import Image, ImageOps

    upright = ImageOps.exif_transpose(picture)
    upright.thumbnail((LONGEST_SIDE, 4 * LONGEST_SIDE))
    paper = Image.new("RGBA", upright.size, "white")
    grey = Image.alpha_composite(paper, upright.convert("RGBA")).convert("L")
    return ImageOps.scale(grey, 2) if max(grey.size) < _SHORT_SIDE else grey


def _recognise(picture: Image, by_rows: bool) -> str:
    file = io.BytesIO()
    picture.save(file, "PPM")
    installed = _installed_languages()
    layout = "1" if "osd" in installed else "3"  # the first also turns a page that lies on its side
    if by_rows:
        layout = "6"  # one block of text
    text = _tesseract("-", "-", "-l", "+".join(_chosen(installed)), "--psm", layout, given=file.getvalue())
    return _GAP_IN_CHINESE.sub("", re.sub(r"\n\s*\n", "\n\n", text)).strip()


@cache
def _installed_languages() -> list[str]:
    return _tesseract("--list-langs").splitlines()[1:]


def _chosen(installed: list[str]) -> list[str]:
    languages = [each for each in installed if each not in ("osd", "snum", "equ")]
    if len(languages) <= MOST_LANGUAGES:
        return languages
    local = _LOCALES.get(os.environ.get("LANG", "")[:2])
    return [each for each in languages if each in ("eng", local)] or languages[:MOST_LANGUAGES]


def _tesseract(*arguments: str, given: bytes = b"") -> str:
    command = ["tesseract", *arguments]
    done = subprocess.run(command, input=given, capture_output=True, timeout=SCANNED_PAGE_SECONDS, check=True)
    return done.stdout.decode(errors="replace")


def _spans(numbers: list[int]) -> str:
    """Such as 'pages 1-3, 7'."""
    firsts = [each for each in numbers if each - 1 not in numbers]
    lasts = [each for each in numbers if each + 1 not in numbers]
    spans = (str(first) if first == last else f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True))
    return f"{'page' if len(numbers) == 1 else 'pages'} {', '.join(spans)}"
