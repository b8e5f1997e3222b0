"""A message's bytes as what a person would see."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from typing import TYPE_CHECKING

from pulse_tui.sdk import PulseError, describe, html_to_text, one_line

from .charsets import header_text, text_of

if TYPE_CHECKING:
    from email.message import Message

LONGEST_BODY = 200_000
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,900}>")
_ADDRESS = re.compile(r"[^\s<>()\[\],;:\"]+@[^\s<>(),;:\"]+")
_TELLING_HEADERS = ("from", "to", "subject", "date", "message-id", "received")


class Unreadable(PulseError):
    pass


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
    reply_to: tuple[str, ...]
    subject: str
    body: str
    attachments: tuple[str, ...]
    invitation: str
    bulk: bool

    @property
    def fingerprint(self) -> str:
        """The same however it was saved or fetched. A Message-ID is not enough, since some programs reuse theirs."""
        parts = (self.message_id or self.body.split(), self.sender.lower(), self.subject, self.time)
        return sha256(" ".join(map(str, parts)).encode(errors="replace")).hexdigest()


def parse(data: bytes) -> Parsed:
    from email import message_from_bytes

    try:
        # The older policy keeps headers as they were written; the newer raises on many that real programs write.
        message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
        if not any(name in message for name in _TELLING_HEADERS):
            raise Unreadable("it has no mail headers")
        return _parsed(message)
    except Unreadable:
        raise
    except Exception as error:  # the parser fails in many ways on what strangers wrote
        raise Unreadable(f"it cannot be decoded ({one_line(describe(error), 80)})") from error


def _parsed(message: Message) -> Parsed:
    parts = list(_leaves(message))
    charset = next(filter(None, (part.get_content_charset() for part in parts)), None)
    headers = _headers(message, charset)
    name, sender = next(iter(_people(headers.get("from", ""))), (header_text(headers.get("from", "")), ""))
    ancestors = _MESSAGE_ID.findall(f"{headers.get('references', '')} {headers.get('in-reply-to', '')}")
    calendars = (_text(part) for part in parts if _is_calendar(part))
    return Parsed(
        message_id=next(iter(_MESSAGE_ID.findall(headers.get("message-id", ""))), ""),
        ancestors=tuple(dict.fromkeys(ancestors))[-100:],
        time=_time(headers.get("date", "")) or _time(headers.get("received", "").rpartition(";")[2]),
        sender=sender,
        sender_name=one_line(name),
        recipients=tuple(address for _, address in _people(headers.get("to", ""))),
        copies=tuple(address for _, address in _people(headers.get("cc", ""))),
        reply_to=tuple(address for _, address in _people(headers.get("reply-to", ""))),
        subject=one_line(header_text(headers.get("subject", "")), 1000),
        body=_body(message),
        attachments=tuple(filter(None, (_file_name(part, charset) for part in parts))),
        invitation=next((text for text in calendars if "BEGIN:VEVENT" in text.upper()), "")[:1_000_000],
        bulk="list-unsubscribe" in headers or "list-id" in headers or headers.get("precedence") in ("bulk", "list"),
    )


def _headers(part: Message, charset: str | None) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, raw in part.raw_items():
        name, value = name.lower(), " ".join(text_of(raw.encode("ascii", "surrogateescape"), charset).split())
        headers[name] = (
            f"{headers[name]}, {value}" if name in headers and name in ("to", "cc") else headers.get(name, value)
        )
    return headers


def _people(header: str) -> list[tuple[str, str]]:
    """Names are decoded after the list is split, so that none can smuggle in an address."""
    from email.utils import getaddresses

    # In 'boss@work.example <other@else.example>' the first is only a name, though it lacks its quotes.
    header = re.sub(r'(^|,)([^,<>"()@]*@[^,<>"()]*)(?=<)', r'\1"\2"', header[:20_000])
    found = [(header_text(name), address) for name, address in getaddresses([header]) if "@" in address]
    return found or [("", each) for each in _ADDRESS.findall(header_text(header[:2000]))[-1:]]


def _time(header: str) -> datetime | None:
    from email.utils import parsedate_to_datetime

    for read in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            stated = read(header.strip())
            return stated.astimezone(UTC) if stated.tzinfo else stated.replace(tzinfo=UTC)
    return None


def _inner(part: Message) -> list[Message]:
    payload = part.get_payload() if part.is_multipart() else []
    return [each for each in payload if not isinstance(each, str)]


def _leaves(part: Message) -> Iterator[Message]:
    """An attached message is one leaf: its text and its invitations are not this message's."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for each in _inner(part):
            yield from _leaves(each)
    else:
        yield part


def _is_calendar(part: Message) -> bool:
    named = _file_name(part, None).lower().endswith(".ics")
    return named or part.get_content_type() in ("text/calendar", "application/ics")


def _file_name(part: Message, charset: str | None) -> str:
    from email.message import Message

    decoded = Message()
    for name, value in _headers(part, charset).items():
        if name in ("content-type", "content-disposition"):
            decoded[name] = value
    with suppress(LookupError, ValueError, TypeError):
        if name := header_text(decoded.get_filename("")):
            return one_line(name)
    attached = part.get_content_disposition() == "attachment" or part.get_content_type() == "message/rfc822"
    return part.get_content_type() if attached else ""


def _text(part: Message) -> str:
    # The library leaves the text encoded if anything stands beside the name, even a space.
    if encoding := re.search(r"(?i)base64|quoted-printable", str(part.get("content-transfer-encoding"))):
        part.replace_header("content-transfer-encoding", encoding[0])
    data, charset = part.get_payload(decode=True), part.get_content_charset()
    if not isinstance(data, bytes):
        return ""
    if _is_calendar(part):
        data = re.sub(rb"\r?\n[ \t](?!\0)", b"", data)  # a fold may split a character
    elif not charset and (stated := re.search(rb"(?i)<meta[^>]{0,200}charset=[\"']?([\w-]+)", data[:4000])):
        charset = stated[1].decode()
    text = re.sub(r"\r+\n?", "\n", text_of(data, charset)).replace("\0", "")
    if str(part.get_param("format", "")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
        text = re.sub(r"(?<!\n--) \n(?![>\n]) ?", joint, text)
    return text


def _body(message: Message) -> str:
    parts = list(_leaves(message))
    shown = [part for part in parts if part.get_content_disposition() != "attachment"]
    # A multipart whose boundary is missing comes back as one leaf of text.
    plain = [
        each for each in shown if each.get_content_type() == "text/plain" or each.get_content_maintype() == "multipart"
    ]
    html = [each for each in shown if each.get_content_type() == "text/html"]
    forwarded = (inner for each in parts if each.get_content_type() == "message/rfc822" for inner in _inner(each))
    for texts in (map(_text, plain), map(html_to_text, map(_text, html)), map(_body, forwarded)):
        if body := "\n\n".join(filter(None, (text.strip("\n").rstrip() for text in texts))):
            return body if len(body) <= LONGEST_BODY else f"{body[:LONGEST_BODY]}\n[The rest was not kept.]"
    return ""
