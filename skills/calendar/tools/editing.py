"""Adding, moving and cancelling events. None of it tells anybody else."""

from __future__ import annotations

import os
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from pulse_tui.sdk import BadInput, Claim, Effect, Intent, Pack, Result, Timing, one_line, parse_duration

from .. import naming, reminders, rules, store
from ..days import parse_day, parse_end, parse_start
from ..entry import LONGEST_LINE, Entry, When, instant, later
from ..formats.reading import check_reach
from ..moving import series_moved
from ..naming import EventName
from ..series import Series
from ..settings import Ctx
from ..store import EVENTS, Occurrence
from . import exporting
from .planning import clashes

Start = Annotated[str, Field(description="The day and time in the person's own words, with any repeat.")]
End = Annotated[str, Field(description="A length such as 45m, the time it ends, or an all-day event's last day.")]
Repeat = Annotated[str, Field(description="daily, weekdays, monthly, 'every other Tuesday' and so on, or an RRULE.")]
Remind = Annotated[str, Field(description="How long before to remind, such as 30m; or 'off'.")]
_WHEN = {"start": "when"}
"""Asked for a start, a small model works a date out, wrongly. Asked when, it gives the person's words."""

part = Pack()


@part.tool(
    effect=Effect.STORE,
    silences=False,
    title="Add the event {summary}",
    claims=Claim.CALENDAR,
    undo=EVENTS,
    shows=("end",),
    shown_as=_WHEN | {"end": "duration"},
)
async def add(
    ctx: Ctx,
    summary: str,
    start: Start,
    end: End = "",
    all_day: bool = False,
    location: str = "",
    notes: str = "",
    repeat: Repeat = "",
    until: Annotated[str, Field(description="The last day on which it repeats.")] = "",
    remind: Remind = "",
    key: SkipJsonSchema[str] = "",
    source: SkipJsonSchema[str] = "",
) -> Result:
    """Put a new event in the calendar. It invites nobody. Not for a reminder, or for an event that is there."""
    if not summary.strip():
        raise BadInput("The event has no summary.")
    uid = f"{key or os.urandom(16).hex()}@pulse-tui"
    # Another pack names its event with a key, so that it can repeat the call after a crash.
    if known := await store.with_uid(ctx, uid):
        return await _told(ctx, Occurrence(known, known.main), "Added")
    first, timing = parse_start(ctx, start, all_day=all_day)
    repeat = _one_repeat(ctx, timing, first, repeat)
    if until and not repeat:
        raise BadInput("`until` is for an event that repeats.", "Add repeat, or give its end.")
    last = parse_end(ctx, first, end, ctx.settings.length)
    entry = Entry(uid=uid, summary=one_line(summary, LONGEST_LINE), start=first, end=last, stamp=_now(ctx))
    entry = replace(entry, location=one_line(location, LONGEST_LINE), notes=notes.strip(), busy=not entry.all_day)
    if repeat:
        rule = rules.from_words(repeat, first, parse_day(ctx, until) if until else None, ctx.zone)
        first = rules.first_from(first, rule)
        entry = replace(entry, rule=rule, start=first, end=later(first, entry.length))
    check_reach(entry)
    if ctx.by_model and (twin := await _twin(ctx, entry)):
        found = await _told(ctx, twin, "Already there:")
        return replace(found, value=found.value | {"already_there": True})
    series = await store.save(ctx, Series((entry,), source=source, remind=_lead(remind), marked=bool(ctx.outside)))
    return await _told(ctx, Occurrence(series, entry), "Added", just_written=True)


async def _twin(ctx: Ctx, entry: Entry) -> Occurrence | None:
    """A model that repeats itself rarely does so to the letter."""
    start = instant(entry.start, ctx.zone)
    alike = {
        each.id: each
        for each in await store.between(ctx, start, start + timedelta(minutes=1))
        if each.entry.start == entry.start and each.series.main.rule == entry.rule
    }
    ids = ctx.named(entry.summary, {id: each.entry.summary for id, each in alike.items()})
    return alike[ids[0]] if ids else None


