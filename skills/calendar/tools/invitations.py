"""Invitations, updates, cancellations and answers that another pack hands over."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, replace

from pulse_tui.sdk import BadInput, Effect, Pack, PulseError, parse_duration

from .. import meetings, reminders, store
from ..entry import ANSWERS, NEVER, Entry, When, instant
from ..formats import imip
from ..formats.reading import read
from ..series import Series, by_uid
from ..settings import Ctx
from ..syncing import SYNC, calendar_of, is_scheduled_by_server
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
        message = f"It holds {len(groups)} events, and an invitation may hold {MOST_INVITED}."
        raise BadInput(message, "If you want them, save it and run: pulse calendar import FILE")
    own = await meetings.own_addresses(ctx)
    fresh = Series(source=sender or "an invitation", remind=parse_duration(remind) if remind else None)
    for uid, entries in groups.items():
        old = await store.with_uid(ctx, uid)
        if old and old.is_own_meeting:
            continue  # a copy of the person's own invitation
        if old and not (sender and sender in (old.source, old.main.organizer)):
            reading.problems.append(f"Event {old.id} was left alone, since {sender} is not its organiser.")
            continue
        try:
            new = await _revise(ctx, uid, replace(fresh, me=meetings.me_in(entries, own)), entries)
        except PulseError as error:
            reading.problems.append(f"The calendar was not changed: {error}")
            continue
        reading.problems += filter(None, [await SYNC.deliver(ctx, new.id)])
        await reminders.align(ctx, new)
        events.append(await _received(ctx, old, new, entries))
    replies = await asyncio.to_thread(imip.answers_in, invitation, ctx.zone)
    answers = [await _note_answer(ctx, each, sender) for each in replies[:MOST_INVITED]]
    problems = [*reading.problems, *filter(None, [await exporting.keep_current(ctx)])]
    return {"events": events, "problems": problems, "answers": list(filter(None, answers))}


async def _revise(ctx: Ctx, uid: str, fresh: Series, entries: list[Entry]) -> Series:
    """A server that schedules has had the same message, so its version is fetched and nothing is written."""
    old = await store.with_uid(ctx, uid)
    if old and await is_scheduled_by_server(ctx, old):
        await SYNC.refresh(ctx, old.id)
        return await store.with_uid(ctx, uid) or old.with_entry(replace(old.main, cancelled=True))
    async with ctx.db.transaction():
        old = await store.with_uid(ctx, uid)
        new = (old or fresh).revised([_with_own_answer(each, old) for each in entries])
        return new if new == old else await store.save(ctx, replace(new, me=new.me or fresh.me))


def _with_own_answer(entry: Entry, old: Series | None) -> Entry:
    """It stands until the organiser counts the sequence up."""
    same = (each for each in old.entries if each.replaces == entry.replaces) if old else ()
    known = next((each for each in same if each.sequence == entry.sequence and each.start == entry.start), None)
    answer = old.own_answer(known) if old and known else ""
    return entry.with_answer(old.me, answer) if old and answer else entry


async def _note_answer(ctx: Ctx, answer: imip.Answer, sender: str) -> str:
    """Only an attendee's own mail can answer for them. Returns what to tell the person."""
    async with ctx.db.transaction():
        series = await store.with_uid(ctx, answer.entry.uid)
        if series is None or sender not in meetings.guests(series):
            return ""
        entry = series.at(answer.entry.replaces) if answer.entry.replaces else series.main
        if entry is None or answer.entry.sequence < entry.sequence:
            return ""
        if answer.is_proposal:
            when = answer.entry.times(ctx.now(), ctx.zone)
            return f"{sender} proposes {when} for {entry.title}. To agree, move event {series.id_of(entry)}."
        if not (said := answer.entry.answer_of(sender)):
            return ""
        calendar = await calendar_of(ctx, series)
        if not (calendar and (calendar.schedules or calendar.read_only)):
            await store.save(ctx, series.with_entry(entry.with_answer(sender, said)))
    await SYNC.deliver(ctx, series.id)
    return f"{sender} answered {entry.title}: {ANSWERS[said]}."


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
