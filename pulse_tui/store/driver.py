"""apsw, in the shape that aiosqlite drives.

The standard library's sqlite3 often cannot load extensions, and older SQLite versions can corrupt a WAL
file that several processes write to. apsw brings a current SQLite on every platform.
"""

from __future__ import annotations

import json
import shutil
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias, cast

import aiosqlite
import apsw

from pulse_tui.core.errors import FREE_SPACE, BadInput, PulseError
from pulse_tui.core.text import well_formed

Row: TypeAlias = dict[str, Any]
IN_LIST = "IN (SELECT value FROM json_each(?))"
"""SQL for being in a list that is given as one argument, however long it is."""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FILE_FAULTS = (
    apsw.BusyError,
    apsw.CorruptError,
    apsw.NotADBError,
    apsw.FullError,
    apsw.IOError,
    apsw.ReadOnlyError,
    apsw.CantOpenError,
)


class StoreError(PulseError):
    """The database cannot be used."""


def moment(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)  # Windows has no timestamp before 1970


def optional_moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else moment(seconds)


def _bound(value: object) -> Any:
    if isinstance(value, str):
        return well_formed(str(value))
    if isinstance(value, datetime):
        return value.timestamp()
    if isinstance(value, dict | list | tuple):
        return well_formed(json.dumps(value, ensure_ascii=False))
    return value


class _Fetched:
    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows

    def fetchall(self) -> list[Row]:
        return self._rows


class _Connection:
    def __init__(self, path: Path, patience: float) -> None:
        self._path = path
        try:
            self._db = apsw.Connection(str(path))
        except apsw.Error as error:
            raise explained(error, path) from error
        self._db.set_busy_timeout(int(patience * 1000))
        load_vectors(self._db)

    def execute(self, sql: str, arguments: Sequence[object]) -> _Fetched:
        if sql == "ROLLBACK" and not self._db.in_transaction:
            return _Fetched([])
        rows: list[Row] = []
        try:
            cursor = self._db.execute(sql, [_bound(value) for value in arguments])
            for row in cursor:
                if not rows:
                    names = [name for name, _ in cursor.get_description()]
                rows.append(dict(zip(names, row, strict=False)))
        except _FILE_FAULTS as error:
            raise explained(error, self._path) from error
        except OverflowError as error:
            raise BadInput("That number is too large.", "Give a smaller one.") from error
        return _Fetched(rows)

    def executemany(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self._db.executemany(sql, ([_bound(value) for value in row] for row in rows)).fetchall()
        except _FILE_FAULTS as error:
            raise explained(error, self._path) from error

    def close(self) -> None:
        self._db.close()


def load_vectors(db: apsw.Connection) -> None:
    """Where sqlite-vec has no wheel, search goes on with keywords alone."""
    package = find_spec("sqlite_vec")  # importing it would import numpy
    if package and package.origin:
        with suppress(apsw.ExtensionLoadingError):
            db.enable_load_extension(True)
            db.load_extension(str(Path(package.origin).with_name("vec0")))
        db.enable_load_extension(False)


async def connect(path: Path, patience: float) -> aiosqlite.Connection:
    return await aiosqlite.Connection(lambda: cast(sqlite3.Connection, _Connection(path, patience)), 64)


def _has_no_room(folder: Path) -> bool:
    """Where SQLite cannot make its own side files, it reports only an I/O error."""
    try:
        return shutil.disk_usage(folder).free < 100_000
    except OSError:
        return False


def explained(error: apsw.Error, path: Path) -> StoreError:
    match error:
        case apsw.BusyError():
            return StoreError(f"{path} is locked by another program.", "Close that program and try again.")
        case apsw.CorruptError() | apsw.NotADBError():
            return StoreError(f"{path} is damaged.", "It was left as it is. `pulse restore` puts the last backup back.")
    if isinstance(error, apsw.FullError) or _has_no_room(path.parent):
        return StoreError(f"The disk that holds {path} is full.", FREE_SPACE)
    return StoreError(f"Cannot use {path}: {error}.", "Check the file's permissions and the disk.")
