"""The pack's views in the Desk."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any

from pulse_tui.sdk import Chart, Pack, Page, ViewAction, ViewField, spoken_day

from . import baseline, store
from .labs import store as labs
from .labs.store import REPORTS, RESULTS, History
from .measures import BLOOD_PRESSURE, MEASURES, MOOD, RESTING_HEART_RATE, SLEEP, STEPS, WEIGHT, Kind, Measure
from .settings import Ctx
from .store import WORKOUTS, Day
from .tools import reading, reports
from .tools.importing import import_file
from .tools.logbook import log, remove
from .wording import scale_of, workout_figures

MOST_ON_DESK = 400
_CHARTED = {SLEEP: 28, RESTING_HEART_RATE: 56, STEPS: 28, WEIGHT: 98, BLOOD_PRESSURE: 90, MOOD: 28}
"""The measures with a view of their own, and the days that its chart covers."""
_SHORT_TITLES = {RESTING_HEART_RATE: "Resting HR", BLOOD_PRESSURE: "Pressure"}
"""The Desk's side list is narrow."""
_ARROWS = {"above": " ↑", "below": " ↓"}
_ADDING = [
    ViewAction(log, "a", "log", on_row=False, fields={"text": ViewField("Reading", "72.4 kg, or 120/80 yesterday")}),
    ViewAction(
        import_file,
        "i",
        on_row=False,
        asks=("file", "dates", "weight_unit"),
        fields={"file": ViewField("File", "export.zip, a FIT file or a CSV file")},
    ),
]
_EMPTY = "Nothing yet. i imports an export, and a logs a reading."

part = Pack()


async def _measure_page(ctx: Ctx, row: dict[str, Any]) -> Page:
    measure = MEASURES[row["id"]]
    scale = await scale_of(ctx, measure)
    days = (await _latest_days(ctx, measure, 365))[::-1]
    comparison = await baseline.comparison_of(ctx, measure)
    note = await baseline.note_on(ctx, comparison) if comparison and comparison.is_departure else ""
    lines = [f"{spoken_day(each.day, ctx.today()):<11} {scale.of_day(each)}" for each in days[:14]]
    fields = {"Four weeks": row.get("4 weeks"), "Year": reading.average_of(scale, days) if days else ""}
    return Page(measure.label, fields, note, {"Latest days": "\n".join(lines)})


@part.view("Overview", empty=_EMPTY, actions=_ADDING, page=_measure_page, named_by="measure")
async def overview(ctx: Ctx) -> list[dict[str, object]]:
    departed = {each.measure.name for each in await baseline.told_lately(ctx, 14)}
    return [
        {
            "id": row["measure"],
            "measure": MEASURES[row["measure"]].label,
            "latest": row["latest"],
            "day": row["day"],
            "4 weeks": row["four_week_average"],
            "_attention": row["measure"] in departed,
        }
        for row in (await reading.overview.function(ctx)).value
    ]


async def _latest_days(ctx: Ctx, measure: Measure, number: int) -> list[Day]:
    last = await store.latest_day_of(ctx, measure)
    return await store.days_of(ctx, measure, last - timedelta(number - 1), last) if last else []


