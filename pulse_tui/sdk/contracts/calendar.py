"""What packs ask of the calendar."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from pulse_tui.sdk.contracts.contract import Contract


@dataclass(frozen=True, kw_only=True)
class CalendarEvent:
    id: str
    summary: str
    when: str
    """In words."""
    conflicts: list[str]
    note: str = ""
    """What was done, for the person."""


@dataclass(frozen=True, kw_only=True)
class InvitedEvent(CalendarEvent):
    change: str
    """added, moved, updated, cancelled or unchanged."""
    start: str
    """An ISO date or time."""
    over: bool


@dataclass(frozen=True)
class Invitation:
    events: list[InvitedEvent]
    problems: list[str]
    answers: list[str] = field(default_factory=list)
    """What attendees have said to the person's own invitations."""


@dataclass(frozen=True, kw_only=True)
class AgendaEntry:
    """One occurrence of an event."""

    id: str
    summary: str
    start: datetime
    end: datetime
    all_day: bool
    busy: bool
    """It takes the person's time: it is not marked as free, and they have not declined it."""
    outside: bool


class Calendar(Contract):
    NAME = "calendar"
    TOOLS = ("add", "move", "cancel", "receive")

    async def add(
        self,
        summary: str,
        start: date,
        *,
        key: str,
        source: str,
        end: str = "",
        location: str = "",
        notes: str = "",
        remind: timedelta | None = None,
        zones: Sequence[str] = (),
    ) -> CalendarEvent:
        """A second call with the same `key` adds nothing. `end` is a time, or a length such as 45m.

        `zones` are the IANA zones of its start and its end, where those are not the person's own.
        """
        details = {"end": end, "location": location, "notes": notes, "remind": _lead(remind), "key": key}
        details |= _zones(zones)
        return await self._call(
            CalendarEvent, "add", summary=summary, start=start.isoformat(), source=source, **details
        )

    async def move(self, id: str, start: date, end: str = "", *, zones: Sequence[str] = ()) -> CalendarEvent:
        return await self._call(CalendarEvent, "move", id=id, start=start.isoformat(), end=end, **_zones(zones))

    async def edit(self, id: str, *, summary: str, location: str, notes: str) -> CalendarEvent:
        """A provider may lack this tool."""
        return await self._call(CalendarEvent, "edit", id=id, summary=summary, location=location, notes=notes)

    async def agenda(self, start: datetime, end: datetime) -> list[AgendaEntry]:
        """What overlaps that time, the soonest first. A lookup, which a provider may leave out."""
        return await self._look_up("agenda", start=start, end=end)

    async def cancel(self, id: str) -> CalendarEvent:
        return await self._call(CalendarEvent, "cancel", id=id)

    async def receive(self, invitation: str, sender: str, remind: timedelta | None = None) -> Invitation:
        """File an invitation, an update or a cancellation that is given as iCalendar text."""
        return await self._call(Invitation, "receive", invitation=invitation, sender=sender, remind=_lead(remind))


def _zones(zones: Sequence[str]) -> dict[str, str]:
    """Left out unless there are any, since a provider need not know of them."""
    return {"zones": " ".join(zones)} if zones else {}


def _lead(remind: timedelta | None) -> str:
    return f"{remind.total_seconds():.0f}s" if remind else ""
