"""The work that one process does for all: patrols, expiry, recovery and notifications."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from pulse_tui.actions.records import Action
from pulse_tui.config.settings import Config
from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import PulseError, explain
from pulse_tui.core.events import EventKind
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.packs.account_syncs import start_syncs
from pulse_tui.packs.listening import Listeners
from pulse_tui.packs.patrols import stamp_of_files
from pulse_tui.patrol.delivery import deliver
from pulse_tui.store import backups
from pulse_tui.store.state import State

TICK_SECONDS = 1.0
SWEEP_SECONDS = 4.0
"""A process that dies leaves no event, so its work is looked for this often."""
RESTART_SECONDS = 30.0


@dataclass(frozen=True)
class FrontEnd:
    name: str
    settings: Callable[[Config], object]
    """False while it is off. When they change, it is started anew."""
    run: Callable[[Pulse], Coroutine[Any, Any, None]]


class Resident:
    def __init__(self, pulse: Pulse, on_problem: Callable[[str], None], front_ends: Sequence[FrontEnd] = ()) -> None:
        self._pulse = pulse
        self._on_problem = on_problem
        self._front_ends = front_ends
        self._serving: dict[str, tuple[object, asyncio.Task[None]]] = {}
        self._jobs: dict[str, asyncio.Task[None]] = {}
        self._listeners: Listeners | None = None
        """Only in `run`: they work between steps, so a caller who makes each step has none."""
        self._config: object = None
        self._files: object = None
        self._last_event = -1
        self._swept = 0.0
        self._problem = ""
        self._tidied: datetime | None = None
        self.settled = asyncio.Event()
        """Set once the work that was overdue at the start has begun, or another process is seen to have it."""

    async def run(self) -> None:
        """Wait for the lock if another process holds it, then work until cancelled."""
        pulse = self._pulse
        pulse.presence.stand_by()
        while not pulse.presence.become_resident():
            self.settled.set()
            await asyncio.sleep(TICK_SECONDS)
        self._listeners = Listeners(pulse.packs, pulse.patrols, pulse.gate, self._report)
        try:
            while True:
                commit = pulse.db.next_commit()
                await self._guarded(self.step())
                self.settled.set()
                with suppress(TimeoutError):
                    async with asyncio.timeout(TICK_SECONDS):
                        await commit.wait()
                        await asyncio.sleep(0.05)  # commits come in bursts
        finally:
            await self.close()

    async def close(self) -> None:
        await self._cancel_jobs()
        if self._listeners:
            await self._listeners.stop()
        await cancel_all([task for _, task in self._serving.values()])
        await self._pulse.scheduler.stop()
        await self._pulse.sites.close()

    async def step(self, *, sweep: bool = False) -> None:
        pulse = self._pulse
        config = self._config
        await self._keep_up()
        await pulse.scheduler.tick()
        last = await pulse.events.last_id()
        if sweep or last != self._last_event or config is not self._config:
            await pulse.sites.match()
            await self._match_front_ends()
            if self._listeners:
                await self._listeners.match()
            if not await pulse.patrols.paused():
                self._start("embedding", pulse.embed_new)
                self._start("indexing", pulse.packs.index_records)
        if sweep or last != self._last_event or time.monotonic() - self._swept > SWEEP_SECONDS:
            self._last_event = last
            self._swept = time.monotonic()
            await self._sweep()

    async def idle(self) -> None:
        await self._pulse.scheduler.idle()
        await asyncio.gather(*self._jobs.values(), return_exceptions=True)

    async def _keep_up(self) -> None:
        """Follow the configuration and packs' files, and tidy up daily or when the clock has jumped."""
        pulse = self._pulse
        now = pulse.clock.now()
        config = pulse.config()
        if pulse.config.problem:
            await self._report(f"{pulse.config.problem} The last good configuration stays in use.")
        if self._tidied is None:
            await pulse.db.emit(EventKind.RESIDENT_STARTED)
        stale = self._tidied is None or abs(now - self._tidied) > timedelta(days=1)
        files = (stamp_of_files(pulse.home), config.zone, await pulse.packs.dormancy.woken())
        if config is not self._config or files != self._files or stale:
            self._config = config
            self._files = files
            for problem in [*(await pulse.declare_patrols()).values(), *pulse.patrols.problems.values()]:
                await self._report(problem)
            await start_syncs(config.accounts, pulse.packs.usable(), pulse.patrols, State(pulse.db))
            if self._listeners:
                await self._listeners.declare(config)
                await self._listeners.match()
        if stale:
            self._tidied = now
            self._start("backup", partial(self._back_up, now))
            await pulse.events.prune(now - config.events.keep)
            await pulse.patrol_history.prune(now - config.events.keep)
            await pulse.conversations.prune_unattended(now - config.events.keep)
            await pulse.outbox.prune(now - config.events.keep)

    async def _back_up(self, now: datetime) -> None:
        pulse = self._pulse
        is_in_use = await pulse.db.value("SELECT time < ? FROM events ORDER BY id LIMIT 1", now - timedelta(days=1))
        if is_in_use and (keep := pulse.config().backups.keep):
            try:
                await asyncio.to_thread(backups.rotate, pulse.home, now, keep)
            except (PulseError, OSError) as error:
                await self._report(f"Today's backup failed: {explain(error)}")

    async def _sweep(self) -> None:
        pulse = self._pulse
        self._start("scrubbing", pulse.resume_forgetting)
        if await pulse.db.value(_ANYTHING_OPEN):
            await pulse.approvals.sweep()
            await pulse.agent.runs.notice_crashes()
            await pulse.scheduler.notice_crashes()
            await pulse.patrol_history.settle()
            if await pulse.patrols.paused():
                await self._cancel_jobs("run ")  # an approved action that has begun is left to finish
            else:
                for action in await pulse.approvals.unattended():
                    self._start(f"action {action.id}", partial(self._execute, action))
                for run in await pulse.agent.runs.claim_abandoned():
                    self._start(f"run {run}", partial(pulse.unattended.finish, run))
        await pulse.outbox.release_due()
        await deliver(pulse.outbox, pulse.config(), pulse.clock.now())

    async def _execute(self, action: Action) -> None:
        for answer in await self._pulse.agent.continue_after(await self._pulse.gate.execute(action)):
            await self._pulse.unattended.pass_on(answer)

    def _start(self, name: str, job: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Unless a job of this name is under way."""
        if name not in self._jobs:
            self._jobs[name] = asyncio.create_task(self._guarded(job()))
            self._jobs[name].add_done_callback(lambda _: self._jobs.pop(name))

    async def _cancel_jobs(self, kind: str = "") -> None:
        await cancel_all([job for name, job in self._jobs.items() if name.startswith(kind)])

    async def _match_front_ends(self) -> None:
        for each in self._front_ends:
            wanted = each.settings(self._pulse.config())
            if each.name in self._serving and self._serving[each.name][0] != wanted:
                await cancel_all([self._serving.pop(each.name)[1]])
            if wanted and each.name not in self._serving:
                self._serving[each.name] = (wanted, asyncio.create_task(self._keep_serving(each)))

    async def _keep_serving(self, front_end: FrontEnd) -> None:
        while True:
            try:
                await front_end.run(self._pulse)
            except Exception as error:
                await self._guarded(self._report(f"Could not run {front_end.name}: {explain(error)}"))
            await asyncio.sleep(RESTART_SECONDS)

    async def _guarded(self, work: Coroutine[Any, Any, None]) -> None:
        """A locked database or a full disk passes; the resident must still be there when it does."""
        try:
            await work
        except Exception as error:
            if (problem := explain(error)) != self._problem:
                self._problem = problem
                self._on_problem(problem)

    async def _report(self, problem: str) -> None:
        if problem != self._problem:
            self._problem = problem
            await self._pulse.outbox.add(problem, "pulse", once=f"{self._pulse.clock.now():%F} {problem}")


_ANYTHING_OPEN = """SELECT EXISTS (SELECT 1 FROM actions WHERE status IN ('pending', 'approved', 'running'))
    OR EXISTS (SELECT 1 FROM runs WHERE status IN ('queued', 'running', 'waiting'))
    OR EXISTS (SELECT 1 FROM patrol_runs WHERE status IN ('running', 'waiting'))"""
