"""Runs: the work that one message starts. One run at a time holds a conversation."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pulse_tui.actions.records import IS_OPEN
from pulse_tui.core.errors import NotFound
from pulse_tui.core.events import EventKind
from pulse_tui.core.origin import Origin
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row, moment
from pulse_tui.store.presence import Presence

_ITS_ACTIONS = "SELECT 1 FROM run_actions JOIN actions ON actions.id = action WHERE run_actions.run = runs.id"
_HAS_OPEN = f"EXISTS ({_ITS_ACTIONS} AND actions.{IS_OPEN})"
_ALL_TOLD = f"NOT EXISTS ({_ITS_ACTIONS} AND NOT reported)"


class RunStatus(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"
    DONE = "done"
    FAILED = "failed"
    STOPPED = "stopped"
    """By the person."""
    INTERRUPTED = "interrupted"
    """By a crash or by quitting. The person chooses to continue or dismiss it."""
    DISMISSED = "dismissed"


@dataclass(frozen=True)
class Run:
    id: int
    conversation: int
    status: RunStatus
    owner: str | None
    started_at: datetime
    error: str
    origin: Origin
    title: str


def _run(row: Row) -> Run:
    parsed: Row = {
        "status": RunStatus(row["status"]),
        "started_at": moment(row["started_at"]),
        "origin": Origin(row["origin"]),
    }
    return Run(**row | parsed)


class Runs:
    def __init__(self, db: Database, presence: Presence) -> None:
        self._db = db
        self._presence = presence

    async def _select(self, rest: str, *arguments: object) -> list[Run]:
        sql = """SELECT runs.id, conversation, status, owner, started_at, error, origin, title
                 FROM runs JOIN conversations ON conversations.id = conversation"""
        return [_run(row) for row in await self._db.all(f"{sql} {rest}", *arguments)]

    async def get(self, run: int) -> Run:
        if found := await self._select("WHERE runs.id = ?", run):
            return found[0]
        raise NotFound(f"There is no run {run}.", "List them with: pulse runs list")

    async def latest(self, limit: int, conversation: int | None = None) -> list[Run]:
        """The newest runs, oldest first."""
        whose = "" if conversation is None else f"WHERE conversation = {conversation:d}"
        return (await self._select(f"{whose} ORDER BY runs.id DESC LIMIT ?", limit or -1))[::-1]

    async def create(self, conversation: int) -> int:
        owned = {"status": RunStatus.QUEUED, "owner": self._presence.me, "started_at": self._db.clock.now()}
        return await self._db.insert("runs", conversation=conversation, **owned)

    async def move(self, run: int, to: RunStatus, condition: str = "1", error: str = "") -> bool:
        """Change the status if the SQL condition holds, and become the run's owner."""
        ended = None if to in (RunStatus.QUEUED, RunStatus.RUNNING) else self._db.clock.now()
        sql = f"UPDATE runs SET status = ?, owner = ?, ended_at = ?, error = ? WHERE id = ? AND {condition}"
        async with self._db.transaction():
            moved = await self._db.write(f"{sql} RETURNING conversation", to, self._presence.me, ended, error, run)
            for row in moved:
                await self._db.emit(EventKind(f"run.{to}"), run=run, **row)
        return bool(moved)

    async def queue_again(self, run: int) -> bool:
        """False unless it was interrupted, stopped or failed."""
        return await self.move(run, RunStatus.QUEUED, "status IN ('interrupted', 'stopped', 'failed')")

    async def take_turn(self, run: int) -> None:
        """Wait until the runs ahead of it in its conversation have ended."""
        free = """NOT EXISTS (SELECT 1 FROM runs AS other WHERE other.conversation = runs.conversation
                  AND (other.status = 'running' OR other.status = 'queued' AND other.id < runs.id))"""
        while True:
            commit = self._db.next_commit()
            await self.notice_crashes()
            await self.get(run)  # its conversation may have been forgotten meanwhile
            if await self._db.one(f"SELECT 1 FROM runs WHERE id = ? AND {free}", run) and await self.move(
                run, RunStatus.RUNNING, free
            ):
                return
            await self._db.pause(commit)

    async def park(self, run: int) -> bool:
        """End it as waiting or done. False if an outcome has arrived that the model must still hear."""
        async with self._db.transaction():
            return await self.move(run, RunStatus.WAITING, _HAS_OPEN) or await self.move(run, RunStatus.DONE, _ALL_TOLD)

    async def end_overtaken(self) -> None:
        """End the runs that waited only for actions that have been withdrawn. Their model has nothing to hear."""
        overtaken = f"status = 'waiting' AND NOT {_HAS_OPEN} AND {_ALL_TOLD}"
        for run in await self._db.column(f"SELECT id FROM runs WHERE {overtaken}"):
            await self.move(run, RunStatus.DONE, overtaken)

    async def is_blocked(self, run: int) -> bool:
        return bool(await self._db.one(f"SELECT 1 FROM runs WHERE id = ? AND {_HAS_OPEN}", run))

    async def claim_continuations(self, action: int) -> list[int]:
        """Take over every run whose last open action this was."""
        sharing = await self._db.column("SELECT run FROM run_actions WHERE action = ? ORDER BY run", action)
        return [run for run in sharing if await self._claim(run)]

    async def claim_abandoned(self) -> list[int]:
        """Take over the runs that could go on, but that no living process is about to continue."""
        await self.end_overtaken()
        last_owner = f"({_ITS_ACTIONS.replace('SELECT 1', 'SELECT actions.owner')} ORDER BY actions.ended_at DESC)"
        sql = f"SELECT id, {last_owner} AS owner FROM runs WHERE status = 'waiting' AND NOT {_HAS_OPEN}"
        idle = [row["id"] for row in await self._db.all(sql) if not self._presence.alive(row["owner"])]
        return [run for run in idle if await self._claim(run)]

    async def _claim(self, run: int) -> bool:
        return await self.move(run, RunStatus.QUEUED, f"status = 'waiting' AND NOT {_HAS_OPEN}")

    async def notice_crashes(self) -> None:
        for row in await self._db.all("SELECT id, owner FROM runs WHERE status IN ('queued', 'running')"):
            if not self._presence.alive(row["owner"]):
                async with self._db.transaction():
                    if await self._db.value("SELECT owner FROM runs WHERE id = ?", row["id"]) == row["owner"]:
                        await self.move(row["id"], RunStatus.INTERRUPTED, "status IN ('queued', 'running')")

    async def interrupted(self) -> list[Run]:
        """Chats that a crash cut short."""
        await self.notice_crashes()
        return await self._select("WHERE status = 'interrupted' AND origin = 'chat' ORDER BY runs.id")
