"""What packs ask of each other, as typed calls. Each goes through the gate to whichever pack provides it.

A pack provides a contract by naming it in SKILL.md, under `metadata: {provides: NAME}`, and having its tools.
"""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from pydantic import TypeAdapter

from pulse_tui.core.errors import PulseError
from pulse_tui.sdk.records import Ref
from pulse_tui.sdk.tool import Call

if TYPE_CHECKING:
    from pulse_tui.sdk.context import Context

Shape = TypeVar("Shape")


class Contract:
    """A call that is not done raises PulseError."""

    NAME: ClassVar[str]
    TOOLS: ClassVar[tuple[str, ...]]

    def __init__(self, ctx: Context, provider: str) -> None:
        self._ctx = ctx
        self._provider = provider

    async def _call(self, shape: type[Shape], tool: str, /, **arguments: object) -> Shape:
        receipt = await self._ctx.submit(Call(f"{self._provider}_{tool}", arguments))
        if receipt.status == "failed":
            raise PulseError(receipt.summary)
        if receipt.status != "done":
            raise PulseError(f"Action {receipt.id} is {receipt.status}.")
        return TypeAdapter(shape).validate_python(receipt.result)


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
    ) -> CalendarEvent:
        """A second call with the same `key` adds nothing. `end` is a time, or a length such as 45m."""
        details = {"end": end, "location": location, "notes": notes, "remind": _lead(remind), "key": key}
        return await self._call(
            CalendarEvent, "add", summary=summary, start=start.isoformat(), source=source, **details
        )

    async def move(self, id: str, start: date, end: str = "") -> CalendarEvent:
        return await self._call(CalendarEvent, "move", id=id, start=start.isoformat(), end=end)

    async def cancel(self, id: str) -> CalendarEvent:
        return await self._call(CalendarEvent, "cancel", id=id)

    async def receive(self, invitation: str, sender: str, remind: timedelta | None = None) -> Invitation:
        """File an invitation, an update or a cancellation that is given as iCalendar text."""
        return await self._call(Invitation, "receive", invitation=invitation, sender=sender, remind=_lead(remind))


@dataclass(frozen=True)
class MailMessage:
    id: int
    time: datetime
    sender: str
    sender_name: str
    subject: str
    body: str


class Mailbox(Contract):
    NAME = "mailbox"
    TOOLS = ("read",)

    async def read(self, id: int) -> MailMessage:
        found = await self._call(dict[str, Any], "read", id=id)
        time = datetime.fromisoformat(found["time"])
        return MailMessage(found["id"], time, found["from"], found.get("name", ""), found["subject"], found["body"])


@dataclass(frozen=True)
class AddedTask:
    id: int
    text: str


class TaskList(Contract):
    NAME = "task-list"
    TOOLS = ("add",)

    async def add(self, text: str, *, due: str = "", link: Ref | None = None) -> AddedTask:
        """`due` is a day or a time, in words. `link` is what the task came from."""
        return await self._call(AddedTask, "add", text=text, due=due, link=str(link or ""))


CONTRACTS: dict[str, type[Contract]] = {each.NAME: each for each in (Calendar, Mailbox, TaskList)}


def _lead(remind: timedelta | None) -> str:
    return f"{remind.total_seconds():.0f}s" if remind else ""
