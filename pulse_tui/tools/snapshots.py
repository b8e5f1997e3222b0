"""Copies of the workspace from before sandboxed commands, and putting one back."""

from __future__ import annotations

import asyncio
import hashlib
import json
import os
import shutil
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from pulse_tui.core.errors import BadInput
from pulse_tui.core.home import replace_file, require_person
from pulse_tui.store.database import Database
from pulse_tui.store.driver import moment

LARGEST, MOST_FILES, KEPT = 200_000_000, 20_000, 20
Entries = dict[str, list[Any]]
"""Each path, as hexadecimal bytes, with its kind, its mode, and its content's digest or its link's target."""


@dataclass(frozen=True)
class Snapshot:
    id: int
    time: datetime
    title: str
    undone: bool


def walk(root: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """Parents come first, and no link is followed."""
    for folder, folders, files in os.walk(root):
        for name in (*folders, *files):
            yield Path(folder, name), os.lstat(Path(folder, name))


def is_too_large(root: Path) -> bool:
    size = 0
    for number, (_, found) in enumerate(walk(root)):
        if (size := size + found.st_size) > LARGEST or number > MOST_FILES:
            return True
    return False


def _entries(root: Path) -> Entries:
    entries = {}
    for path, found in walk(root):
        if stat.S_ISREG(found.st_mode):
            with path.open("rb") as file:
                kind, content = "file", hashlib.file_digest(file, "sha256").hexdigest()
        else:
            kind, content = (
                ("link", os.fsencode(os.readlink(path)).hex())
                if path.is_symlink()
                else ("folder" if path.is_dir() else "other", "")
            )
        entries[os.fsencode(path.relative_to(root)).hex()] = [kind, stat.S_IMODE(found.st_mode) & 0o777, content]
    return entries


def _name(key: str) -> str:
    return os.fsdecode(bytes.fromhex(key))


class Snapshots:
    def __init__(self, db: Database, workspace: Path) -> None:
        self._db, self._root = db, workspace.resolve()

    async def all(self) -> list[Snapshot]:
        """Newest first."""
        rows = await self._db.all("SELECT id, time, title, undone FROM snapshots ORDER BY id DESC")
        return [Snapshot(row["id"], moment(row["time"]), row["title"], bool(row["undone"])) for row in rows]

    async def take(self, title: str, *, undone: bool = False) -> int:
        """A file's content is stored once, however many snapshots hold it."""
        entries = await asyncio.to_thread(_entries, self._root)
        async with self._db.transaction():
            stored = set(await self._db.column("SELECT digest FROM snapshot_files"))
            new = {digest: key for key, (kind, _, digest) in entries.items() if kind == "file" and digest not in stored}
            rows = ((digest, (self._root / _name(key)).read_bytes()) for digest, key in new.items())
            await self._db.write_many("INSERT INTO snapshot_files VALUES (?, ?)", rows)
            return await self._db.insert(
                "snapshots", time=self._db.clock.now(), title=title, entries=entries, undone=undone
            )

    async def settle(self, snapshot: int) -> None:
        """Drop it if the command changed nothing, so that `undo` always undoes something; and drop the oldest."""
        unchanged = not await asyncio.to_thread(is_too_large, self._root) and await asyncio.to_thread(
            _entries, self._root
        ) == await self._stored(snapshot)
        async with self._db.transaction():
            await self._db.write("DELETE FROM snapshots WHERE id = ?", snapshot if unchanged else None)
            await self._db.write(
                f"DELETE FROM snapshots WHERE id NOT IN (SELECT id FROM snapshots ORDER BY id DESC LIMIT {KEPT})"
            )
            used = "SELECT value ->> 2 FROM snapshots, json_each(entries)"
            await self._db.write(f"DELETE FROM snapshot_files WHERE digest NOT IN ({used})")

    async def restore(self, snapshot: int | None = None) -> tuple[Snapshot, list[str]]:
        """By default the latest that has not been undone. The present state is kept first. Returns what changed."""
        require_person("undo")
        chosen = next(
            (each for each in await self.all() if (each.id == snapshot if snapshot else not each.undone)), None
        )
        if chosen is None:
            raise BadInput(
                f"There is no snapshot {snapshot}." if snapshot else "There is nothing to undo.",
                "`pulse undo --list` lists them.",
            )
        self._open_up()
        if not await asyncio.to_thread(is_too_large, self._root):
            await self.take(f"before undoing snapshot {chosen.id}", undone=True)
        wanted, present = await self._stored(chosen.id), await asyncio.to_thread(_entries, self._root)
        changed = [key for key in {**present, **wanted} if present.get(key) != wanted.get(key)]
        # Whatever is of another kind goes first, so that nothing is written through a link that a command planted.
        for key in reversed(present):
            if key in changed and (present[key][0] == "link" or present[key][0] != wanted.get(key, [""])[0]):
                (shutil.rmtree if present[key][0] == "folder" else os.unlink)(self._root / _name(key))
        for key in (key for key in wanted if key in changed):
            await self._put(self._root / _name(key), *wanted[key])
        await self._db.update("snapshots", chosen.id, undone=True)
        return chosen, sorted(map(_name, changed))

    def _open_up(self) -> None:
        """A command may have taken the owner's own permissions away."""
        self._root.chmod(self._root.stat().st_mode | 0o700)
        for path, found in walk(self._root):
            needed = 0o700 if stat.S_ISDIR(found.st_mode) else 0o400 if stat.S_ISREG(found.st_mode) else 0
            if found.st_mode & needed != needed:
                path.chmod(found.st_mode | needed)

    async def _put(self, path: Path, kind: str, mode: int, content: str) -> None:
        if kind == "link":
            path.symlink_to(_name(content))
        elif kind == "folder":
            path.mkdir(exist_ok=True)
            path.chmod(mode | 0o700)
        elif (data := await self._db.value("SELECT content FROM snapshot_files WHERE digest = ?", content)) is not None:
            replace_file(path, data)
            path.chmod(mode)

    async def _stored(self, snapshot: int) -> Entries:
        return dict(json.loads(await self._db.value("SELECT entries FROM snapshots WHERE id = ?", snapshot)))
