"""Each run of a routine, with its screenshot and the values that it read."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from itertools import groupby
from pathlib import Path

from pulse_tui.sdk import Context, Records, Table, replace_file

from .figures import Reading, Series

LONGEST_RUN = timedelta(minutes=10)
MOST_SCREENSHOTS = 30
"""For each account of a routine."""
_OF_ACCOUNT = "routine = ? AND account = ?"


class Outcome(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Run:
    id: int
    routine: str
    account: str
    started_at: datetime
    outcome: Outcome
    acted: bool
    needs_you: bool
    summary: str
    screenshot: str

    @property
    def label(self) -> str:
        return f"{self.routine} ({self.account})" if self.account else self.routine

    def outcome_at(self, now: datetime) -> Outcome:
        """One whose process was killed never wrote its end."""
        if self.outcome is Outcome.RUNNING and now - self.started_at > LONGEST_RUN:
            return Outcome.UNKNOWN if self.acted else Outcome.FAILED
        return self.outcome


@dataclass(frozen=True)
class Value:
    name: str
    text: str
    number: float | None


RUNS = Records(
    "routines_runs",
    Run,
    kind="run",
    title="label",
    searched=("summary",),
    personal=("routine", "account", "summary"),
    time="started_at",
    outside=True,
    shown_by="result",
    if_missing="Call routines_runs, or run: pulse routines runs",
    found_with="pulse routines runs",
)
VALUES = Table("routines_values", personal=("name", "text"))


async def last_run(ctx: Context, routine: str, account: str) -> Run | None:
    return next(iter(await RUNS.select(ctx, f"{_OF_ACCOUNT} ORDER BY id DESC LIMIT 1", routine, account)), None)


async def runs_this_period(ctx: Context, routine: str, account: str) -> list[Run]:
    return await RUNS.select(ctx, f"{_OF_ACCOUNT} AND period_end > ? ORDER BY id", routine, account, ctx.now())


async def run_that_counts(ctx: Context, routine: str, account: str) -> Run | None:
    """This period's. One that stopped before its first click or fill changed nothing, and may be tried again."""
    runs = await runs_this_period(ctx, routine, account)
    return next((run for run in reversed(runs) if run.acted or run.outcome is Outcome.DONE), None)


async def begin(ctx: Context, routine: str, account: str, period_end: datetime | None) -> int:
    return await ctx.db.insert(
        RUNS.name,
        routine=routine,
        account=account,
        started_at=ctx.now(),
        period_end=period_end,
        outcome=Outcome.RUNNING,
    )


async def mark_acted(ctx: Context, run: int) -> None:
    await ctx.db.update(RUNS.name, run, acted=True)


async def end(
    ctx: Context,
    run: int,
    outcome: Outcome,
    summary: str,
    *,
    needs_you: bool = False,
    values: list[Value] | None = None,
) -> None:
    async with ctx.db.transaction():
        await ctx.db.update(RUNS.name, run, outcome=outcome, summary=summary, needs_you=needs_you)
        for value in values or ():
            await ctx.db.insert(VALUES.name, run=run, **vars(value))


async def start_afresh(ctx: Context, routine: str, next_due: datetime | None) -> None:
    """After an approval: nothing waits for the person, and no period outlasts the schedule's next due time."""
    async with ctx.db.transaction():
        await ctx.db.write("UPDATE routines_runs SET needs_you = 0 WHERE routine = ? AND needs_you", routine)
        sql = "UPDATE routines_runs SET period_end = ?1 WHERE routine = ?2 AND period_end > ?1"
        await ctx.db.write(sql, next_due or ctx.now(), routine)


def screenshot_of(ctx: Context, run: Run) -> Path | None:
    return ctx.folder / "screenshots" / run.screenshot if run.screenshot else None


async def keep_screenshot(ctx: Context, run: Run, picture: bytes) -> None:
    name = f"{run.started_at.astimezone(ctx.zone):%Y%m%d-%H%M}-{run.id}.png"
    await ctx.db.update(RUNS.name, run.id, screenshot=name)
    replace_file(ctx.folder / "screenshots" / name, picture, 0o600)
    sql = f"""UPDATE routines_runs SET screenshot = '' WHERE id IN (
                  SELECT id FROM routines_runs WHERE {_OF_ACCOUNT} AND screenshot != ''
                  ORDER BY id DESC LIMIT -1 OFFSET ?
              )"""
    await ctx.db.write(sql, run.routine, run.account, MOST_SCREENSHOTS)
    await remove_stray_screenshots(ctx)


async def remove_stray_screenshots(ctx: Context) -> None:
    """Those of runs that are old, or were forgotten. Files are listed first, since a run may be adding one."""
    files = list((ctx.folder / "screenshots").glob("*.png"))
    kept = set(await ctx.db.column("SELECT screenshot FROM routines_runs WHERE screenshot != ''"))
    for file in files:
        if file.name not in kept:
            file.unlink(missing_ok=True)


async def series_of(ctx: Context, routine: str = "") -> list[Series]:
    """Of one routine, or of all. The one that was read last comes first."""
    sql = """SELECT routine, account, name, started_at, text, number
             FROM routines_values JOIN routines_runs ON routines_runs.id = run
             WHERE ?1 IN ('', routine) ORDER BY routine, account, name, routines_values.id"""
    found = []
    for key, rows in groupby(await ctx.db.all(sql, routine), lambda row: (row["routine"], row["account"], row["name"])):
        readings = [Reading(datetime.fromtimestamp(row["started_at"], UTC), row["text"], row["number"]) for row in rows]
        found.append(Series(*key, readings))
    return sorted(found, key=lambda series: series.readings[-1].time, reverse=True)
