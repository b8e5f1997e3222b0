"""The action log: one row for each call of a tool, from its submission to its receipt."""

from __future__ import annotations

import json
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from pulse_tui.actions.changes import UNDO, Change
from pulse_tui.core.effects import Caller, Effect
from pulse_tui.core.errors import NotFound
from pulse_tui.core.events import EventKind
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.origin import Origin
from pulse_tui.sdk.claims import Claim, claims_of_undeclared
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row, moment, optional_moment

IS_OPEN = "status IN ('pending', 'approved', 'running')"
_UNREPORTED = "id IN (SELECT action FROM run_actions WHERE run = ? AND NOT reported)"


class Status(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    UNKNOWN = "unknown"
    DENIED = "denied"
    EXPIRED = "expired"

    @property
    def is_open(self) -> bool:
        return self in (Status.PENDING, Status.APPROVED, Status.RUNNING)


class CalledOff(StrEnum):
    """These refine a status, since programs rely on the set of statuses."""

    WITHDRAWN = "withdrawn"
    """By the conversation that asked for it, while it waited. Its status is `expired`."""
    STOPPED = "stopped"
    """By the person, after they had approved it. Its status is `unknown` if it had begun."""


@dataclass(frozen=True)
class Action:
    id: int
    tool: str
    arguments: JsonObject
    effect: Effect
    title: str
    destinations: tuple[str, ...]
    preview: str
    fingerprint: str
    caller: Caller
    status: Status
    rule: str
    reason: str
    dedupe: str | None
    created_at: datetime
    expires_at: datetime | None
    decided_by: str
    owner: str | None
    result: Any
    receipt: str
    source: str
    links: tuple[str, ...]
    replaced_by: int | None
    bad_input: bool
    claims: frozenset[Claim]
    """What a reply may say once it is done."""
    hint: str
    """The end of the receipt, if that is advice for the person alone."""
    fields: tuple[tuple[str, str], ...]
    revision_keys: tuple[str, ...]
    shared: bool
    """Somebody outside its conversation asked for the same action."""
    called_off: CalledOff | None
    left_waiting: tuple[int, ...]
    """The actions that it submitted, and that were still open when it ended."""
    pictures: tuple[str, ...]
    """The blobs of the pictures in its result."""
    changes: tuple[Change, ...]
    undone: bool

    @property
    def can_be_undone(self) -> bool:
        return bool(self.changes)

    @property
    def state(self) -> str:
        """Its status as a person is told it."""
        return self.called_off or self.status

    @property
    def summary(self) -> str:
        """What it did or, until it has ended, what it would do."""
        return self.receipt or self.title

    @property
    def outcome(self) -> str:
        """For where it stands alone, with no status beside it: a bare title would read as if it were done."""
        if self.status is Status.PENDING:
            return f"Approval {self.id} waits for you: {self.title}"
        return f"Not done yet: {self.title}" if self.status.is_open else self.summary

    @property
    def only_reads(self) -> bool:
        """A call that fetches can still change something, as when it sets up a watcher."""
        return self.effect in (Effect.READ, Effect.FETCH) and not self.changes


def _claims(row: Row) -> frozenset[Claim]:
    if row["claims"] is None:
        return claims_of_undeclared(Effect(row["effect"]))
    return frozenset(map(Claim, json.loads(row["claims"])))


def _caller(row: Row) -> Caller:
    return Caller(
        origin=Origin(row["origin"]),
        conversation=row["conversation"],
        run=row["run"],
        folders=tuple(json.loads(row["folders"])),
        outside=tuple(json.loads(row["outside"])),
        typed=bool(row["typed"]),
        by_pack=bool(row["by_pack"]),
        served=tuple(json.loads(row["served"])),
    )


def _action(row: Row) -> Action:
    parsed: Row = {
        "arguments": json.loads(row["arguments"]),
        "effect": Effect(row["effect"]),
        "destinations": tuple(json.loads(row["destinations"])),
        "caller": _caller(row),
        "status": Status(row["status"]),
        "created_at": moment(row["created_at"]),
        "expires_at": optional_moment(row["expires_at"]),
        "result": json.loads(row["result"]),
        "links": tuple(json.loads(row["links"])),
        "bad_input": bool(row["bad_input"]),
        "claims": _claims(row),
        "fields": tuple((name, value) for name, value in json.loads(row["fields"])),
        "revision_keys": tuple(json.loads(row["revision_keys"])),
        "shared": bool(row["shared"]),
        "called_off": CalledOff(row["called_off"]) if row["called_off"] else None,
        "pictures": tuple(json.loads(row["pictures"])),
        "changes": tuple(Change(**each) for each in json.loads(row["changes"])),
        "undone": bool(row["undone"]),
        "left_waiting": tuple(json.loads(row["left_waiting"])),
    }
    return Action(**{name: value for name, value in (row | parsed).items() if name in Action.__dataclass_fields__})


class ActionLog:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def select(self, rest: str, *arguments: object) -> list[Action]:
        return [_action(row) for row in await self._db.all(f"SELECT * FROM actions {rest}", *arguments)]

    async def get(self, action: int) -> Action:
        if found := await self.select("WHERE id = ?", action):
            return found[0]
        raise NotFound(f"There is no action {action}.", "List them with: pulse actions list")

    async def latest(self, limit: int, status: Status | None = None) -> list[Action]:
        """The newest actions, oldest first."""
        newest = await self.select("WHERE status = coalesce(?, status) ORDER BY id DESC LIMIT ?", status, limit or -1)
        return newest[::-1]

    async def decided_since(self, start: datetime, limit: int) -> list[Action]:
        """Those that a person decided, and that have ended since then. The latest first, of the last thousand."""
        recent = "id > (SELECT max(id) - 1000 FROM actions)"
        rest = f"WHERE {recent} AND decided_by != '' AND ended_at > ? ORDER BY ended_at DESC, id DESC LIMIT ?"
        return await self.select(rest, start, limit)

    async def of_run(self, run: int) -> list[Action]:
        return await self.select("WHERE id IN (SELECT action FROM run_actions WHERE run = ?) ORDER BY id", run)

    async def of_conversation(self, conversation: int) -> list[Action]:
        shared = "SELECT action FROM run_actions JOIN runs ON runs.id = run_actions.run WHERE runs.conversation = ?"
        return await self.select(f"WHERE id IN ({shared}) ORDER BY id", conversation)

    async def waiting_in(self, conversation: int | None) -> list[Action]:
        """With those of its sub-runs."""
        own = "conversation IN (SELECT id FROM conversations WHERE id = ?1 OR parent = ?1)"
        return await self.select(f"WHERE status = 'pending' AND {own} ORDER BY id", conversation)

    async def unreported(self, run: int) -> list[Action]:
        """Those of a run that have ended, and whose outcome its model has not been told."""
        return await self.select(f"WHERE {_UNREPORTED} AND NOT {IS_OPEN} ORDER BY id", run)

    async def unanswered(self, run: int | None) -> list[Action]:
        """Those of a run that no message of its transcript answers."""
        answered = "SELECT action FROM messages WHERE run = ? AND action"
        return await self.select(f"WHERE {_UNREPORTED} AND id NOT IN ({answered}) ORDER BY id", run, run)

    async def mark_reported(self, run: int | None, action: int) -> None:
        same = "SELECT ?2 UNION SELECT id FROM actions WHERE replaced_by = ?2"
        await self._db.write(f"UPDATE run_actions SET reported = 1 WHERE run = ?1 AND action IN ({same})", run, action)

    async def approved_since(self, tool: str, start: datetime) -> list[Action]:
        """The calls of a tool that a person approved and that are done, newest first."""
        approved = "status = 'done' AND decided_by != ''"
        return await self.select(f"WHERE {approved} AND tool = ? AND ended_at > ? ORDER BY id DESC", tool, start)

    async def last_change(self, origin: Origin, conversation: int | None) -> Action | None:
        """Whether or not it can be undone, lest 'undo that' take back something earlier.

        What a pack did along the way is passed over, and so is bookkeeping, which bears out no claim.
        """
        changed = "changes != '[]' OR status = 'done' AND effect NOT IN ('read', 'fetch') AND claims IS NOT '[]'"
        rest = f"""WHERE ({changed}) AND NOT undone AND NOT by_pack AND tool != ?1 AND origin = ?2
                   AND (conversation IS ?3 OR conversation IN (SELECT id FROM conversations WHERE parent = ?3))
                   ORDER BY id DESC LIMIT 1"""
        return next(iter(await self.select(rest, UNDO, origin, conversation)), None)

    async def mark_undone(self, action: Action) -> None:
        async with self._db.transaction():
            await self._db.update("actions", action.id, undone=True, changes=[])
            await self._db.emit(EventKind.ACTION_UNDONE, action=action.id, tool=action.tool)

    async def insert(self, caller: Caller, **columns: object) -> Action:
        async with self._db.transaction():
            row = await self._db.insert("actions", **vars(caller), **columns, created_at=self._db.clock.now())
            await self.join(row, caller)
            return await self._announce(row)

    async def join(self, action: int, caller: Caller) -> None:
        """A sub-run's action counts for the run that handed it over too, whose model hears only the answer."""
        if caller.run is not None:
            await self._db.write("INSERT OR REPLACE INTO run_actions VALUES (?, ?, 0)", caller.run, action)
            sql = "INSERT OR IGNORE INTO run_actions SELECT parent, ?, 1 FROM runs WHERE id = ? AND parent"
            await self._db.write(sql, action, caller.run)

    async def hand_on(self, old: Action, new: Action) -> None:
        """Whoever waited for the old action now waits for the new one."""
        async with self._db.transaction():
            await self._db.update("actions", old.id, replaced_by=new.id)
            if old.shared:
                await self._db.update("actions", new.id, shared=True)
            sql = "INSERT OR IGNORE INTO run_actions SELECT run, ?, 0 FROM run_actions WHERE action = ?"
            await self._db.write(sql, new.id, old.id)

    async def move(self, action: Action, to: Status, **columns: object) -> Action | None:
        """Change the state, if it is still the one that was read. None means that somebody else came first."""
        columns = {"status": to, **columns, **({} if to.is_open else {"ended_at": self._db.clock.now()})}
        sql = f"UPDATE actions SET {' = ?, '.join(columns)} = ? WHERE id = ? AND status = ? RETURNING id"
        async with self._db.transaction():
            moved = await self._db.write(sql, *columns.values(), action.id, action.status)
            return await self._announce(action.id) if moved else None

    async def settled(self, action: int) -> Action:
        """The action or, if it was replaced, the one that stands for it now. A revision stands for itself alone."""
        found = await self.get(action)
        if found.called_off:
            return found
        return await self.settled(found.replaced_by) if found.replaced_by else found

    async def _announce(self, row: int) -> Action:
        action = await self.get(row)
        await self._db.emit(EventKind(f"action.{action.status}"), action=row, tool=action.tool, run=action.caller.run)
        return action
