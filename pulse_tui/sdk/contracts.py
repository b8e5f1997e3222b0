"""What packs ask of each other, as typed calls to whichever pack provides them.

A pack provides a contract by naming it in SKILL.md, under `metadata: {provides: NAME}`, and having its tools. A call
of a tool goes through the gate. A lookup only reads, leaves no action, and finds nothing while its pack is dormant.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from pydantic import TypeAdapter

from pulse_tui.core.errors import BadInput, NotFound, PulseError, Uncertain
from pulse_tui.core.text import one_line
from pulse_tui.documents.document import Document
from pulse_tui.sdk.records import Ref
from pulse_tui.sdk.tool import Call

if TYPE_CHECKING:
    from pulse_tui.sdk.context import Context, Receipt

Shape = TypeVar("Shape")
MOST_LISTED = 8
_AND = re.compile(r" (?:and|&) |[和、]")


class Contract:
    """A call that is not done raises PulseError."""

    NAME: ClassVar[str]
    TOOLS: ClassVar[tuple[str, ...]]

    def __init__(self, ctx: Context, provider: str) -> None:
        self._ctx = ctx
        self._provider = provider

    async def _call(self, shape: type[Shape], tool: str, /, **arguments: object) -> Shape:
        receipt = await self._ctx.submit(Call(f"{self._provider}_{tool}", arguments))
        return TypeAdapter(shape).validate_python(_result_of(receipt))

    async def _look_up(self, lookup: str, /, **arguments: object) -> list[Any]:
        return await self._ctx.consult(self._provider, lookup, **arguments) or []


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


@dataclass(frozen=True)
class MailMessage:
    id: int
    time: datetime
    sender: str
    sender_name: str
    subject: str
    body: str


@dataclass(frozen=True, kw_only=True)
class MailExcerpt:
    ref: Ref
    time: datetime
    is_sent: bool
    """The person sent it."""
    party: str
    """Its sender or, if the person sent it, its recipients: by name, where that is known."""
    subject: str
    words: str
    """What its author wrote, without the messages that it quotes."""
    outside: bool


@dataclass(frozen=True)
class Correspondent:
    address: str
    name: str
    messages: int
    last: datetime


@dataclass(frozen=True)
class MailContents:
    message: MailMessage
    attached_texts: Sequence[str]
    markup: Sequence[tuple[str, bytes]]
    """The name and content of each page with a schema.org reservation, and each Wallet pass, until it is filed."""
    documents: Sequence[tuple[str, Document]] = ()
    """The name of each attachment that could be read, with its pages and tables."""


class Mailbox(Contract):
    """A provider needs only `read`. Without the lookup `senders`, it is never asked to draft or to send."""

    NAME = "mailbox"
    TOOLS = ("read",)

    async def read(self, id: int) -> MailMessage:
        found = await self._call(dict[str, Any], "read", id=id)
        time = datetime.fromisoformat(found["time"])
        return MailMessage(found["id"], time, found["from"], found.get("name", ""), found["subject"], found["body"])

    async def contents(self, id: int) -> MailContents | None:
        """A lookup. None if there is no such message."""
        return next(iter(await self._look_up("contents", id=id)), None)

    async def mark_done(self, id: int) -> None:
        """Take a message off the list of those that need the person. A provider may lack this tool."""
        await self._call(dict[str, Any], "done", id=id)

    async def senders(self) -> list[str]:
        """The person's addresses from which mail can be sent, the usual one first."""
        return await self._look_up("senders")

    async def draft(self, to: Sequence[str], subject: str, body: str) -> int:
        """Returns the draft's id. Nothing is sent."""
        kept = await self._call(dict[str, Any], "draft", to=", ".join(to), subject=subject, body=body)
        return int(kept["id"])

    async def send_calendar(self, sender: str, to: Sequence[str], subject: str, body: str, calendar: str) -> None:
        """Mail an invitation or an answer to one, given as iCalendar text with a METHOD.

        From a `send` that was approved for these recipients, it does not ask again.
        """
        arguments = {"sender": sender, "to": ", ".join(to), "subject": subject, "body": body, "calendar": calendar}
        call = Call(f"{self._provider}_send_calendar", arguments, self._ctx.approved_recipients)
        _result_of(await self._ctx.submit(call))

    async def correspondents(self) -> list[Correspondent]:
        """Those whom the person has written to, the most often first."""
        return await self._look_up("correspondents")

    async def exchanged_with(self, addresses: Sequence[str], limit: int) -> list[MailExcerpt]:
        """Mail from these addresses and the person's mail to them, the newest first."""
        return await self._look_up("exchanged_with", addresses=addresses, limit=limit)

    async def sent(self, *, after: int, since: datetime, limit: int) -> list[MailExcerpt]:
        """What the person has sent to others since a time, in the order of its ids, from above the id `after`."""
        return await self._look_up("sent", after=after, since=since, limit=limit)

    async def following(self, id: int, *, after: int, sent: bool, limit: int) -> list[MailExcerpt]:
        """Mail that is later than the sent message `id`, and in its thread or with its recipients.

        It is the person's own with `sent`, and otherwise what came in. The order and `after` are as for `sent`.
        """
        return await self._look_up("following", id=id, after=after, sent=sent, limit=limit)


