"""A message's bytes as a tree of parts, within limits, and mended where the library would misread them."""

from __future__ import annotations

import base64
import binascii
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pulse_tui.sdk import PulseError, bytes_to_text

if TYPE_CHECKING:
    from email.message import Message

DEEPEST = 20
MOST_PARTS = 1000
MOST_HEADERS = 5000
"""In all parts together."""
LONGEST_HEADER = 20_000
LONGEST_CONTENT_HEADER = 3000
"""Less, since the library reads parameters in quadratic time."""
# Only these go to the library, which would turn any other text that is not ASCII into escapes.
_WORD = r"=\?[\w.:*-]+\?[bq]\?[ ->@-~]*+(?:\?(?!=)[ ->@-~]*+){0,3}\?="
_ENCODED_WORDS = re.compile(rf"{_WORD}(?:\s*{_WORD})*", re.IGNORECASE | re.ASCII)
_HEADER = re.compile(rb"([!-9;-~]+)[ \t]*:")
_NEEDED = re.compile(rb"(?i)(from|to|cc|subject|date|message-id|content-[\w-]+)[ \t]*:")


class Unreadable(PulseError):
    """Its message is a clause, such as 'it has no mail headers'."""


def tree_of(data: bytes) -> Message:
    # The older policy keeps headers as they were written; the newer raises on many that real programs write.
    from email import message_from_bytes
    from email.message import Message

    parts = 0
    headers = 0

    class Part(Message):
        depth = 0

        def attach(self, payload: Any) -> None:
            nonlocal parts
            parts += 1
            payload.depth = self.depth + 1
            if payload.depth > DEEPEST:
                raise Unreadable(f"its parts are nested more than {DEEPEST} deep")
            if parts > MOST_PARTS:
                raise Unreadable(f"it has more than {MOST_PARTS:,} parts")
            super().attach(payload)

        def set_raw(self, name: str, value: Any) -> None:
            nonlocal headers
            headers += 1
            if headers > MOST_HEADERS:
                raise Unreadable(f"it has more than {MOST_HEADERS:,} headers")
            super().set_raw(name, _mended_value(name.lower(), value))

    return message_from_bytes(_mended_head(data.removeprefix(b"\xef\xbb\xbf").lstrip()), Part)


def _mended_head(data: bytes) -> bytes:
    """The library takes the first line that is no header for the body, though more headers follow it."""
    blank = re.search(rb"\n\r*\n", data)
    lines = data[: blank.start() if blank else None].split(b"\n", MOST_HEADERS)
    # Where no blank line ends the headers, a line of the body may look like one.
    if not blank or not _HEADER.match(lines[0]):
        return data
    last = max((number for number, line in enumerate(lines) if _NEEDED.match(line)), default=0)
    for number, line in enumerate(lines[: last + 1]):
        if header := _HEADER.match(line):
            lines[number] = header[1] + b":" + line[header.end() :]
        elif not line.startswith((b" ", b"\t", b"--")):
            lines[number] = b" " + line
    return b"\n".join(lines) + data[blank.start() :]


def _mended_value(name: str, value: str) -> str:
    if name == "content-type":  # scripts that send mail often leave out the semicolon
        value = re.sub(r"^(\s*[\w.+-]+/[\w.+-]+)\s+(?=\w+=)", r"\1; ", value[:LONGEST_CONTENT_HEADER])
    # The library leaves the text encoded if anything stands beside the name, even a space.
    elif name == "content-transfer-encoding" and (encoding := re.search(r"(?i)base64|quoted-printable", value)):
        value = encoding[0].lower()
    return value[: LONGEST_CONTENT_HEADER if name.startswith("content-") else LONGEST_HEADER]


def headers_of(part: Message) -> dict[str, str]:
    """By their names in lower case. Of several, the first counts, but recipients add up."""
    headers: dict[str, str] = {}
    for written, raw in part.raw_items():
        name = written.lower()
        value = " ".join(bytes_to_text(raw.encode("ascii", "surrogateescape")).text.split())
        if name not in headers:
            headers[name] = value
        elif name in ("to", "cc"):
            headers[name] = f"{headers[name]}, {value}"[:LONGEST_HEADER]
    return headers


def header_text(raw: str) -> str:
    """Encoded words decoded, on one line."""
    return " ".join(_ENCODED_WORDS.sub(_decoded_words, raw).split())


def _decoded_words(run: re.Match[str]) -> str:
    from email.errors import HeaderParseError
    from email.header import decode_header

    try:
        return "".join(bytes_to_text(data, charset).text for data, charset in decode_header(run[0]))
    except HeaderParseError:
        return run[0]


def inner(part: Message) -> list[Message]:
    payload = part.get_payload() if part.is_multipart() else []
    return [each for each in payload if not isinstance(each, str)]


def leaves(part: Message) -> Iterator[Message]:
    """An attached message is one leaf: its text and its invitations are not this message's."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for each in inner(part):
            yield from leaves(each)
    else:
        yield part


def attached_message(part: Message) -> Message | None:
    """The message that this part forwards, whether it is typed as one or only named .eml."""
    if part.get_content_type() != "message/rfc822":
        return tree_of(content_of(part))
    message = next(iter(inner(part)), None)
    # The standard forbids base64 here, so the library takes the encoded text for a message with no headers.
    if message is not None and not message.keys() and part.get("content-transfer-encoding") == "base64":
        return tree_of(_from_base64(str(message.get_payload())))
    return message


def content_of(part: Message) -> bytes:
    if part.get("content-transfer-encoding") == "base64" and isinstance(text := part.get_payload(), str):
        return _from_base64(text)
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _from_base64(text: str) -> bytes:
    """The library stops at the first padding, and gives up on text that is cut off. A list may add a plain footer."""
    pieces = []
    for piece in re.split(r"=+", re.split(r"\n(?:--|__)", text, maxsplit=1)[0]):
        digits = re.sub(r"[^A-Za-z0-9+/]", "", piece)
        with suppress(binascii.Error):
            pieces.append(base64.b64decode(digits[: -1 if len(digits) % 4 == 1 else None] + "=="))
    return b"".join(pieces)
