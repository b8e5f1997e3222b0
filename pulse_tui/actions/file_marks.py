"""Which files are Pulse's own, and which outside content may have shaped without the person seeing them."""

from __future__ import annotations

import asyncio
import hashlib
import json
import os
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from enum import StrEnum
from pathlib import Path

from pulse_tui.safety.file_state import stamp, walk
from pulse_tui.store.database import Database
from pulse_tui.store.presence import Presence
from pulse_tui.store.state import State

_WATCH = "files.watch."


class Provenance(StrEnum):
    OWN = "own"
    """Pulse wrote exactly this, from a conversation that had read no outside content."""
    MARKED = "marked"
    """It was written after outside content was read, and the person has not seen it since."""
    OTHER = "other"


class FileMarks:
    """A mark belongs to a path. It outlasts an edit or a deletion, since either may leave or bring back the text."""

    def __init__(self, db: Database, presence: Presence) -> None:
        self._db = db
        self._presence = presence

    async def provenance(self, path: Path, data: bytes) -> Provenance:
        row = await self._db.one("SELECT digest, marked FROM written_files WHERE path = ?", _key(path))
        if row and row["marked"]:
            return Provenance.MARKED
        return Provenance.OWN if row and row["digest"] == _digest(data) else Provenance.OTHER

    async def record(self, path: Path, data: bytes, provenance: Provenance) -> None:
        """Say where the whole of a file's content came from."""
        if provenance is Provenance.OTHER:
            await self.lift([path])
            return
        sql = "INSERT OR REPLACE INTO written_files VALUES (?, ?, ?)"
        await self._db.write(sql, _key(path), _digest(data), provenance is Provenance.MARKED)

    async def lift(self, paths: Iterable[Path]) -> None:
        await self._db.write_many("DELETE FROM written_files WHERE path = ?", [(_key(path),) for path in paths])

    async def marked(self, folders: Sequence[Path] | None = None) -> list[Path]:
        """The marked files and folders that exist, under some folders or anywhere."""
        for row in await self._db.all("SELECT key, value FROM state WHERE key GLOB ?", f"{_WATCH}*"):
            watch = json.loads(row["value"])
            ended = not self._presence.alive(watch["owner"])
            await self._mark_changes(row["key"], list(map(Path, watch["places"])), set(watch["before"]), ended=ended)
        keys = await self._db.column("SELECT path FROM written_files WHERE marked ORDER BY path")
        paths = [Path(os.fsdecode(key)) for key in keys]
        if folders is not None:
            paths = [path for path in paths if any(path.is_relative_to(folder) for folder in folders)]
        return [path for path in paths if os.path.lexists(path)]

    @asynccontextmanager
    async def watching(self, paths: Sequence[Path]) -> AsyncIterator[None]:
        """Mark whatever changes meanwhile, at or under these paths.

        How they stood is stored first, so that any process can work out the marks: during the work, or after a crash.
        """
        if not paths:
            yield
            return
        key = _WATCH + os.urandom(8).hex()
        places = [_first_missing(path) for path in paths]
        before = set((await asyncio.to_thread(_stamps, places)).values())
        watch = {"owner": self._presence.me, "places": list(map(str, places)), "before": sorted(before)}
        await State(self._db).set(key, watch)
        try:
            yield
        finally:
            await asyncio.shield(self._mark_changes(key, places, before, ended=True))

    async def _mark_changes(self, key: str, places: list[Path], before: set[str], *, ended: bool) -> None:
        stamps = await asyncio.to_thread(_stamps, places)
        changed = [(_key(path),) for path, now in stamps.items() if now not in before]
        async with self._db.transaction():
            await self._db.write_many("INSERT OR REPLACE INTO written_files VALUES (?, '', 1)", changed)
            if ended:
                await self._db.write("DELETE FROM state WHERE key = ?", key)


def _key(path: Path) -> str | bytes:
    """A file's name need not be valid text."""
    try:
        return str(path).encode().decode()
    except UnicodeEncodeError:
        return os.fsencode(path)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _first_missing(path: Path) -> Path:
    """The folders that are made on the way to a file have names too."""
    return next((folder for folder in reversed(path.parents) if not os.path.exists(folder)), path)


def _stamps(places: Iterable[Path]) -> dict[Path, str]:
    return {path: stamp(path, found) for place in places for path, found in _at_and_under(place)}


def _at_and_under(place: Path) -> Iterator[tuple[Path, os.stat_result]]:
    with suppress(OSError):
        yield place, place.lstat()
    yield from walk(place)
