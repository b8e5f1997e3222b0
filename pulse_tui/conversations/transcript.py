"""The messages of every conversation. The transcript is the agent's only checkpoint."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pulse_tui.core.events import EventKind
from pulse_tui.core.messages import Message, Native, Role, ToolCall
from pulse_tui.search.keywords import IS_TURN, TURNS, KeywordIndex
from pulse_tui.store.database import Database
from pulse_tui.store.driver import IN_LIST, Row, moment

IS_OUTSIDE = "(role != 'user' OR speaker != '') AND outside != '[]'"
"""Of a message joined with its conversation."""
_NEXT_POSITION = "SELECT coalesce(max(position), 0) + 1 FROM messages WHERE conversation = ?"


class Checked(StrEnum):
    NOT_YET = ""
    OK = "ok"
    UNCHECKED = "unchecked"
    WITHDRAWN = "withdrawn"
    """It claimed what no receipt shows. The model still sees it; people do not."""
    CORRECTED = "corrected"
    """The judge wrote it, in place of a withdrawn reply."""
    PARTIAL = "partial"


class PartKind(StrEnum):
    FILE = "file"
    """An attachment, as text."""
    PICTURE = "picture"
    # The rest are texts that Pulse adds.
    TIME = "time"
    MEMORY = "memory"
    CHANGE = "change"
    AT_HAND = "at_hand"
    SKILL = "skill"
    NOTIFICATION = "notification"
    SPOKEN = "spoken"
    """The message is the transcript of a voice note."""
    SUBJECT = "subject"
    """What the person pointed at before they typed. Its `ref` is the kind of thing, in words."""


@dataclass(frozen=True)
class Part:
    """Something that goes to the model with a message's own text."""

    kind: PartKind
    text: str
    ref: str = ""
    """A file's name, a picture's blob, a memory's id or a skill's name."""
    shown: str = ""
    """For the person, under their message: a recording's transcript, say."""
    document: str = ""
    """An attachment's pages and tables as JSON, for tools to read. It is not sent."""


@dataclass(frozen=True)
class Entry:
    id: int
    conversation: int
    position: int | None
    """None while it is queued."""
    run: int | None
    role: Role
    text: str
    time: datetime
    context: tuple[Part, ...]
    calls: tuple[ToolCall, ...]
    answers: str
    action: int | None
    failed: bool
    native: Native | None
    checked: Checked
    remark: str
    speaker: str
    source_id: str | None
    declined: bool = False
    """The provider refused to answer it, so it is not sent again."""

    @property
    def notes(self) -> tuple[str, ...]:
        """Of a message that starts a run: what the person is told about how it reached the model."""
        return tuple(filter(None, [*(part.shown for part in self.context), self.remark]))

    @property
    def message(self) -> Message:
        if self.checked is Checked.CORRECTED:
            return Message(Role.NOTE, f"No receipt supported your last reply. The person saw this instead: {self.text}")
        context = "\n".join(part.text for part in self.context if part.text)
        return Message(self.role, self.text, context, self.calls, self.answers, self.failed, self.native)


def entry_of(row: Row) -> Entry:
    parsed: Row = {
        "role": Role(row["role"]),
        "time": moment(row["time"]),
        "context": tuple(Part(**part | {"kind": PartKind(part["kind"])}) for part in json.loads(row["context"])),
        "calls": tuple(ToolCall(**call) for call in json.loads(row["calls"])),
        "failed": bool(row["failed"]),
        "declined": bool(row["declined"]),
        "native": Native(**json.loads(row["native"])) if row["native"] else None,
        "checked": Checked(row["checked"]),
    }
    return Entry(**row | parsed)


