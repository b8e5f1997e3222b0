"""HTML, and EPUB, whose chapters are HTML."""

from __future__ import annotations

import re
from typing import Any

from pulse_tui.documents.document import Document, UnreadableDocument
from pulse_tui.documents.formats.archive import Archive, beside
from pulse_tui.documents.formats.pages import PageWriter
from pulse_tui.formats.decoding import bytes_to_text
from pulse_tui.formats.html import html_to_text, parse_html

_TABLE_MARK = "\ufdd0"  # Unicode keeps it for a program's own use
_WIDEST_SPAN = 100


def read_html(data: bytes) -> Document:
    decoded = bytes_to_text(data)
    writer = PageWriter()
    write_html(decoded.text, writer)
    return Document("html", writer.pages(), notes=(decoded.caveat,) if decoded.is_guess else ())


def read_epub(archive: Archive) -> Document:
    package_name = archive.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = archive.xml(package_name)
    files = {item.get("id"): beside(package_name, item.get("href")) for item in package.iterfind("{*}manifest/{*}item")}
    chapters = [files[each.get("idref")] for each in package.iterfind("{*}spine/{*}itemref")]
    if "META-INF/encryption.xml" in archive:  # books without protection list their fonts there
        references = archive.xml("META-INF/encryption.xml").iter("{*}CipherReference")
        if any(beside("", each.get("URI")) in chapters for each in references):
            raise UnreadableDocument("is locked by its publisher's copy protection.", "Give a copy that has none.")
    writer = PageWriter()
    for chapter in chapters:
        markup = bytes_to_text(archive.read(chapter)).text
        # An HTML parser would take all that follows XHTML's <title/> for the title.
        write_html(re.sub(r"<(title|script|style)\b[^<>]*/>", "", markup), writer)
        if not writer.is_page_empty:
            writer.end_page()
    return Document("epub", writer.pages(), "chapter")


def write_html(markup: str, writer: PageWriter) -> None:
    import lxml.html

    root = parse_html(markup.replace(_TABLE_MARK, ""))
    tables: list[list[list[str]]] = []
    for table in root.xpath("//table[not(.//table)]"):  # one that holds others only lays the page out
        rows = _rows(table)
        for row in table.xpath(".//tr"):
            row.drop_tree()
        table.tail = f"{_TABLE_MARK}{len(tables)}{_TABLE_MARK}{table.tail or ''}"
        tables.append(rows)
    text = html_to_text(lxml.html.tostring(root, encoding="unicode"))
    title = " ".join((root.findtext("head/title") or "").split())
    if title not in text:
        writer.add_text(title)
    for at, piece in enumerate(text.split(_TABLE_MARK)):
        if at % 2:
            writer.add_table(tables[int(piece)])
        else:
            writer.add_text(piece.strip())


def _rows(table: Any) -> list[list[str]]:
    """A cell that spans rows is repeated in each, and one that spans columns leaves the others empty."""
    rows = table.xpath(".//tr")
    grid: list[dict[int, str]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        column = 0
        for cell in row.xpath("./td|./th"):
            while column in grid[top]:
                column += 1
            texts = [_cell_text(cell), *[""] * (_span(cell, "colspan") - 1)]
            for cells in grid[top : top + _span(cell, "rowspan")]:
                cells.update(enumerate(texts, column))
    return [[cells.get(at, "") for at in range(max(cells, default=0) + 1)] for cells in grid]


def _cell_text(cell: Any) -> str:
    import lxml.html

    if len(cell) == 0:
        return str(cell.text or "")
    return html_to_text(lxml.html.tostring(cell, encoding="unicode", with_tail=False))


def _span(cell: Any, name: str) -> int:
    span = cell.get(name, "").strip()
    return max(1, min(int(span), _WIDEST_SPAN)) if span.isdecimal() else 1
