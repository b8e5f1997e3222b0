"""The diary, as a model or an MCP client reads it."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.registry import Skill
from pulse_tui.conversations.transcript import Transcript
from pulse_tui.core.text import excerpt
from pulse_tui.diary.cards import Card
from pulse_tui.diary.patterns import Quote
from pulse_tui.sdk import Claim, Effect, Pack, Result
from pulse_tui.timing.periods import window as between
from pulse_tui.tools.withholding import Withheld

pack = Pack()
skill = Skill.built_in(
    "diary",
    pack,
    "A day is a date, 'today' or 'yesterday'.",
)


@pack.tool(effect=Effect.READ, title="Read a day's card")
async def card(ctx: LiveContext, day: str = "today") -> Result:
    """One day's projects, tools, hours and story. Not for the words that were said: use diary_window."""
    diary = ctx.services.diary.days
    found = (await Withheld.of(ctx)).from_card(await diary.card(diary.day_named(day)))
    return _marked_if(await _holds_outside_text(ctx, found), found)


async def _holds_outside_text(ctx: LiveContext, card: Card) -> bool:
    """The names come from imported files, and a story retells the day's turns. The rest is counts."""
    if card.projects or card.branches or card.tools:
        return True
    retold = await ctx.services.diary.days.retold(card.day) if card.story else []
    return await Transcript(ctx.db).any_outside(retold)


def _marked_if(outside: bool, value: object) -> Result:
    return Result(value, outside="the diary" if outside else "")


@pack.tool(effect=Effect.READ, title="Review recent days")
async def review(ctx: LiveContext, day: str = "today", days: Annotated[int, Field(ge=1, le=31)] = 1) -> Result:
    """Cards up to a day, with changed memories, the inbox and pattern candidates. Not for one card alone."""
    diary = ctx.services.diary
    found = await diary.review(diary.days.day_named(day), days)
    withheld = await Withheld.of(ctx)
    cards = [withheld.from_card(each) for each in found.cards]
    patterns = [] if withheld.reflective else found.patterns
    value = vars(found) | {"cards": cards, "patterns": patterns}
    outside = bool(patterns) or any([await _holds_outside_text(ctx, each) for each in cards])
    for name in ("learned", "closed", "inbox"):
        facts = [each for each in getattr(found, name) if not await withheld.fact(each)]
        value[name] = [{"id": each.id, "text": each.text} for each in facts]
        outside = outside or any(each.outside for each in facts)
    return _marked_if(outside, value)


@pack.tool(effect=Effect.READ, title="Read turns since {since}")
async def window(
    ctx: LiveContext, since: str, until: str = "", query: str = "", limit: Annotated[int, Field(ge=1, le=200)] = 40
) -> Result:
    """The turns of a time window: the latest or, with a query, the best matches. Not for facts: use memory_search."""
    within = between(ctx.now(), ctx.zone, since, until)
    withheld = await Withheld.of(ctx)
    if query:
        hits = (await ctx.services.memory.search.find(query, limit, within=within)).hits
        turns = [
            (hit.id, hit.time, hit.source, hit.text) for hit in await withheld.passed(hits, query) if hit.kind == "turn"
        ]
    else:
        entries = await Transcript(ctx.db).between(within.start, within.end, limit)
        turns = [
            (each.id, each.time, each.speaker or each.role, each.text) for each in entries if not withheld.turn(each)
        ]
    rows = [
        {"turn": turn, "time": time.astimezone(ctx.zone), "by": by, "text": excerpt(text, 500)}
        for turn, time, by, text in turns
    ]
    return _marked_if(await Transcript(ctx.db).any_outside([turn for turn, *_ in turns]), rows)


@pack.tool(effect=Effect.STORE, silences=False, title="Propose a pattern: {text}", claims=Claim.OTHER)
async def propose_pattern(
    ctx: LiveContext, text: str, evidence: list[Quote], against: list[Quote] | None = None
) -> Result:
    """Put a recurring pattern to the person as a hypothesis. It needs three exact quotations from their turns, on
    two or more days. Not for facts that they stated: use memory_save."""
    found = await ctx.services.diary.patterns.propose(text, evidence, against or [], ctx.caller.origin)
    return Result(
        {"id": found.id, "status": found.status}, f"Pattern {found.id} ({found.status}); only you can confirm it"
    )
