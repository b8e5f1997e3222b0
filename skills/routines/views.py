"""The pack's views in the Desk, its card on Today, and its check for the doctor."""

from __future__ import annotations

from typing import Any

from pulse_tui.sdk import BadInput, CardLine, Chart, Check, Context, Pack, Page, ViewAction, ViewField, count, one_line

from . import files, store
from .describing import accounts_in_words, steps_in_words
from .figures import MOST_IN_TREND, Series, plain
from .replaying import Values
from .standing import Standing, State, standings
from .store import RUNS, Outcome
from .tools.editing import approve, new, pause, remove
from .tools.reading import result, show
from .tools.running import run

MOST_ON_DESK = 200
MOST_ON_PAGE = 20
_BAR_WIDTH = 12

part = Pack()


def _advice(standing: Standing) -> str:
    host = standing.saved.routine.host if standing.saved else ""
    account = f" --account {standing.account}" if standing.account else ""
    advice = {
        State.BROKEN: standing.problem,
        State.EXAMPLE: "Put your own site and steps in the file, and then approve it.",
        State.NOT_APPROVED: "It does not run until you approve it.",
        State.EDITED: "The file has changed, so it does not run until you approve it again.",
        State.NEEDS_LOGIN: f"Run: pulse browser login {host}{account}",
        State.NEEDS_YOU: "Look at the screenshot, mend the file, and approve it again.",
        State.STOPPED: "Its patrol is switched off. Approving it starts it again.",
    }
    return advice.get(standing.state, "")


async def _routine_page(ctx: Context, row: dict[str, Any]) -> Page:
    found = [each for each in await standings(ctx) if (each.name, each.account) == (row["name"], row["account"])]
    if not found:
        return Page(row["name"], body="It is gone.")
    standing = found[0]
    if not standing.saved:
        return Page(standing.name, body=standing.problem)
    routine = standing.saved.routine
    last = standing.last
    fields = {
        "Site": routine.site,
        "When": routine.schedule or "only when you ask",
        "Next run": standing.next_run,
        "File": str(standing.saved.file),
        "Screenshot": last and str(store.screenshot_of(ctx, last) or ""),
    }
    sections = {
        "Last run": last.summary if last else "",
        "Steps": "\n".join(steps_in_words(routine, {})),
        "Accounts": accounts_in_words(routine) if routine.accounts else "",
    }
    return Page(standing.saved.title, fields, _advice(standing), sections)


@part.view(
    "Routines",
    empty='No routines. Have a chore done in Chat and say "do that every day", or n copies an example.',
    detail=show,
    page=_routine_page,
    actions=[
        ViewAction(run, "r", "run now"),
        ViewAction(run, "v", "run with values", asks=("values",), fields={"values": ViewField(example="reading=4711")}),
        ViewAction(approve, "a"),
        ViewAction(pause, "p"),
        ViewAction(new, "n", asks=("name",), on_row=False),
        ViewAction(remove, "x"),
    ],
)
async def routines(ctx: Context) -> list[dict[str, object]]:
    return [
        {
            "id": f"{each.name} {each.account}",
            "name": each.name,
            "account": each.account,
            "state": each.state,
            "last run": each.last and each.last.started_at,
            "outcome": each.last.outcome_at(ctx.now()) if each.last else "",
            "_attention": each.state.wants_attention,
        }
        for each in await standings(ctx)
    ]


async def _run_page(ctx: Context, row: dict[str, Any]) -> Page:
    found = await RUNS.get(ctx, row["id"])
    fields = {
        "Time": found.started_at,
        "Outcome": found.outcome_at(ctx.now()),
        "Screenshot": str(store.screenshot_of(ctx, found) or ""),
    }
    return Page(found.label, fields, found.summary)


@part.view(
    "Runs",
    empty="No routine has run yet.",
    detail=result,
    page=_run_page,
    filters=["routine", "outcome"],
    named_by="routine",
)
async def latest_runs(ctx: Context) -> list[dict[str, object]]:
    return [
        {
            "id": each.id,
            "time": each.started_at,
            "routine": each.label,
            "outcome": each.outcome_at(ctx.now()),
            "_words": each.summary,
            "_attention": each.needs_you,
        }
        for each in await RUNS.select(ctx, "true ORDER BY id DESC LIMIT ?", MOST_ON_DESK)
    ]


def _title(series: Series) -> str:
    return f"{series.name}, from {series.routine}" + (f" ({series.account})" if series.account else "")


