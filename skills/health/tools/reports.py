"""Lab reports: reading one, confirming and correcting its results, and listing them."""

from __future__ import annotations

import asyncio
import hashlib
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import (
    BadInput,
    DocumentReader,
    Effect,
    Intent,
    NotFound,
    Pack,
    Result,
    count,
    document_bytes,
    one_line,
    spoken_day,
)

from ..days import day_named
from ..labs import finding, store
from ..labs.asking import results_by_model
from ..labs.finding import Found
from ..labs.store import REPORTS, RESULTS, History, LabResult
from ..settings import Ctx
from .importing import CLAIMS

MOST_RESULTS = 300
"""In one report."""
_SOURCE = "a lab report"

part = Pack()


@part.tool(
    effect=Effect.STORE,
    silences=False,
    title="Read the lab report {file}",
    time_limit="30m",
    claims=CLAIMS,
    shows=(),
    undo=REPORTS,
)
async def read_report(
    ctx: Ctx,
    file: Path,
    day: Annotated[str, Field(description="Of the sample, if the report does not make it clear.")] = "",
    with_model: Annotated[bool, Field(description="Send its text to your model, for an unusual layout.")] = False,
) -> Result:
    """Read a lab report or blood test from a PDF or photo. The person then confirms its results."""
    data = await asyncio.to_thread(document_bytes, file)
    digest = hashlib.sha256(data).hexdigest()
    async with DocumentReader(by_rows=True) as reader:
        document = await reader.read(file.name, data)
    lines = finding.lines_of(document)
    found, unread = await asyncio.to_thread(finding.results_in, lines)
    problems = list(document.notes)
    if with_model:
        by_model, refused = await results_by_model(ctx, lines)
        added = [each for each in by_model if not any(known.line in each.line for known in found)]
        found += added
        unread = [line for line in unread if not any(line in each.line for each in added)]
        problems += [
            f"What the model read for {test} does not stand in the report, and was left out." for test in refused
        ]
    if not found:
        hint = "Try a sharper picture." if with_model else "With --with-model, its text is sent to your model to read."
        raise BadInput(f"Pulse found no results in {file.name}.", hint)
    if len(found) > MOST_RESULTS:
        raise BadInput(f"{file.name} has more than {MOST_RESULTS} results.", "Give one report at a time.")
    known = await REPORTS.select(ctx, "digest = ?", digest)
    if day or not known:
        taken = day_named(day, ctx.today()) if day else finding.day_of(file.name, lines, ctx.today())
    else:
        taken = known[0].day
    if known and known[0].day != taken and await store.results_of(ctx, known[0].id):
        message = f"{file.name} was read before, for {spoken_day(known[0].day, ctx.today())}."
        raise BadInput(message, f"Remove that first: `pulse health remove-report {known[0].id}`.")
    new = await _new_among(ctx, found, taken, known[0].id if known else None)
    async with ctx.db.transaction():
        number = known[0].id if known and known[0].day == taken else None
        if new and number is None:
            is_scan = any(page.is_scan for page in document.pages)
            columns = {"digest": digest, "day": taken.isoformat(), "is_scan": is_scan, "unread": unread}
            number = await REPORTS.insert(ctx, file=one_line(file.name, 80), **columns)
        for each in new:
            await ctx.db.insert(RESULTS.name, report=number, day=taken.isoformat(), **asdict(each))
    problems += [f"Not read: {line}" for line in unread]
    return await _put_up(ctx, file.name, number, problems)


async def _new_among(ctx: Ctx, found: list[Found], day: date, report: int | None) -> list[Found]:
    """A photo and a PDF of one report hold the same results."""
    is_forgotten = await ctx.forgotten_topics()
    stored = await RESULTS.select(ctx, "day = ? AND (is_confirmed OR report = ?)", day.isoformat(), report)
    values = {(each.key, each.value) for each in stored}
    lines = {each.line for each in stored}
    return [
        each
        for each in found
        if (store.key_of(each.test), each.value) not in values
        and each.line not in lines
        and not is_forgotten(each.line)
    ]


async def _put_up(ctx: Ctx, name: str, number: int | None, problems: list[str]) -> Result:
    drafts = [each for each in await store.results_of(ctx, number) if each.is_draft] if number else []
    answer = {"report": number, "results": await _rows(ctx, drafts), "problems": problems}
    if not drafts:
        return Result(answer, f"The results in {name} are kept already.", outside=_SOURCE)
    asked = await ctx.submit(confirm_report(number))
    receipt = f"Read {count(len(drafts), 'result')} in {name}. They are not kept until you confirm them."
    return Result(answer | {"approval": asked.id}, receipt, outside=_SOURCE)


def _digest_of(results: list[LabResult]) -> str:
    return hashlib.sha256(repr(results).encode()).hexdigest()[:24]


@part.tool(
    effect=Effect.STORE, silences=False, title="Keep the results of report {report}", claims=CLAIMS, undo=RESULTS
)
async def confirm_report(ctx: Ctx, report: int) -> Result:
    """Ask the person to confirm the results that were read from a lab report."""
    drafts = await _drafts_of(ctx, report)
    async with ctx.db.transaction():
        for each in drafts:
            await RESULTS.update(ctx, each.id, is_confirmed=True)
    beyond = sum(each.place in ("above", "below") for each in drafts)
    receipt = f"Kept {count(len(drafts), 'result')} of {spoken_day(drafts[0].day, ctx.today())}."
    if beyond:
        receipt += f" {beyond} {'is' if beyond == 1 else 'are'} outside the report's own range."
    return Result(await _rows(ctx, await store.results_of(ctx, report)), receipt, outside=_SOURCE)


