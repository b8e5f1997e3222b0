"""The pack's views in the Desk, and its card about the day."""

from __future__ import annotations

from datetime import date, datetime, tzinfo

from pulse_tui.sdk import AtHand, CardLine, Pack, ViewAction

from . import store
from .entry import DAY, Entry, instant
from .settings import Ctx
from .tools.agenda import show, task
from .tools.briefing import AGENDA
from .tools.editing import add, cancel, move
from .tools.planning import clashing

part = Pack()


@part.at_hand
async def due_soon(ctx: Ctx, until: datetime) -> list[AtHand]:
    return [
        AtHand(kind="event", id=each.id, time=each.entry.start, text=each.entry.title, outside=each.series.is_outside)
        for each in await store.between(ctx, ctx.now(), until)
    ]


@part.view(
    "Agenda",
    empty="Nothing in the next two weeks. a adds an event, or ask in Chat.",
    actions=[
        show,
        cancel,
        ViewAction(add, "a", on_row=False),
        ViewAction(move, "m"),
        ViewAction(task, "t", "make a task", asks=("text", "due")),
    ],
)
async def coming(ctx: Ctx) -> list[dict[str, str]]:
    now = ctx.now()
    events = await store.between(ctx, now, instant(now.astimezone(ctx.zone).date() + 15 * DAY, ctx.zone))
    in_conflict = clashing(events, ctx.zone)
    return [
        {
            "id": each.id,
            "when": each.entry.times(now, ctx.zone),
            **({"note": "conflict" if each.id in in_conflict else ""} if in_conflict else {}),
            "event": " · ".join(filter(None, (each.entry.title, each.entry.location))),
        }
        for each in events
    ]


@part.card(AGENDA, order=10)
async def today(ctx: Ctx) -> list[CardLine]:
    day = ctx.now().astimezone(ctx.zone).date()
    events = await store.between(ctx, instant(day, ctx.zone), instant(day + DAY, ctx.zone))
    in_conflict = clashing(events, ctx.zone)
    lines = []
    for each in events:
        what = ", ".join(filter(None, (each.entry.title, each.entry.location)))
        note = " (conflict)" if each.id in in_conflict else ""
        text = f"{_hours(each.entry, day, ctx.zone):11}  {what}{note}"
        lines.append(CardLine(text, store.EVENTS.ref(each.series.id), each.series.is_outside))
    return lines


def _hours(entry: Entry, today: date, zone: tzinfo) -> str:
    first, last = (instant(each, zone).astimezone(zone) for each in (entry.start, entry.end))
    begins = first.date() == today
    ends = last.date() == today
    if entry.all_day or not (begins or ends):
        return "all day"
    if begins and ends:
        return f"{first:%H:%M}–{last:%H:%M}" if entry.length else f"{first:%H:%M}"
    return f"from {first:%H:%M}" if begins else f"until {last:%H:%M}"
