"""What follows a patrol's run: nothing, a retry, a rest, or a handover. A pure function."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta

from pulse_tui.patrol.records import Patrol
from pulse_tui.timing.durations import rough
from pulse_tui.timing.scheduled_work import Outcome, Report

RETRIES = (timedelta(seconds=30), timedelta(minutes=2))
BREAKER = 5
"""This many failures in a row open the breaker."""
FIRST_REST = timedelta(minutes=15)
LONGEST_REST = timedelta(hours=24)
OUTAGE_PAUSE = timedelta(minutes=15)
LONGEST_OUTAGE = timedelta(days=7)
"""Work that has no later due time waits this long for a service to come back."""


@dataclass(frozen=True)
class Next:
    attempt: int = 0
    failures: int = 0
    again_at: datetime | None = None
    rest_until: datetime | None = None
    handover: str = ""
    notice: str = ""


def after(patrol: Patrol, report: Report, now: datetime, *, may_retry: bool) -> Next:
    name = patrol.name
    failures = patrol.failures + 1
    if report.outcome is Outcome.HANDED_OVER:
        notice = f"{name} needs you: {report.output} Then run: pulse patrols reset {name}"
        return Next(failures=failures, handover=report.output, notice="" if patrol.handover else notice)
    if report.outcome is Outcome.INTERRUPTED and may_retry:
        return Next(0, patrol.failures, now + RETRIES[0], patrol.rest_until, patrol.handover)
    if report.outcome in (Outcome.INTERRUPTED, Outcome.SKIPPED):  # neither says whether the fault is mended
        lost = report.outcome is Outcome.INTERRUPTED or not patrol.schedule.repeats
        notice = f"{name} was {report.outcome}: {report.output}" if lost else ""
        return Next(0, patrol.failures, None, patrol.rest_until, patrol.handover, notice)
    if report.outcome is not Outcome.FAILED:
        return Next(notice=f"{name} works again." if patrol.rest_until else "")
    if patrol.handover:
        return Next(failures=failures, handover=patrol.handover)
    if report.is_outage and may_retry and patrol.next_due is None and patrol.attempt >= len(RETRIES):
        return _waiting_out(patrol, report, now)
    if failures >= BREAKER and (patrol.next_due or patrol.schedule.repeats):
        rest = min(FIRST_REST * 2 ** min(failures - BREAKER, 10), LONGEST_REST)
        notice = f"{name} has failed {failures} times in a row, and rests for {rough(rest)}: {report.output}"
        again_at = now + rest if may_retry else None
        return Next(0, failures, again_at, now + rest, notice=notice if failures == BREAKER else "")
    if may_retry and patrol.attempt < len(RETRIES):
        return Next(patrol.attempt + 1, failures, now + RETRIES[patrol.attempt])
    return Next(failures=failures, notice=f"{name} failed: {report.output}")


def _waiting_out(patrol: Patrol, report: Report, now: datetime) -> Next:
    pauses = patrol.attempt - len(RETRIES)
    if pauses * OUTAGE_PAUSE >= LONGEST_OUTAGE:
        notice = f"{patrol.name} was given up after {rough(LONGEST_OUTAGE)}: {report.output}"
        return Next(failures=patrol.failures + 1, notice=notice)
    notice = f"{patrol.name} could not run yet, and is tried every {rough(OUTAGE_PAUSE)}: {report.output}"
    return Next(patrol.attempt + 1, patrol.failures + 1, now + OUTAGE_PAUSE, notice="" if pauses else notice)
