"""Patrols as they are stored: their schedules, their switches and how they are faring."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.settings import PatrolSettings
from pulse_tui.core.errors import BadInput, NotFound, did_you_mean
from pulse_tui.core.events import EventKind
from pulse_tui.core.messages import JsonObject
from pulse_tui.sdk.context import PatrolState
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row, optional_moment
from pulse_tui.store.state import State
from pulse_tui.timing.schedule import Schedule
from pulse_tui.timing.scheduled_work import Declared, Outcome

TIME_LIMIT = timedelta(minutes=10)
_LAST = "(SELECT status FROM patrol_runs WHERE patrol = patrols.id ORDER BY id DESC LIMIT 1) AS last"
_MENDED = {"attempt": 0, "failures": 0, "rest_until": None, "handover": ""}


@dataclass(frozen=True)
class Patrol:
    id: int
    name: str
    kind: str
    text: str
    payload: JsonObject
    schedule: Schedule
    """With the configuration's changes."""
    basis: str
    outside: tuple[str, ...]
    enabled: bool
    next_due: datetime | None
    again_at: datetime | None
    attempt: int
    failures: int
    rest_until: datetime | None
    handover: str
    memo: JsonObject
    last: Outcome | None
    time_limit: timedelta

    @property
    def is_declared(self) -> bool:
        return "." in self.name

    @property
    def next_run(self) -> datetime | None:
        due = self.next_due if self.enabled and not self.handover else None
        return min(filter(None, (due and max(due, self.rest_until or due), self.again_at)), default=None)

    @property
    def state(self) -> str:
        if self.last is Outcome.RUNNING:
            return "running"
        if not self.enabled:
            return "disabled"
        if self.handover:
            return "needs you"
        if self.rest_until:
            return "resting"
        if self.attempt:
            return "retrying"
        if self.last in (None, Outcome.DONE, Outcome.QUIET):
            return "ok" if self.next_run else "finished"
        return str(self.last)

    @property
    def is_over(self) -> bool:
        """It was to run once or until some day, and has."""
        is_endless = self.schedule.repeats and not self.schedule.until
        return not (is_endless or self.next_due or self.again_at or self.last in ("running", "waiting"))

    @property
    def summary(self) -> PatrolState:
        return PatrolState(self.name, self.enabled, self.state, str(self.schedule), self.next_run, self.text)

    @property
    def summary_for_packs(self) -> PatrolState:
        """Without a text that outside content may have shaped, since a PatrolState cannot carry the mark."""
        return replace(self, text="").summary if self.outside else self.summary


def _adjusted(schedule: Schedule, settings: PatrolSettings) -> Schedule:
    fields: dict[str, str | None] = {
        key: value for key, value in schedule.to_json().items() if key not in ("at", "until")
    }
    if settings.every or settings.cron:
        fields = {"every": settings.every, "cron": settings.cron}
    for days in ("weekdays", "weekends"):
        fields[days] = getattr(settings, days) or settings.hours or fields.get(days)
    return Schedule.parse(schedule.at, until=schedule.until, **fields)


def _mended(patrol: Patrol, enabled: bool) -> dict[str, object]:
    """A retry is dropped only where a later due time takes its place. A snooze stays while the patrol is on."""
    if not patrol.schedule.repeats and patrol.failures:
        return {**_MENDED, "again_at": None, "next_due": patrol.next_due or patrol.again_at}
    return {**_MENDED, "again_at": patrol.again_at if enabled and not patrol.failures else None}


