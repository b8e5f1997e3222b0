"""Adding, moving and cancelling events. A change that reaches attendees is a send."""

from __future__ import annotations

import os
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from pulse_tui.sdk import BadInput, Claim, Effect, Intent, Pack, Result, Timing, one_line, parse_duration

from .. import meetings, naming, reminders, rules, store
from ..changing import Change, carry_out, refuse_if_not_theirs, shown, told, when_in_words
from ..days import parse_day, parse_end, parse_start
from ..entry import LONGEST_LINE, UNANSWERED, Entry, When, instant, later
from ..formats.reading import check_reach
from ..formats.zones import named, portable
from ..moving import series_moved
from ..naming import EventName
from ..series import Series
from ..settings import Ctx
from ..store import EVENTS, Occurrence
from ..syncing import COMMANDS, SYNC, chosen_calendar

Start = Annotated[str, Field(description="The day and time in the person's own words, with any repeat.")]
End = Annotated[str, Field(description="A length such as 45m, the time it ends, or an all-day event's last day.")]
Repeat = Annotated[str, Field(description="daily, weekdays, monthly, 'every other Tuesday' and so on, or an RRULE.")]
Remind = Annotated[str, Field(description="How long before to remind, such as 30m; or 'off'.")]
CalendarName = Annotated[str, Field(description="A synced calendar's name.")]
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
    calendar: CalendarName = "",
    key: SkipJsonSchema[str] = "",
    source: SkipJsonSchema[str] = "",
    zones: SkipJsonSchema[str] = "",
) -> Result:
    """Put a new event in the calendar. It invites nobody. Not for a reminder, or for an event that is there."""
    # Another pack names its event with a key, so that it can repeat the call after a crash.
    if key and (known := await store.with_uid(ctx, f"{key}@pulse-tui")):
        return await told(ctx, Occurrence(known, known.main), "Added", [await SYNC.standing(ctx, known.id)])
    entry = new_entry(ctx, summary, start, end, all_day=all_day, repeat=repeat, until=until, key=key)
    entry = _in_zones(replace(entry, location=one_line(location, LONGEST_LINE), notes=notes.strip()), zones)
    if ctx.by_model and (twin := await twin_of(ctx, entry)):
        found = await told(ctx, twin, "Already there:", [await SYNC.standing(ctx, twin.series.id)])
        return replace(found, value=found.value | {"already_there": True})
    await COMMANDS.prepare(ctx)
    home = await chosen_calendar(ctx, calendar)
    series = Series((entry,), source=source, remind=lead_in(remind), marked=bool(ctx.outside))
    series = replace(series, calendar=home.id if home else 0)
    return await carry_out(ctx, Change(None, series, entry), "Added", just_written=True)


def new_entry(
    ctx: Ctx,
    summary: str,
    start: str,
    end: str,
    *,
    all_day: bool = False,
    repeat: str = "",
    until: str = "",
    key: str = "",
) -> Entry:
    if not summary.strip():
        raise BadInput("The event has no summary.", "Say what it is, such as Dentist.")
    first, timing = parse_start(ctx, start, all_day=all_day)
    repeat = _one_repeat(ctx, timing, first, repeat)
    if until and not repeat:
        raise BadInput("`until` is for an event that repeats.", "Add repeat, or give its end.")
    entry = Entry(
        uid=f"{key or os.urandom(16).hex()}@pulse-tui",
        summary=one_line(summary, LONGEST_LINE),
        start=first,
        end=parse_end(ctx, first, end, ctx.settings.length),
        busy=isinstance(first, datetime),
        stamp=meetings.stamp(ctx),
    )
    if repeat:
        rule = rules.from_words(repeat, first, parse_day(ctx, until) if until else None, ctx.zone)
        first = rules.first_from(first, rule)
        entry = replace(entry, rule=rule, start=first, end=later(first, entry.length))
    check_reach(entry)
    return entry


