"""What each patrol did, each time that it was due."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pulse_tui.actions.records import ActionLog, Status
from pulse_tui.core.errors import NotFound
from pulse_tui.core.events import EventKind
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row, moment, optional_moment
from pulse_tui.timing.scheduled_work import Outcome

# Its start and its end. They are sought from the newest event back, so the search ends a polling interval ago.
_DELETE_EVENTS_OF_RUN = """DELETE FROM events WHERE id IN
    (SELECT id FROM events WHERE kind GLOB 'patrol.*' AND data ->> 'tick' = ? ORDER BY id DESC LIMIT 2)"""


@dataclass(frozen=True)
class PatrolRun:
    id: int
    patrol: str
    due: datetime | None
    missed: int
    """How many further due times were collapsed into this one."""
    status: Outcome
    started_at: datetime
    ended_at: datetime | None
    output: str
    run: int | None


def _run(row: Row) -> PatrolRun:
    due = optional_moment(row["due"])
    started = moment(row["started_at"])
    ended = optional_moment(row["ended_at"])
    return PatrolRun(
        row["id"], row["name"], due, row["missed"], Outcome(row["status"]), started, ended, row["output"], row["run"]
    )


class History:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def _select(self, rest: str, *arguments: object) -> list[PatrolRun]:
        sql = f"SELECT patrol_runs.*, name FROM patrol_runs JOIN patrols ON patrols.id = patrol {rest}"
        return [_run(row) for row in await self._db.all(sql, *arguments)]

    async def get(self, run: int) -> PatrolRun:
        for found in await self._select("WHERE patrol_runs.id = ?", run):
            return found
        raise NotFound("That run is no longer kept.", "Choose a later one.")

    async def latest(self, limit: int, name: str | None = None) -> list[PatrolRun]:
        """Newest first."""
        whose = "WHERE name = ?2" if name else ""
        return await self._select(f"{whose} ORDER BY patrol_runs.id DESC LIMIT ?1", limit or -1, *filter(None, [name]))

    async def outcomes_since(self, start: datetime) -> Counter[str]:
        """Due times that were collapsed into another run count as missed."""
        sql = """SELECT status, count(*) AS runs, sum(missed) AS missed FROM patrol_runs
                 WHERE started_at > ? GROUP BY +status"""
        outcomes = Counter[str]()
        for row in await self._db.all(sql, start):
            outcomes[row["status"]] += row["runs"]
            outcomes[Outcome.MISSED] += row["missed"]
        return outcomes

    async def last_of_each(self, outcomes: Sequence[Outcome], start: datetime) -> list[PatrolRun]:
        """Each patrol's last run that ended in one of these ways."""
        last = """SELECT max(id) FROM patrol_runs WHERE status IN (SELECT value FROM json_each(?)) AND +started_at > ?
                  GROUP BY +patrol"""
        return await self._select(f"WHERE patrol_runs.id IN ({last})", outcomes, start)

    async def settle(self) -> None:
        """A run that was held for approval counts as done only once its actions are."""
        log = ActionLog(self._db)
        for row in await self._db.all("SELECT id, awaits FROM patrol_runs WHERE status = 'waiting'"):
            ends = {(await log.settled(action)).status for action in json.loads(row["awaits"])}
            if not any(status.is_open for status in ends):
                failed = ends & {Status.FAILED, Status.UNKNOWN}
                outcome = Outcome.FAILED if failed else Outcome.DONE if ends == {Status.DONE} else Outcome.DECLINED
                async with self._db.transaction():
                    await self._db.update("patrol_runs", row["id"], status=outcome)
                    await self._db.emit(
                        EventKind(f"patrol.{outcome}"), patrol=(await self.get(row["id"])).patrol, tick=row["id"]
                    )

    async def drop_idle_run_before(self, run: PatrolRun, *, is_declared: bool) -> None:
        """A poll that found nothing is kept, with its events, only while it is the patrol's latest run. So is one that
        a pack's patrol skips each time for the same reason. One that stands for missed due times is always kept."""
        earlier = "WHERE name = ? AND patrol_runs.id < ? ORDER BY patrol_runs.id DESC LIMIT 1"
        for before in await self._select(earlier, run.patrol, run.id):
            found_nothing = before.status is Outcome.QUIET and not before.output
            is_repeated = (before.status, before.output) == (run.status, run.output)
            skipped_again = is_declared and is_repeated and run.status is Outcome.SKIPPED
            if (found_nothing or skipped_again) and not (before.missed or before.run):
                await self._db.write("DELETE FROM patrol_runs WHERE id = ?", before.id)
                await self._db.write(_DELETE_EVENTS_OF_RUN, before.id)

    async def prune(self, before: datetime) -> None:
        """Drop old runs, and then the one-time patrols that have nothing left to show."""
        await self._db.write(
            "DELETE FROM patrol_runs WHERE started_at < ? AND status NOT IN ('running', 'waiting')", before
        )
        await self._db.write(
            """DELETE FROM patrols WHERE next_due IS NULL AND again_at IS NULL AND name NOT LIKE '%.%'
               AND NOT EXISTS (SELECT 1 FROM patrol_runs WHERE patrol = patrols.id)"""
        )
