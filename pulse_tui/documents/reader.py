"""Reading a document. Whatever needs a parser goes to a child process."""

from __future__ import annotations

import asyncio
from pathlib import Path

from pulse_tui.core.errors import NotFound, describe
from pulse_tui.core.text import file_size
from pulse_tui.documents.document import Document, UnreadableDocument
from pulse_tui.documents.parsing import format_of, parse

LARGEST_DOCUMENT = 100_000_000
PARSING_SECONDS = 30
"""For one document. The time that Tesseract takes is counted apart."""
OCR_SECONDS = 90
"""No further scanned page is begun after this, unless the document is being indexed."""
_SMALL = 100_000


class DocumentReader:
    """Reads many documents with one child process: `async with DocumentReader() as reader`.

    With `ocr_seconds` of 0, it leaves scans unread. With `by_rows`, it reads a scan straight across the page and not
    column by column, which keeps each row of a form or a table on one line.
    """

    def __init__(self, *, ocr_seconds: float = OCR_SECONDS, by_rows: bool = False) -> None:
        from pulse_tui.documents.child_process import ChildProcess

        self._child = ChildProcess(PARSING_SECONDS)
        self._ocr_seconds = ocr_seconds
        self._by_rows = by_rows

    async def __aenter__(self) -> DocumentReader:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._child.close()

    async def read(self, name: str, data: bytes) -> Document:
        """As `read_document`."""
        from pulse_tui.documents.child_process import Stopped

        check_size(name, len(data))
        if format_of(name, data) == "text":
            return parse(name, data) if len(data) < _SMALL else await asyncio.to_thread(parse, name, data)
        try:
            return await self._child.run(parse, name, data, self._ocr_seconds, self._by_rows)
        except Stopped as error:
            raise UnreadableDocument(
                f"{name} could not be read: {error.message}.", "Save it again, or give a part of it."
            ) from error

    async def read_file(self, path: Path) -> Document:
        return await self.read(path.name, await asyncio.to_thread(document_bytes, path))


async def read_document(name: str, data: bytes) -> Document:
    """The text, pages and tables of a document, or the text in a picture. All of it is outside content.

    The format is told by the content first, since a name's ending is often wrong. Raises `UnreadableDocument`.
    """
    async with DocumentReader() as reader:
        return await reader.read(name, data)


def document_bytes(path: Path) -> bytes:
    """A file's content, for `read_document`. One that is too large is refused before it is read."""
    try:
        if not path.exists():
            raise NotFound(f"{path} does not exist.", "Check its name and its folder.")
        if not path.is_file():  # reading a pipe or a device would never end
            raise UnreadableDocument(f"{path} is not a file.", "Name a document.")
        check_size(path.name, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableDocument(
            f"{path.name} could not be read: {describe(error)}.", "Check its permissions."
        ) from error


def check_size(name: str, size: int) -> None:
    if size > LARGEST_DOCUMENT:
        limit = file_size(LARGEST_DOCUMENT)
        raise UnreadableDocument(f"{name} is over {limit}, the limit for a document.", "Give a part of it.")
