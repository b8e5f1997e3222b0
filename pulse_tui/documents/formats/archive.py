"""The zip archive of XML files that Office, OpenDocument and EPUB all use."""

from __future__ import annotations

import io
import posixpath
import zipfile
from typing import Any
from urllib.parse import unquote

from pulse_tui.core.text import file_size
from pulse_tui.documents.document import UnreadableDocument

LARGEST_UNPACKED = 300_000_000
"""Of a document that is an archive, such as DOCX."""


def locked() -> UnreadableDocument:
    return UnreadableDocument("is locked with a password.", "Save a copy without one.")


class Archive:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self.names = self._zip.namelist()
        if sum(each.file_size for each in self._zip.infolist()) > LARGEST_UNPACKED:
            raise UnreadableDocument(
                f"unpacks to more than {file_size(LARGEST_UNPACKED)}, which is the limit.", "Give a part of it."
            )
        if any(each.flag_bits & 1 for each in self._zip.infolist()):
            raise locked()

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def read(self, name: str) -> bytes:
        return self._zip.read(name)

    def xml(self, name: str) -> Any:
        from lxml import etree

        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(self.read(name), parser)

    def related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind that an Office part refers to, by their ids."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing not in self:
            return {}
        links = (each for each in self.xml(listing) if each.get("Type", "").endswith(f"/{kind}"))
        return {each.get("Id"): beside(part, each.get("Target")) for each in links if not each.get("TargetMode")}


def beside(part: str, address: str) -> str:
    """The name in the archive of what `part` refers to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(address))).lstrip("/")


def tag(element: Any) -> str:
    """Without its namespace, which differs between versions of a format."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Any, name: str, default: str = "") -> str:
    """Whatever its namespace. One that has a namespace comes before one that has none."""
    if element is None:
        return default
    return str(element.attrib.get(next((key for key in element.attrib if key.endswith(f"}}{name}")), name), default))
