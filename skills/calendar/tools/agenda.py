"""Looking at events."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, Claim, Effect, Pack, Result, TaskList

from .. import meetings, naming, store
from ..days import FirstDay, LastDay, parse_span
from ..entry import DAY, When, local
from ..naming import EventName
from ..reminders import in_words
from ..settings import Ctx
from ..syncing import SYNC, calendar_of

part = Pack()


@dataclass(frozen=True)
class Listed:
    id: str
    start: When
    end: When
    """Of an all-day event, its last day."""
    all_day: bool
    summary: str
    location: str


@dataclass(frozen=True)
class ListedInvitation(Listed):
    your_answer: str


def _listed(ctx: Ctx, occurrence: store.Occurrence) -> Listed:
    entry = occurrence.entry
    start = entry.start if entry.all_day else local(entry.start, ctx.zone)
    end = entry.end - DAY if entry.all_day else local(entry.end, ctx.zone)
    listed = Listed(occurrence.id, start, end, entry.all_day, entry.summary, entry.location)
    return ListedInvitation(**vars(listed), your_answer=occurrence.note) if occurrence.note else listed


@part.tool(effect=Effect.READ, name="list", title="List events", shows=("start", "end"))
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


@part.tool(effect=Effect.READ, title="Show event {id}", shown_as={"id": "title"})
async def show(ctx: Ctx, id: EventName) -> Result:
    """Find one event, and show its time, place, notes and who is coming. Not for a day's events."""
    found = await naming.find(ctx, id)
    series = found.series
    entry = found.entry
    calendar = await calendar_of(ctx, series)
    details = {
        "id": found.id,
        "summary": entry.title,
        "when": entry.times(ctx.now(), ctx.zone),
        "cancelled": entry.cancelled or series.cancelled,
        "repeats": series.main.rule,
        "location": entry.location,
        "organizer": entry.organizer,
        "attendees": meetings.in_words(entry.attendees, series.me, with_names=series.is_outside),
        "calendar": calendar and calendar.name,
        "not_synced": await SYNC.why_not_synced(ctx, series.id),
        "from": series.source,
        "reminder": series.remind and f"{in_words(series.remind)} before",
        "notes": entry.notes,
    }
    return Result({name: value for name, value in details.items() if value}, outside=store.outside_among([found]))


@part.tool(
    effect=Effect.STORE, silences=False, title="Make a task for event {id}", claims=Claim.OTHER, undo="submitted"
)
async def task(ctx: Ctx, id: EventName, text: str = "", due: str = "") -> Result:
    """Add a to-do that belongs to an event, with a link to it. It is due on the event's day unless `due` is given."""
    event = await naming.find(ctx, id)
    if not (tasks := ctx.provider_of(TaskList)):
        raise BadInput("No pack for to-dos is on.", "See: pulse skills")
    source = "" if text else store.outside_among([event])
    ctx.mark_outside(source)
    day = local(event.entry.start, ctx.zone).date()
    link = store.EVENTS.ref(event.series.id)
    added = await tasks.add(text or f"Prepare for {event.entry.title}", due=due or day.isoformat(), link=link)
    return Result({"task": added.id, "text": added.text}, f"Added task {added.id}: {added.text}", source)
