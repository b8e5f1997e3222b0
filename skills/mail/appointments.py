"""Carrying a message's dates to the calendar pack. Every call may be repeated after a crash."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta

from pulse_tui.sdk import Bookings, Calendar, CalendarEvent, PulseError, one_line

from . import links
from .links import Link, Related
from .settings import Category, Ctx
from .store import Message
from .verdicts import Dated

_VERBS = {"added": "In your calendar", "moved": "Moved", "updated": "Updated", "cancelled": "Cancelled"}


@dataclass
class Appointments:
    """What one message did to the calendar. `save` belongs in the transaction that finishes the message."""

    ctx: Ctx
    message: Message
    changed: dict[str, Link] = field(default_factory=dict)
    news: list[str] = field(default_factory=list)

    async def make(self, *, may_be_booking: bool) -> None:
        if may_be_booking and await self._as_booking():
            return
        if not self.ctx.settings.calendar or self.message.category == Category.NEWSLETTER:
            return
        # An invitation states its times exactly, so the prose beside it is not consulted.
        if self.message.invitation and await self._from_invitation():
            return
        for number, given in enumerate(json.loads(self.message.dates)):
            dated = Dated.model_validate(given)
            try:
                await (self._cancel(dated) if dated.change == "cancelled" else self._add_or_move(dated, number))
            except (PulseError, ValueError, OverflowError) as error:
                stated = one_line(f"{dated.start} {dated.zone}", 60)
                self.news.append(f"The calendar was not changed for '{stated}': {one_line(str(error))}")

    async def save(self) -> None:
        await links.save(self.ctx, self.changed.values())

    @property
    def _calendar(self) -> Calendar:
        if not (calendar := self.ctx.provider_of(Calendar)):
            raise PulseError("No calendar pack is on.", "See: pulse skills")
        return calendar

    async def _as_booking(self) -> bool:
        """Returns whether it is one. The pack that keeps bookings then looks after its events."""
        if not (bookings := self.ctx.provider_of(Bookings)):
            return False
        try:
            filed = await bookings.receive(self.message.id, calendar=self.ctx.settings.calendar)
        except PulseError as error:
            self.news.append(f"It is not among your bookings: {one_line(str(error))}")
            return False
        self.news += filed.news
        return bool(filed.bookings)

    async def _from_invitation(self) -> bool:
        """Returns whether it could be read."""
        message = self.message
        lead = self.ctx.settings.remind_meetings
        try:
            answer = await self._calendar.receive(message.invitation, message.sender, lead)
        except PulseError as error:
            self.news.append(f"Its invitation is not in the calendar: {error}")
            return False
        self.news += [*answer.answers[:3], *answer.problems[:3]]
        for event in answer.events:
            link = Link(event.id, message.id, "meeting", event.start, True, event.change == "cancelled")
            change = event.change
            if not await links.is_known(self.ctx, link.event):
                await self._drop_announced(link)
                # After a crash the calendar has it already, and the person has still not been told.
                change = "added" if change == "unchanged" else change
            self.changed[link.event] = link
            if change in _VERBS and not event.over:
                self._tell(change, event)
        return bool(answer.events or not answer.problems)

    async def _drop_announced(self, invited: Link) -> None:
        """A meeting is often announced in words first. Its invitation takes that event's place."""
        related = await self._related("meeting")
        announced = [each for each in related.at(invited.start) if not each.invited]
        if not announced and len(related.thread) == 1 and not related.thread[0].invited:
            announced = related.thread
        for link in announced:
            await self._calendar.cancel(link.event)
            self.changed[link.event] = replace(link, cancelled=True)

    async def _cancel(self, dated: Dated) -> None:
        related = await self._related(dated.kind)
        if link := related.meant(self._earlier(dated, dated.was or dated.start)):
            self._tell("cancelled", await self._calendar.cancel(link.event))
            self.changed[link.event] = replace(link, message=self.message.id, cancelled=True)
        elif related.all:
            self.news.append("It cancels something, but not clearly which event. Check the calendar.")

    async def _add_or_move(self, dated: Dated, number: int) -> None:
        ctx = self.ctx
        message = self.message
        related = await self._related(dated.kind)
        start = dated.read(dated.start, ctx.zone)
        if self._is_over(start) or any(each.message != message.id for each in related.at(start)):
            return
        if message.category == Category.REJECTION or await links.is_overtaken(ctx, message, dated.kind):
            return
        link = related.meant(self._earlier(dated, dated.was)) if dated.change == "moved" else None
        if link:
            event = await self._calendar.move(link.event, start, _end(dated, start))
        else:
            event = await self._add(dated, start, number)
        invited = bool(link and link.invited)
        self.changed[event.id] = Link(event.id, message.id, dated.kind, start.isoformat(), invited)
        self._tell("moved" if link else "added", event)
        if isinstance(start, datetime) and not dated.zone and start.tzinfo is ctx.zone:
            self.news.append("It names no time zone, so yours was taken.")
        if dated.change == "moved" and not link and related.all:
            self.news.append("Its earlier time may still be in the calendar.")

    async def _add(self, dated: Dated, start: date, number: int) -> CalendarEvent:
        message = self.message
        settings = self.ctx.settings
        return await self._calendar.add(
            one_line(dated.title or message.subject, 120) or "From mail",
            start,
            end=_end(dated, start),
            location=dated.location,
            notes=f"From message {message.id}: {message.author}, {message.subject}",
            remind=settings.remind_meetings if dated.kind == "meeting" else settings.remind_deadlines,
            key=f"mail-{message.fingerprint[:24]}-{number}",
            source=message.sender or "mail",
        )

    async def _related(self, kind: str) -> Related:
        return await links.related(self.ctx, self.message, kind, without=self.changed)

    def _earlier(self, dated: Dated, text: str) -> date | None:
        return dated.read(text, self.ctx.zone) if text else None

    def _is_over(self, start: date) -> bool:
        end = start if isinstance(start, datetime) else start + timedelta(days=1)
        return links.instant(end, self.ctx.zone) <= self.ctx.now()

    def _tell(self, change: str, event: CalendarEvent) -> None:
        self.news.append(f"{_VERBS[change]}: {', '.join(filter(None, (event.summary, event.when)))}.")
        if event.conflicts:
            self.news.append(f"It overlaps {', '.join(event.conflicts[:3])}.")


def _end(dated: Dated, start: date) -> str:
    """A deadline takes no time. Empty for the calendar's usual length."""
    if not isinstance(start, datetime):
        return ""
    if dated.kind == "deadline":
        return start.isoformat()
    return f"{dated.minutes}m" if 0 < dated.minutes <= 24 * 60 else ""
