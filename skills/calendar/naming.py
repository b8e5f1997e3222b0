"""Finding an event by its id or by its words."""

from __future__ import annotations

import re
from datetime import timedelta
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, NotFound

from . import store
from .entry import DAY, instant, local
from .settings import Ctx
from .store import Occurrence

EventName = Annotated[str, Field(description="Words from the event's title, or its id.")]
NAMED_WITHIN = timedelta(days=90)
_ID = re.compile(r"(?:event[ _-]?)?(\d+(?:@[\dT:-]+)?)", re.IGNORECASE)
_GENERIC_WORDS = "event appointment meeting calendar next 日程 预约"
_NEAR_DAYS = {0: "today tonight 今天", 1: "tomorrow 明天"}


async def find(ctx: Ctx, name: str) -> Occurrence:
    """Words name one occurrence, the soonest that fits, and never a whole series."""
    if id := _ID.fullmatch(name.strip()):
        return await store.find(ctx, id[1])
    start = instant(ctx.today(), ctx.zone)
    coming = {each.id: each for each in await store.between(ctx, start, start + NAMED_WITHIN)}
    ids = ctx.named(name, {id: each.entry.summary for id, each in coming.items()})
    ids = ids or ctx.named(name, {id: _words(ctx, each) for id, each in coming.items()}, generic=_GENERIC_WORDS)
    soonest: dict[int, Occurrence] = {}
    for event in (coming[id] for id in ids):
        soonest.setdefault(event.series.id, event)
    if not soonest:
        raise NotFound(f"There is no event '{name}'.", "List the calendar to see the ids.")
    if len(soonest) > 1:
        # No titles: somebody else may have written them, and an error carries no mark.
        choices = [f"{each.id} ({each.entry.times(ctx.now(), ctx.zone)})" for each in soonest.values()]
        raise BadInput(f"'{name}' fits the events {', '.join(choices[:8])}.", "Give the id of the one that is meant.")
    (event,) = soonest.values()
    return await store.find(ctx, event.id)


def _words(ctx: Ctx, event: Occurrence) -> str:
    start = local(event.entry.start, ctx.zone)
    days_away = (start.date() - ctx.today()) // DAY
    hour = f"{start.hour % 12 or 12}{'am' if start.hour < 12 else 'pm'}"
    return f"{event.entry.summary} {event.entry.location} {start:%A %H:%M} {hour} {_NEAR_DAYS.get(days_away, '')}"