def _in_zones(entry: Entry, zones: str) -> Entry:
    """The same instants. `zones` names the start's zone and then, if it is another, the end's."""
    if not (zones.split() and isinstance(entry.start, datetime) and isinstance(entry.end, datetime)):
        return entry
    found = [named(name) for name in zones.split()]
    if None in found:
        raise BadInput(f"'{one_line(zones, 80)}' is not a time zone.", "Write it like Europe/Lisbon.")
    start = portable(entry.start.astimezone(found[0]))
    end = portable(entry.end.astimezone(found[-1]))
    return replace(entry, start=start, end=end)


async def twin_of(ctx: Ctx, entry: Entry) -> Occurrence | None:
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
async def move(
    ctx: Ctx, id: EventName, start: Start, end: End = "", repeat: Repeat = "", zones: SkipJsonSchema[str] = ""
) -> Result:
    """Move a calendar event to a new time; it keeps its length. Not for reminders."""
    return await carry_out(ctx, await _move(ctx, await editable(ctx, id), start, end, repeat, zones), "Moved")


@move.inspect
async def _moving(ctx: Ctx, id: str, start: str, end: str, repeat: str) -> Intent:
    event = await editable(ctx, id)
    return await shown(ctx, await _move(ctx, event, start, end, repeat), about(ctx, "Move", event, f", to {start}"))


async def _move(ctx: Ctx, event: Occurrence, start: str, end: str, repeat: str, zones: str = "") -> Change:
    series = event.series
    old = event.entry
    first, timing = parse_start(ctx, start, moving=old.start)
    repeat = _one_repeat(ctx, timing, first, repeat)
    if series.cancelled or old.cancelled:
        raise BadInput(f"Event {event.id} is cancelled.", "Restore it first.")
    if repeat and old.replaces is not None:
        raise BadInput("One occurrence cannot repeat.", f"Move the whole series, which is event {series.id}.")
    same_form = isinstance(first, datetime) != old.all_day
    entry = replace(old, start=first, end=parse_end(ctx, first, end, old.length if same_form else ctx.settings.length))
    entry = _in_zones(entry, zones)
    if not same_form:
        entry = replace(entry, busy=True)
    if old.replaces is None and (repeat or series.repeats):
        series, entry = series_moved(series, entry, repeat, ctx.zone)
    if series.is_own_meeting and entry.start != old.start:  # their answers were to another time
        for guest in (each for each in entry.attendees if each.address != series.me):
            entry = entry.with_answer(guest.address, UNANSWERED)
    change = Change.of_occurrence(ctx, event, entry, series)
    await refuse_if_not_theirs(ctx, change)
    return change


@part.tool(
    effect=Effect.STORE,
    silences=True,
    title="Change event {id}",
    claims=Claim.CALENDAR,
    undo=EVENTS,
    shows=("summary", "location", "notes", "remind"),
)
async def edit(
    ctx: Ctx,
    id: EventName,
    summary: str = "",
    location: str | None = None,
    notes: str | None = None,
    remind: Remind = "",
    calendar: CalendarName = "",
) -> Result:
    """Change an event's summary, location, notes or reminder. Not for its time: use calendar_move."""
    change = await _edit(ctx, await editable(ctx, id), summary, location, notes, remind, calendar)
    return await carry_out(ctx, change, "Changed")


@edit.inspect
async def _editing(
    ctx: Ctx, id: str, summary: str, location: str | None, notes: str | None, remind: str, calendar: str
) -> Intent:
    """Filling in what was empty takes nothing away."""
    event = await editable(ctx, id)
    change = await _edit(ctx, event, summary, location, notes, remind, calendar)
    entry = event.entry
    texts = [(entry.summary, summary or None), (entry.location, location), (entry.notes, notes)]
    lost = [old for old, new in texts if old and new is not None and new != old]
    if remind and event.series.remind and lead_in(remind) != event.series.remind:
        lost.append(f"the reminder {reminders.in_words(event.series.remind)} before")
    if change.after.calendar != event.series.calendar:
        lost.append("its place in the calendar that it is in")
    preview = "\n".join(f"-{each}" for each in lost)
    intent = replace(about(ctx, "Change", event), preview=preview, silences=bool(lost), revision_keys=())
    return await shown(ctx, change, intent)


