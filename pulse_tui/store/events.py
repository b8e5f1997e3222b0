"""Reading the event log, which is both the audit trail and the bus between processes."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator, Sequence
from datetime import datetime

from pulse_tui.core.events import Event
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row, moment

BATCH = 500


def _event(row: Row) -> Event:
    return Event(row["id"], moment(row["time"]), row["kind"], json.loads(row["data"]))


class EventLog:
    """Where a method takes `kind`, it is a whole kind or its start: 'action' matches 'action.done'."""

    def __init__(self, db: Database) -> None:
        self._db = db

    async def last_id(self) -> int:
        return int(await self._db.value("SELECT max(id) FROM events") or 0)

    async def after(self, last: int, kind: str = "", limit: int = BATCH) -> list[Event]:
        sql = "SELECT * FROM events WHERE id > ? AND instr(kind, ?) = 1 ORDER BY id LIMIT ?"
        return [_event(row) for row in await self._db.all(sql, last, kind, limit or -1)]

    async def latest(self, limit: int, kind: str = "") -> list[Event]:
        """The newest events, oldest first."""
        sql = "SELECT * FROM events WHERE instr(kind, ?) = 1 ORDER BY id DESC LIMIT ?"
        return [_event(row) for row in reversed(await self._db.all(sql, kind, limit or -1))]

    async def matching(self, words: Sequence[str], limit: int) -> list[Event]:
        """Newest first. Each word is found in the kind or the data; 'run=3' asks for exactly that value."""
        conditions = []
        arguments = []
        for word in words[:8]:
            name, equals, value = word.partition("=")
            exact = "EXISTS (SELECT 1 FROM json_each(data) WHERE key = ? AND CAST(value AS TEXT) = ?)"
            conditions.append(f"AND {exact if equals else 'instr(lower(kind || data), lower(?))'}")
            arguments += [name, value] if equals else [word]
        sql = f"SELECT * FROM events WHERE 1 {' '.join(conditions)} ORDER BY id DESC LIMIT ?"
        return [_event(row) for row in await self._db.all(sql, *arguments, limit)]

    async def follow(self, last: int) -> AsyncIterator[list[Event]]:
        """Every event after `last`, from this process or another, for ever."""
        while True:
            commit = self._db.next_commit()
            if batch := await self.after(last):
                last = batch[-1].id
                yield batch
            else:
                await self._db.pause(commit)

    async def prune(self, before: datetime) -> None:
        # Ids rise with time, so the old ones are at the front. Small batches keep the write lock short.
        sql = "DELETE FROM events WHERE id IN (SELECT id FROM events ORDER BY id LIMIT 5000) AND time < ? RETURNING id"
        while await self._db.write(sql, before):
            pass