class Patrols:
    def __init__(self, db: Database, config: ConfigFile) -> None:
        self._db = db
        self._config = config
        self.problems: dict[str, str] = {}
        """Changes in the configuration that do not fit their patrol, and are not in use."""

    async def select(self, rest: str, *arguments: object) -> list[Patrol]:
        return [self._patrol(row) for row in await self._db.all(f"SELECT *, {_LAST} FROM patrols {rest}", *arguments)]

    def _patrol(self, row: Row) -> Patrol:
        payload = json.loads(row["payload"])
        schedule = Schedule.from_json(json.loads(row["schedule"]))
        self.problems.pop(row["name"], None)
        if settings := self._config().patrols.get(row["name"]):
            try:
                schedule = _adjusted(schedule, settings)
            except BadInput as error:
                self.problems[row["name"]] = str(error)
        parsed: Row = {name: optional_moment(row[name]) for name in ("next_due", "again_at", "rest_until")}
        parsed |= {"payload": payload, "schedule": schedule, "memo": json.loads(row["memo"])}
        parsed |= {"outside": tuple(json.loads(row["outside"])), "enabled": bool(row["enabled"])}
        limit = (settings and settings.time_limit) or timedelta(seconds=payload.get("time_limit", 0)) or TIME_LIMIT
        return Patrol(last=Outcome(last) if (last := row.pop("last")) else None, time_limit=limit, **row | parsed)

    async def all(self, *, finished: bool = False) -> list[Patrol]:
        """The soonest first."""
        patrols = [each for each in await self.select("ORDER BY name") if finished or not each.is_over]
        return sorted(patrols, key=lambda each: each.next_run.timestamp() if each.next_run else float("inf"))

    async def get(self, name: str) -> Patrol:
        if found := await self.select("WHERE name = ?1 OR id = ?1", name):
            return found[0]
        raise NotFound(f"There is no patrol '{name}'.", did_you_mean(name, (each.name for each in await self.all())))

    async def add(
        self,
        kind: str,
        text: str,
        schedule: Schedule,
        *,
        name: str = "",
        payload: JsonObject | None = None,
        outside: Sequence[str] = (),
        memo: JsonObject | None = None,
    ) -> Patrol:
        if name and not re.fullmatch(r"[^\W\d][\w-]{0,39}(?<!\d)|[^\W\d]\w{0,39}", name):
            hint = "Use up to 40 letters, digits and dashes, like morning-news. One with a dash cannot end in a digit."
            raise BadInput(f"'{name}' cannot be a patrol's name.", hint)
        async with self._db.transaction():
            if await self.select("WHERE name = ?", name):
                raise BadInput(
                    f"There is already a patrol '{name}'.", f"Free the name with: pulse patrols remove {name}"
                )
            row = await self._insert(name, kind, text, schedule, payload or {}, True, outside)
            await self._db.update("patrols", row, name=name or f"{kind}-{row}", memo=memo or {})
            return await self.reschedule(name or f"{kind}-{row}", schedule, "added")

    async def reschedule(self, name: str, schedule: Schedule, verb: str = "moved") -> Patrol:
        async with self._db.transaction():
            await self._db.update("patrols", (await self.get(name)).id, schedule=schedule.to_json(), again_at=None)
            patrol = await self.get(name)
            return await self.change(
                patrol, verb, **self._from_now(patrol) if schedule.repeats else {"next_due": schedule.at}
            )

    async def declare(self, declared: Sequence[Declared], unloaded: Collection[str]) -> None:
        """Match the rows to what code declares. Those of an owner in `unloaded` stay, so their switches survive."""
        known = {row["name"]: row for row in await self._db.all("SELECT * FROM patrols WHERE name LIKE '%.%'")}
        for each in declared:
            payload = {"time_limit": each.time_limit.total_seconds()} if each.time_limit else {}
            row = known.pop(each.name, None)
            wanted = {"schedule": each.schedule.to_json(), "payload": payload}
            if row is None:
                async with self._db.transaction():
                    if not await self.select("WHERE name = ?", each.name):
                        await self._insert(each.name, each.kind, each.text, each.schedule, payload, each.enabled)
            elif row["text"] != each.text or any(json.loads(row[key]) != value for key, value in wanted.items()):
                await self._db.update("patrols", row["id"], text=each.text, **wanted)
        for name, row in known.items():
            if name.partition(".")[0] not in unloaded:
                await self._db.write("DELETE FROM patrols WHERE id = ?", row["id"])
        await self.rebase()

    async def rebase(self) -> None:
        """Work out due times again where the zone or the schedule has changed, or the clock was far ahead."""
        now = self._db.clock.now()
        ahead = await self._db.column("SELECT patrol FROM patrol_runs WHERE started_at > ?", now + timedelta(days=1))
        for patrol in await self.select(""):
            if patrol.schedule.repeats and (patrol.basis != self._basis(patrol) or patrol.id in ahead):
                overdue = {"next_due": patrol.next_due} if patrol.next_due and patrol.next_due <= now else {}
                changes = self._from_now(patrol) | overdue
                if changes != {"next_due": patrol.next_due, "basis": patrol.basis}:
                    await self.change(patrol, "moved", **changes)

    async def switch(self, name: str, enabled: bool) -> PatrolState:
        """Time spent switched off is not counted as missed."""
        async with self._db.transaction():
            patrol = await self.get(name)
            fresh = self._from_now(patrol) if enabled and not patrol.enabled and patrol.schedule.repeats else {}
            verb = "enabled" if enabled else "disabled"
            return (
                await self.change(patrol, verb, enabled=enabled, **_mended(patrol, enabled) | fresh)
            ).summary_for_packs

    async def trigger(self, name: str) -> PatrolState:
        return (await self.change(await self.get(name), "requested", again_at=self._db.clock.now())).summary_for_packs

    async def states(self) -> list[PatrolState]:
        return [patrol.summary_for_packs for patrol in await self.all()]

    async def state(self, name: str) -> PatrolState | None:
        return next((patrol.summary_for_packs for patrol in await self.select("WHERE name = ?", name)), None)

    async def reset(self, name: str) -> Patrol:
        """Close its breaker and take back a handover."""
        async with self._db.transaction():
            patrol = await self.get(name)
            return await self.change(patrol, "reset", **_mended(patrol, patrol.enabled))

    async def remove(self, name: str) -> Patrol:
        async with self._db.transaction():
            patrol = await self.get(name)
            if patrol.is_declared:
                raise BadInput(f"{name} is part of a pack, so it cannot be removed.", "Disable it instead.")
            await self._db.write("DELETE FROM patrols WHERE id = ?", patrol.id)
            await self._db.emit(EventKind.PATROL_REMOVED, patrol=patrol.name)
            return patrol

    async def change(self, patrol: Patrol, verb: str, /, **columns: object) -> Patrol:
        async with self._db.transaction():
            await self._db.update("patrols", patrol.id, **columns)
            await self._db.emit(EventKind(f"patrol.{verb}"), patrol=patrol.name)
            return await self.get(patrol.name)

    async def paused(self) -> bool:
        return bool(await State(self._db).get("paused"))

    async def set_paused(self, paused: bool) -> None:
        async with self._db.transaction():
            await State(self._db).set("paused", paused)
            await self._db.emit(EventKind.PATROLS_PAUSED if paused else EventKind.PATROLS_RESUMED)

    def _basis(self, patrol: Patrol) -> str:
        return f"{self._config().zone} {patrol.schedule}"

    def _from_now(self, patrol: Patrol) -> dict[str, object]:
        due = patrol.schedule.next_after(self._db.clock.now(), self._config().zone)
        return {"next_due": due, "basis": self._basis(patrol)}

    async def _insert(
        self,
        name: str,
        kind: str,
        text: str,
        schedule: Schedule,
        payload: JsonObject,
        enabled: bool,
        outside: Sequence[str] = (),
    ) -> int:
        columns = {"name": name, "kind": kind, "text": text, "payload": payload, "schedule": schedule.to_json()}
        return await self._db.insert("patrols", **columns, basis="", outside=list(outside), enabled=enabled)
