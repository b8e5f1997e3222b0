"""A brief on a company and its interviews, which the research pack writes."""

from __future__ import annotations

from pulse_tui.sdk import BadInput, Claim, Effect, Pack, Research, Result, one_line

from ..settings import Ctx
from ..store import POSTINGS

part = Pack()


@part.tool(
    effect=Effect.FETCH,
    title="Write an interview brief for posting {id}",
    outside_content=True,
    time_limit="2h",
    claims=Claim.FILE,
    shows=(),
    resumes=True,
    undo="submitted",
)
async def brief(ctx: Ctx, id: int, again: bool = False) -> Result:
    """Research a posting's company and its interviews on the web, and write a brief to prepare with."""
    posting = await POSTINGS.get(ctx, id)
    if posting.brief and not again and (ctx.workspace / posting.brief).is_file():
        receipt = f"The brief for {posting.name} is already in {posting.brief}."
        return Result({"path": posting.brief}, receipt, hint="--again writes a new one.")
    if not (research := ctx.provider_of(Research)):
        raise BadInput("A brief needs the research pack, which is off.", "Run: pulse skills enable research")
    if not posting.company.strip():
        raise BadInput(f"Posting {id} names no company.", "Ask for research on it in a chat instead.")
    # Only what the posting itself says goes into a search: nothing of the person's does.
    ctx.mark_outside(posting.source)
    company = one_line(posting.company, 80)
    role = one_line(posting.title, 80)
    searches = {
        "The company": f"{company} company products customers",
        "Recent news": f"{company} news {ctx.now().year}",
        "Its interviews": f"{company} {role} interview process questions",
    }
    question = f"{company}: what does it do, what is new there, and how does it interview a {role}?"
    if not (report := await research.report(question, searches=searches)):
        receipt = f"No brief yet for {posting.name}: its research waits for approval."
        return Result(None, receipt, without_effect=True)
    await ctx.db.update("job_postings", id, brief=report.path)
    return Result(report, f"Wrote the brief for {posting.name}: {report.path}")
