"""Copies of the workspace from before sandboxed commands, and putting one back."""

from __future__ import annotations

import asyncio
import hashlib
import json
import os
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pulse_tui.config.home import replace_file, require_person
from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import one_line
from pulse_tui.safety.file_state import walk
from pulse_tui.store.database import Database
from pulse_tui.store.driver import moment

LARGEST = 200_000_000
MOST_FILES = 20_000
KEPT = 20
_ASIDE = "before undoing snapshot"


class Entry(NamedTuple):
    kind: str
    """file, folder, link or other."""
    mode: int
    content: str
    """A file's digest, or a link's target."""


Entries = dict[Path, Entry]
"""By the path inside the workspace."""
Changes = dict[Path, Entry | None]
"""What became of each path that changed. None means that it was deleted."""


@dataclass(frozen=True)
class Snapshot:
    id: int
    time: datetime
    title: str
    undone: bool


def is_too_large(root: Path) -> bool:
    size = 0
    for number, (_, found) in enumerate(walk(root)):
        if (size := size + found.st_size) > LARGEST or number > MOST_FILES:
            return True
    return False


def why_no_snapshot(root: Path) -> str:
    if is_too_large(root):
        return "the workspace is too large to snapshot"
    for path, _ in walk(root):
        if not path.is_symlink() and not os.access(path, os.R_OK):
            return f"{path.relative_to(root)} cannot be read for a snapshot"
    return ""


def _entry(path: Path, found: os.stat_result) -> Entry:
    mode = found.st_mode & 0o777
    if stat.S_ISLNK(found.st_mode):
        return Entry("link", mode, _to_hex(os.readlink(path)))
    if stat.S_ISDIR(found.st_mode):
        return Entry("folder", mode, "")
    if stat.S_ISREG(found.st_mode):
        with suppress(PermissionError), path.open("rb") as file:
            return Entry("file", mode, hashlib.file_digest(file, "sha256").hexdigest())
    return Entry("other", mode, "")


def _entries(root: Path) -> Entries:
    return {path.relative_to(root): _entry(path, found) for path, found in walk(root)}


def _changes(before: Entries, after: Entries) -> Changes:
    return {path: after.get(path) for path in {*before, *after} if before.get(path) != after.get(path)}


def _is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == "folder"


def _plan(touched: Iterable[Path], wanted: Entries, present: Entries) -> Changes:
    """What puts the touched paths back, and leaves alone whatever was done elsewhere since."""
    paths = set(touched)
    for path in paths & wanted.keys():  # its folders may have gone, or have become links
        paths.update(parent for parent in path.parents[:-1] if not _is_folder(present.get(parent)))
    in_the_way = {path for path in paths & wanted.keys() if not _is_folder(wanted[path])}
    paths.update(path for path in present if not in_the_way.isdisjoint(path.parents))
    still_needed = {parent for path in present.keys() - paths for parent in path.parents}
    paths -= still_needed - wanted.keys()
    return {path: wanted.get(path) for path in paths if wanted.get(path) != present.get(path)}


def _to_hex(name: str | Path) -> str:
    """A file's name need not be valid text."""
    return os.fsencode(name).hex()


def _from_hex(written: str) -> str:
    return os.fsdecode(bytes.fromhex(written))


def _dumped(entries: Mapping[Path, Entry | None]) -> str:
    return json.dumps({_to_hex(path): entry for path, entry in entries.items()})


def _loaded(stored: str) -> Changes:
    return {Path(_from_hex(key)): entry and Entry(*entry) for key, entry in json.loads(stored).items()}


