"""A pack's tables, declared once so that Pulse can search, forget, export and undo their rows."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime, timedelta
from enum import Enum
from functools import cached_property
from types import UnionType
from typing import TYPE_CHECKING, Any, Generic, TypeVar, get_args, get_origin, get_type_hints

from pulse_tui.core.errors import BadInput, NotFound

if TYPE_CHECKING:
    from pulse_tui.sdk.context import Context
    from pulse_tui.sdk.syncing.sync import Sync

Row = TypeVar("Row")
FORGOTTEN = "[forgotten]"
"""What stands in place of a text that was erased."""
_REF = re.compile(r"([\w-]+):([\w-]+):(\d{1,17})", re.ASCII)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Ref:
    """Names one record of any pack. It is written PACK:KIND:ID."""

    pack: str
    kind: str
    id: int

    @classmethod
    def parse(cls, text: str) -> Ref:
        if not (found := _REF.fullmatch(text.strip())):
            raise BadInput(f"'{text}' does not name a record.", "Write PACK:KIND:ID, as `pulse search` shows it.")
        return cls(found[1], found[2], int(found[3]))

    def __str__(self) -> str:
        return f"{self.pack}:{self.kind}:{self.id}"


@dataclass(frozen=True)
class RecordSummary:
    """A record as anything but its own pack sees it."""

    ref: Ref
    title: str
    text: str
    time: datetime | None
    source: str
    outside: bool
    """Somebody else wrote it."""


class Table:
    """Forgetting a topic deletes each row whose `personal` columns mention it, and the rows that depend on that one.

    Give `blanked` for a row that must stay, lest its source bring it back as new: those columns then get these values.
    An FTS5 table is declared with `is_index`, and needs a trigger that follows deletions.
    """

    def __init__(
        self, name: str, *, personal: Sequence[str], blanked: Mapping[str, object] | None = None, is_index: bool = False
    ) -> None:
        self.name = name
        self.personal = tuple(personal)
        self.blanked = blanked
        self.is_index = is_index
        self.sync: Sync[Any] | None = None
        """Set by the Sync that is made for it."""

    async def insert(self, ctx: Context, /, **columns: object) -> int:
        """This, `update` and `delete` can be undone, in a tool that names this table as its `undo`."""
        async with ctx.db.transaction():
            row = await ctx.db.insert(self.name, **columns)
            await self._tell_sync(ctx, row, is_new="id" not in columns)
        ctx.created(self, row)
        return row

    async def update(self, ctx: Context, row: int, /, **columns: object) -> None:
        await ctx.changing(self, row)
        async with ctx.db.transaction():
            await ctx.db.update(self.name, row, **columns)
            await self._tell_sync(ctx, row)

    async def delete(self, ctx: Context, row: int, /) -> None:
        await ctx.changing(self, row)
        async with ctx.db.transaction():
            await ctx.db.write(f"DELETE FROM {self.name} WHERE rowid = ?", row)
            await self._tell_sync(ctx, row)

    async def _tell_sync(self, ctx: Context, row: int, *, is_new: bool = False) -> None:
        if self.sync:
            await self.sync.row_changed(ctx, row, is_new=is_new)

    async def state(self, ctx: Context, key: Any) -> dict[str, Any] | None:
        if not (row := await ctx.db.one(f"SELECT * FROM {self.name} WHERE rowid = ?", key)):
            return None
        return {name: {"hex": value.hex()} if isinstance(value, bytes) else value for name, value in row.items()}

    async def put_back(self, ctx: Context, key: Any, state: Any) -> None:
        if state is None:
            await self.delete(ctx, key)
            return
        columns = {
            name: bytes.fromhex(value["hex"]) if isinstance(value, dict) else value for name, value in state.items()
        }
        if await self.state(ctx, key):
            await self.update(ctx, key, **columns)
        else:
            await self.insert(ctx, **columns)


class Records(Table, Generic[Row]):
    """A table whose rows people look for. Its key is `id INTEGER PRIMARY KEY`.

    `row` is a dataclass whose fields are columns. `title`, `searched`, `time`, `source`, `outside` and `hidden` name
    its fields or properties; `outside` may also be True or False for all rows. `shown_by` is the short name of the
    tool that shows a row, given its `id`. With `mentioned`, typing @ in chat offers the rows by their titles.
    `answered_by` are the short names of the tools that a model is offered after a notification about a row, so that
    a bare "yes" can answer it. `if_missing` is the hint for an id that no row has, and `found_with` the command that a
    person is told instead.
    """

    def __init__(
        self,
        name: str,
        row: type[Row],
        *,
        kind: str,
        title: str,
        searched: Sequence[str],
        personal: Sequence[str],
        outside: str | bool,
        time: str = "",
        source: str = "",
        hidden: str = "",
        shown_by: str = "",
        blanked: Mapping[str, object] | None = None,
        if_missing: str = "",
        found_with: str = "",
        mentioned: bool = False,
        answered_by: Sequence[str] = (),
    ) -> None:
        super().__init__(name, personal=personal, blanked=blanked)
        self.row = row
        self.kind = kind
        self.title = title
        self.searched = tuple(searched)
        self.outside = outside
        self.time = time
        self.source = source
        self.hidden = hidden
        self.shown_by = shown_by
        self.mentioned = mentioned
        self.answered_by = tuple(answered_by)
        self._if_missing = if_missing
        self._found_with = found_with
        self.pack = ""
        """Set when the pack is loaded."""

    async def get(self, ctx: Context, id: int) -> Row:
        if found := await self.select(ctx, "id = ?", id):
            return found[0]
        for_person = f"Find it with: {self._found_with}" if self._found_with else ""
        raise NotFound(f"There is no {self.kind} {id}.", self._if_missing, for_person=for_person)

    async def select(self, ctx: Context, condition: str = "true", *arguments: object) -> list[Row]:
        """`condition` is the SQL after WHERE, with any ORDER BY and LIMIT."""
        rows = await ctx.db.all(f"SELECT {self.columns} FROM {self.name} WHERE {condition}", *arguments)
        return [self.typed(row) for row in rows]

    def ref(self, id: int) -> Ref:
        return Ref(self.pack, self.kind, id)

    @property
    def columns(self) -> str:
        return ", ".join(f'"{name}"' for name in self._readers)

    def typed(self, stored: Mapping[str, Any]) -> Row:
        return self.row(
            **{name: None if stored[name] is None else read(stored[name]) for name, read in self._readers.items()}
        )

    def summary(self, row: Any) -> RecordSummary:
        return RecordSummary(
            ref=self.ref(row.id),
            title=_as_text(getattr(row, self.title)),
            text="\n".join(filter(None, (_as_text(getattr(row, name)) for name in self.searched))),
            time=getattr(row, self.time) if self.time else None,
            source=_as_text(getattr(row, self.source)) if self.source else "",
            outside=self.outside if isinstance(self.outside, bool) else bool(getattr(row, self.outside)),
        )

    def is_hidden(self, row: Row) -> bool:
        """From search, as a cancelled event is."""
        return bool(self.hidden and getattr(row, self.hidden))

    @cached_property
    def _readers(self) -> dict[str, Callable[[Any], object]]:
        hints = get_type_hints(self.row)
        return {each.name: _reader_for(hints[each.name]) for each in fields(self.row)}  # type: ignore[arg-type]


def _as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return "" if value is None else str(value)


def _reader_for(hint: Any) -> Callable[[Any], object]:
    """The opposite of how `ctx.db` binds a value of that type."""
    if isinstance(hint, UnionType):
        hint = get_args(hint)[0]
    kind = get_origin(hint) or hint
    if kind is datetime:
        return lambda seconds: _EPOCH + timedelta(seconds=seconds)
    if kind is date:
        return date.fromisoformat
    if kind in (tuple, list, dict):
        return lambda text: kind(json.loads(text))
    if kind is bool or (isinstance(kind, type) and issubclass(kind, Enum)):
        return kind
    return lambda value: value
