"""The first import, and the sample figures."""

from __future__ import annotations

import random
from datetime import date, datetime, time, timedelta
from typing import get_args

from pulse_tui.sdk import BadInput, FormField, Pack, Samples, Setup, did_you_mean

from .gathering import Gathered
from .labs import finding
from .labs.store import REPORTS, RESULTS
from .measures import RESTING_HEART_RATE, STEPS, WEIGHT, plain_unit
from .merging import merge
from .settings import Ctx, WeightUnit
from .store import Workout
from .tools.importing import import_file
from .tools.logbook import log

_SAMPLE_DAYS = 70
_SAMPLE_REPORTS = {
    190: ("Haemoglobin 13.1 g/dL 12.0 - 15.5", "Ferritin 24 L ug/L 30 - 150", "TSH 1.9 mIU/L 0.4 - 4.0"),
    12: ("Haemoglobin 13.6 g/dL 12.0 - 15.5", "Ferritin 41 ug/L 30 - 150", "TSH 2.1 mIU/L 0.4 - 4.0"),
}
"""By how many days ago."""

part = Pack()


@part.setup(
    "Bring in health data",
    about="sleep, steps and weight",
    intro="In Apple's Health app, tap your picture and then Export All Health Data. Pulse never diagnoses.",
    fields=[
        FormField("File", example="export.zip, a FIT file or a CSV file", optional=True),
        FormField("Weight in", "kg", example="kg, lb, st or jin"),
        FormField("Dates", example="dmy or mdy, only if Pulse asks", optional=True),
    ],
    meanwhile="Reading. Years of records take a minute.",
)
async def bring_in(setup: Setup, file: str, weight_unit: str, dates: str) -> str:
    if (unit := plain_unit(weight_unit)) not in get_args(WeightUnit):
        raise BadInput(f"'{weight_unit}' is not a unit of weight.", did_you_mean(unit, get_args(WeightUnit)))
    others = setup.context().settings.model_dump(mode="json", exclude_unset=True)
    with setup.trying((), others | {"weight_unit": unit}):
        if file:
            path = setup.path_in(file)
            return (await setup.call(import_file(path, dates or None))).summary
    return 'Say "I weigh 72 kg" or "blood pressure 120/80" in Chat to log a reading.'


@part.sample
async def sample(samples: Samples) -> None:
    """Ten weeks that end today, so they are made here and not read from a file."""
    ctx = samples.context()
    await merge(ctx, _sample_weeks(ctx), outside="")
    for days_ago, lines in _SAMPLE_REPORTS.items():
        await _add_sample_report(ctx, ctx.today() - timedelta(days_ago), list(lines))
    await samples.call(log("Blood pressure 121/79 three days ago"))
    await samples.call(log("Blood pressure 118/76 yesterday"))
    await samples.call(log("Feeling good after a morning on the allotment"))


def _sample_weeks(ctx: Ctx) -> Gathered:
    chance = random.Random(1)
    gathered = Gathered()
    for days_ago in range(_SAMPLE_DAYS):
        morning = datetime.combine(ctx.today() - timedelta(days_ago), time(7), ctx.zone)
        gathered.add_night("Watch", morning - timedelta(hours=chance.gauss(7.3, 0.5)), morning)
        gathered.add(RESTING_HEART_RATE, "Watch", morning, morning, round(chance.gauss(58, 1.2)))
        if days_ago:
            gathered.add(STEPS, "Watch", morning, morning + timedelta(hours=12), chance.randint(5500, 12000))
        if days_ago % 3 == 0:
            gathered.add(WEIGHT, "Scale", morning, morning, round(chance.gauss(71.8 + days_ago / 60, 0.2), 1))
        if days_ago % 4 == 1:
            km = round(chance.uniform(4, 8), 1)
            run = Workout(sport="running", day=morning.date(), start=morning, minutes=km * 6, km=km, source="Watch")
            gathered.workouts.append(run)
    return gathered


async def _add_sample_report(ctx: Ctx, day: date, lines: list[str]) -> None:
    report = await REPORTS.insert(ctx, file="blood-test.pdf", digest="", day=day.isoformat(), is_scan=False, unread=[])
    for found in finding.results_in(lines)[0]:
        await RESULTS.insert(ctx, report=report, day=day.isoformat(), is_confirmed=True, **vars(found))
