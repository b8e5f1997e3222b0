"""The outbox of what Pulse tells the person. A notification is stored first and shown later."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from pulse_tui.core.events import EventKind
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row, moment


@dataclass(frozen=True)
class Notification:
    id: int
    time: datetime
    text: str
    source: str
    urgent: bool
    """It is shown in quiet hours too."""
    seen: bool


def _notification(row: Row) -> Notification:
    return Notification(
        row["id"], moment(row["time"]), row["text"], row["source"], bool(row["urgent"]), bool(row["seen"])
    )


class Outbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def add(
        self, text: str, source: str, *, once: str | None = None, urgent: bool = False, action: int | None = None
    ) -> None:
        """A second one with the same source and `once` key is dropped. `action` is an approval that it announces."""
        async with self._db.transaction():
            sql = """INSERT OR IGNORE INTO notifications (time, text, source, once, urgent, action)
                     VALUES (?, ?, ?, ?, ?, ?)"""
            values = (self._db.clock.now(), text, source, once, urgent, action)
            for row in await self._db.write(f"{sql} RETURNING id", *values):
                await self._db.emit(EventKind.NOTIFICATION_ADDED, notification=row["id"], source=source)

    async def latest(self, limit: int, *, unseen: bool = False) -> list[Notification]:
        """Newest first."""
        sql = f"SELECT * FROM notifications {'WHERE NOT seen' if unseen else ''} ORDER BY id DESC LIMIT ?"
        return [_notification(row) for row in await self._db.all(sql, limit or -1)]

    async def mark_seen(self, notifications: list[Notification]) -> None:
        if unseen := [(each.id,) for each in notifications if not each.seen]:
            await self._db.write_many("UPDATE notifications SET seen = 1 WHERE id = ?", unseen)

    async def undelivered(self, *, only_urgent: bool) -> list[Notification]:
        sql = "SELECT * FROM notifications WHERE NOT delivered AND urgent >= ? ORDER BY id"
        return [_notification(row) for row in await self._db.all(sql, only_urgent)]

    async def mark_delivered(self, notifications: list[Notification]) -> None:
        rows = [(each.id,) for each in notifications]
        await self._db.write_many("UPDATE notifications SET delivered = 1 WHERE id = ?", rows)

    async def prune(self, before: datetime) -> None:
        """One with a key stays, since it is what stops the same thing being said again."""
        await self._db.write("DELETE FROM notifications WHERE seen AND once IS NULL AND time < ?", before)
