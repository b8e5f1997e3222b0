"""What Pulse needs from a chat platform."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from pulse_tui.core.errors import PulseError


@dataclass(frozen=True)
class Quotation:
    """The earlier message, or the part of it, that a message replies to."""

    text: str
    is_own: bool
    """Whether the person typed it. Pulse's messages are not: they may repeat mail or a page."""


@dataclass(frozen=True)
class Update:
    """A private message. A pressed button arrives as the command that it stands for."""

    id: str
    account: str
    text: str
    forwarded: bool = False
    quotation: Quotation | None = None


Receive = Callable[[Update], Awaitable[None]]
Secret = Callable[[], Awaitable[str]]
"""Asked again after a refusal, so that a key which is stored or replaced later needs no restart."""
Secrets = Callable[[str], Secret]
"""Given a secret as it is written in the configuration."""


class Busy(PulseError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"It asked Pulse to wait {seconds:.0f}s.")
        self.seconds = seconds


class Undeliverable(PulseError):
    """The platform will never take this message, as when the person has blocked the bot."""


class Channel(Protocol):
    name: str
    longest: int
    """Bytes of UTF-8 in one message."""
    gap: float
    """Seconds between messages to one account."""

    async def listen(self, receive: Receive) -> None:
        """Until the connection fails. An update is acknowledged only after `receive` has stored it."""

    async def send(self, account: str, text: str, action: int | None) -> str:
        """The text is shown literally. `action` adds its buttons. Returns the platform's id for the message."""

    async def settle(self, account: str, sent_as: str, text: str, outcome: str) -> None:
        """Show that an approval was decided, and take its buttons away."""


def _break_in(text: str) -> int:
    for mark in ("\n", " "):
        if (at := text.rfind(mark)) > len(text) // 2:
            return at + 1
    return len(text)


def pieces(text: str, longest: int) -> Iterator[str]:
    """Split at a line end or a space where one is near, and never inside a character."""
    while len(text.encode()) > longest:
        head = text.encode()[:longest].decode(errors="ignore")
        cut = _break_in(head)
        yield text[:cut]
        text = text[cut:]
    yield text
