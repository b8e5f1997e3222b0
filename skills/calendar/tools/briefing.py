"""The morning briefing and the Sunday review. They are put together from the cards, without a model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import Call, Card, CardLine, Claim, Effect, Intent, Pack, PulseError, Result, one_line, parse_when

from ..settings import Ctx

AGENDA = "Agenda"
BRIEFING = "calendar.briefing"
MOST_SHOWN = 5
"""Of a card's lines. The first card with events is shown whole."""
_WHOLE = (AGENDA, "Week ahead")

part = Pack()


@dataclass(frozen=True)
class Briefing:
    text: str
    items: list[CardLine]
    """In the order of their numbers. Only what can be opened or acted on has one."""


def briefing_of(ctx: Ctx, cards: list[Card], *, weekly: bool = False) -> Briefing:
    today = ctx.today()
    heading = f"{'Your week, on ' if weekly else ''}{today:%A} {today.day} {today:%B}"
    if not any(card.title in _WHOLE for card in cards):
        heading += ": nothing in the calendar"
    lines = [heading]
    items: list[CardLine] = []
    for card in cards:
        shown = card.lines if card.title in _WHOLE else card.lines[:MOST_SHOWN]
        lines += ["", card.title]
        for line in shown:
            number = ""
            if line.ref or line.id:
                items.append(line)
                number = f"{len(items)}. "
            lines.append(f"  {number}{one_line(str(line), 300)}")
        if len(card.lines) > len(shown):
            lines.append(f"  and {len(card.lines) - len(shown)} more")
    return Briefing("\n".join(lines), items)


@part.tool(effect=Effect.READ, title="Brief on today", shows=("week",))
async def brief(ctx: Ctx, week: bool = False) -> Result:
    """Today at a glance: agenda, reminders, tasks, mail, weather, approvals and news. With week, the week's review."""
    cards = await ctx.cards(weekly=week)
    marked = [card.title for card in cards if any(line.outside for line in card.lines)]
    source = "the calendar" if marked == [AGENDA] else "the briefing"
    return Result(briefing_of(ctx, cards, weekly=week).text, outside=source if marked else "")


@part.tool(effect=Effect.STORE, silences=False, title="Brief every day at {time}", claims=Claim.REMINDER)
async def brief_at(ctx: Ctx, time: Annotated[str, Field(description="Such as 8am.")]) -> Result:
    """Send the person that briefing every day at a time. It is free: use it rather than a scheduled task."""
    moment = parse_when(time, ctx.now(), ctx.zone).astimezone(ctx.zone)
    state = await ctx.patrols.switch(BRIEFING, True)
    if state.next_run and state.next_run.astimezone(ctx.zone).time() == moment.time():
        return Result({}, f"The briefing comes every day at {moment:%H:%M}.")
    cron = f"{moment.minute} {moment.hour} * * *"
    receipt = await ctx.submit(Call("pulse_set", {"setting": f"patrols.{BRIEFING}.cron", "value": cron}))
    if receipt.status != "pending":
        hint = f"Set patrols.{BRIEFING}.cron to '{cron}' in the configuration."
        raise PulseError(f"The briefing is on, but its time was not changed. {receipt.summary}", hint)
    return Result({}, f"The daily briefing is on. Moving it to {moment:%H:%M} waits for approval {receipt.id}.")


@brief_at.inspect
async def _scheduling(ctx: Ctx) -> Intent:
    return Intent(schedules=True)
