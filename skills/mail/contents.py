"""What a message's parts hold: its text, its invitation and the names of its files."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from pulse_tui.sdk import html_to_text, one_line

from .charsets import header_text, text_of
from .mime import content_of, headers_of, inner, leaves

if TYPE_CHECKING:
    from email.message import Message

LONGEST_BODY = 200_000
LONGEST_INVITATION = 1_000_000
_PLAIN = ("text/plain", "text/enriched", "text/markdown")


def body_of(message: Message) -> str:
    """Its plain text; or else its HTML as text; or else the text of the messages that it forwards."""
    parts = list(leaves(message))
    shown = [part for part in parts if part.get_content_disposition() != "attachment"]
    # A multipart whose boundary is missing comes back as one leaf of text.
    plain = [each for each in shown if each.get_content_type() in _PLAIN or each.get_content_maintype() == "multipart"]
    html = [each for each in shown if each.get_content_type() == "text/html"]
    # The library does not look into a message that is attached in base64, against the standard.
    attached = (each for each in parts if each.get("content-transfer-encoding") != "base64")
    forwarded = (each for part in attached if part.get_content_type() == "message/rfc822" for each in inner(part))
    for texts in (map(_text, plain), map(html_to_text, map(_text, html)), map(body_of, forwarded)):
        if body := "\n\n".join(filter(None, (text.strip("\n").rstrip() for text in texts))):
            return body if len(body) <= LONGEST_BODY else f"{body[:LONGEST_BODY]}\n[The rest was not kept.]"
    return ""


def invitation_of(message: Message) -> str:
    calendars = (_text(part) for part in leaves(message) if _is_calendar(part))
    return next((text for text in calendars if "BEGIN:VEVENT" in text.upper()), "")[:LONGEST_INVITATION]


def file_name(part: Message, charset: str | None) -> str:
    """Its type if it is attached without a name, and empty if it is no attachment."""
    from email.message import Message

    decoded = Message()
    for name, value in headers_of(part, charset).items():
        if name in ("content-type", "content-disposition"):
            decoded[name] = value
    with suppress(LookupError, ValueError, TypeError):
        if name := header_text(decoded.get_filename("")):
            return one_line(name)
    attached = part.get_content_disposition() == "attachment" or part.get_content_type() == "message/rfc822"
    return part.get_content_type() if attached else ""


def _is_calendar(part: Message) -> bool:
    named = file_name(part, None).lower().endswith(".ics")
    return named or part.get_content_type() in ("text/calendar", "application/ics")


def _text(part: Message) -> str:
    data, charset = content_of(part), part.get_content_charset()
    if _is_calendar(part):
        data = re.sub(rb"\r?\n[ \t](?!\0)", b"", data)  # a fold may split a character
    elif not charset and (stated := re.search(rb"(?i)<meta[^>]{0,200}charset=[\"']?([\w-]+)", data[:4000])):
        charset = stated[1].decode()
    text = re.sub(r"\r+\n?", "\n", text_of(data, charset)).replace("\0", "")
    if str(part.get_param("format", "")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
        text = re.sub(r"(?<!\n--) \n(?![>\n]) ?", joint, text)
    return text