async def _edit(
    ctx: Ctx, event: Occurrence, summary: str, location: str | None, notes: str | None, remind: str, calendar: str
) -> Change:
    entry = replace(
        event.entry,
        summary=one_line(summary, LONGEST_LINE) or event.entry.summary,
        location=event.entry.location if location is None else one_line(location, LONGEST_LINE),
        notes=event.entry.notes if notes is None else notes.strip(),
    )
    series = replace(event.series, remind=lead_in(remind)) if remind else event.series
    if ctx.outside and entry != event.entry:
        series = replace(series, marked=True)
    if calendar.strip():
        home = await chosen_calendar(ctx, calendar)
        series = replace(series, calendar=home.id if home else 0)
    if series.calendar != event.series.calendar and event.series.calendar and series.main.attendees:
        message = "A meeting cannot go to another calendar: its attendees would be told that it is cancelled."
        raise BadInput(message, "Cancel it, and invite them again from the other calendar.")
    change = Change.of_occurrence(ctx, event, entry, series)
    await refuse_if_not_theirs(ctx, change)
    return change


@part.tool(effect=Effect.STORE, silences=True, title="Cancel event {id}", claims=Claim.CALENDAR, undo=EVENTS)
async def cancel(ctx: Ctx, id: EventName) -> Result:
    """Cancel a calendar event. Not for reminders, or for saying no to an invitation: use calendar_decline."""
    return await carry_out(ctx, _cancel(ctx, await editable(ctx, id)), "Cancelled")


@cancel.inspect
async def _cancelling(ctx: Ctx, id: str) -> Intent:
    event = await editable(ctx, id)
    return await shown(ctx, _cancel(ctx, event), about(ctx, "Cancel", event))


def _cancel(ctx: Ctx, event: Occurrence) -> Change:
    return Change.of_occurrence(ctx, event, replace(event.entry, cancelled=True))


@part.tool(effect=Effect.STORE, silences=False, title="Restore event {id}", claims=Claim.CALENDAR, undo=EVENTS)
async def restore(ctx: Ctx, id: str) -> Result:
    """Bring back what was cancelled, by the id that it had. Not for undoing a move."""
    return await carry_out(ctx, _restore(ctx, await editable(ctx, id)), "Restored")


@restore.inspect
async def _restoring(ctx: Ctx, id: str) -> Intent:
    return await shown(ctx, _restore(ctx, await editable(ctx, id)), Intent())


def _restore(ctx: Ctx, event: Occurrence) -> Change:
    if event.series.main.cancelled and event.series.main.replaces is None and event.entry.replaces is not None:
        raise BadInput("Its whole series is cancelled.", f"Restore event {event.series.id}.")
    return Change.of_occurrence(ctx, event, replace(event.entry, cancelled=False))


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


async def editable(ctx: Ctx, id: str) -> Occurrence:
    event = await naming.find(ctx, id)
    if event.series.subscription:
        raise BadInput(f"Event {id} belongs to a subscription.", "Change it in the calendar that it comes from.")
    return event


def about(ctx: Ctx, verb: str, event: Occurrence, rest: str = "") -> Intent:
    """Words may name another event by the time that the person approves. The destination then differs."""
    title = f"{verb} event {event.id}: {event.entry.title}, {when_in_words(ctx, event.entry)}{rest}"
    return Intent(title=title, destinations=(f"event {event.id}",), revision_keys=(f"time of {event.id}",))


def lead_in(remind: str) -> timedelta | None:
    return None if remind.strip().lower() in ("", "off", "none", "no") else parse_duration(remind)