class Transcript:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._index = KeywordIndex(db, TURNS)

    async def append(
        self,
        conversation: int,
        run: int | None,
        message: Message,
        *,
        context: Sequence[Part] = (),
        action: int | None = None,
        checked: Checked = Checked.NOT_YET,
        remark: str = "",
        queued: bool = False,
    ) -> int:
        now = self._db.clock.now()
        async with self._db.transaction():
            added = await self._db.insert(
                "messages",
                conversation=conversation,
                position=None if queued else await self._db.value(_NEXT_POSITION, conversation),
                run=run,
                role=message.role,
                text=message.text,
                time=now,
                context=[vars(part) for part in context],
                calls=[vars(call) for call in message.calls],
                answers=message.answers,
                action=action,
                failed=message.failed,
                native=vars(message.native) if message.native else None,
                checked=checked,
                remark=remark,
            )
            if await self._db.one(f"SELECT 1 FROM messages WHERE id = ? AND {IS_TURN}", added):
                await self._index.add([(added, message.text)])
            await self._db.update("conversations", conversation, updated_at=now)
            if checked is Checked.CORRECTED:
                await self._db.emit(EventKind.REPLY_CORRECTED, message=added, conversation=conversation, run=run)
            await self._db.emit(
                EventKind.MESSAGE_ADDED, message=added, conversation=conversation, run=run, role=message.role
            )
        return added

    async def admit(self, entry: Entry, context: Sequence[Part]) -> None:
        """Move a queued message to the end of its conversation."""
        async with self._db.transaction():
            position = await self._db.value(_NEXT_POSITION, entry.conversation)
            await self._db.update("messages", entry.id, position=position, context=[vars(part) for part in context])
            await self._db.emit(
                EventKind.MESSAGE_ADMITTED, message=entry.id, conversation=entry.conversation, run=entry.run
            )

    async def set_checked(self, entries: Sequence[Entry], checked: Checked, remark: str = "") -> None:
        async with self._db.transaction():
            for entry in entries:
                await self._db.update("messages", entry.id, checked=checked, remark=remark)
            if checked is Checked.WITHDRAWN:
                await self._index.remove([entry.id for entry in entries])
            for entry in entries[-1:]:
                await self._db.emit(
                    EventKind(f"reply.{checked}"), message=entry.id, conversation=entry.conversation, run=entry.run
                )

    async def remark_on_request(self, run: int, remark: str) -> None:
        """Put a remark under the message that started a run, unless it has one."""
        first = "SELECT min(id) FROM messages WHERE run = ?"
        await self._db.write(f"UPDATE messages SET remark = ? WHERE id = ({first}) AND remark = ''", remark, run)

    async def decline(self, run: int) -> None:
        """Mark what a run has put before the model."""
        await self._db.write("UPDATE messages SET declined = 1 WHERE run = ? AND role != 'assistant'", run)

    async def of_run(self, run: int) -> list[Entry]:
        return await self._select("WHERE run = ? ORDER BY id", run)

    async def in_order(self, conversation: int, after: int = 0) -> list[Entry]:
        return await self._select("WHERE conversation = ? AND position > ? ORDER BY position", conversation, after)

    async def tail(self, conversation: int, limit: int) -> list[Entry]:
        """The newest messages, oldest first, with queued ones last."""
        order = "ORDER BY position DESC NULLS FIRST, id DESC LIMIT ?"
        return (await self._select(f"WHERE conversation = ? {order}", conversation, limit))[::-1]

    async def history(self, limit: int, conversation: int | None = None, *, everything: bool = False) -> list[Entry]:
        """The newest turns, oldest first. `everything` adds tool results, notes and withdrawn replies."""
        where = f"WHERE conversation = coalesce(?, conversation) AND {'1' if everything else IS_TURN}"
        return (await self._select(f"{where} ORDER BY time DESC, id DESC LIMIT ?", conversation, limit or -1))[::-1]

    async def around(self, turn: int, each_side: int = 2) -> list[Entry]:
        """A turn with its neighbours."""
        here = f"WHERE conversation = (SELECT conversation FROM messages WHERE id = ?1) AND {IS_TURN} AND id"
        before = await self._select(f"{here} <= ?1 ORDER BY id DESC LIMIT ?2", turn, each_side + 1)
        return before[::-1] + await self._select(f"{here} > ?1 ORDER BY id LIMIT ?2", turn, each_side)

    async def between(self, start: datetime, end: datetime, limit: int) -> list[Entry]:
        """The last turns of a period, oldest first."""
        rest = f"WHERE time >= ? AND time < ? AND {IS_TURN} ORDER BY time DESC, id DESC LIMIT ?"
        return (await self._select(rest, start, end, limit))[::-1]

    async def any_outside(self, turns: Sequence[int]) -> bool:
        """Whether any of them is from a marked conversation, and is not what the person typed there."""
        sql = f"""SELECT 1 FROM messages JOIN conversations ON conversations.id = conversation
                  WHERE {IS_OUTSIDE} AND messages.id {IN_LIST}"""
        return bool(await self._db.one(sql, list(turns)))

    async def typed_lately(self, limit: int) -> list[str]:
        """What the person typed into Pulse itself, oldest first."""
        typed = await self._select(
            "WHERE run IS NOT NULL AND role = 'user' AND checked = '' ORDER BY run DESC LIMIT ?", limit
        )
        return [entry.text for entry in reversed(typed)]

    async def typed_before(self, entry: Entry) -> datetime | None:
        """When the person last wrote in this conversation or, if this is its first message, in any."""
        typed = "WHERE role = 'user' AND run IS NOT NULL AND id < ?"
        here = await self._select(
            f"{typed} AND conversation = ? ORDER BY id DESC LIMIT 1", entry.id, entry.conversation
        )
        found = here or await self._select(f"{typed} ORDER BY id DESC LIMIT 1", entry.id)
        return found[0].time if found else None

    async def _select(self, rest: str, *arguments: object) -> list[Entry]:
        return [entry_of(row) for row in await self._db.all(f"SELECT * FROM messages {rest}", *arguments)]
