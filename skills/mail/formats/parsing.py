"""A message's bytes as what a person would see."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from typing import TYPE_CHECKING

from pulse_tui.sdk import describe, one_line

from .contents import body_of, file_name, files_of, invitation_of, markup_of
from .mime import Unreadable, header_text, headers_of, leaves, tree_of

if TYPE_CHECKING:
    from email.message import Message

LONGEST_SUBJECT = 1000
MOST_ANCESTORS = 100
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,900}>")
_ADDRESS = re.compile(r"[^\s<>()\[\],;:\"]+@[^\s<>(),;:\"]+")
_UNSUBSCRIBE = re.compile(r"<((?:https?://|mailto:)[!-;=?-~]{1,4000})>", re.IGNORECASE)
_TELLING_HEADERS = ("from", "to", "subject", "date", "message-id", "received")


@dataclass(frozen=True, kw_only=True)
class Parsed:
    message_id: str
    ancestors: tuple[str, ...]
    """Oldest first."""
    time: datetime | None
    sender: str
    sender_name: str
    recipients: tuple[str, ...]
    copies: tuple[str, ...]
    names: dict[str, str]
    """Of the recipients and copies, by address."""
    reply_to: tuple[str, ...]
    subject: str
    body: str
    attachments: tuple[str, ...]
    invitation: str
    bulk: bool
    unsubscribe: tuple[str, ...] = ()
    """The addresses in List-Unsubscribe."""
    one_click: bool = False

    @property
    def fingerprint(self) -> str:
        """The same however it was saved or fetched. A Message-ID is not enough, since some programs reuse theirs."""
        parts = (self.message_id or self.body.split(), self.sender.lower(), self.subject, self.time)
        return sha256(" ".join(map(str, parts)).encode(errors="replace")).hexdigest()


@dataclass(frozen=True, kw_only=True)
class Received(Parsed):
    files: tuple[tuple[str, bytes], ...]
    """The name and content of each attachment that may hold text. They are read, and never stored."""
    markup: tuple[tuple[str, bytes], ...] = ()
    """Its pages with reservations and its Wallet passes, which are stored until it is filed."""


def parse(data: bytes) -> Received:
    try:
        message = tree_of(data)
        if not any(name in message for name in _TELLING_HEADERS):
            raise Unreadable("it has no mail headers")
        return _parsed(message)
    except Unreadable:
        raise
    except Exception as error:  # the parser fails in many ways on what strangers wrote
        raise Unreadable(f"it cannot be decoded ({one_line(describe(error), 80)})") from error


def _parsed(message: Message) -> Received:
    headers = headers_of(message)
    name, sender = _author(headers.get("from") or headers.get("sender", ""))
    ancestors = _MESSAGE_ID.findall(f"{headers.get('references', '')} {headers.get('in-reply-to', '')}")
    recipients = _people(headers.get("to", ""))
    copies = _people(headers.get("cc", ""))
    is_from_list = "list-unsubscribe" in headers or "list-id" in headers
    return Received(
        message_id=next(iter(_MESSAGE_ID.findall(headers.get("message-id", ""))), ""),
        ancestors=tuple(dict.fromkeys(ancestors))[-MOST_ANCESTORS:],
        time=_time(headers.get("date", "")) or _time(headers.get("received", "").rpartition(";")[2]),
        sender=sender,
        sender_name=one_line(name),
        recipients=tuple(address for _, address in recipients),
        copies=tuple(address for _, address in copies),
        names={address: one_line(name) for name, address in (*recipients, *copies) if name.strip()},
        reply_to=tuple(address for _, address in _people(headers.get("reply-to", ""))),
        subject=one_line(header_text(headers.get("subject", "")), LONGEST_SUBJECT),
        body=body_of(message),
        attachments=tuple(filter(None, map(file_name, leaves(message)))),
        files=tuple(files_of(message)),
        markup=tuple(markup_of(message)),
        invitation=invitation_of(message),
        bulk=is_from_list or headers.get("precedence", "").lower() in ("bulk", "list"),
        unsubscribe=tuple(_UNSUBSCRIBE.findall(header_text(headers.get("list-unsubscribe", "")).replace(" ", ""))[:5]),
        one_click=headers.get("list-unsubscribe-post", "").lower() == "list-unsubscribe=one-click",
    )


def _author(header: str) -> tuple[str, str]:
    """Mail from the machine itself, or from a mail server, may have an address with no domain."""
    if people := _people(header):
        return people[0]
    if local := re.fullmatch(r"([^<>]*)<([\w.+-]+)>|([\w.+-]+)(?: \((.*)\))?", header):
        return header_text(local[1] or local[4] or ""), local[2] or local[3]
    return header_text(header), ""


def _people(header: str) -> list[tuple[str, str]]:
    """Names are decoded after the list is split, so that none can smuggle in an address."""
    from email.utils import getaddresses

    # In 'boss@work.example <other@else.example>' the first is only a name, though it lacks its quotes.
    header = re.sub(r'(^|,)([^,<>"()@]*@[^,<>"()]*)(?=<)', r'\1"\2"', header)
    found = []
    with suppress(RecursionError):  # comments within comments
        found = [(header_text(name), address) for name, address in getaddresses([header]) if "@" in address]
    return found or [("", each) for each in _ADDRESS.findall(header_text(header[:2000]))[-1:]]


def _time(header: str) -> datetime | None:
    from email.utils import parsedate_to_datetime

    with suppress(ValueError, OverflowError):
        stated = parsedate_to_datetime(header.strip())
        return stated.astimezone(UTC) if stated.tzinfo else stated.replace(tzinfo=UTC)
    return None
