"""The messages in an .eml file, an mbox, a Maildir or a folder of these."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from pulse_tui.sdk import describe, file_size

# Many programs leave a body's 'From ' lines unescaped, so the line must also have a time.
_SEPARATOR = re.compile(rb"From [^\r\n]{0,200}\b\d\d?:\d\d\b[^\r\n]{0,40}\d\d[^\r\n]{0,40}\s*$|From (\S+@\S+|-)\s*$")
_HEADER = re.compile(rb">?From |[!-9;-~]+:")
_OUTLOOK_MARKS = (b"\xd0\xcf\x11\xe0", b"!BDN")
"""How .msg and .pst files begin."""
_ESCAPED = re.compile(rb">+From ")
_LONGEST_LINE = 1 << 16


@dataclass(frozen=True)
class Unparsed:
    name: str
    data: bytes


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str


def messages_in(path: Path, limit: int) -> Iterator[Unparsed | Skipped]:
    for file in _files(path) if path.is_dir() else [path]:
        name = str(file.relative_to(path)) if file != path else file.name
        try:
            with file.open("rb") as stream:
                yield from _in_file(name, stream, limit)
        except OSError as error:
            if file == path:
                raise
            yield Skipped(name, describe(error))


def _files(folder: Path) -> list[Path]:
    """A link could lead out of the folder that the gate allowed."""
    files = (each for each in folder.rglob("*") if each.is_file() and not each.is_symlink())
    return sorted(filter(_holds_mail, files))


def _holds_mail(file: Path) -> bool:
    if file.name.startswith("."):
        return False
    if file.parent.name in ("cur", "new") or file.suffix.lower() in (".eml", ".mbox", ".mbx"):
        return True
    with suppress(OSError), file.open("rb") as stream:  # Thunderbird and mutt name an mbox after its folder
        return bool(_SEPARATOR.match(stream.readline(_LONGEST_LINE)))
    return False


def _in_file(name: str, stream: BinaryIO, limit: int) -> Iterator[Unparsed | Skipped]:
    for number, (data, size, last) in enumerate(_split(_lines(stream), limit), 1):
        label = name if last and number == 1 else f"{name}, message {number}"
        if data.startswith(_OUTLOOK_MARKS):
            yield Skipped(label, "it is in Outlook's own format, so save it as .eml")
        elif size > limit:
            yield Skipped(label, f"it is {file_size(size)}, and the limit is {file_size(limit)}")
        else:
            yield Unparsed(label, data)


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    head = stream.read(4096)
    stream.seek(0)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as Notepad and PowerShell save it
        text = io.TextIOWrapper(stream, "utf-16", "replace")
        return (line.encode() for line in iter(partial(text.readline, _LONGEST_LINE), ""))
    if b"\r" in head and b"\n" not in head:
        text = io.TextIOWrapper(stream, "latin-1")
        return (line.encode("latin-1") for line in iter(partial(text.readline, _LONGEST_LINE), ""))
    if head.startswith(codecs.BOM_UTF8):
        stream.seek(len(codecs.BOM_UTF8))
    return iter(partial(stream.readline, _LONGEST_LINE), b"")


def _split(lines: Iterator[bytes], limit: int) -> Iterator[tuple[bytes, int, bool]]:
    """Each message's bytes, its size, and whether it is the last. No more than `limit` is held at once."""
    first = next((line for line in lines if line.strip()), b"")
    is_mbox = first.startswith(b"From ") and not re.match(rb"From +:", first)
    data = bytearray()
    size = 0
    held = b""
    for line in lines if is_mbox else chain([first], lines):
        if held and _HEADER.match(line):
            yield bytes(data), size, False
            data = bytearray()
            size = 0
            held = b""
        # A line that looks like a separator is held back until the next shows whether a message starts there.
        if is_mbox and line.startswith(b"From ") and _SEPARATOR.match(line):
            line, held = held, line
        elif is_mbox:
            line = held + (line[1:] if _ESCAPED.match(line) else line)
            held = b""
        size += len(line)
        if size <= limit:
            data += line
    yield bytes(data + held), size, True