@part.tool(
    effect=Effect.STORE,
    silences=True,
    title="Move event {id} to {start}",
    claims=Claim.CALENDAR,
    undo=EVENTS,
    shows=(),
    shown_as=_WHEN,
)
async def move(ctx: Ctx, id: EventName, start: Start, end: End = "", repeat: Repeat = "") -> Result:
    """Move a calendar event to a new time; it keeps its length. Not for reminders."""
    event = await _editable(ctx, id)
    series = event.series
    old = event.entry
    first, timing = parse_start(ctx, start, moving=old.start)
    repeat = _one_repeat(ctx, timing, first, repeat)
    if series.cancelled or old.cancelled:
        raise BadInput(f"Event {id} is cancelled.", "Restore it first.")
    if repeat and old.replaces is not None:
        raise BadInput("One occurrence cannot repeat.", f"Move the whole series, which is event {series.id}.")
    same_form = isinstance(first, datetime) != old.all_day
    entry = replace(old, start=first, end=parse_end(ctx, first, end, old.length if same_form else ctx.settings.length))
    if not same_form:
        entry = replace(entry, busy=True)
    if old.replaces is None and (repeat or series.repeats):
        series, entry = series_moved(series, entry, repeat, ctx.zone)
    return await _changed(ctx, series, entry, "Moved")


@move.inspect
async def _moving(ctx: Ctx, id: str, start: str) -> Intent:
    return _about(ctx, "Move", await _editable(ctx, id), f", to {start}")


@part.tool(effect=Effect.STORE, silences=True, title="Change event {id}", claims=Claim.CALENDAR, undo=EVENTS)
async def edit(
    ctx: Ctx,
    id: EventName,
    summary: str = "",
    location: str | None = None,
    notes: str | None = None,
    remind: Remind = "",
) -> Result:
    """Change an event's summary, location, notes or reminder. Not for its time: use calendar_move."""
    event = await _editable(ctx, id)
    entry = replace(
        event.entry,
        summary=one_line(summary, LONGEST_LINE) or event.entry.summary,
        location=event.entry.location if location is None else one_line(location, LONGEST_LINE),
        notes=event.entry.notes if notes is None else notes.strip(),
    )
    series = replace(event.series, remind=_lead(remind)) if remind else event.series
    if ctx.outside and entry != event.entry:
        series = replace(series, marked=True)
    return await _changed(ctx, series, entry, "Changed")


@edit.inspect
async def _editing(ctx: Ctx, id: str, summary: str, location: str | None, notes: str | None, remind: str) -> Intent:
    """Filling in what was empty takes nothing away."""
    event = await _editable(ctx, id)
    entry = event.entry
    texts = [(entry.summary, summary or None), (entry.location, location), (entry.notes, notes)]
    lost = [old for old, new in texts if old and new is not None and new != old]
    if remind and event.series.remind and _lead(remind) != event.series.remind:
        lost.append(f"the reminder {reminders.in_words(event.series.remind)} before")
    preview = "\n".join(f"-{each}" for each in lost)
    return replace(_about(ctx, "Change", event), preview=preview, silences=bool(lost), revision_keys=())


@part.tool(effect=Effect.STORE, silences=True, title="Cancel event {id}", claims=Claim.CALENDAR, undo=EVENTS)
async def cancel(ctx: Ctx, id: EventName) -> Result:
    """Cancel a calendar event. It tells nobody else. Not for reminders."""
    event = await _editable(ctx, id)
    return await _changed(ctx, event.series, replace(event.entry, cancelled=True), "Cancelled")


@cancel.inspect
async def _cancelling(ctx: Ctx, id: str) -> Intent:
    return _about(ctx, "Cancel", await _editable(ctx, id))


