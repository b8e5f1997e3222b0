"""What a pack's tool, patrol or view can reach."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

from pydantic import BaseModel
from typing_extensions import TypeVar

from pulse_tui.core.effects import Intent
from pulse_tui.core.events import Event
from pulse_tui.net.http import Response
from pulse_tui.sdk.accounts import Account
from pulse_tui.sdk.browser import Browser
from pulse_tui.sdk.cards import Card, CardLine
from pulse_tui.sdk.claims import Claim
from pulse_tui.sdk.hosting import Hosting
from pulse_tui.sdk.records import Records, RecordSummary, Ref
from pulse_tui.sdk.tool import Call, Undoable

if TYPE_CHECKING:
    from websockets.asyncio.client import ClientConnection

    from pulse_tui.sdk.contracts.contract import Contract

OwnSettings = TypeVar("OwnSettings", covariant=True, default=Any)
Key = TypeVar("Key")
Row = TypeVar("Row")
Needed = TypeVar("Needed", bound="Contract")
Shape = TypeVar("Shape", bound=BaseModel)


@dataclass(frozen=True)
class Receipt:
    id: int
    tool: str
    status: str
    """done, failed, unknown, pending, approved, running, denied or expired."""
    result: Any
    summary: str


@dataclass(frozen=True)
class Recollection:
    id: int
    text: str


@dataclass(frozen=True)
class TypedMessage:
    """What the person typed in chat."""

    id: int
    time: datetime
    text: str
    claims: frozenset[Claim]
    """The kinds of thing that Pulse did about it, or has put up for approval."""


@dataclass(frozen=True)
class PatrolState:
    name: str
    enabled: bool
    state: str
    schedule: str
    next_run: datetime | None
    description: str


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    remedy: str = ""


class Tables(Protocol):
    """SQL over the pack's own tables. Times are bound as seconds since 1970, and lists and dicts as JSON."""

    async def all(self, sql: str, *arguments: object) -> list[dict[str, Any]]: ...

    async def one(self, sql: str, *arguments: object) -> dict[str, Any] | None: ...

    async def column(self, sql: str, *arguments: object) -> list[Any]: ...

    async def value(self, sql: str, *arguments: object) -> Any: ...

    async def write(self, sql: str, *arguments: object) -> list[dict[str, Any]]: ...

    async def write_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    async def insert(self, table: str, /, **columns: object) -> int: ...

    async def update(self, table: str, row: int, /, **columns: object) -> None: ...

    def transaction(self) -> AbstractAsyncContextManager[None]:
        """All or nothing, cursors and notifications included. Never wait for the network or submit in here."""


class Web(Protocol):
    """Takes httpx's options. Raises HttpError for no answer, a status from 400, or too large a body."""

    async def get(self, url: str, **options: Any) -> Response: ...

    async def post(self, url: str, **options: Any) -> Response: ...

    async def request(self, method: str, url: str, **options: Any) -> Response:
        """With any method, such as PUT or PROPFIND."""

    async def websocket(self, url: str, *, max_bytes: int | None = None) -> ClientConnection:
        """An open connection of the `websockets` library, which the caller closes."""

    def trusting(self, ca_file: str) -> Web:
        """For a server whose certificate comes from the authority in that file. An empty name changes nothing."""


class PackMemory(Protocol):
    async def save(self, text: str, *, source: str = "", outside: bool = False, archival: bool = False) -> int:
        """Keep a fact in the pack's workspace or, with `archival`, among the lasting ones.

        A fact marked `outside` is found by searching, and is never put into a prompt automatically.
        """

    async def search(self, query: str, limit: int = 10) -> list[Recollection]: ...

    async def mentioning(self, words: str) -> list[Recollection]:
        """The lasting facts that hold all of the words, of those that the person stated or kept. None is private."""


