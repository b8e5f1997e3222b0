"""Invitations, updates and cancellations that another pack hands over."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, replace

from pulse_tui.sdk import BadInput, Effect, Pack, parse_duration

from .. import reminders, store
from ..entry import NEVER, Entry, When, instant
from ..formats.reading import read
from ..series import Series, by_uid
from ..settings import Ctx
from . import exporting
from .planning import clashes

MOST_INVITED = 20
"""A stranger's attachment may add no more events than this."""

part = Pack()


@dataclass(frozen=True)
class Received:
    id: str
    change: str
    """added, moved, updated, cancelled or unchanged."""
    summary: str
    start: When
    when: str
    over: bool
    conflicts: list[str]


@part.tool(effect=Effect.STORE, silences=True, title="File an invitation from {sender}", outside_content=True)
async def receive(ctx: Ctx, invitation: str, sender: str, remind: str = "") -> dict[str, object]:
    """For other packs: file an invitation, update or cancellation given as iCalendar text. Use calendar_add instead."""
    reading = await asyncio.to_thread(read, invitation, "The invitation", ctx.zone)
    groups = by_uid(reading.entries)
    sender = sender.lower()
    events = []
    if len(groups) > MOST_INVITED:
        raise BadInput(f"It holds {len(groups)} events, and an invitation may hold {MOST_INVITED}.")
    for uid, entries in groups.items():
        async with ctx.db.transaction():
            old = await store.with_uid(ctx, uid)
            if old and not (sender and sender in (old.source, old.main.organizer)):
                reading.problems.append(f"Event {old.id} was left alone, since {sender} is not its organiser.")
                continue
            fresh = Series(source=sender or "an invitation", remind=parse_duration(remind) if remind else None)
            new = (old or fresh).revised(entries)
            new = new if new == old else await store.save(ctx, new)
        await reminders.align(ctx, new)
        events.append(await _received(ctx, old, new, entries))
    return {"events": events, "problems": [*reading.problems, *filter(None, [await exporting.keep_current(ctx)])]}


async def _received(ctx: Ctx, old: Series | None, new: Series, sent: list[Entry]) -> Received:
    now = ctx.now()
    zone = ctx.zone
    slot = None if any(each.replaces is None for each in sent) else sent[0].replaces
    before = (old.at(slot) if slot else old.main) if old else None
    entry = (new.at(slot) if slot else None) or new.main
    if entry.cancelled:
        change = "cancelled"
    elif before is None or before.cancelled:
        change = "added"
    else:
        change = "unchanged" if new == old else "moved" if before.start != entry.start else "updated"
    event = store.Occurrence(new, entry)
    shown = next(iter(Series((replace(entry, cancelled=False),)).upcoming(now, zone, 1)), entry)
    conflicts = [] if entry.cancelled else [each.entry.title for each in await clashes(ctx, event)]
    over = instant(shown.end, zone) < now
    when = "" if shown.start == NEVER else shown.times(now, zone)
    return Received(event.id, change, entry.title, shown.start, when, over, list(dict.fromkeys(conflicts)))