@part.tool(effect=Effect.STORE, silences=False, title="Restore event {id}", claims=Claim.CALENDAR, undo=EVENTS)
async def restore(ctx: Ctx, id: str) -> Result:
    """Bring back what was cancelled, by the id that it had. Not for undoing a move."""
    event = await _editable(ctx, id)
    if event.series.main.cancelled and event.series.main.replaces is None and event.entry.replaces is not None:
        raise BadInput("Its whole series is cancelled.", f"Restore event {event.series.id}.")
    return await _changed(ctx, event.series, replace(event.entry, cancelled=False), "Restored")


def _one_repeat(ctx: Ctx, timing: Timing, first: When, repeat: str) -> str:
    """It is said with the start, or given apart. A model may do both."""
    said = rules.of_timing(timing, ctx.zone)
    if said and repeat:
        given = rules.parts_of(rules.from_words(repeat, first, None, ctx.zone))
        stated = rules.parts_of(said)
        if "BYDAY" in given and stated["FREQ"] == "WEEKLY":
            stated.setdefault("BYDAY", ("MO", "TU", "WE", "TH", "FR", "SA", "SU")[first.weekday()])
        is_same_interval = all(given.get(name) == stated.get(name) for name in ("FREQ", "INTERVAL"))
        if not is_same_interval or given.get("BYDAY", stated.get("BYDAY")) != stated.get("BYDAY") or "COUNT" in given:
            raise BadInput(f"The start has a repeat already, and '{repeat}' is another.", "Leave out repeat.")
    return said or repeat


async def _editable(ctx: Ctx, id: str) -> Occurrence:
    event = await naming.find(ctx, id)
    if event.series.subscription:
        raise BadInput(f"Event {id} belongs to a subscription.", "Change it in the calendar that it comes from.")
    return event


def _about(ctx: Ctx, verb: str, event: Occurrence, rest: str = "") -> Intent:
    """Words may name another event by the time that the person approves. The destination then differs."""
    when = event.entry.times(ctx.now(), ctx.zone) + (", and its repeats" if event.entry.rule else "")
    title = f"{verb} event {event.id}: {event.entry.title}, {when}{rest}"
    return Intent(title=title, destinations=(f"event {event.id}",), revision_keys=(f"time of {event.id}",))


def _now(ctx: Ctx) -> datetime:
    return ctx.now().astimezone(UTC).replace(microsecond=0)


def _lead(remind: str) -> timedelta | None:
    return None if remind.strip().lower() in ("", "off", "none", "no") else parse_duration(remind)


async def _changed(ctx: Ctx, series: Series, entry: Entry, verb: str) -> Result:
    if entry.onward:
        series = series.parted(entry)
        entry = replace(entry, onward=False)
    check_reach(entry)
    # Only an organiser counts the sequence up. Doing so here would hide their next update.
    entry = replace(entry, stamp=_now(ctx), sequence=entry.sequence + (not entry.organizer))
    return await _told(ctx, Occurrence(await store.save(ctx, series.with_entry(entry)), entry), verb)


async def _told(ctx: Ctx, event: Occurrence, verb: str, *, just_written: bool = False) -> Result:
    """Text that the caller has just written brings it nothing new from outside."""
    entry = event.entry
    now = ctx.now()
    others = [] if entry.cancelled else await clashes(ctx, event)
    conflicts = [f"{each.entry.title} ({each.entry.times(now, ctx.zone)})" for each in others[:3]]
    reminder = await reminders.align(ctx, event.series)
    if event.series.remind and not (reminder or entry.cancelled):
        reminder = "It is too late for its reminder."
    elif event.series.remind and entry.rule and not entry.cancelled:
        reminder = f"{reminder} {await reminders.keep_coming(ctx)}".strip()
    when = entry.times(now, ctx.zone) + (", and its repeats" if entry.rule else "")
    sentences = [
        f"{verb} event {event.id}: {entry.title}, {when}.",
        f"It overlaps {', '.join(conflicts)}." if conflicts else "",
        reminder,
        await exporting.keep_current(ctx),
    ]
    note = " ".join(filter(None, sentences))
    value = {"id": event.id, "summary": entry.summary, "when": when, "conflicts": conflicts, "note": note}
    return Result(value, note, outside=store.outside_among(others if just_written else [event, *others]))
