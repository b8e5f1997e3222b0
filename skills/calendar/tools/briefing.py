"""The morning briefing. It is put together from the packs' cards, without a model."""

from __future__ import annotations

from pulse_tui.sdk import Card, Effect, Pack, Result, one_line

from ..settings import Ctx

AGENDA = "Agenda"
MOST_SHOWN = 5
"""Of a card's lines. The agenda is shown whole."""

part = Pack()


def briefing_text(ctx: Ctx, cards: list[Card]) -> str:
    today = ctx.now().astimezone(ctx.zone)
    heading = f"{today:%A} {today.day} {today:%B}"
    if not any(card.title == AGENDA for card in cards):
        heading += ": nothing in the calendar"
    return "\n\n".join([heading, *map(_section, cards)])


def _section(card: Card) -> str:
    if card.title == AGENDA:
        return "\n  ".join([card.title, *(line.text for line in card.lines)])
    lines = [one_line(line.text, 300) for line in card.lines[:MOST_SHOWN]]
    if len(card.lines) > MOST_SHOWN:
        lines.append(f"and {len(card.lines) - MOST_SHOWN} more")
    return "\n  ".join([card.title, *lines])


@part.tool(effect=Effect.READ, title="Brief on today")
async def brief(ctx: Ctx) -> Result:
    """Today at a glance: agenda, mail, approvals and news. The patrol calendar.briefing sends it each morning."""
    cards = await ctx.cards()
    marked = [card.title for card in cards if any(line.outside for line in card.lines)]
    source = "the calendar" if marked == [AGENDA] else "the briefing"
    return Result(briefing_text(ctx, cards), outside=source if marked else "")