@dataclass(frozen=True, kw_only=True)
class Contact:
    ref: Ref
    name: str
    role: str
    """What tells them from others of their name: 'your sister', or their organisation."""
    emails: tuple[str, ...]
    """Mail goes to the first."""
    outside: str
    """The outside content that was read before it was saved or changed. Empty once the person has confirmed it."""


class Contacts(Contract):
    NAME = "contacts"
    TOOLS = ()

    async def find(self, words: str) -> list[Contact]:
        """Everybody whom a name, a nickname, a relation such as 'my sister', or a mail address may mean. A lookup."""
        return await self._look_up("find", words=words)

    @classmethod
    async def addresses_of(cls, ctx: Context, words: str) -> list[str]:
        """The mail address for a name or a relation, or one each for 'Anna and Ben'. Raises BadInput if in doubt.

        An error carries no mark, so it quotes nothing that was saved after outside content.
        """
        contacts = ctx.provider_of(cls)
        fitting = await contacts.find(words) if contacts else []
        shown = one_line(words, 80)
        if not fitting and len(names := _AND.split(words)) > 1:
            return [address for name in names for address in await cls.addresses_of(ctx, name.strip())]
        if not fitting:
            raise NotFound(f"'{shown}' is not a mail address, or anybody in the contacts.", "What is their address?")
        if fitting[1:]:
            choices = " or ".join(map(_as_choice, fitting[:MOST_LISTED]))
            more = f", or one of {len(fitting) - MOST_LISTED} more" if len(fitting) > MOST_LISTED else ""
            raise BadInput(f"'{shown}' may be {choices}{more}.", "Which one is meant?")
        if not fitting[0].emails:
            raise BadInput(f"The contact '{shown}' has no mail address.", "What is their address?")
        return [fitting[0].emails[0]]


def _as_choice(contact: Contact) -> str:
    if contact.outside:
        return f"contact {contact.ref.id}, which is not confirmed"
    details = ", ".join(filter(None, [contact.role, *contact.emails[:1]]))
    return f"{contact.name} ({details})" if details else contact.name


@dataclass(frozen=True)
class AddedTask:
    id: int
    text: str


@dataclass(frozen=True, kw_only=True)
class ListedTask:
    ref: Ref
    text: str
    list: str
    due: datetime | None
    is_done: bool
    outside: bool


class TaskList(Contract):
    NAME = "task-list"
    TOOLS = ("add",)

    async def add(self, text: str, *, due: str = "", link: Ref | None = None, list_name: str = "") -> AddedTask:
        """`due` is a day or a time, in words. `link` is what the task came from."""
        on_list = {"list": list_name} if list_name else {}
        return await self._call(AddedTask, "add", text=text, due=due, link=str(link or ""), **on_list)

    async def listed(self, link: Ref | None = None) -> list[ListedTask]:
        """The open tasks or, with a `link`, all from that record. A lookup, which a provider may leave out."""
        return await self._look_up("listed", link=link)

    async def finished_among(self, refs: Sequence[Ref]) -> list[Ref]:
        """A lookup, which a provider may leave out."""
        return await self._look_up("finished_among", refs=refs)


class LooseEnds(Contract):
    NAME = "loose-ends"
    TOOLS = ("review",)

    async def review_if_due(self) -> list[str]:
        """Have what the person asked and promised looked through, and return what went wrong.

        The provider's lookup `has_work` spares the call when nothing is new. A dormant provider is woken.
        """
        if await self._ctx.consult(self._provider, "has_work") is False:
            return []
        return list((await self._call(dict[str, Any], "review"))["problems"])


