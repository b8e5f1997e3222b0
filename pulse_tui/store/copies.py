"""Keeping track of copies of the database: those being written, and those that were put outside the home.

One lock covers making a copy, restoring one and forgetting. So no copy escapes the notice of forgetting, and a draft
that the lock's holder finds was left by a process that died.
"""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

import apsw
from filelock import BaseFileLock, FileLock, Timeout

from pulse_tui.config.home import Home
from pulse_tui.store.driver import load_vectors

Kind = Literal["backup", "export"]
SIDE_FILES = ("-wal", "-shm", "-journal")
_ELSEWHERE = "copy."


def opened(path: Path, flags: int = apsw.SQLITE_OPEN_READWRITE) -> closing[apsw.Connection]:
    db = apsw.Connection(str(path), flags=flags)
    db.set_busy_timeout(15_000)
    load_vectors(db)
    return closing(db)


def _lock(home: Home) -> BaseFileLock:
    return FileLock(home.locks / "copies.lock", thread_local=False)


@contextmanager
def locked(home: Home) -> Iterator[None]:
    with _lock(home):
        _remove_drafts(home)
        yield


@contextmanager
def locked_if_free(home: Home) -> Iterator[bool]:
    lock = _lock(home)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        yield False
        return
    try:
        _remove_drafts(home)
        yield True
    finally:
        lock.release()


@asynccontextmanager
async def locked_in_turn(home: Home) -> AsyncIterator[None]:
    """Waits without holding up the event loop."""
    while True:
        with locked_if_free(home) as is_ours:
            if is_ours:
                yield
                return
        await asyncio.sleep(0.05)


def draft_of(target: Path) -> Path:
    return target.with_name(f".{target.name}.part")


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """An empty private file beside `target`, which is removed unless it has been renamed. Hold the lock."""
    draft = draft_of(target)
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _remove(draft)
    try:
        draft.touch(mode=0o600)
        yield draft
    finally:
        _remove(draft)


def drafts_in(home: Home) -> list[Path]:
    return [*home.root.glob(".restoring*"), *home.backups.glob(".*.part*")]


def _remove_drafts(home: Home) -> None:
    unfinished = [draft_of(backup) for backup in noted_elsewhere(home, "backup")]
    for draft in [*drafts_in(home), *unfinished]:
        with suppress(OSError):  # its drive may be read-only by now
            _remove(draft)


def _remove(database: Path) -> None:
    for suffix in (*SIDE_FILES, ""):
        Path(f"{database}{suffix}").unlink(missing_ok=True)


def note_elsewhere(home: Home, path: Path, kind: Kind) -> None:
    """Remember where a copy goes, so that forgetting can name it. A full or damaged database must not stop the copy."""
    key = f"{_ELSEWHERE}{path.resolve()}"
    with suppress(apsw.Error, UnicodeError), opened(home.database) as db:
        db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, json.dumps(kind)))


def noted_elsewhere(home: Home, kind: Kind) -> list[Path]:
    sql = "SELECT key FROM state WHERE key GLOB ? AND value = ?"
    try:
        with opened(home.database) as db:
            keys = db.execute(sql, (f"{_ELSEWHERE}*", json.dumps(kind))).fetchall()
    except apsw.Error:
        return []
    return [Path(str(key).removeprefix(_ELSEWHERE)) for (key,) in keys]
