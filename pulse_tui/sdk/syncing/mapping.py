"""What a pack must say for its rows to be synced: how an item becomes a row, and how a row patches an item."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pulse_tui.formats.content_lines import Component
from pulse_tui.sdk.syncing.merging import differences
from pulse_tui.sdk.syncing.server import Collection, Server

if TYPE_CHECKING:
    from pulse_tui.sdk.accounts import Account
    from pulse_tui.sdk.context import Context

Row = TypeVar("Row")
Item = TypeVar("Item")


@dataclass(frozen=True)
class Arrival(Generic[Row, Item]):
    """A version of an item that is about to be stored."""

    item: Item
    collection: Collection
    row: Row | None
    """As it is so far."""
    earlier: Item | None
    """The version that the row was in step with. None if the row is new to the server."""


class ItemMapping(ABC, Generic[Row, Item]):
    """`Row` is the pack's record, and `Item` is whatever the pack reads from a text."""

    component: str
    """VEVENT, VTODO or VCARD."""
    collection_kind: str
    """For people, such as 'calendar'."""
    OUTSIDE = "X-PULSE-OUTSIDE"
    """A property for an item that Pulse made from other people's words, lest it come back as the person's own."""

    @abstractmethod
    def read(self, ctx: Context, text: str) -> Item | None:
        """None for an item that is passed over in silence. Raises PulseError, with a reason, if it cannot be read."""

    @abstractmethod
    async def columns(self, ctx: Context, arrival: Arrival[Row, Item]) -> Mapping[str, object]:
        """Those to write to the row. It runs in a transaction."""

    @abstractmethod
    def patched(self, ctx: Context, row: Row, text: str, collection: Collection) -> str:
        """The text, with only those lines changed in which the row differs from it.

        It is given no text for a new item, and returns none for a row that should not be on the server.
        """

    @abstractmethod
    def home(
        self, ctx: Context, row: Row, collections: Sequence[Collection], present: Collection | None, *, is_new: bool
    ) -> Collection | None:
        """Where a row that has just been written belongs. None keeps it in Pulse alone."""

    @abstractmethod
    def described(self, ctx: Context, item: Item) -> dict[str, str]:
        """Its fields in words, with its title first, to show one side of a conflict."""

    async def twin(self, ctx: Context, item: Item) -> int | None:
        """A row that stands for the same thing as an item that is new. If it is not synced yet, the two become one."""
        return None

    def recipients(self, collection: Collection, before: str, after: str) -> Sequence[str]:
        """Those whom the server may mail for this write. It is made only once the person has approved them.

        Servers mail without saying that they do, and in spite of SCHEDULE-AGENT, so neither is relied on.
        """
        attendees = self.people("ATTENDEE", before, after)
        if not attendees or not differences(before, after):
            return ()
        everybody = dict.fromkeys([*attendees, *self.people("ORGANIZER", before, after)])
        return [each for each in everybody if each not in collection.addresses]

    def people(self, role: str, *texts: str) -> list[str]:
        """The addresses on the lines named `role`. Apple gives a path there, and the mail address beside it."""
        parts = [part for text in texts if text for part in Component.parse(text).parts_named(self.component)]
        lines = (line for part in parts for line in part.all(role))
        written = (line.value if "@" in line.value else line.parameters.get("EMAIL", line.value) for line in lines)
        return list(dict.fromkeys("".join(each.split()).lower().removeprefix("mailto:") for each in written))

    async def after_sync(self, ctx: Context) -> None:
        """Rows have changed: set their reminders and write the pack's files."""
        return

    async def after_undo(self, ctx: Context, before: Row | None, after: Row | None) -> str:
        """For what else taking a change back must do. Returns what the person should know."""
        return ""

    async def also_told(self, ctx: Context, before: Row | None, after: Row | None) -> Sequence[str]:
        """Those whom the pack itself mails about a change."""
        return ()

    async def own_addresses(self, ctx: Context) -> Sequence[str]:
        """Besides those that the account and its server give."""
        return ()

    def is_preferred(self, collection: Collection) -> bool:
        """As the default, where the person has chosen none."""
        return collection.preferred

    def is_read_only(self, ctx: Context, collection: Collection) -> bool:
        return collection.read_only

    def server(self, ctx: Context, account: Account) -> Server | None:
        """None for an account that has nothing of this kind."""
        from pulse_tui.sdk.syncing.dav_server import DavServer

        url = account.carddav if self.component == "VCARD" else account.caldav
        return DavServer(ctx, account.request, url, account.user, self.component) if url else None


def changed_fields(earlier: Any, later: Any, names: Sequence[str]) -> dict[str, Any]:
    """The later values of the attributes that differ."""
    return {name: getattr(later, name) for name in names if getattr(earlier, name) != getattr(later, name)}