@dataclass(frozen=True, kw_only=True)
class WrittenReport:
    path: str
    """In the workspace."""
    findings: list[str]
    """The main ones, of those that passed the check."""
    pages: int
    unverified: int
    """How many passages are marked."""


class Research(Contract):
    NAME = "research"
    TOOLS = ("report",)

    async def report(self, question: str, *, searches: Mapping[str, str] | None = None) -> WrittenReport | None:
        """`searches` has a query under each section's heading; without it, a model plans them.

        None means that a step waits for approval. The same question then goes on from there.
        """
        shape: Any = WrittenReport | None
        written: WrittenReport | None = await self._call(shape, "report", question=question, searches=searches)
        return written


@dataclass(frozen=True, kw_only=True)
class Spent:
    """What was spent in one currency, less what was refunded. Transfers between the person's accounts are left out."""

    currency: str | None
    """An ISO 4217 code. None if no statement says."""
    total: Decimal
    """Positive for spending."""
    by_category: Mapping[str, Decimal]
    """The largest first. They add up to `total`."""
    transactions: int


class Spending(Contract):
    NAME = "spending"
    TOOLS = ()

    async def between(self, first: date, last: date, *, without_recurring: bool = False) -> list[Spent]:
        """One for each currency, with both days included. A lookup, which is empty if nothing is known.

        `without_recurring` leaves out what is paid wherever the person is, such as rent and subscriptions.
        """
        return await self._look_up("spent_between", first=first, last=last, without_recurring=without_recurring)


@dataclass(frozen=True)
class FiledBookings:
    bookings: list[int]
    """Empty if the message holds none."""
    news: list[str]
    """What changed, for the person."""


class Bookings(Contract):
    """A mailbox hands over its confirmations, and its checks for mail give the provider a turn to keep watch."""

    NAME = "bookings"
    TOOLS = ("receive", "keep_watch")

    async def receive(self, message: int, *, calendar: bool = True) -> FiledBookings:
        """File what a message books, changes or cancels. A dormant provider is woken."""
        return await self._call(FiledBookings, "receive", message=message, calendar=calendar)

    async def keep_watch_if_due(self) -> list[str]:
        """Returns what went wrong. The provider's lookup `has_work` spares the call, and a dormant one sleeps on."""
        if not await self._ctx.consult(self._provider, "has_work"):
            return []
        return list((await self._call(dict[str, Any], "keep_watch"))["problems"])


@dataclass(frozen=True, kw_only=True)
class NewsItem:
    """All of its words are outside content."""

    position: int
    """What to give as `after`, for the items that follow it."""
    title: str
    url: str
    text: str


class News(Contract):
    NAME = "news"
    TOOLS = ("follow",)

    async def follow(self, topic: str, source: str, *, about: str = "") -> str | None:
        """Returns what was done, for the person. None means that it waits for their approval."""
        call = Call(f"{self._provider}_follow", {"topic": topic, "sources": [source], "about": about})
        receipt = await self._ctx.submit(call)
        return None if receipt.status == "pending" else str(_result_of(receipt)["note"])

    async def items(self, topic: str, *, after: int, only_chosen: bool) -> list[NewsItem]:
        """What a topic has fetched or, with `only_chosen`, what made its digests. A lookup."""
        return await self._look_up("items", topic=topic, after=after, only_chosen=only_chosen)


CONTRACTS: dict[str, type[Contract]] = {
    each.NAME: each for each in (Bookings, Calendar, Contacts, LooseEnds, Mailbox, News, Research, Spending, TaskList)
}


def _result_of(receipt: Receipt) -> Any:
    if receipt.status == "failed":
        raise PulseError(receipt.summary)
    if receipt.status == "unknown":
        raise Uncertain(
            f"Action {receipt.id} is unknown: it may or may not have happened.",
            "Check whether it did before you try again.",
        )
    if receipt.status != "done":
        raise PulseError(f"Action {receipt.id} is {receipt.status}.", f"See it with: pulse actions show {receipt.id}")
    return receipt.result


def _zones(zones: Sequence[str]) -> dict[str, str]:
    """Left out unless there are any, since a provider need not know of them."""
    return {"zones": " ".join(zones)} if zones else {}


def _lead(remind: timedelta | None) -> str:
    return f"{remind.total_seconds():.0f}s" if remind else ""