class Snapshots:
    def __init__(self, db: Database, workspace: Path) -> None:
        self._db = db
        self._root = workspace.resolve()

    async def all(self) -> list[Snapshot]:
        """Newest first."""
        rows = await self._db.all("SELECT id, time, title, undone FROM snapshots ORDER BY id DESC")
        return [Snapshot(row["id"], moment(row["time"]), row["title"], bool(row["undone"])) for row in rows]

    async def take(self, title: str, *, undone: bool = False) -> int:
        return await self._store(title, await asyncio.to_thread(_entries, self._root), None, undone)

    async def _store(self, title: str, entries: Entries, changes: Changes | None, undone: bool) -> int:
        """A file's content is stored once, however many snapshots hold it."""
        files = {entry.content: self._root / path for path, entry in entries.items() if entry.kind == "file"}
        async with self._db.transaction():
            new = files.keys() - set(await self._db.column("SELECT digest FROM snapshot_files"))
            rows = ((digest, files[digest].read_bytes()) for digest in new)
            await self._db.write_many("INSERT INTO snapshot_files VALUES (?, ?)", rows)
            return await self._db.insert(
                "snapshots",
                time=self._db.clock.now(),
                title=title,
                entries=_dumped(entries),
                changes=None if changes is None else _dumped(changes),
                undone=undone,
            )

    async def settle(self, snapshot: int) -> None:
        """Note what the command changed. If nothing, drop it, so that `undo` always undoes something."""
        before, _ = await self._stored(snapshot)
        changes = _changes(before, await asyncio.to_thread(_entries, self._root))
        async with self._db.transaction():
            if changes:
                await self._db.update("snapshots", snapshot, changes=_dumped(changes))
            else:
                await self._db.write("DELETE FROM snapshots WHERE id = ?", snapshot)
            # The two kinds are counted apart: what an undo set aside may be the only copy of the person's work.
            for is_aside in (True, False):
                oldest = f"SELECT id FROM snapshots WHERE (title LIKE ?) = ? ORDER BY id DESC LIMIT -1 OFFSET {KEPT}"
                await self._db.write(f"DELETE FROM snapshots WHERE id IN ({oldest})", f"{_ASIDE}%", is_aside)
            used = "SELECT value ->> 2 FROM snapshots, json_each(entries)"
            await self._db.write(f"DELETE FROM snapshot_files WHERE digest NOT IN ({used})")

    async def restore(self, snapshot: int | None = None) -> tuple[Snapshot, list[str]]:
        """Put back what one command changed: by default the latest that has not been undone. Returns those paths."""
        require_person("undo")
        chosen = await self._chosen(snapshot)
        self._open_up()
        wanted, changes = await self._stored(chosen.id)
        present = await asyncio.to_thread(_entries, self._root)
        # If Pulse died before the command ended, it is not known what the command touched.
        plan = _plan({*wanted, *present} if changes is None else changes, wanted, present)
        if plan:
            await self._set_aside(f"{_ASIDE} {chosen.id}", plan, present, changes or {})
        # Whatever is of another kind goes first, so that nothing is written through a link that a command planted.
        for path in sorted(plan.keys() & present.keys(), reverse=True):
            kind = present[path].kind
            target = plan[path]
            if kind == "link" or target is None or target.kind != kind:
                (os.rmdir if kind == "folder" else os.unlink)(self._root / path)
        for path in sorted(plan.keys() & wanted.keys()):
            await self._put(self._root / path, *wanted[path])
        await self._db.update("snapshots", chosen.id, undone=True)
        return chosen, sorted(map(str, plan))

    async def traces_of(self, snapshot: int) -> str | None:
        """The present state of the paths that its command changed. None if it is gone or undone, or changed nothing."""
        if not await self._db.value("SELECT changes FROM snapshots WHERE id = ? AND NOT undone", snapshot):
            return None
        _, changes = await self._stored(snapshot)
        present = await asyncio.to_thread(_entries, self._root)
        return _dumped({path: present.get(path) for path in sorted(changes or ())})

    async def _chosen(self, snapshot: int | None) -> Snapshot:
        for each in await self.all():
            if each.id == snapshot or (snapshot is None and not each.undone):
                return each
        problem = "There is nothing to undo." if snapshot is None else f"There is no snapshot {snapshot}."
        raise BadInput(problem, "`pulse undo --list` lists the snapshots.")

    async def _set_aside(self, title: str, plan: Changes, present: Entries, left_by_command: Changes) -> None:
        """Keep what the undo replaces. If that is too much, keep at least what is not the command's own output."""
        files = {path for path in plan.keys() & present.keys() if present[path].kind == "file"}
        later_work = {path for path in files if present[path] != left_by_command.get(path)}
        for kept in (files, later_work):
            if sum((self._root / path).stat().st_size for path in kept) <= LARGEST:
                entries = {path: entry for path, entry in present.items() if path in kept or entry.kind != "file"}
                dropped = files - kept
                changes = {path: entry for path, entry in plan.items() if path not in dropped}
                await self._store(title, entries, changes, undone=True)
                return
        raise BadInput(
            "Nothing was undone: it would replace later work that is too large to keep a copy of.",
            f"Move it out of the workspace first: {one_line(', '.join(sorted(map(str, later_work))))}",
        )

    def _open_up(self) -> None:
        """A command may have taken the owner's own permissions away."""
        self._root.chmod(self._root.stat().st_mode | 0o700)
        for path, found in walk(self._root):
            needed = {stat.S_IFDIR: 0o700, stat.S_IFREG: 0o400}.get(stat.S_IFMT(found.st_mode), 0)
            if found.st_mode & needed != needed:
                path.chmod(found.st_mode | needed)

    async def _put(self, path: Path, kind: str, mode: int, content: str) -> None:
        if kind == "link":
            path.symlink_to(_from_hex(content))
        elif kind == "folder":
            path.mkdir(exist_ok=True)
            path.chmod(mode | 0o700)
        elif (data := await self._db.value("SELECT content FROM snapshot_files WHERE digest = ?", content)) is not None:
            replace_file(path, data)
            path.chmod(mode)

    async def _stored(self, snapshot: int) -> tuple[Entries, Changes | None]:
        row = (await self._db.all("SELECT entries, changes FROM snapshots WHERE id = ?", snapshot))[0]
        entries = {path: entry for path, entry in _loaded(row["entries"]).items() if entry}
        return entries, _loaded(row["changes"]) if row["changes"] else None
