"""The pack's one tool. Python takes the steps, so that a small model cannot lose its way."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count as count_up
from pathlib import Path
from typing import Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from pulse_tui.sdk import (
    BadInput,
    Call,
    Claim,
    Effect,
    Pack,
    PulseError,
    Receipt,
    Result,
    WrittenReport,
    count,
    one_line,
    words_in,
)

from .gathering import gather, make_plan
from .render import as_markdown
from .settings import MOST_PAGES, Ctx
from .store import Study, is_open
from .writing import Report, Writer

LONGEST_QUESTION = 1000
LONGEST_NAME = 60
MOST_TOLD = 5

part = Pack()


@part.tool(
    effect=Effect.FETCH,
    title="Research: {question}",
    outside_content=True,
    time_limit="2h",
    claims=Claim.FILE,
    shows=(),
    resumes=True,
    undo="submitted",
)
async def report(
    ctx: Ctx,
    question: Annotated[str, Field(max_length=LONGEST_QUESTION)],
    pages: Annotated[int | None, Field(ge=1, le=MOST_PAGES, description="How many pages to read.")] = None,
    searches: SkipJsonSchema[dict[str, str] | None] = None,
) -> Result:
    """Look into a question on the web and write a report with sources. It searches, reads and writes the file by
    itself. Not for one quick fact: use web_search."""
    if not question.strip():
        raise BadInput("The question is empty.", "Say what to look into.")
    if not ctx.has_model:
        raise BadInput("Research needs a model.", "Open the dashboard, and type /setup.")
    if not ctx.can_search:
        raise BadInput("Research needs web search, which is off.", "Open the dashboard, and type /start.")
    study = await Study.open(ctx, " ".join(question.split()))
    if not (draft := await study.recall("draft")):
        plan = await make_plan(study, searches or {}, pages or ctx.settings.pages)
        gathered = await gather(study, plan, pages or ctx.settings.pages)
        if gathered.waiting:
            return _waiting(gathered.waiting)
        if not gathered.sources:
            await study.close()
            reasons = " ".join(f"{what}: {why}" for what, why in list(gathered.gaps.items())[:3])
            raise PulseError(
                f"No page could be read, so no report was written. {reasons}", "Ask in other words, or try again later."
            )
        draft = _draft(ctx, await Writer(study, plan, gathered).report())
        await study.keep("draft", draft)
    return await _save(study, draft["text"], WrittenReport(**draft["outline"]))


def _draft(ctx: Ctx, report: Report) -> dict[str, object]:
    """It is kept, so that an approval of the write is for the very text that is then reported."""
    told = [each.text for each in report.answer or report.statements if not each.faults][:MOST_TOLD]
    outline = WrittenReport(
        path=_free_path(ctx, report.title), findings=told, pages=len(report.readings), unverified=report.marked
    )
    return {"text": as_markdown(report, ctx.today()), "outline": vars(outline)}


def _free_path(ctx: Ctx, title: str) -> str:
    """An earlier report is never overwritten."""
    name = "-".join(words_in(title.lower()))[:LONGEST_NAME].strip("-") or "report"
    names = (f"{name}.md" if number == 1 else f"{name}-{number}.md" for number in count_up(1))
    paths = (Path(ctx.settings.folder, each) for each in names)
    return str(next(path for path in paths if not (ctx.workspace / path).exists()))


async def _save(study: Study, text: str, outline: WrittenReport) -> Result:
    study.ctx.mark_outside("a research")  # the draft may be from an earlier call, which read the pages
    receipt = await study.submit(Call("write_file", {"path": outline.path, "content": text}), "write")
    if is_open(receipt):
        return _waiting([receipt])
    await study.close()
    if receipt.status != "done":
        raise PulseError(
            f"The report was not saved as {outline.path}. {receipt.summary}",
            "Check packs.research.folder and your rules, and ask again.",
        )
    marks = f" {count(outline.unverified, 'passage')} marked as unverified." if outline.unverified else ""
    return Result(outline, f"Wrote the report {outline.path} from {count(outline.pages, 'page')}.{marks}")


def _waiting(receipts: Sequence[Receipt]) -> Result:
    first = one_line(receipts[0].summary, 120)
    more = f", and {len(receipts) - 1} more" if receipts[1:] else ""
    return Result(
        None,
        f"No report yet. It waits for approval {receipts[0].id} ({first}){more}.",
        hint="In a chat it then goes on by itself; elsewhere, ask the same again.",
        without_effect=True,
    )
