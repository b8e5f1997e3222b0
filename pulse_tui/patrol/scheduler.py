"""Runs what is due, once for each due time. It knows no domain: each kind of patrol has a handler."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.secrets import Secrets
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import HandOver, OverBudget, PulseError, Skip, explain
from pulse_tui.core.events import EventKind
from pulse_tui.core.origin import Origin
from pulse_tui.core.text import excerpt
from pulse_tui.llm.request import ModelError
from pulse_tui.patrol import recovery
from pulse_tui.patrol.history import History, PatrolRun
from pulse_tui.patrol.records import Patrol, Patrols
from pulse_tui.store.database import Database
from pulse_tui.store.driver import StoreError
from pulse_tui.store.notifications import Outbox
from pulse_tui.store.presence import Presence
from pulse_tui.timing.durations import exact
from pulse_tui.timing.scheduled_work import Handler, Outcome, Report, Tick

MOST_COUNTED = 2000
"""Missed due times are counted up to here."""
_BUSY = "EXISTS (SELECT 1 FROM patrol_runs WHERE status = 'running' AND patrol = patrols.id)"
_DUE = f"""(again_at <= ?1 OR enabled AND next_due <= ?1 AND handover = '' AND coalesce(rest_until, 0) <= ?1)
           AND NOT {_BUSY}"""


@dataclass(frozen=True)
class _Begun:
    """A run whose row has been opened."""

    patrol: Patrol
    row: int
    due: datetime | None
    missed: int


class Scheduler:
    def __init__(
        self, db: Database, config: ConfigFile, secrets: Secrets, presence: Presence, handlers: Mapping[str, Handler]
    ) -> None:
        self._db = db
        self._config = config
        self._secrets = secrets
        self._presence = presence
        self._handlers = handlers
        self._patrols = Patrols(db, config)
        self._history = History(db)
        self._outbox = Outbox(db)
        self._tasks: set[asyncio.Task[None]] = set()

    async def tick(self) -> None:
        """Start everything that is due, side by side."""
        due = await self._patrols.select(f"WHERE {_DUE} ORDER BY next_due", self._db.clock.now())
        paused = bool(due or self._tasks) and await self._patrols.paused()
        if paused:
            await self.stop()
        for patrol in due:
            if self._handlers[patrol.kind].essential:
                async with self._db.transaction():
                    if begun := await self._claim(patrol):
                        await self._run(begun)
            elif not paused and (begun := await self._claim(patrol)):
                task = asyncio.create_task(self._run(begun))
                self._tasks.add(task)
                task.add_done_callback(self._forget)

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) and not isinstance(error, StoreError):
            raise error  # an ending that could not be stored is being tried again

    async def run_now(self, name: str) -> PatrolRun:
        """At the person's request: here, whatever its switch, its hours and the pause say."""
        await self.notice_crashes()
        async with self._db.transaction():
            patrol = await self._patrols.get(name)
            if await self._patrols.select(f"WHERE id = ? AND {_BUSY}", patrol.id):
                raise PulseError(f"{patrol.name} is running already.", "Wait until it has ended.")
            begun = await self._begin(patrol, due=None, missed=0)
        assert begun
        await self._run(begun)
        return await self._history.get(begun.row)

    async def idle(self) -> None:
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def stop(self) -> None:
        await asyncio.sleep(0)  # a task that has not started could not record its interruption
        for task in self._tasks:
            task.cancel()
        await self.idle()

    async def notice_crashes(self) -> None:
        for row in await self._db.all("SELECT id, patrol, owner FROM patrol_runs WHERE status = 'running'"):
            if not self._presence.alive(row["owner"]):
                await self._end(row["patrol"], row["id"], Report(Outcome.INTERRUPTED, "Pulse stopped while it ran."))

    async def _claim(self, patrol: Patrol) -> _Begun | None:
        """Move the due time on and open the run in one transaction, so that no due time is run twice."""
        now = self._db.clock.now()
        zone = self._config().zone
        async with self._db.transaction():
            if not (current := await self._patrols.select(f"WHERE {_DUE} AND id = ?2", now, patrol.id)):
                return None
            patrol = current[0]
            schedule = patrol.schedule
            requested = bool(patrol.again_at and patrol.again_at <= now)
            due = patrol.next_due if patrol.enabled and patrol.next_due and patrol.next_due <= now else None
            missed = 0
            later = due and schedule.next_after(due, zone)
            while later and later <= now and missed < MOST_COUNTED:
                missed += 1
                later = schedule.next_after(later, zone)
            next_due = schedule.next_after(now, zone) if due else patrol.next_due
            await self._db.update(
                "patrols", patrol.id, next_due=next_due, again_at=None if requested else patrol.again_at
            )
            if (begun := await self._begin(patrol, due, missed)) is None:
                return None
            # A retry keeps to the active hours too; a run on request, and a reminder, do not have to.
            free = self._handlers[patrol.kind].essential or (requested and not patrol.failures)
            if not free and not schedule.is_active(now, zone):
                await self._db.update("patrols", patrol.id, attempt=0)
                await self._close(patrol, begun.row, Report(Outcome.MISSED, "Its active hours were over."))
                return None
            return begun

    async def _begin(self, patrol: Patrol, due: datetime | None, missed: int) -> _Begun | None:
        """None if that due time has had its run."""
        sql = """INSERT OR IGNORE INTO patrol_runs (patrol, due, missed, status, owner, started_at)
                 VALUES (?, ?, ?, 'running', ?, ?) RETURNING id"""
        for row in await self._db.write(sql, patrol.id, due, missed, self._presence.me, self._db.clock.now()):
            await self._db.emit(EventKind.PATROL_STARTED, patrol=patrol.name, tick=row["id"], missed=missed)
            return _Begun(patrol, row["id"], due, missed)
        return None

    async def _run(self, begun: _Begun) -> None:
        patrol = begun.patrol
        caller = Caller(Origin.of_patrol(patrol.name), outside=patrol.outside)
        tick = Tick(patrol.name, patrol.text, patrol.payload, patrol.memo, caller, begun.due, begun.missed)
        handler = self._handlers[patrol.kind]
        may_retry = True
        try:
            async with asyncio.timeout(patrol.time_limit.total_seconds()) as deadline:
                report = await handler.work(tick)
            may_retry = False
        except asyncio.CancelledError:
            report = Report(Outcome.INTERRUPTED, "Pulse was paused or closed while it ran.")
            await self._db.insist(partial(self._end, patrol.id, begun.row, report))
            raise
        except (Skip, OverBudget) as error:
            report = Report(Outcome.SKIPPED, str(error))
        except HandOver as error:
            report = Report(Outcome.HANDED_OVER, str(error))
        except Exception as error:
            late = f"It did not finish within {exact(patrol.time_limit)}." if deadline.expired() else ""
            is_outage = isinstance(error, ModelError) and error.transient
            report = Report(Outcome.FAILED, late or explain(error), is_outage=is_outage)
            may_retry = handler.replayable or not late
        await self._db.insist(partial(self._end, patrol.id, begun.row, report, may_retry))

    async def _end(self, patrol_id: int, row: int, report: Report, may_retry: bool | None = None) -> None:
        report = replace(report, output=self._secrets.redact(excerpt(report.output, 8000)))
        async with self._db.transaction():
            still_open = "AND EXISTS (SELECT 1 FROM patrol_runs WHERE id = ? AND status = 'running')"
            for patrol in await self._patrols.select(f"WHERE id = ? {still_open}", patrol_id, row):
                handler = self._handlers[patrol.kind]
                retry = patrol.enabled and (handler.replayable if may_retry is None else may_retry)
                then = recovery.after(patrol, report, self._db.clock.now(), may_retry=retry)
                columns = {name: value for name, value in vars(then).items() if name != "notice"}
                asked_for = None if patrol.failures else patrol.again_at  # a snooze or a request that came meanwhile
                columns |= {
                    "again_at": then.again_at or asked_for,
                    "memo": patrol.memo if report.memo is None else report.memo,
                }
                await self._db.update("patrols", patrol.id, **columns)
                if report.notice:
                    await self._outbox.add(
                        self._secrets.redact(report.notice),
                        patrol.name,
                        urgent=handler.essential,
                        outside=report.notice_outside,
                        markdown=report.notice_markdown,
                    )
                if then.notice:
                    await self._outbox.add(self._secrets.redact(then.notice), patrol.name, urgent=handler.essential)
                await self._close(patrol, row, report)

    async def _close(self, patrol: Patrol, row: int, report: Report) -> None:
        status = Outcome.WAITING if report.awaits else report.outcome
        ended = {"ended_at": self._db.clock.now(), "output": report.output, "run": report.run, "awaits": report.awaits}
        await self._db.update("patrol_runs", row, status=status, **ended)
        await self._db.emit(EventKind(f"patrol.{status}"), patrol=patrol.name, tick=row, run=report.run)
        await self._history.drop_idle_run_before(await self._history.get(row), is_declared=patrol.is_declared)
