"""A file or a message, whatever its format. Markup and passes are exact, so a model reads only what has neither."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

from pulse_tui.sdk import BadInput, PulseError, UnreadableDocument, bytes_to_text, html_to_text, read_document

from ..settings import Ctx
from . import barcodes, boarding_codes, markup, passes, prose, schema_org
from .reservation import Reading

MOST_SCANNED = 5
"""Of one confirmation's PDFs and pictures."""
_SCANNABLE = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"RIFF", b"GIF8")
_MAIL_HEADER = re.compile(r"(?im)^(?:from|subject|date|to|mime-version|received|message-id):")


@dataclass(kw_only=True)
class Confirmation:
    sent: datetime | None = None
    sender: str = ""
    text: str = ""
    parts: list[tuple[str, bytes]] = field(default_factory=list)
    """The name and content of each page, pass and attached file."""
    is_mail: bool = False


def of_file(name: str, data: bytes) -> Confirmation:
    text = "" if data.startswith((b"PK", *_SCANNABLE)) else bytes_to_text(data).text.lstrip()
    head = re.split(r"\n\r?\n", text[:100_000], maxsplit=1)[0]
    if re.match(r"From |[\w-]+:", head) and len(_MAIL_HEADER.findall(head)) >= 2:
        is_wide = b"\0" in data[:100]  # as Windows saves text
        return _of_message(text.encode() if is_wide else data.removeprefix(b"\xef\xbb\xbf").lstrip())
    return Confirmation(parts=[(name, data)])


def _of_message(data: bytes) -> Confirmation:
    from email import message_from_bytes
    from email.utils import parseaddr, parsedate_to_datetime

    try:
        message = message_from_bytes(data)
        leaves = [part for part in message.walk() if not part.is_multipart()]
    except RecursionError as error:
        raise BadInput(
            "The message is nested too deeply to be read.", "Save its ticket or page, and import that."
        ) from error
    found = Confirmation(sender=parseaddr(str(message.get("from", "")))[1], is_mail=True)
    with suppress(ValueError, OverflowError):
        sent = parsedate_to_datetime(str(message.get("date", "")))
        found.sent = sent if sent.tzinfo else sent.replace(tzinfo=UTC)
    for part in leaves:
        content = part.get_payload(decode=True)
        if not isinstance(content, bytes):
            continue
        if part.get_content_maintype() == "text":
            charset = part.get_content_charset()
            content = bytes_to_text(content, None if charset == "us-ascii" else charset).text.encode("utf-8-sig")
        found.parts.append((f"part.{part.get_content_subtype()}", content))
    return found


async def read(ctx: Ctx, confirmation: Confirmation, *, with_model: bool = True) -> Reading:
    day = (confirmation.sent or ctx.now()).astimezone(ctx.zone).date()
    reading = await asyncio.to_thread(_exact, confirmation, day)
    if reading.reservations:
        return reading
    scannable = [data for _, data in confirmation.parts if data.startswith(_SCANNABLE)]
    for data in sorted(scannable, key=len, reverse=True)[:MOST_SCANNED]:
        for code in await barcodes.texts_in(data):
            reading.reservations += [leg.reservation(day) for leg in boarding_codes.legs_in(code)]
    if with_model and ctx.has_model and (text := await _text_of(confirmation, reading)):
        try:
            reading.extend(await prose.read(ctx, text, day))
        except PulseError as error:
            if not reading.reservations:
                raise
            reading.problems.append(f"Only its barcode was read, which has no time of day. {error}")
    return reading


def _exact(confirmation: Confirmation, day: date) -> Reading:
    reading = Reading()
    sent = day if confirmation.sent else None
    for _, data in confirmation.parts:
        if data.startswith(b"PK"):
            reading.extend(passes.read(data, day))
        elif not data.startswith(_SCANNABLE):
            text = bytes_to_text(data).text.strip()
            reading.extend(schema_org.read(markup.items_in(text), sent, unreserved=not confirmation.is_mail))
            reading.reservations += [leg.reservation(day) for leg in boarding_codes.legs_in(text[:200])]
    return reading


async def _text_of(confirmation: Confirmation, reading: Reading) -> str:
    texts = [confirmation.text] if confirmation.text else []
    for name, data in () if texts else _worth_reading(confirmation.parts):
        try:
            if name == "part.html":
                texts.append(html_to_text(bytes_to_text(data).text))
            else:
                texts.append((await read_document(name, data)).text)
        except UnreadableDocument as error:
            reading.problems.append(str(error))
    return "\n\n".join(texts).strip()


def _worth_reading(parts: Sequence[tuple[str, bytes]]) -> Sequence[tuple[str, bytes]]:
    """Of a message, its fullest text and its PDFs."""
    if len(parts) == 1:
        return parts
    bodies = [part for kind in ("part.html", "part.plain") for part in parts if part[0] == kind]
    return [*bodies[:1], *[part for part in parts if part[1].startswith(b"%PDF")][:MOST_SCANNED]]
