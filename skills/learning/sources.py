"""Getting a reading's title and text from a file or from the web."""

from __future__ import annotations

import asyncio
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urldefrag

from pulse_tui.sdk import BadInput, Document, PageText, document_bytes, in_worker, one_line, read_document, read_page

from .settings import Ctx

LONGEST_READING = 500_000
_ARXIV_PAPER = re.compile(
    r"(?i)(?:arxiv: ?|https?://(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html)/)?"
    r"(\d{4}\.\d{4,5}(?:v\d+)?|(?<=[:/])[a-z-]+(?:\.[a-z]{2})?/\d{7}(?:v\d+)?)(?:\.pdf)?/?"
)


@dataclass(frozen=True)
class Source:
    title: str
    text: str
    notes: tuple[str, ...] = ()


def web_address(written: str) -> str:
    """Empty for a file's name. An arXiv paper has one address, however it was written."""
    written = written.strip().strip("<>")
    if paper := _ARXIV_PAPER.fullmatch(written):
        return f"https://arxiv.org/abs/{paper[1]}"
    if written.lower().startswith("www."):
        written = f"https://{written}"
    return urldefrag(written).url if re.match(r"(?i)https?://", written) else ""


def address_of_text(address: str) -> str:
    """A paper's own page on arXiv has only its abstract."""
    return re.sub(r"^https://arxiv\.org/abs/", "https://arxiv.org/pdf/", address)


async def from_web(ctx: Ctx, address: str) -> Source:
    url = address_of_text(address)
    answer = await ctx.fetch(url, private=ctx.typed or ctx.is_private(url))
    if "html" not in answer.media_type or answer.content.startswith(b"%PDF"):
        return _of_document(await read_document(answer.url, answer.content), address)
    page = await in_worker(read_page, answer.text, answer.url)
    return _checked(page.title, PageText(page.text).text, address)


async def from_file(path: Path) -> Source:
    return _of_document(await read_document(path.name, await asyncio.to_thread(document_bytes, path)), path.name)


def _of_document(document: Document, name: str) -> Source:
    """Without the pages' labels, which would break a sentence that runs from one page to the next."""
    return _checked("", "\n\n".join(page.text for page in document.pages), name, document.notes)


def _checked(title: str, text: str, name: str, notes: tuple[str, ...] = ()) -> Source:
    text = text.strip()
    if not text:
        raise BadInput(f"{name} has no text.", "If it is a page that needs JavaScript or a login, save it as a PDF.")
    if len(text) > LONGEST_READING:
        notes = (*notes, f"Only its first {LONGEST_READING:,} characters are kept.")
    lines = (line.strip("#*= \t") for line in text[:2000].splitlines())
    heading = next((line for line in lines if any(map(str.isalpha, line)) and not line.startswith("arXiv:")), name)
    return Source(one_line(title or heading, 160), text[:LONGEST_READING], notes)
