"""A year of 50 schedules in five time zones, with random downtime.

What should have been due is worked out here from the wall clock, without the scheduler's own arithmetic.
"""

import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from pulse_tui.patrol.scheduler import Scheduler
from pulse_tui.sdk.testing import open_lab
from pulse_tui.timing.schedule import Schedule
from pulse_tui.timing.scheduled_work import Handler, Report

STEP = timedelta(minutes=15)
ZONES = ["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu", "America/Santiago"]


def walk(start, end, zone):
    """Each quarter of an hour, with the wall times that are reached for the first time at that moment."""
    moment, reached = start, start.astimezone(zone).replace(tzinfo=None)
    while (moment := moment + STEP) <= end:
        walls = []
        while reached < moment.astimezone(zone).replace(tzinfo=None):
            walls.append(reached := reached + STEP)
        yield moment, walls


def invented(chance, start, number):
    """A schedule, and a test of whether a step of the walk is one of its due times."""
    hour, minute = chance.choice([0, 1, 2, 2, 3, 9, 23]), chance.choice([0, 30])
    days, every = set(chance.sample(range(7), 3)), timedelta(hours=chance.choice([7, 13, 31]))
    once = start + STEP * chance.randrange(1, 30_000)

    def at(walls, *times):
        return [wall for wall in walls if (wall.hour, wall.minute) in times]

    def in_window(_, walls):
        return any(at([wall], (9, 0), (14, 0)) if wall.weekday() < 5 else at([wall], (11, 0)) for wall in walls)

    return [
        (Schedule.parse(cron=f"{minute} {hour} * * *"), lambda _, walls: at(walls, (hour, minute))),
        (
            Schedule.parse(cron=f"{minute} {hour} * * {','.join(map(str, days))}"),
            lambda _, walls: any(wall.isoweekday() % 7 in days for wall in at(walls, (hour, minute))),
        ),
        (Schedule(start, every), lambda moment, _: not (moment - start) % every),
        (Schedule.parse(weekdays="09:00-18:00 every 5h", weekends="11:00-20:00 every 1d"), in_window),
        (Schedule(once), lambda moment, _: moment == once),
    ][number % 5]


@pytest.mark.parametrize("zone", ZONES)
async def test_no_run_is_doubled_and_none_is_missed_without_a_report(zone):
    chance, worked = random.Random(zone), []

    async def work(tick):
        worked.append((tick.name, tick.due))
        return Report()

    async with open_lab(timezone=zone) as lab:
        pulse, start = lab.pulse, lab.clock.now()
        await pulse.db.maintain("PRAGMA synchronous = OFF")
        tests = {}
        for number in range(10):
            schedule, is_due = invented(chance, start, number)
            tests[(await pulse.patrols.add("sim", "", schedule)).name] = is_due
        while lab.clock.now() < start + timedelta(days=365):
            down = chance.random() < 0.02
            lab.clock.advance(timedelta(minutes=chance.randrange(600, 9000) if down else chance.randrange(1, 500)))
            # Two schedulers, each new as after a restart, race for every due time.
            racers = [
                Scheduler(pulse.db, pulse.config, pulse.secrets, pulse.presence, {"sim": Handler(work)}) for _ in "ab"
            ]
            for racer in racers:
                await racer.tick()
            for racer in racers:
                await racer.idle()
        steps = list(walk(start.astimezone(UTC), lab.clock.now(), ZoneInfo(zone)))
        assert len(worked) == len(set(worked)) > 1000
        for name, is_due in tests.items():
            due: list[datetime] = [moment for moment, walls in steps if is_due(moment, walls)]
            for run in reversed(await pulse.patrol_history.latest(0, name)):
                covered, due = due[: run.missed + 1], due[run.missed + 1 :]
                assert covered[0] == run.due
                assert covered[-1] <= run.started_at
                assert (run.status == "done") == ((name, run.due) in worked)
            assert due == []