def _declare_view(measure: Measure, charted: int) -> None:
    async def rows(ctx: Ctx) -> list[dict[str, object]]:
        scale = await scale_of(ctx, measure)
        days = (await _latest_days(ctx, measure, 3650 if measure.kind is Kind.READING else MOST_ON_DESK))[::-1]
        return [
            {"id": each.day.isoformat(), "day": each.day, measure.name: scale.of_day(each)}
            for each in days[:MOST_ON_DESK]
        ]

    async def chart(ctx: Ctx) -> Chart:
        scale = await scale_of(ctx, measure)
        days = await _latest_days(ctx, measure, charted)
        heading = {BLOOD_PRESSURE: "Systolic, mmHg", STEPS: "Steps", MOOD: "Mood, 1 to 5"}.get(measure)
        return Chart(
            f"{heading or f'{measure.label}, {scale.unit}'} · average {reading.average_of(scale, days)}"
            if days
            else "",
            {each.day.isoformat(): scale.number(each.value) for each in reversed(days)},
            {each.day.isoformat(): scale.of_day(each) for each in days},
            by_day=True,
            from_zero=measure in (SLEEP, STEPS, MOOD),
        )

    async def page(ctx: Ctx, row: dict[str, Any]) -> Page:
        scale = await scale_of(ctx, measure)
        lines = []
        for each in await store.readings_on(ctx, measure, row["day"], row["day"]):
            clock = f"{datetime.fromtimestamp(each.time, ctx.zone):%H:%M}" if measure.kind is Kind.READING else ""
            figure = scale.text(each.value, each.lower)
            lines.append(" · ".join(filter(None, (clock, figure, each.source or "logged", each.note))))
        comparison = await baseline.comparison_of(ctx, measure)
        fields = {title: row[measure.name], "Usual for you": comparison and scale.text(comparison.usual)}
        return Page(spoken_day(row["day"], ctx.today()), fields, sections={"Sources": "\n".join(lines)})

    title = _SHORT_TITLES.get(measure, measure.label)
    removing = ViewAction(remove, "x", takes={"day": "id"}, given={"measure": measure.name})
    declare = part.view(title, empty=_EMPTY, actions=[*_ADDING, removing], chart=chart, page=page, named_by="day")
    declare(rows)


for _measure, _days in _CHARTED.items():
    _declare_view(_measure, _days)


async def _workout_page(ctx: Ctx, row: dict[str, Any]) -> Page:
    workout = await WORKOUTS.get(ctx, row["id"])
    figures = {name.replace("_", " ").capitalize(): text for name, text in workout_figures(ctx, workout).items()}
    return Page(workout.sport.capitalize(), {"Start": workout.start, **figures, "Source": workout.source})


@part.view(
    "Workouts",
    empty="No workouts. i imports an export or FIT files.",
    actions=_ADDING[1:],
    page=_workout_page,
    filters=["sport"],
    named_by="sport",
)
async def workouts(ctx: Ctx) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for each in await WORKOUTS.select(ctx, "true ORDER BY start DESC LIMIT ?", MOST_ON_DESK):
        figures = workout_figures(ctx, each)
        shown = {"day": each.day, "sport": each.sport, "time": figures["time"], "distance": figures["distance"]}
        rows.append({"id": each.id, **shown, "_ref": WORKOUTS.ref(each.id)})
    return rows


async def _result_page(ctx: Ctx, row: dict[str, Any]) -> Page:
    result = await RESULTS.get(ctx, row["id"])
    history = await History.load(ctx)
    fields = {
        "Value": result.amount + (", corrected" if result.is_corrected else ""),
        "Range": labs.in_words(result).capitalize(),
        "Flag": result.flag,
        "Change": history.comparison(ctx, result),
        "Day": result.day,
        "Report": (await REPORTS.get(ctx, result.report)).file,
    }
    others = [f"{each.day:%F}  {each.amount}, {labs.in_words(each)}" for each in reversed(history.of(result))]
    sections = {"In the report": result.line, "Every result": "\n".join(others) if len(others) > 1 else ""}
    waiting = "It is not kept until you confirm its report with y." if result.is_draft else ""
    return Page(result.test, fields, waiting, sections)


@part.view(
    "Lab results",
    empty="No lab results. i reads a report from a PDF or a photo.",
    actions=[
        ViewAction(reports.read_report, "i", "read a report", asks=("file", "day"), on_row=False),
        ViewAction(reports.confirm_report, "y", "confirm", takes={"report": "_report"}),
        ViewAction(reports.correct_result, "e", "correct", asks=("test", "value", "unit", "range")),
        ViewAction(reports.remove_result, "x", "remove"),
    ],
    page=_result_page,
    filters=["test"],
    named_by="test",
)
async def lab_results(ctx: Ctx) -> list[dict[str, object]]:
    return [
        {
            "id": each.id,
            "day": each.day,
            "test": each.test,
            "result": each.amount + _ARROWS.get(each.place, ""),
            "range": each.range,
            "note": "to confirm" if each.is_draft else "",
            "_attention": each.is_draft,
            "_report": each.report,
            "_value": each.value,
            "_unit": each.unit,
            "_ref": RESULTS.ref(each.id),
        }
        for each in await RESULTS.select(ctx, "true ORDER BY is_confirmed, day DESC, id")
    ]
