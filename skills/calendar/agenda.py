"""Looking at events."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import AtHand, Effect, Result

from . import naming, store
from .days import FirstDay, LastDay, parse_span
from .editing import cancel
from .entry import DAY, When, instant
from .naming import EventName
from .planning import clashing
from .reminders import in_words
from .settings import Ctx, pack


@dataclass(frozen=True)
class Listed:
    id: str
    start: When
    end: When
    """Of an all-day event, its last day."""
    all_day: bool
    summary: str
    location: str


def _listed(ctx: Ctx, occurrence: store.Occurrence) -> Listed:
    entry = occurrence.entry
    start, end = (
        each.astimezone(ctx.zone) if isinstance(each, datetime) else each for each in (entry.start, entry.end)
    )
    return Listed(occurrence.id, start, end - DAY * entry.all_day, entry.all_day, entry.summary, entry.location)


@pack.tool(effect=Effect.READ, name="list", title="List events", shows=("start", "end"))
async def list_events(
    ctx: Ctx, start: FirstDay = "", end: LastDay = "", query: str = "", limit: Annotated[int, Field(ge=0)] = 0
) -> Result:
    """List the calendar's events on some days. Not for free time, or for reminders."""
    words = query.casefold().split()
    found = []
    for each in await store.between(ctx, *parse_span(ctx, start, end)):
        text = f"{each.entry.summary} {each.entry.location} {each.entry.notes}".casefold()
        if all(word in text for word in words):
            found.append(each)
    shown = found[: limit or None]
    return Result([_listed(ctx, each) for each in shown], outside=store.outside_among(shown))


@pack.tool(effect=Effect.READ, title="Show event {id}", shown_as={"id": "title"})
async def show(ctx: Ctx, id: EventName) -> Result:
    """Find one event, and show its time, place, notes and organiser. Not for a day's events."""
    found = await naming.find(ctx, id)
    series = found.series
    entry = found.entry
    details = {
        "id": found.id,
        "summary": entry.title,
        "when": entry.times(ctx.now(), ctx.zone),
        "cancelled": entry.cancelled or series.cancelled,
        "repeats": series.main.rule,
        "location": entry.location,
        "organizer": entry.organizer,
        "from": series.source,
        "reminder": series.remind and f"{in_words(series.remind)} before",
        "notes": entry.notes,
    }
    return Result({name: value for name, value in details.items() if value}, outside=store.outside_among([found]))


@pack.at_hand
async def due_soon(ctx: Ctx, until: datetime) -> list[AtHand]:
    return [
        AtHand(kind="event", id=each.id, time=each.entry.start, text=each.entry.title, outside=each.series.is_outside)
        for each in await store.between(ctx, ctx.now(), until)
    ]


@pack.view("Agenda", empty="Nothing in the next two weeks. Ask in Chat to add an event.", actions=[show, cancel])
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
