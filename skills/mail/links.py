"""Which calendar events came from which mail, so that a later message can move or cancel them."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import astuple, dataclass
from datetime import date, datetime, time, timedelta, tzinfo

from .settings import Ctx
from .store import Message

STILL_MOVABLE = timedelta(days=2)
"""A meeting that was missed may still be moved, but not one from weeks before."""
_WITH_MESSAGES = "mail_events AS e JOIN mail_messages AS m ON m.id = e.message"


@dataclass(frozen=True)
class Link:
    event: str
    message: int
    kind: str
    start: str
    invited: bool = False
    cancelled: bool = False


@dataclass(frozen=True)
class Related:
    """The live events that a message could be about."""

    thread: list[Link]
    sender: list[Link]
    """From its sender, in other threads."""
    zone: tzinfo

    @property
    def all(self) -> list[Link]:
        return [*self.thread, *self.sender]

    def at(self, start: str | date) -> list[Link]:
        return [each for each in self.all if instant(each.start, self.zone) == instant(start, self.zone)]

    def meant(self, earlier: date | None) -> Link | None:
        """The one event that a change is about. Where several could be, none is touched."""
        if earlier is None:
            candidates = self.thread or self.sender
        else:
            candidates = self.at(earlier) or [each for each in self.all if self._day(each.start) == self._day(earlier)]
        return candidates[0] if len(candidates) == 1 else None

    def _day(self, when: str | date) -> date:
        return instant(when, self.zone).astimezone(self.zone).date()


def instant(when: str | date, zone: tzinfo) -> datetime:
    if isinstance(when, str):
        when = datetime.fromisoformat(when) if "T" in when else date.fromisoformat(when)
    return when if isinstance(when, datetime) else datetime.combine(when, time(), zone)


async def related(ctx: Ctx, message: Message, kind: str, *, without: Container[str]) -> Related:
    sql = f"""SELECT e.*, m.thread = ?1 AS in_thread FROM {_WITH_MESSAGES}
              WHERE kind = ?3 AND NOT cancelled AND (in_thread OR m.sender != '' AND lower(m.sender) = lower(?2))"""
    found = Related([], [], ctx.zone)
    for row in await ctx.db.all(sql, message.thread, message.sender, kind):
        group = found.thread if row.pop("in_thread") else found.sender
        if row["event"] not in without and instant(row["start"], ctx.zone) > message.time - STILL_MOVABLE:
            group.append(Link(**row))
    return found


async def is_known(ctx: Ctx, event: str) -> bool:
    return bool(await ctx.db.one("SELECT 1 FROM mail_events WHERE event = ?", event))


async def is_overtaken(ctx: Ctx, message: Message, kind: str) -> bool:
    """Whether a later message of the thread was filed first, as when the model was down for this one."""
    sql = f"SELECT 1 FROM {_WITH_MESSAGES} WHERE kind = ? AND m.thread = ? AND m.time > ?"
    return bool(await ctx.db.one(sql, kind, message.thread, message.time))


async def save(ctx: Ctx, links: Iterable[Link]) -> None:
    await ctx.db.write_many("INSERT OR REPLACE INTO mail_events VALUES (?, ?, ?, ?, ?, ?)", list(map(astuple, links)))
