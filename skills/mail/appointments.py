"""Carrying a message's dates to the calendar pack. Every call may be repeated after a crash."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from typing import Any

from pulse_tui.sdk import Call, PulseError, one_line

from .messages import Message
from .settings import Category, Ctx
from .verdicts import Dated

_VERBS = {"added": "In your calendar", "moved": "Moved", "updated": "Updated", "cancelled": "Cancelled"}


@dataclass(frozen=True)
class Link:
    """A calendar event that came from mail."""

    event: str
    message: int
    kind: str
    start: str
    invited: bool = False
    cancelled: bool = False


@dataclass
class Appointments:
    """What one message did to the calendar. `save` belongs in the transaction that finishes the message."""

    ctx: Ctx
    message: Message
    links: dict[str, Link] = field(default_factory=dict)
    news: list[str] = field(default_factory=list)

    async def make(self) -> None:
        if not self.ctx.settings.calendar or self.message.category == Category.NEWSLETTER:
            return
        # An invitation states its times exactly, so the prose beside it is not consulted.
        if self.message.invitation and await self._from_invitation():
            return
        for number, given in enumerate(json.loads(self.message.dates)):
            dated = Dated.model_validate(given)
            try:
                await self._from_prose(dated, number)
            except (PulseError, ValueError, OverflowError) as error:
                stated = one_line(f"{dated.start} {dated.zone}", 60)
                self.news.append(f"The calendar was not changed for '{stated}': {one_line(str(error))}")

    async def save(self) -> None:
        rows = [tuple(vars(link).values()) for link in self.links.values()]
        await self.ctx.db.write_many("INSERT OR REPLACE INTO mail_events VALUES (?, ?, ?, ?, ?, ?)", rows)

    async def _call(self, tool: str, **arguments: object) -> Any:
        receipt = await self.ctx.submit(Call(f"calendar_{tool}", arguments))
        if receipt.status != "done":
            raise PulseError(
                receipt.summary if receipt.status == "failed" else f"Action {receipt.id} is {receipt.status}."
            )
        return receipt.result

    async def _from_invitation(self) -> bool:
        """Returns whether it could be read."""
        message, lead = self.message, _written(self.ctx.settings.remind_meetings)
        try:
            answer = await self._call("receive", invitation=message.invitation, sender=message.sender, remind=lead)
        except PulseError as error:
            self.news.append(f"Its invitation is not in the calendar: {error}")
            return False
        self.news += answer["problems"][:3]
        for event in answer["events"]:
            link = Link(event["id"], message.id, "meeting", event["start"], True, event["change"] == "cancelled")
            if not await self.ctx.db.one("SELECT 1 FROM mail_events WHERE event = ?", link.event):
                await self._drop_announced(link)
                # After a crash the calendar has it already, and the person has still not been told.
                event["change"] = "added" if event["change"] == "unchanged" else event["change"]
            self.links[link.event] = link
            if event["change"] in _VERBS and not event["over"]:
                self._tell(event["change"], event)
        return bool(answer["events"] or not answer["problems"])

    async def _drop_announced(self, invited: Link) -> None:
        """A meeting is often announced in words first. Its invitation takes that event's place."""
        thread, sender = await self._related("meeting")
        spoken_of = [each for each in (*thread, *sender) if not each.invited]
        same_time = [each for each in spoken_of if self._instant(each.start) == self._instant(invited.start)]
        for link in same_time or ([] if thread[1:] else [each for each in thread if not each.invited]):
            await self._call("cancel", id=link.event)
            self.links[link.event] = replace(link, cancelled=True)

    async def _from_prose(self, dated: Dated, number: int) -> None:
        ctx, message = self.ctx, self.message
        thread, sender = await self._related(dated.kind)
        if dated.change == "cancelled":
            if link := self._meant(dated, dated.was or dated.start, thread, sender):
                self._tell("cancelled", await self._call("cancel", id=link.event))
                self.links[link.event] = replace(link, message=message.id, cancelled=True)
            elif thread or sender:
                self.news.append("It cancels something, but not clearly which event. Check the calendar.")
            return
        start = dated.read(dated.start, ctx.zone)
        same = (each for each in (*thread, *sender) if self._instant(each.start) == self._instant(start))
        if self._is_over(start) or any(each.message != message.id for each in same):
            return
        if message.category == Category.REJECTION or await self._overtaken(dated.kind):
            return
        timed, meeting = isinstance(start, datetime), dated.kind == "meeting"
        when = {"start": start.isoformat(), "end": f"{dated.minutes}m" if timed and 0 < dated.minutes <= 1440 else ""}
        when |= {"end": start.isoformat()} if timed and not meeting else {}
        link = self._meant(dated, dated.was, thread, sender) if dated.change == "moved" else None
        if link:
            event = await self._call("move", id=link.event, **when)
        else:
            event = await self._call(
                "add",
                **when,
                summary=one_line(dated.title or message.subject, 120) or "From mail",
                location=dated.location,
                notes=f"From message {message.id}: {message.author}, {message.subject}",
                remind=_written(ctx.settings.remind_meetings if meeting else ctx.settings.remind_deadlines),
                key=f"mail-{message.fingerprint[:24]}-{number}",
                source=message.sender or "mail",
            )
        self.links[event["id"]] = Link(
            event["id"], message.id, dated.kind, start.isoformat(), bool(link and link.invited)
        )
        self._tell("moved" if link else "added", event)
        if isinstance(start, datetime) and not dated.zone and start.tzinfo is ctx.zone:
            self.news.append("It names no time zone, so yours was taken.")
        if dated.change == "moved" and not link and (thread or sender):
            self.news.append("Its earlier time may still be in the calendar.")

    async def _related(self, kind: str) -> tuple[list[Link], list[Link]]:
        """Live events from this thread, and those from this sender in other threads."""
        sql = """SELECT e.*, m.thread = ?1 AS in_thread
                 FROM mail_events AS e JOIN mail_messages AS m ON m.id = e.message
                 WHERE kind = ?3 AND NOT cancelled AND (in_thread OR m.sender != '' AND lower(m.sender) = lower(?2))"""
        thread: list[Link] = []
        sender: list[Link] = []
        for row in await self.ctx.db.all(sql, self.message.thread, self.message.sender, kind):
            group, link = thread if row.pop("in_thread") else sender, Link(**row)
            # A meeting that was missed may still be moved, but not one from weeks before.
            if link.event not in self.links and self._instant(link.start) > self.message.time - timedelta(days=2):
                group.append(link)
        return thread, sender

    async def _overtaken(self, kind: str) -> bool:
        """Whether a later message of the thread was filed first, as when the model was down for this one."""
        sql = """SELECT 1 FROM mail_events AS e JOIN mail_messages AS m ON m.id = e.message
                 WHERE kind = ? AND m.thread = ? AND m.time > ?"""
        return bool(await self.ctx.db.one(sql, kind, self.message.thread, self.message.time))

    def _meant(self, dated: Dated, earlier: str, thread: list[Link], sender: list[Link]) -> Link | None:
        """The one event that a change is about. Where several could be, none is touched."""
        candidates = thread or sender
        if earlier:
            stated, zone = self._instant(dated.read(earlier, self.ctx.zone)), self.ctx.zone
            starts = {each: self._instant(each.start) for each in (*thread, *sender)}
            day = stated.astimezone(zone).date()
            that_day = [each for each, start in starts.items() if start.astimezone(zone).date() == day]
            candidates = [each for each, start in starts.items() if start == stated] or that_day
        return candidates[0] if len(candidates) == 1 else None

    def _instant(self, when: str | date) -> datetime:
        if isinstance(when, str):
            when = datetime.fromisoformat(when) if "T" in when else date.fromisoformat(when)
        return when if isinstance(when, datetime) else datetime.combine(when, time(), self.ctx.zone)

    def _is_over(self, start: date) -> bool:
        return self._instant(start) + timedelta(days=not isinstance(start, datetime)) <= self.ctx.now()

    def _tell(self, change: str, event: dict[str, Any]) -> None:
        self.news.append(f"{_VERBS[change]}: {', '.join(filter(None, (event['summary'], event['when'])))}.")
        if event["conflicts"]:
            self.news.append(f"It overlaps {', '.join(event['conflicts'][:3])}.")


def _written(duration: timedelta) -> str:
    return f"{duration.total_seconds():.0f}s"
