"""What a message's parts hold: its text, its invitation and the names of its files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from pulse_tui.sdk import bytes_to_text, html_to_text, one_line

from .mime import Unreadable, attached_message, content_of, header_text, headers_of, inner, leaves

if TYPE_CHECKING:
    from email.message import Message

LONGEST_BODY = 200_000
LONGEST_INVITATION = 1_000_000
DEEPEST_FORWARD = 5
_RESERVATION = re.compile(
    r"(?i)(?:itemtype|@type)\W{1,20}(?:https?:\W+(?:www\.)?schema\.org\W+|schema:)?\w*Reservation"
)
_PLAIN = ("text/plain", "text/enriched", "text/markdown")


def body_of(message: Message) -> str:
    """All that a mail program would show of it, with the messages that it forwards."""
    body = _shown(message, 0)
    return body if len(body) <= LONGEST_BODY else f"{body[:LONGEST_BODY]}\n[The rest was not kept.]"


def _shown(part: Message, forwards: int) -> str:
    """`forwards` is how many attached messages the part lies within."""
    kind = part.get_content_type()
    if _is_message(part):
        return _forwarded(part, forwards + 1)
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        if kind == "multipart/alternative":
            plain_first = sorted(inner(part), key=lambda each: each.get_content_type() not in _PLAIN)
            return next(filter(None, (_shown(each, forwards) for each in plain_first)), "")
        texts = (_shown(each, forwards) for each in inner(part))
        return "\n\n".join(dict.fromkeys(filter(None, texts)))
    if part.get_content_disposition() == "attachment":
        return ""
    if kind == "text/html":
        return html_to_text(_text(part))
    # A multipart whose boundary is missing comes back as one leaf of text.
    if kind in _PLAIN or part.get_content_maintype() == "multipart":
        return _text(part).strip("\n").rstrip()
    return ""


def _forwarded(part: Message, forwards: int) -> str:
    if forwards > DEEPEST_FORWARD:
        return f"[An attached message was not read: it is forwarded more than {DEEPEST_FORWARD} times over.]"
    try:
        message = attached_message(part)
    except Unreadable as error:
        return f"[An attached message was not read: {error}.]"
    if message is None:
        return ""
    headers = headers_of(message)
    names = (name for name in ("from", "to", "date", "subject") if name in headers)
    heading = [f"{name.capitalize()}: {header_text(headers[name])}" for name in names]
    return "\n".join(["[Attached message]", *heading, "", _shown(message, forwards)]).rstrip()


def invitation_of(message: Message) -> str:
    calendars = (_text(part) for part in leaves(message) if _is_calendar(part))
    return next((text for text in calendars if "BEGIN:VEVENT" in text.upper()), "")[:LONGEST_INVITATION]


def file_name(part: Message) -> str:
    """Its type if it is attached without a name, and empty if it is no attachment."""
    from email.message import Message

    decoded = Message()
    for name, value in headers_of(part).items():
        if name in ("content-type", "content-disposition"):
            decoded[name] = value
    with suppress(LookupError, ValueError, TypeError):
        if name := header_text(decoded.get_filename("")):
            return one_line(name)
    attached = part.get_content_disposition() == "attachment" or part.get_content_type() == "message/rfc822"
    return part.get_content_type() if attached else ""


def files_of(message: Message) -> Iterator[tuple[str, bytes]]:
    """Without invitations, signatures and the pictures of its layout."""
    for part in _all_leaves(message):
        is_layout = (
            part.get_content_maintype() == "image"
            and "content-id" in part
            and part.get_content_disposition() != "attachment"
        )
        is_signature = part.get_content_subtype().endswith("-signature")
        if (name := file_name(part)) and not (is_layout or is_signature or _is_calendar(part)):
            yield name, content_of(part)


def markup_of(message: Message) -> Iterator[tuple[str, bytes]]:
    """The parts that state a booking for programs to read."""
    for part in _all_leaves(message):
        name = file_name(part).lower()
        kind = part.get_content_type()
        if name.endswith((".pkpass", ".pkpasses")) or kind.startswith("application/vnd.apple.pkpass"):
            yield "pass", content_of(part)
        elif kind in ("text/html", "application/ld+json") and _RESERVATION.search(text := _text(part)):
            yield "page", text.encode("utf-8-sig", errors="replace")


def _all_leaves(message: Message, forwards: int = 0) -> Iterator[Message]:
    """With those of the messages that it forwards."""
    for part in leaves(message):
        if not _is_message(part):
            yield part
        elif forwards < DEEPEST_FORWARD:
            with suppress(Unreadable):  # the body says so
                if forwarded := attached_message(part):
                    yield from _all_leaves(forwarded, forwards + 1)


def _is_message(part: Message) -> bool:
    if part.get_content_type() == "message/rfc822":
        return True
    return not part.is_multipart() and file_name(part).lower().endswith(".eml")


def _is_calendar(part: Message) -> bool:
    named = file_name(part).lower().endswith(".ics")
    return named or part.get_content_type() in ("text/calendar", "application/ics")


def _text(part: Message) -> str:
    data = content_of(part)
    if _is_calendar(part):
        data = re.sub(rb"\r?\n[ \t](?!\0)", b"", data)  # a fold may split a character
    charset = part.get_content_charset()
    declared = None if charset == "us-ascii" else charset  # MIME's default, which programs write over any bytes
    text = bytes_to_text(data, declared).text.replace("\0", "")
    if str(part.get_param("format", "")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
        text = re.sub(r"(?<!\n--) \n(?![>\n]) ?", joint, text)
    return text