@confirm_report.inspect
async def _to_check(ctx: Ctx, report: int) -> Intent:
    drafts = await _drafts_of(ctx, report)
    stored = await REPORTS.get(ctx, report)
    history = await History.load(ctx)
    how = ", read from a picture: check every digit" if stored.is_scan else ""
    fields = [("Report", f"{stored.file}{how}"), ("Day", f"{stored.day.day} {stored.day:%B %Y}")]
    for each in drafts:
        corrected = "corrected" if each.is_corrected else ""
        words = (each.amount, store.in_words(each), history.comparison(ctx, each), corrected)
        fields.append((each.test, "; ".join(filter(None, words))))
    fields += [("Not read", line) for line in stored.unread]
    return Intent(
        title=f"Keep {count(len(drafts), 'lab result')} of {spoken_day(stored.day, ctx.today())}",
        fields=tuple(fields),
        must_ask="only you can confirm that they match the report",
        fingerprint=_digest_of(drafts),
        revision_keys=(f"report {report}",),
    )


async def _drafts_of(ctx: Ctx, report: int) -> list[LabResult]:
    await REPORTS.get(ctx, report)
    if not (drafts := [each for each in await store.results_of(ctx, report) if each.is_draft]):
        raise BadInput(
            f"Report {report} has no result that waits to be confirmed.",
            "health_results lists them.",
            for_person="List them with: pulse health results",
        )
    return drafts


@part.tool(effect=Effect.STORE, silences=True, title="Correct lab result {id}", claims=CLAIMS, undo=RESULTS)
async def correct_result(
    ctx: Ctx,
    id: int,
    test: str | None = None,
    value: str | None = None,
    unit: str | None = None,
    range: str | None = None,
) -> Result:
    """Correct a lab result that was misread."""
    old = await RESULTS.get(ctx, id)
    given = {"test": test, "value": value, "unit": unit, "range": range}
    changes = {name: one_line(text, 80) for name, text in given.items() if text is not None}
    changes = {name: text for name, text in changes.items() if text != getattr(old, name)}
    if not changes or "" in (changes.get("test"), changes.get("value")):
        raise BadInput("Give the right test, value, unit or range.")
    # What the person did not type themselves, they have not seen yet.
    await RESULTS.update(ctx, id, **changes, is_corrected=True, is_confirmed=old.is_confirmed and ctx.typed)
    new = await RESULTS.get(ctx, id)
    waits = " It is not kept until you confirm its report." if new.is_draft else ""
    return Result((await _rows(ctx, [new]))[0], f"Corrected it to {new.title}.{waits}", outside=_SOURCE)


@part.tool(effect=Effect.STORE, silences=True, title="Remove lab result {id}", claims=CLAIMS, undo=RESULTS)
async def remove_result(ctx: Ctx, id: int) -> Result:
    """Remove one lab result."""
    old = await RESULTS.get(ctx, id)
    await RESULTS.delete(ctx, id)
    return Result({"id": id}, f"Removed {old.title}.", outside=_SOURCE)


@part.tool(effect=Effect.STORE, silences=True, title="Remove lab report {report}", claims=CLAIMS, undo=RESULTS)
async def remove_report(ctx: Ctx, report: int) -> Result:
    """Remove all the results of a lab report."""
    stored = await REPORTS.get(ctx, report)
    removed = await store.results_of(ctx, report)
    async with ctx.db.transaction():
        for each in removed:
            await RESULTS.delete(ctx, each.id)
    receipt = f"Removed {count(len(removed), 'result')} of {spoken_day(stored.day, ctx.today())}."
    return Result({"removed": len(removed)}, receipt)


@part.tool(effect=Effect.READ)
async def results(
    ctx: Ctx, test: Annotated[str, Field(description="Such as ferritin. Empty for the latest report.")] = ""
) -> Result:
    """Show the person's lab or blood test results, with the report's range and the change since the last."""
    everything = await RESULTS.select(ctx, "true ORDER BY day DESC, id")
    if not everything:
        return Result([], "No lab report has been read yet.")
    if test:
        named = set(ctx.named(test, {each.id: each.test for each in everything}, generic="level levels test result"))
        keys = {store.key_of(test), *(each.key for each in everything if each.id in named)}
        if not (chosen := [each for each in everything if each.key in keys]):
            raise NotFound(f"No report has a test called '{test}'.", "Without a test, this shows the latest report.")
    else:
        chosen = [each for each in everything if each.day == everything[0].day or each.is_draft]
    return Result(await _rows(ctx, chosen), outside=_SOURCE)


async def _rows(ctx: Ctx, chosen: list[LabResult]) -> list[dict[str, object]]:
    history = await History.load(ctx)
    return [
        {
            "id": each.id,
            "report": each.report,
            "day": each.day,
            "test": each.test,
            "value": each.value,
            "unit": each.unit,
            "range": each.range,
            "in_range": each.place,
            "change": history.comparison(ctx, each),
            "confirmed": each.is_confirmed,
        }
        for each in chosen
    ]
