"""What Pulse needs from a chat platform."""

from __future__ import annotations

import asyncio
import mimetypes
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import ClassVar

from pulse_tui.channels.peers import Peers
from pulse_tui.channels.styled_text import StyledText
from pulse_tui.core.errors import PulseError
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.store.state import State
from pulse_tui.tools.sending import LARGEST_SENT

LARGEST_RECEIVED = 50_000_000


@dataclass(frozen=True)
class Quotation:
    """The earlier message, or the part of it, that a message replies to."""

    text: str
    is_own: bool
    """Whether the person typed it. Pulse's messages are not: they may repeat mail or a page."""


@dataclass(frozen=True)
class Upload:
    """A file that is still on the platform."""

    name: str
    source: dict[str, str]
    """Whatever the channel needs to download it."""
    size: int = 0
    """As the platform states it, if it does."""
    is_voice_note: bool = False


@dataclass(frozen=True)
class Update:
    """A private message. A pressed button arrives as the command that it stands for."""

    id: str
    account: str
    text: str
    forwarded: bool = False
    quotation: Quotation | None = None
    uploads: tuple[Upload, ...] = ()
    album: str = ""
    """Updates that share it are one message."""
    heard_by: str = ""
    """The platform's name, if the text is its transcript of a voice note."""
    problem: str = ""
    """Why the message could not be read."""


@dataclass(frozen=True)
class Button:
    label: str
    command: str


@dataclass(frozen=True)
class Outgoing:
    text: StyledText
    key: str
    """The same on every try, so that a platform which knows it can drop a repeat."""
    buttons: tuple[Button, ...] = ()


@dataclass(frozen=True)
class File:
    name: str
    data: bytes

    @property
    def media_type(self) -> str:
        return mimetypes.guess_type(self.name)[0] or "application/octet-stream"


Receive = Callable[[Update], Awaitable[None]]


class Busy(PulseError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"It asked Pulse to wait {seconds:.0f}s.")
        self.seconds = seconds


class Undeliverable(PulseError):
    """The platform will never do what was asked, as when the person has blocked the bot."""


class Host:
    """What a channel may use of Pulse."""

    def __init__(self, pulse: Pulse, channel: str) -> None:
        self.http = pulse.http
        self.folder = pulse.home.root / channel
        """For files of its own. It is not made in advance."""
        self.direct_chats: dict[str, str] = {}
        """By account, the id of the direct chat with it, on a platform where the two differ."""
        self._pulse = pulse
        self._channel = channel
        self._token = ""

    async def secret(self, written: str) -> str:
        return await asyncio.to_thread(self._pulse.secrets.resolve, written, f"channels.{self._channel}")

    async def token(self, written: str) -> str:
        """The secret that goes with every request. It is looked up once, since a keyring is slow."""
        self._token = self._token or await self.secret(written)
        return self._token

    def forget_token(self) -> None:
        """Call it after a refusal, so that a token which is stored or replaced later needs no restart."""
        self._token = ""

    async def paired_accounts(self) -> list[str]:
        return [peer.account for peer in await Peers(self._pulse.db).on_channel(self._channel)]

    async def place(self, bot: str) -> str:
        """How far this bot's messages have been read. Empty before the first."""
        return str(await State(self._pulse.db).get(f"channels.place.{self._channel}.{bot}", ""))

    async def keep_place(self, bot: str, place: str) -> None:
        await State(self._pulse.db).set(f"channels.place.{self._channel}.{bot}", place)


class Channel(ABC):
    """Somewhere that Pulse can send messages to."""

    name: ClassVar[str]
    longest: ClassVar[int]
    """Bytes of UTF-8 in one message."""
    gap: ClassVar[float]
    """Seconds between messages to one account."""
    largest_out: ClassVar[int] = LARGEST_SENT
    """Bytes of one file."""
    has_buttons: ClassVar[bool] = True
    can_edit: ClassVar[bool] = True
    keeps_slash: ClassVar[bool] = False
    """Its apps take a leading slash for a command of their own."""

    def fits(self, text: StyledText) -> bool:
        """For a platform whose limit counts markup too. Leave room for an approval's outcome."""
        return True

    @abstractmethod
    async def send(self, account: str, message: Outgoing) -> str:
        """Only its styles become markup. Returns the platform's id for the message."""

    async def edit(self, account: str, sent_as: str, message: Outgoing) -> None:
        """Replace a message's text, and take its buttons away. Optional: without it, set `can_edit` to False."""
        raise Undeliverable("A message that was sent there cannot be changed.")

    async def send_file(self, account: str, file: File, key: str) -> None:
        """Optional."""
        raise Undeliverable("No file can be sent there.", "Fetch it from the computer that Pulse runs on.")


class ChatChannel(Channel):
    """One on which the person also writes to Pulse. It is made from its section of the configuration and a `Host`."""

    largest_in: ClassVar[int] = LARGEST_RECEIVED
    """Bytes of one file."""
    first_step = ""
    """What the person must do before they can pair, as far as `log_in` has found."""

    @abstractmethod
    async def log_in(self) -> str:
        """Try the keys. Returns how a person finds the bot."""

    @abstractmethod
    async def listen(self, receive: Receive) -> None:
        """Until the connection ends. An update is acknowledged only after `receive` has stored it."""

    @abstractmethod
    async def download(self, upload: Upload) -> File: ...

    async def show_typing(self, update: Update) -> None:
        """Show that Pulse is working on the update, until cancelled. Optional."""
        return