class PatrolControl(Protocol):
    async def states(self) -> list[PatrolState]: ...

    async def state(self, name: str) -> PatrolState | None:
        """Of one patrol. Unlike `states`, it loads no other pack."""

    async def switch(self, name: str, enabled: bool) -> PatrolState: ...

    async def trigger(self, name: str) -> PatrolState:
        """Ask the resident to run it now."""


class Context(Protocol[OwnSettings]):
    @property
    def settings(self) -> OwnSettings:
        """The pack's section under `packs` in the configuration."""

    @property
    def zone(self) -> tzinfo: ...

    @property
    def workspace(self) -> Path: ...

    @property
    def folder(self) -> Path:
        """For the pack's own files in Pulse's home, which file tools cannot reach. It may not exist yet."""

    @property
    def db(self) -> Tables: ...

    @property
    def http(self) -> Web:
        """For addresses that the pack or the person chose. Use `fetch` for any other."""

    @property
    def accounts(self) -> Mapping[str, Account]:
        """Those under `accounts` in the configuration, by name."""

    @property
    def memory(self) -> PackMemory: ...

    @property
    def patrols(self) -> PatrolControl: ...

    @property
    def hosting(self) -> Hosting: ...

    @property
    def browser(self) -> Browser: ...

    @property
    def has_model(self) -> bool: ...

    @property
    def can_search(self) -> bool:
        """Whether the tool web_search has a provider."""

    @property
    def resident_runs(self) -> bool:
        """Whether a dashboard or daemon is there to run scheduled work."""

    @property
    def typed(self) -> bool:
        """Whether the person typed this call's arguments themselves."""

    @property
    def by_model(self) -> bool:
        """Whether Pulse's own model chose this call's arguments, and not a person, a pack or another program."""

    @property
    def outside(self) -> str:
        """The latest source of outside content that the caller has read; empty if it has read none.

        Store it with text that the caller wrote, and give it as `Result.outside` when that text is read again.
        """

    @property
    def approved_recipients(self) -> tuple[str, ...]:
        """In a call that passed the gate as a `send`, those whom it was let through for. Otherwise nobody."""

    def now(self) -> datetime: ...

    def today(self) -> date:
        """In the person's zone."""

    async def sleep(self, seconds: float) -> None:
        """Wait by the clock that `now` reads, which a test moves at once."""

    def secret(self, written: str) -> str:
        """The value of a setting written as text, `${VARIABLE}` or `secret:NAME`."""

    def store_secret(self, name: str, value: str) -> None:
        """Keep a token or a password as Pulse keeps keys: in the keyring or a private file, and out of every log."""

    def stored_secret(self, name: str) -> str | None:
        """What this pack has stored under that name."""

    def named(self, words: str, texts: Mapping[Key, str], *, generic: str = "") -> list[Key]:
        """The keys of the texts that `words` name. `generic` are words that fit them all, such as 'event'."""

    def mark_outside(self, source: str) -> None:
        """The pack has read outside content from its own tables, so what it submits from here on carries the mark."""

    async def changing(self, thing: Undoable, key: object) -> None:
        """Call it before a change to the kind of thing that the tool declares as its `undo`."""

    def created(self, thing: Undoable, key: object) -> None:
        """The same, for one that was not there before."""

    async def done_changing(self, thing: Undoable, key: object) -> None:
        """What happens to it from here on is somebody else's change, after which the call cannot be undone."""

    async def search(self, records: Records[Row], query: str, limit: int) -> list[Row]:
        """The pack's own rows with all of the words or, if there is none, with some. The best come first."""

    async def forgotten_topics(self) -> Callable[[str], bool]:
        """A test of whether a text is on a topic that the person had forgotten, for a source that is read again."""

    async def look_up(self, ref: Ref) -> RecordSummary | None:
        """A record of any pack. None if it is gone, or its pack is off."""

    async def records_with(self, words: str, kind: str, limit: int) -> list[RecordSummary]:
        """Those of a kind, such as 'task', that hold all of the words, from every pack in use. The best come first."""

    async def typed_messages(self, *, after: int, since: datetime, limit: int) -> list[TypedMessage]:
        """What the person has typed in chat since a time, oldest first, from above the id `after`.

        Attachments and imported transcripts are left out.
        """

    async def consult(self, pack: str, lookup: str, /, **arguments: object) -> Any:
        """For contracts: what a pack's `lookup` returns. None if the pack is dormant or has none of that name."""

    def provider_of(self, contract: type[Needed]) -> Needed | None:
        """Typed calls to the pack that provides it. None if no such pack is on."""

    async def cards(self, *, weekly: bool = False) -> list[Card]:
        """What Pulse and every pack in use have to say about today, or the week. Empty cards are left out."""

    async def town(self) -> str:
        """Where the person lives, from the settings or from what they have said. Empty if that is not known."""

    def degrade(self, reason: str) -> None:
        """Report that a patrol goes on with less, as when one of its sources is down."""

    def is_private(self, url: str) -> bool:
        """Whether an address is plainly on this machine or a private network. No name is looked up."""

    def intent_to_fetch(self, *urls: str, private: bool = False, schedules: bool = False) -> Intent:
        """For a tool's `inspect`: a private address asks, unless the person typed it.

        A tool that declares this may fetch with `private=ctx.typed or ctx.is_private(url)`. Here `private` treats
        every address as private, for a tool that lets its caller say so.
        """

    def locate(self, name: str) -> Path:
        """The file meant by a parameter that may also be an address. Declare it with `intent_to_read`."""

    def intent_to_read(self, path: Path) -> Intent:
        """For a tool's `inspect`: guards a located file as the gate guards a parameter of type Path."""

    async def fetch(self, url: str, *, private: bool = False, headers: dict[str, str] | None = None) -> Response:
        """GET a public address, checked at every redirect. `private` lets the first host be a private one."""

    async def post_form(self, url: str, form: Mapping[str, str]) -> Response:
        """POST to a public address that a stranger chose, from a `send` tool. No redirect is followed."""

    async def extract(self, shape: type[Shape], task: str, text: str) -> Shape:
        """Have the cheap model, which gets no tools, fill in `shape` from `text`."""

    async def window(self) -> int | None:
        """How many tokens the model behind `extract` holds, text and answer together. None if that is not known."""

    async def progress(self, text: str) -> None:
        """Say in a line what a long tool is doing. The person sees it until the next line, or the receipt."""

    async def notify(
        self,
        text: str,
        *,
        once: str | None = None,
        urgent: bool = False,
        about: Sequence[CardLine] = (),
        can_wait: bool = False,
    ) -> None:
        """Tell the person. A second notification with the same `once` key is dropped.

        `about` are the things that the text lists, in its order, so that "the second one" can be answered and opened.
        A digest or a nudge `can_wait`: it is held back while the person has asked for a rest. Without `about`, the
        text is drawn as Markdown, unless the pack has read outside content.
        """

    async def submit(self, call: Call, *, dedupe: str | None = None) -> Receipt:
        """Send a call through the gate. With a `dedupe` key seen before, the earlier action's receipt comes back."""

    async def cursor(self, name: str, default: Any = None) -> Any: ...

    async def move_cursor(self, name: str, position: object) -> None:
        """For a position that goes with no other change. Otherwise use `item`."""

    def item(self, cursor: str, position: object) -> AbstractAsyncContextManager[None]:
        """A transaction that also moves a cursor, so that a failure discards only the unfinished item."""

    async def emit(self, verb: str, /, **data: object) -> None:
        """Log the event PACK.VERB for other packs to follow. Give ids, not content."""

    def events(self, kind: str) -> AsyncIterator[Event]:
        """Events of a kind that this pack has not handled yet. One counts as handled once the loop asks for more."""

    async def waiting(self) -> list[Receipt]:
        """The actions that wait for the person's approval."""

    async def health(self) -> list[Check]: ...
