"""What packs ask of the mailbox."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pulse_tui.sdk.contracts.contract import Contract, result_of
from pulse_tui.sdk.records import Ref
from pulse_tui.sdk.tool import Call

if TYPE_CHECKING:
    from pulse_tui.documents.document import Document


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
        result_of(await self._ctx.submit(call))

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
