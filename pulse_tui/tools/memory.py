"""Saving and searching memory."""

from __future__ import annotations

from pulse_tui.actions.context import LiveContext
from pulse_tui.memory.facts import Draft, Facts, Standing
from pulse_tui.sdk import Effect, Pack, Result

pack = Pack()


@pack.tool(effect=Effect.READ, title="Search memory for {query}")
async def memory_search(ctx: LiveContext, query: str) -> Result:
    """Search what the person has told you and earlier conversations. Not for files or the web."""
    hits = await ctx.services.search.everything(query, 8)
    return Result([hit.text for hit in hits], outside="memory" if any(hit.outside for hit in hits) else "")


@pack.tool(effect=Effect.STORE, title="Remember: {text}")
async def memory_save(ctx: LiveContext, text: str) -> Result:
    """Save one lasting fact about the person. Not for tasks: use remind."""
    facts, draft = Facts(ctx.db), Draft(text, ctx.caller.origin, outside=bool(ctx.caller.outside))
    fact = await (facts.suggest(draft) if draft.outside else facts.save(draft))
    return Result({"id": fact.id, "status": fact.status}, "Saved" if fact.status is Standing.ACTIVE else "Suggested")
