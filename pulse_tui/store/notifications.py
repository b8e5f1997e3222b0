"""The outbox of what Pulse tells the person. A notification is stored first and shown later."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pulse_tui.core.errors import NotFound
from pulse_tui.core.events import EventKind
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row, moment
from pulse_tui.store.state import State

_HOLD = "notifications.hold"
_TOLD = "held_until IS NULL"


@dataclass(frozen=True)
class Subject:
    """One of the things that a notification is about."""

    text: str
    outside: bool
    ref: str = ""
    """Its record, if it has one."""
    id: str = ""
    """What its tools take to name it."""
    kind: str = ""


@dataclass(frozen=True)
class Notification:
    id: int
    time: datetime
    text: str
    source: str
    urgent: bool
    """It is shown in quiet hours too."""
    seen: bool
    done: bool
    outside: bool
    """Somebody else wrote or shaped some of the text."""
    markdown: bool
    about: tuple[Subject, ...]


def _notification(row: Row) -> Notification:
    flags = {name: bool(row[name]) for name in ("urgent", "seen", "done", "outside", "markdown")}
    about = tuple(Subject(**each) for each in json.loads(row["about"]))
    return Notification(row["id"], moment(row["time"]), row["text"], row["source"], about=about, **flags)


class Outbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def add(
        self,
        text: str,
        source: str,
        *,
        once: str | None = None,
        urgent: bool = False,
        action: int | None = None,
        about: Sequence[Subject] = (),
        outside: bool = True,
        markdown: bool = False,
        can_wait: bool = False,
        held_until: datetime | None = None,
    ) -> int | None:
        """A second one with the same source and `once` key is dropped. `action` is an approval that it announces.

        One that `can_wait` is kept back while the person has asked for a rest.
        """
        async with self._db.transaction():
            if await self._db.one("SELECT 1 FROM notifications WHERE source = ? AND once = ?", source, once):
                return None
            if can_wait:
                held_until = await self.hold()
            added = await self._db.insert(
                "notifications",
                time=self._db.clock.now(),
                text=text,
                source=source,
                once=once,
                urgent=urgent,
                action=action,
                about=[vars(each) for each in about],
                outside=outside,
                markdown=markdown,
                can_wait=can_wait,
                held_until=held_until,
            )
            if held_until is None:
                await self._db.emit(EventKind.NOTIFICATION_ADDED, notification=added, source=source)
            return added

    async def get(self, notification: int) -> Notification:
        if found := await self._select("id = ?", notification):
            return found[0]
        raise NotFound(f"There is no notification {notification}.", "List them with: pulse notifications list")

    async def latest(self, limit: int, *, unseen: bool = False) -> list[Notification]:
        """Newest first."""
        return await self._newest("NOT seen" if unseen else "true", limit)

    async def open_since(self, start: datetime, limit: int) -> list[Notification]:
        """Newest first, without those that are done or only announce an approval."""
        return await self._newest("time >= ? AND NOT done AND action IS NULL", limit, start)

    async def mark_seen(self, notifications: list[Notification]) -> None:
        if unseen := [(each.id,) for each in notifications if not each.seen]:
            await self._db.write_many("UPDATE notifications SET seen = 1 WHERE id = ?", unseen)

    async def undelivered(self, *, only_urgent: bool) -> list[Notification]:
        return await self._select(f"NOT delivered AND {_TOLD} AND urgent >= ? ORDER BY id", only_urgent)

    async def mark_delivered(self, notifications: list[Notification]) -> None:
        rows = [(each.id,) for each in notifications]
        await self._db.write_many("UPDATE notifications SET delivered = 1 WHERE id = ?", rows)

    async def hold(self) -> datetime | None:
        """Until when digests and nudges are kept back, if they are."""
        until = await State(self._db).get(_HOLD)
        return moment(until) if until and moment(until) > self._db.clock.now() else None

    async def set_hold(self, until: datetime | None) -> None:
        async with self._db.transaction():
            await State(self._db).set(_HOLD, until and until.timestamp())
            sql = "UPDATE notifications SET held_until = ? WHERE can_wait AND held_until IS NOT NULL"
            await self._db.write(sql, until or self._db.clock.now())
            await self._db.emit(EventKind.NOTIFICATION_CHANGED)

    async def release_due(self) -> None:
        """Tell what was snoozed or kept back. A week's digests would be a flood, so each source tells only its last."""
        now = self._db.clock.now()
        due = "SELECT id, source, can_wait FROM notifications WHERE held_until <= ? ORDER BY +id"  # + keeps the index
        if not await self._db.one(due, now):
            return
        async with self._db.transaction():
            rows = await self._db.all(due, now)
            last = {row["source"]: row["id"] for row in rows if row["can_wait"]}
            for row in rows:
                if row["can_wait"] and last[row["source"]] != row["id"]:
                    await self._db.update(
                        "notifications", row["id"], held_until=None, seen=True, delivered=True, done=True
                    )
                else:
                    await self._db.update("notifications", row["id"], held_until=None, time=now)
                    await self._db.emit(EventKind.NOTIFICATION_ADDED, notification=row["id"], source=row["source"])

    async def prune(self, before: datetime) -> None:
        """One with a key stays, since it is what stops the same thing being said again."""
        await self._db.write("DELETE FROM notifications WHERE seen AND once IS NULL AND time < ?", before)

    async def _newest(self, condition: str, limit: int, *arguments: object) -> list[Notification]:
        return await self._select(
            f"{_TOLD} AND {condition} ORDER BY time DESC, id DESC LIMIT ?", *arguments, limit or -1
        )

    async def _select(self, condition: str, *arguments: object) -> list[Notification]:
        rows = await self._db.all(f"SELECT * FROM notifications WHERE {condition}", *arguments)
        return [_notification(row) for row in rows]
