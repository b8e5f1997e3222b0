"""One change to an event: shown to the gate, stored, taken to the server and the attendees, and reported."""

from __future__ import annotations

from dataclasses import dataclass, replace

from pulse_tui.sdk import BadInput, Effect, Intent, PulseError, Result, Uncertain

from . import meetings, reminders, store, syncing
from .entry import DECLINED, Entry
from .formats.patching import says_the_same
from .formats.reading import check_reach
from .series import Series
from .settings import Ctx
from .store import Occurrence
from .syncing import SYNC
from .tools import exporting
from .tools.planning import clashes


@dataclass(frozen=True)
class Change:
    before: Series | None
    after: Series
    entry: Entry
    """The occurrence that it is about, as it will be."""

    @classmethod
    def of_occurrence(cls, ctx: Ctx, event: Occurrence, entry: Entry, series: Series | None = None) -> Change:
        """`series` is the event's own, if more of it changes than this entry."""
        series = series or event.series
        if says_the_same(entry, event.entry) and series.entries == event.series.entries:
            return cls(event.series, series, entry)
        if entry.onward:
            series = series.parted(entry)
            entry = replace(entry, onward=False)
        check_reach(entry)
        # Only an organiser counts the sequence up. Doing so here would hide their next update.
        is_own = not entry.organizer or series.is_own_meeting
        entry = replace(entry, stamp=meetings.stamp(ctx), sequence=entry.sequence + is_own)
        return cls(event.series, series.with_entry(entry), entry)


def when_in_words(ctx: Ctx, entry: Entry) -> str:
    return entry.times(ctx.now(), ctx.zone) + (", and its repeats" if entry.rule else "")


async def shown(ctx: Ctx, change: Change, intent: Intent, *, also_to: tuple[str, ...] = ()) -> Intent:
    """A change that reaches anybody is a send, and its approval shows them and all that they get."""
    reached = await SYNC.recipients(ctx, change.after.id, store.as_row(change.after))
    if not (recipients := tuple(dict.fromkeys([*also_to, *reached]))):
        return intent
    entry = change.entry
    fields = {
        "To": ", ".join(recipients),
        "Event": entry.title + (" (cancelled)" if entry.cancelled else ""),
        "When": when_in_words(ctx, entry),
        "Place": entry.location,
        "Notes": entry.notes,
    }
    filled = (*((name, text) for name, text in fields.items() if text), *intent.fields)
    return replace(intent, effect=Effect.SEND, destinations=recipients, fields=filled, fingerprint=str(filled))


async def refuse_if_not_theirs(ctx: Ctx, change: Change) -> None:
    """A server that schedules lets an attendee change only their answer."""
    before = change.before
    if before is None or not before.own_answer(before.main):
        return
    if before.entries != change.after.entries and await syncing.is_scheduled_by_server(ctx, before):
        hint = "Ask for another time with calendar_propose."
        raise BadInput(
            f"Only its organiser can change event {before.id}.",
            hint,
            for_person="Ask for another time with: pulse calendar propose",
        )


async def carry_out(ctx: Ctx, change: Change, verb: str, *, just_written: bool = False) -> Result:
    series = await store.save(ctx, change.after)
    problem = await SYNC.deliver(ctx, series.id)
    if series.calendar and (merged := await store.select(ctx, "id = ?", series.id)):
        series = merged[0]  # the server may have had changes of its own
    remarks = [problem, await _tell_attendees(ctx, replace(change, after=series), is_delivered=not problem)]
    return await told(ctx, Occurrence(series, change.entry), verb, remarks, just_written=just_written)


async def _tell_attendees(ctx: Ctx, change: Change, *, is_delivered: bool) -> str:
    by_server = await syncing.is_scheduled_by_server(ctx, change.after)
    people = ", ".join(meetings.concerned(change.before, change.after))
    if change.entry.cancelled and change.after.own_answer(change.entry):
        people = change.entry.organizer
        if not by_server:
            return f"{people} has not been told; declining does that."
    if not people:
        return ""
    if by_server:
        return f"The server tells {people}." if is_delivered else f"So {people} cannot know yet."
    if await SYNC.is_in_conflict(ctx, change.after.id):
        return f"{people} has not been mailed. Once it is settled, calendar_invite mails them what then holds."
    if not await meetings.senders(ctx):
        return f"Pulse has no mailbox, so tell {people} yourself."
    try:
        await meetings.mail_change(ctx, change.before, change.after)
    except PulseError as error:
        saved = f"Event {change.after.id} is saved, but the mail to {people} failed: {error.message}"
        kind = Uncertain if isinstance(error, Uncertain) else PulseError
        raise kind(
            saved, "calendar_invite sends it again.", for_person="Send it again with: pulse calendar invite"
        ) from error
    return f"Mailed {people}."


async def told(
    ctx: Ctx, event: Occurrence, verb: str, remarks: list[str] | None = None, *, just_written: bool = False
) -> Result:
    """Text that the caller has just written brings it nothing new from outside."""
    entry = event.entry
    now = ctx.now()
    others = [] if entry.cancelled else await clashes(ctx, event)
    conflicts = [f"{each.entry.title} ({each.entry.times(now, ctx.zone)})" for each in others[:3]]
    reminder = await reminders.align(ctx, event.series)
    if event.series.remind and not (reminder or entry.cancelled or event.own_answer == DECLINED):
        reminder = "It is too late for its reminder."
    elif event.series.remind and entry.rule and not entry.cancelled:
        reminder = f"{reminder} {await reminders.keep_coming(ctx)}".strip()
    when = when_in_words(ctx, entry)
    sentences = [
        f"{verb} event {event.id}: {entry.title}, {when}.",
        *(remarks or ()),
        f"It overlaps {', '.join(conflicts)}." if conflicts else "",
        reminder,
        await exporting.keep_current(ctx),
    ]
    note = " ".join(filter(None, sentences))
    value = {"id": event.id, "summary": entry.summary, "when": when, "conflicts": conflicts, "note": note}
    return Result(value, note, outside=store.outside_among(others if just_written else [event, *others]))
