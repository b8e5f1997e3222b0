"""The one SQLite file: reads, short write transactions, and waking on change."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, cast

from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.clock import Clock
from pulse_tui.core.events import EventKind
from pulse_tui.store.driver import Row, StoreError, connect

POLL_SECONDS = 0.5
"""How soon another process's change is noticed."""
_SETTINGS = "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"


class Database:
    """Times are bound as seconds since 1970, and lists and dicts as JSON."""

    def __init__(self, path: Path, clock: Clock, patience: float = 15) -> None:
        self.path = path
        self.clock = clock
        self._patience = patience
        self._lock = asyncio.Lock()
        self._writing: asyncio.Task[Any] | None = None
        self._committed = asyncio.Event()
        self._owed: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        if not self.path.exists():
            self.path.touch(mode=0o600)
        self._writer = await connect(self.path, self._patience)
        try:
            await self._use_wal()
            await self._writer.execute_fetchall(_SETTINGS)
            # Reads have their own connection, so that they neither wait for a write nor see half of one.
            self._reader = await connect(self.path, self._patience)
        except BaseException:
            await self._writer.close()
            raise

    async def _use_wal(self) -> None:
        # When two processes create the file at once, SQLite refuses one of them without waiting.
        for _ in range(2):
            with suppress(StoreError):
                await self._writer.execute_fetchall("PRAGMA journal_mode = WAL")
                return
            await asyncio.sleep(0.2)
        await self._writer.execute_fetchall("PRAGMA journal_mode = WAL")

    async def close(self) -> None:
        try:
            await cancel_all(self._owed)
            await self._reader.close()
        finally:
            await self._writer.close()

    @property
    def in_transaction(self) -> bool:
        return self._writing is asyncio.current_task()

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        """All or nothing. One opened inside another joins it. Never wait for the network in here."""
        if self.in_transaction:
            yield
            return
        async with self._lock:
            self._writing = asyncio.current_task()
            try:
                await self._writer.execute_fetchall("BEGIN IMMEDIATE")
                yield
                await self._writer.execute_fetchall("COMMIT")
            except BaseException:
                # Statements run in the order they were queued, so this holds even if the wait is cancelled.
                await self._writer.execute_fetchall("ROLLBACK")
                raise
            finally:
                self._writing = None
        self._committed.set()
        self._committed = asyncio.Event()

    async def insist(self, write: Callable[[], Awaitable[object]]) -> None:
        """For the write that ends a piece of work. If it fails, it is also tried again until the file can be used.

        Nobody else would end that work: to the others, its owner is still alive.
        """

        async def again() -> None:
            while True:
                await asyncio.sleep(POLL_SECONDS)
                with suppress(StoreError):
                    await write()
                    return

        try:
            await write()
        except StoreError:
            if not self.in_transaction:
                task = asyncio.create_task(again())
                self._owed.add(task)
                task.add_done_callback(self._owed.discard)
            raise

    async def all(self, sql: str, *arguments: object) -> list[Row]:
        connection = self._writer if self.in_transaction else self._reader
        return cast(list[Row], await connection.execute_fetchall(sql, arguments))

    async def one(self, sql: str, *arguments: object) -> Row | None:
        return next(iter(await self.all(sql, *arguments)), None)

    async def column(self, sql: str, *arguments: object) -> list[Any]:
        return [next(iter(row.values())) for row in await self.all(sql, *arguments)]

    async def value(self, sql: str, *arguments: object) -> Any:
        return next(iter(await self.column(sql, *arguments)), None)

    async def write(self, sql: str, *arguments: object) -> list[Row]:
        async with self.transaction():
            return await self.all(sql, *arguments)

    async def write_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        async with self.transaction():
            await self._writer.executemany(sql, rows)

    async def insert(self, table: str, /, **columns: object) -> int:
        places = ", ".join("?" * len(columns))
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({places}) RETURNING rowid AS id"
        (added,) = await self.write(sql, *columns.values())
        return int(added["id"])

    async def update(self, table: str, row: int, /, **columns: object) -> None:
        await self.write(f"UPDATE {table} SET {' = ?, '.join(columns)} = ? WHERE rowid = ?", *columns.values(), row)

    async def emit(self, kind: EventKind, /, **data: object) -> None:
        """Append to the event log. Call it in the transaction of the change that it reports."""
        await self.insert("events", time=self.clock.now(), kind=kind, data=data)

    async def emit_for_pack(self, pack: str, verb: str, /, **data: object) -> None:
        await self.insert("events", time=self.clock.now(), kind=f"{pack}.{verb}", data=data)

    async def maintain(self, sql: str, *arguments: object) -> list[Row]:
        """For statements that SQLite refuses inside a transaction, such as VACUUM and checkpoints."""
        async with self._lock:
            return cast(list[Row], await self._writer.execute_fetchall(sql, arguments))

    async def empty_log(self, *, wait: bool) -> bool:
        """Move the write-ahead log into the file, and cut it to nothing. False if a reader is in the way."""
        patience = int(self._patience * 1000)
        async with self._lock:
            try:
                await self._writer.execute_fetchall(f"PRAGMA busy_timeout = {patience if wait else 200}")
                (checkpoint,) = await self._writer.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                await self._writer.execute_fetchall(f"PRAGMA busy_timeout = {patience}")
        return not checkpoint["busy"]

    def next_commit(self) -> asyncio.Event:
        """Take this before looking, and pass it to `pause`, so that a commit in between is not slept through."""
        return self._committed

    async def pause(self, commit: asyncio.Event | None = None) -> None:
        """Wait for this process's next commit, or until it is time to look for another's."""
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                await (commit or self._committed).wait()
