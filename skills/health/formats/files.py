"""Telling what a file, a folder or a zip holds, and reading it without keeping the rest of Pulse waiting."""

from __future__ import annotations

import asyncio
import gzip
import time
import zipfile
import zlib
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO, cast

from pulse_tui.sdk import BadInput, DocumentReader, NotFound, count, describe, file_size

from ..gathering import Gathered
from . import apple, fit, tables

LARGEST_TABLE = 20_000_000
_HEAD = 65_536
_PROGRESS_SECONDS = 2
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_READ = (".xml", ".fit", ".fit.gz", *_TABLES)
_FORMATS = "Pulse imports Apple Health's export, FIT files and CSV."
_KNOWN = f"{_FORMATS} A lab report is read by health_read_report."
_KNOWN_TO_PERSON = f"{_FORMATS} Read a lab report with: pulse health read-report"
_DAMAGE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError)


@dataclass(frozen=True)
class _File:
    name: str
    open_raw: Callable[[], IO[bytes]]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Strava packs each FIT file of its export."""
        with self.open_raw() as raw:
            yield cast("IO[bytes]", gzip.GzipFile(fileobj=raw)) if self.name.lower().endswith(".gz") else raw

    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(_HEAD)


class FileReader:
    def __init__(self, options: tables.Options, progress: Callable[[str], Awaitable[None]]) -> None:
        self._options = options
        self._progress = progress
        self._gathered = Gathered()
        self._documents = DocumentReader(ocr_seconds=0)
        self._told = time.monotonic()

    async def read(self, path: Path) -> Gathered:
        if not (path.is_file() or path.is_dir()):
            raise NotFound(f"There is no file {path}.", "Check its name and its folder.")
        try:
            async with self._documents:
                with ExitStack() as stack:
                    if (members := await asyncio.to_thread(_members, path, stack)) is None:
                        await self._read_one(_File(path.name, partial(_open_binary, path)))
                    else:
                        await self._read_many(path.name, members)
        except _DAMAGE as error:
            message = f"{path.name} is damaged or cannot be read ({describe(error)}), so nothing was imported."
            raise BadInput(message, "Export or copy it again.") from error
        return self._gathered

    async def _read_many(self, name: str, files: list[_File]) -> None:
        """Apple's export is named in the phone's language, and what lies beside it says the same or is a tracing."""
        xml = [each for each in files if each.name.lower().endswith(".xml")]
        exports = [each for each in xml if apple.is_export(await asyncio.to_thread(each.head))]
        for export in exports:
            await self._read_one(export)
        others = [] if exports else [each for each in files if each not in xml]
        refusals = []
        for file in others:
            try:
                await self._read_one(file)
            except BadInput as error:
                refusals.append(error)
                self._gathered.report(f"{file.name} was skipped. {error}")
        if len(refusals) == len(others) and not exports:
            raise (
                refusals[0]
                if refusals
                else BadInput(f"{name} holds no health data.", _KNOWN, for_person=_KNOWN_TO_PERSON)
            )

    async def _read_one(self, file: _File) -> None:
        head = await asyncio.to_thread(file.head)
        zone = self._options.zone
        with file.open() as stream:
            if fit.is_fit(head):
                turns = fit.read_fit(file.name, stream, zone, self._gathered)
            elif apple.is_export(head):
                turns = apple.read_export(file.name, stream, head, zone, self._gathered)
            else:
                turns = await self._table_turns(file.name, stream, head)
            # A thread would hold Python's lock for longer at a time than a turn takes, and could not be stopped.
            for _ in turns:
                await asyncio.sleep(0)
                if time.monotonic() - self._told > _PROGRESS_SECONDS:
                    self._told = time.monotonic()
                    await self._progress(f"Reading {file.name}: {count(self._gathered.records, 'record')} so far")

    async def _table_turns(self, name: str, stream: IO[bytes], head: bytes) -> Iterator[None]:
        ending = PurePath(name).suffix.lower()
        if not head.strip():
            raise BadInput(f"{name} is empty.", "Export or copy it again.")
        if b"<ClinicalDocument" in head:
            raise BadInput(f"{name} is not the export itself.", "Import export.xml beside it, or the whole zip.")
        if ending == ".zip":
            raise BadInput(f"{name} is damaged or cut short, so nothing was imported.", "Export or copy it again.")
        if ending not in (*_TABLES, ".txt", ""):
            raise BadInput(f"{name} is not health data that Pulse knows.", _KNOWN, for_person=_KNOWN_TO_PERSON)
        data = await asyncio.to_thread(stream.read, LARGEST_TABLE + 1)
        if len(data) > LARGEST_TABLE:
            raise BadInput(f"{name} is over {file_size(LARGEST_TABLE)}, the limit for a table.", "Split it.")
        document = await self._documents.read(name if ending in _TABLES else f"{name}.csv", data)
        return tables.read_tables(name, document, self._options, self._gathered)


def _open_binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def _members(path: Path, stack: ExitStack) -> list[_File] | None:
    """Of a folder or a zip, those that may be health data. None for a single file."""
    found: dict[str, Callable[[], IO[bytes]]]
    if path.is_dir():
        # A link could lead out of the folder that the gate has let through.
        inside = (each for each in path.rglob("*") if each.is_file() and not each.is_symlink())
        found = {str(each.relative_to(path)): partial(_open_binary, each) for each in inside}
    elif zipfile.is_zipfile(path) and path.suffix.lower() not in _TABLES:
        archive = stack.enter_context(zipfile.ZipFile(path))
        if any(each.flag_bits & 1 for each in archive.infolist()):
            raise BadInput(f"{path.name} is locked with a password.", "Unpack it, and import the folder.")
        found = {each.filename: partial(archive.open, each) for each in archive.infolist()}
    else:
        return None
    return [
        _File(name, found[name])
        for name in sorted(found)
        if name.lower().endswith(_READ) and not PurePath(name).name.startswith(".")
    ]
