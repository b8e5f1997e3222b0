"""Importing files and folders, whatever their format."""

from __future__ import annotations

import asyncio
import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import IO, TypeVar

from pulse_tui.core.errors import BadInput, describe
from pulse_tui.core.text import file_size
from pulse_tui.formats.decoding import bytes_to_text
from pulse_tui.importers import lines
from pulse_tui.importers.exports import looks_like_export, read_export
from pulse_tui.importers.native import MARKDOWN_TITLE, Native, read_markdown
from pulse_tui.importers.records import LineFormat
from pulse_tui.importers.writer import Tally, Writer
from pulse_tui.net.download import Progress
from pulse_tui.store.database import Database

T = TypeVar("T")
LARGEST_UNPACKED = 4_000_000_000
LARGEST_CONVERTED = 100_000_000
"""For files that have to be read whole: Markdown, and anything saved as UTF-16."""
_EXPORT = re.compile(r"(.*/)?conversations(-\d+)?\.json")
_KNOWN = (
    "Pulse reads Claude Code and Codex sessions, ChatGPT and Claude.ai exports, and its own format. "
    "A statement, a calendar or mail goes to its pack, as in: pulse money import FILE"
)


class UnknownFormat(BadInput):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is in no format that Pulse knows.", _KNOWN)


def usual_places() -> list[Path]:
    """Where coding agents keep their sessions on this machine."""
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    codex = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    return [place for place in (claude / "projects", codex / "sessions", codex / "archived_sessions") if place.is_dir()]


def files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        if not path.exists():
            raise BadInput(f"{path} does not exist.", "Check its name and its folder.")
        return [path]
    names = (Path(folder, name) for folder, _, names in os.walk(path) for name in names if not name.startswith("._"))
    return sorted(each for each in names if each.suffix.lower() in (".jsonl", ".zip") or _EXPORT.fullmatch(each.name))