async def _chart(ctx: Context) -> Chart | None:
    """Of what was read last."""
    if not (found := await store.series_of(ctx)):
        return None
    series = found[0]
    if not series.numbers:
        return Chart(_title(series), series.tally)
    last_of_day = {
        f"{each.time.astimezone(ctx.zone):%F}": each.number for each in series.readings if each.number is not None
    }
    return Chart(_title(series), dict(list(last_of_day.items())[-MOST_IN_TREND:]), by_day=True, from_zero=False)


def _bar(size: float, longest: float) -> str:
    return ("█" * round(abs(size) / (longest or 1) * _BAR_WIDTH)).ljust(_BAR_WIDTH, "·")


def _tally_lines(series: Series) -> str:
    tally = series.tally
    lines = []
    for text, times in list(tally.items())[:MOST_ON_PAGE]:
        share = f"{times} ({times / len(series.readings):.0%})"
        passed = series.readings_since(text)
        since = f"{count(passed, 'reading')} ago" if passed else "the latest"
        lines.append(f"{_bar(times, max(tally.values()))} {one_line(text, 40)}: {share}, {since}")
    return "\n".join(lines)


def _reading_lines(ctx: Context, series: Series) -> str:
    latest = series.readings[-MOST_ON_PAGE:]
    longest = max(abs(each.number or 0) for each in latest)
    lines = []
    for each in reversed(latest):
        bar = f"{_bar(each.number or 0, longest)} " if series.numbers else ""
        lines.append(f"{each.time.astimezone(ctx.zone):%d %b %H:%M} {bar}{each.text}")
    return "\n".join(lines)


async def _values_page(ctx: Context, row: dict[str, Any]) -> Page:
    found = await store.series_of(ctx, row["routine"])
    if not (fitting := [each for each in found if (each.account, each.name) == (row["account"], row["value"])]):
        return Page(row["value"], body="It is gone.")
    series = fitting[0]
    figures = {name.capitalize(): plain(value) for name, value in series.statistics.items()}
    fields = {"Readings": len(series.readings), **figures, "Trend": series.trend}
    repeats = len(series.tally) * 2 <= len(series.readings)
    sections = {
        "How often": _tally_lines(series) if repeats or not figures else "",
        "Latest": _reading_lines(ctx, series),
    }
    return Page(_title(series), fields, sections=sections)


@part.view(
    "Values",
    empty="Nothing has been read yet. A routine's `read` steps fill this.",
    page=_values_page,
    chart=_chart,
    filters=["routine"],
    named_by="value",
)
async def values_read(ctx: Context) -> list[dict[str, object]]:
    return [
        {
            "id": _title(each),
            "value": each.name,
            "routine": each.routine,
            "account": each.account,
            "last": each.readings[-1].text,
            "readings": len(each.readings),
        }
        for each in await store.series_of(ctx)
    ]


@part.card("Routines", order=70)
async def today(ctx: Context) -> list[CardLine]:
    day = ctx.today()
    lines = []
    for each in await standings(ctx):
        label = f"{each.name} ({each.account})" if each.account else each.name
        ref = RUNS.ref(each.last.id) if each.last else None
        if each.state.wants_attention:
            note = "edited: approve it again" if each.state is State.EDITED else str(each.state)
            lines.append(CardLine(label, ref, outside=not (each.saved and each.saved.is_approved), note=note))
        elif each.last and (started := each.last.started_at.astimezone(ctx.zone)).date() == day:
            outcome = each.last.outcome_at(ctx.now())
            note = "may not have gone through" if outcome is Outcome.UNKNOWN else outcome
            lines.append(CardLine(label, ref, when=f"{started:%H:%M}", note=note))
        elif each.next_run and (due := each.next_run.astimezone(ctx.zone)).date() == day:
            lines.append(CardLine(label, when=f"{due:%H:%M}", note="to come"))
    return lines


@part.check
async def files_and_secrets(ctx: Context) -> list[Check]:
    loaded, problems = files.load_all(ctx.folder)
    checks = [Check(f"routine {name}", "failed", problem, "Mend the file.") for name, problem in problems.items()]
    for saved in filter(lambda each: each.is_approved, loaded):
        try:
            for account in saved.routine.account_names:
                Values(ctx, saved.routine, account, {})
        except BadInput as error:
            checks.append(Check(f"routine {saved.name}", "failed", error.message, error.hint))
    return checks
