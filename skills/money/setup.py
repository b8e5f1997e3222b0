"""The pack's form in the first steps, its checks for the doctor, and its sample data."""

from __future__ import annotations

import csv
import shlex
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from dateutil.relativedelta import relativedelta

from pulse_tui.sdk import Check, FormField, Pack, Samples, Setup

from .arrivals import from_mail
from .settings import Ctx
from .tools.correcting import budget
from .tools.importing import import_as, import_file
from .tools.watching import watch

_SAMPLE_MONTHS = 5

part = Pack()


@part.setup(
    "Import a bank statement",
    about="spending, budgets, subscriptions",
    intro="Download it from your bank as CSV, XLSX, OFX, CAMT.053 or MT940. A folder is watched for new ones.",
    fields=[
        FormField("File or folder", example="~/Downloads/statement.csv"),
        FormField("Flags", example="only if Pulse asks, as in --dates dmy", optional=True),
    ],
    meanwhile="Reading the statement…",
)
async def import_statement(setup: Setup, place: str, flags: str) -> str:
    path = setup.path_in(place)
    importing = import_as(path, flags) if flags else import_file(path)
    receipt = await setup.call(watch(path) if path.is_dir() else importing)
    return " ".join([receipt.summary, *(receipt.result["problems"][:1] if receipt.result else [])])


@part.check
async def health(ctx: Ctx) -> list[Check]:
    checks = []
    for path in await ctx.db.column("SELECT path FROM money_folders"):
        if not Path(path).is_dir():
            remedy = f"Run: pulse money unwatch {shlex.quote(path)}"
            checks.append(Check("money", "warning", f"The watched folder {path} is not there.", remedy))
    return checks


@part.sample
async def sample(samples: Samples) -> None:
    """The sample says how often each payment comes, so that the statement always ends today."""
    last = samples.context().today()
    with (samples.folder / "habits.csv").open(encoding="utf-8") as habits:
        rows = sorted(row for habit in csv.DictReader(habits) for row in _payments(habit, last))
    statement = samples.folder / "statement.csv"
    with statement.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("Date", "Account", "Payee", "Amount (EUR)"), *rows])
    await samples.call(import_file(statement))
    await samples.call(budget("food", "520"))
    await samples.call(budget("shopping", "150"))
    await from_mail(samples.context())


def _payments(habit: dict[str, str], last: date) -> Iterator[tuple[date, str, str, str]]:
    """Its amounts are from the latest back, and start again when they run out."""
    amounts = habit["amounts"].split()
    latest = last - timedelta(days=int(habit["days ago"]))
    if habit["every"] == "month":
        days = [latest - relativedelta(months=back) for back in range(_SAMPLE_MONTHS)]
    else:
        days = [latest - timedelta(days=back) for back in range(0, 28 * _SAMPLE_MONTHS, int(habit["every"]))]
    for number, day in enumerate(days):
        yield day, habit["account"], habit["payee"], amounts[number % len(amounts)]