class Importer:
    def __init__(self, db: Database, redact: Callable[[str], str], zone: tzinfo, *, dry_run: bool = False) -> None:
        self._db = db
        self._zone = zone
        self._dry_run = dry_run
        self._writer = Writer(db, redact, dry_run=dry_run)
        self._advance: Callable[[int], None] = lambda position: None
        """Is told how far the present file has been read."""

    async def read(self, paths: Sequence[Path], progress: Progress = lambda done, total: None) -> Tally:
        """A file that is named must be readable. In a folder, one that is not is reported and the rest are read."""
        files = [file for path in paths for file in files_in(path)]
        if not files:
            raise BadInput(f"There is nothing to import in {', '.join(map(str, paths))}.", _KNOWN)
        sizes = [os.lstat(file).st_size for file in files]
        done = 0
        total = sum(sizes)

        def advance(before: int, size: int, position: int) -> None:
            progress(before + min(position, size), total)

        for file, size in zip(files, sizes, strict=True):
            self._advance = partial(advance, done, size)
            try:
                await self._file(file, growing=False)
            except (BadInput, OSError) as error:
                refusal = (
                    error
                    if isinstance(error, BadInput)
                    else BadInput(f"Cannot read {describe(error)}.", "Check its permissions.")
                )
                if file in paths and len(files) == 1:
                    raise refusal from None
                self._writer.tally.note(refusal.message)
            done += size
        return self._writer.tally

    async def follow(self, folders: Sequence[Path]) -> Tally:
        """Read only what is new. A file whose size and time have not changed is not opened."""
        known = {row["path"]: row["stamp"] for row in await self._db.all("SELECT path, stamp FROM import_cursors")}
        stamps = await asyncio.to_thread(
            lambda: {file: _stamp(file) for folder in folders for file in files_in(folder)}
        )
        for file in (file for file, stamp in stamps.items() if stamp and known.get(str(file)) != stamp):
            try:
                await self._file(file, growing=True)
            except (BadInput, OSError) as error:
                if not isinstance(error, UnknownFormat):  # a new session may not have its first message yet
                    self._writer.tally.note(describe(error))
                await self._save(file, stamps[file], lines.Cursor(), "")
        gone = [(path,) for path in known if Path(path) not in stamps and not os.path.exists(path)]
        if gone:
            await self._db.write_many("DELETE FROM import_cursors WHERE path = ?", gone)
        return self._writer.tally

    async def _file(self, path: Path, *, growing: bool) -> None:
        stamp = _stamp(path)
        changed = path.stat().st_mtime
        with path.open("rb") as opened:
            if not opened.seekable():
                raise BadInput(f"{path} is a pipe.", "Save it to a file first.")
            if (head := opened.read(1_000_000)).startswith(b"PK\x03\x04"):
                await self._zip(path, opened, changed)
            elif MARKDOWN_TITLE in bytes_to_text(head[:200], "utf-8").text[:40]:
                items = read_markdown(_whole(path).split("\n"), str(path), self._zone)
                async with self._db.transaction():
                    await self._writer.write(Native.name, list(items), changed)
            else:
                file: IO[bytes] = io.BytesIO(_whole(path).encode()) if _needs_converting(head) else opened
                if form := await asyncio.to_thread(lines.format_of, file):
                    return await self._lines(path, file, form, stamp, changed, growing)
                file.seek(0)
                if not looks_like_export(file.read(1_000_000)):
                    raise UnknownFormat(path) if growing else _refusal(path, head)
                await self._export(file, str(path), changed)
        return await self._save(path, stamp, lines.Cursor(), "")

    async def _lines(
        self, path: Path, file: IO[bytes], form: LineFormat, stamp: str, changed: float, growing: bool
    ) -> None:
        cursor = lines.Cursor(0, {"file": path.stem})
        saved = await self._db.one("SELECT * FROM import_cursors WHERE path = ? AND position", str(path))
        # Asked for by name, a finished file is read again, so that the count of what was skipped is whole.
        resumes = saved and (growing or not saved["stamp"])
        if saved and resumes and lines.fingerprint(file, saved["position"]) == saved["fingerprint"]:
            cursor = lines.Cursor(saved["position"], json.loads(saved["state"]))
        async for items in _in_thread(lines.batches(file, form, cursor, str(path), self._zone, growing=growing)):
            async with self._db.transaction():
                await self._writer.write(form.name, items, changed)
                await self._save(path, "", cursor, lines.fingerprint(file, cursor.position))
            self._advance(cursor.position)
        await self._save(path, stamp, cursor, lines.fingerprint(file, cursor.position))

    async def _zip(self, path: Path, file: IO[bytes], changed: float) -> None:
        try:
            with zipfile.ZipFile(file) as archive:
                if not (members := [each for each in archive.infolist() if _EXPORT.fullmatch(each.filename)]):
                    raise BadInput(f"{path} holds no conversations.json.", _KNOWN)
                size = sum(each.file_size for each in members)
                packed = sum(each.compress_size for each in members)
                if size > min(LARGEST_UNPACKED, max(200 * packed, 50_000_000)):
                    limit = f"{file_size(LARGEST_UNPACKED)}, or 200 times its packed size"
                    raise BadInput(
                        f"{path} would unpack to {file_size(size)}; the limit is {limit}.",
                        "Unpack it yourself, and import its conversations.json.",
                    )
                for member in members:
                    with archive.open(member) as inner:
                        await self._export(inner, f"{path}/{member.filename}", changed)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise BadInput(f"{path} cannot be unpacked: {error}.", "Download it again.") from error

    async def _export(self, file: IO[bytes], name: str, changed: float) -> None:
        file.seek(0)
        async for source, items in _in_thread(read_export(file, name)):
            async with self._db.transaction():
                await self._writer.write(source, items, changed)
            self._advance(file.tell())

    async def _save(self, path: Path, stamp: str, cursor: lines.Cursor, fingerprint: str) -> None:
        if not self._dry_run:
            sql = "INSERT OR REPLACE INTO import_cursors VALUES (?, ?, ?, ?, ?)"
            await self._db.write(sql, str(path), stamp, cursor.position, fingerprint, cursor.state)


async def _in_thread(source: Iterator[T]) -> AsyncIterator[T]:
    while (item := await asyncio.to_thread(lambda: next(source, None))) is not None:
        yield item


def _needs_converting(head: bytes) -> bool:
    is_wide = bytes_to_text(head[:2]).encoding.startswith("utf-16")
    return is_wide or (b"\r" in head and b"\n" not in head)


def _refusal(path: Path, head: bytes) -> BadInput:
    if not head.strip():
        return BadInput(f"{path} is empty.", "Export it again.")
    if head.lstrip().startswith(b"[") and re.search(rb'"(speaker|session|sessionId)"\s*:', head):
        return BadInput(f"{path} is one JSON list, and Pulse needs a record on each line.", "Convert it: jq -c '.[]'")
    return UnknownFormat(path)


def _stamp(path: Path) -> str:
    try:
        found = path.stat()
    except OSError:
        return ""
    return f"{found.st_size} {found.st_mtime_ns}"


def _whole(path: Path) -> str:
    if path.stat().st_size > LARGEST_CONVERTED:
        raise BadInput(f"{path} is over {file_size(LARGEST_CONVERTED)}.", "Save it as JSON Lines in UTF-8.")
    return bytes_to_text(path.read_bytes()).text
