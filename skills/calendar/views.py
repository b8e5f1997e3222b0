"""The pack's views in the Desk."""

from __future__ import annotations

from datetime import date, datetime
from typing import Any

from pulse_tui.sdk import (
    AtHand,
    Pack,
    Page,
    Schedule,
    ViewAction,
    ViewField,
    parse_timing,
    spoken,
    spoken_day,
)

from . import meetings, store
from .days import parse_start
from .entry import DAY, Entry, instant, local
from .reminders import in_words
from .settings import Ctx
from .syncing import COMMANDS, SYNC, calendar_of
from .tools.agenda import show, task
from .tools.editing import add, cancel, edit, lead_in, move
from .tools.meeting import accept, decline, invite, propose
from .tools.planning import clashing
from .tools.synced import sync

Row = dict[str, Any]

part = Pack()


@part.at_hand
async def due_soon(ctx: Ctx, until: datetime) -> list[AtHand]:
    return [
        AtHand(kind="event", id=each.id, time=each.entry.start, text=each.entry.title, outside=each.series.is_outside)
        for each in await store.between(ctx, ctx.now(), until)
    ]


def _check_start(ctx: Ctx, text: str) -> str:
    start, timing = parse_start(ctx, text)
    when = spoken(start, ctx.now(), ctx.zone) if isinstance(start, datetime) else spoken_day(start, ctx.today())
    return f"{when}, then {_repeat_in_words(timing.rule)}" if timing.rule else when


def _check_time(ctx: Ctx, text: str) -> None:
    """What it comes to depends on the event."""
    parse_timing(text, ctx.now(), ctx.zone)


def _check_lead(ctx: Ctx, text: str) -> None:
    lead_in(text)


def _repeat_in_words(rule: str) -> str:
    try:
        return str(Schedule(rule=rule))
    except (KeyError, ValueError, IndexError):  # another program's rule may have parts that Pulse never writes
        return "by a rule of its own"


_NAMING = {
    "summary": ViewField("Title"),
    "location": ViewField("Place"),
    "remind": ViewField("Remind", "How long before, such as 30m; or off", check=_check_lead),
}
NEW_START = ViewField("To", "16:00, or Friday 14:00", check=_check_time)
_END = ViewField("Until", "A length such as 45m, or the time it ends")
_ACTIONS = [
    ViewAction(
        add,
        "a",
        asks=("end", "all_day", "location", "remind", "notes"),
        on_row=False,
        fields=_NAMING
        | {"start": ViewField("When", "Friday 14:00, or every Monday 9am", check=_check_start), "end": _END},
    ),
    ViewAction(edit, "e", asks=("summary", "location", "remind", "notes"), fields=_NAMING),
    ViewAction(move, "m", asks=("end",), fields={"start": NEW_START, "end": _END}),
    ViewAction(cancel, "x"),
    ViewAction(accept, "y"),
    ViewAction(decline, "n"),
    ViewAction(
        propose, "p", "propose a time", fields={"when": ViewField("Instead", "Friday 14:00", check=_check_time)}
    ),
    ViewAction(invite, "i", takes={"event": "id"}, fields={"who": ViewField("Invite", "Anna, ben@example.com")}),
    ViewAction(
        task,
        "t",
        "make a task",
        asks=("text", "due"),
        fields={"text": ViewField("Task", "Prepare for it"), "due": ViewField("Due", "Its day", check=_check_time)},
    ),
]


def _start_time(ctx: Ctx, entry: Entry) -> str:
    if entry.all_day:
        return "all day" if entry.length == DAY else f"{entry.length.days} days"
    return f"{local(entry.start, ctx.zone):%H:%M}"


async def _rows(ctx: Ctx, start: datetime, end: datetime) -> list[Row]:
    events = await store.between(ctx, start, end)
    in_conflict = clashing(events, ctx.zone)
    unsettled = await SYNC.unsettled_rows(ctx)
    calendars = {each.id: each.name for each in await SYNC.known_collections(ctx)}

    def note(event: store.Occurrence) -> str:
        notes = ("conflict" if event.id in in_conflict else "", event.note, unsettled.get(event.series.id))
        return ", ".join(filter(None, notes))

    return [
        {
            "id": each.id,
            "day": local(each.entry.start, ctx.zone).date(),
            "time": _start_time(ctx, each.entry),
            "event": each.entry.title,
            "note": note(each),
            "place": each.entry.location,
            **({"calendar": calendars.get(each.series.calendar, "")} if len(calendars) > 1 else {}),
            "_summary": each.entry.summary,
            "_location": each.entry.location,
            "_notes": each.entry.notes,
            "_from": each.entry.start,
            "_until": each.entry.end,
            "_attention": each.id in in_conflict,
            "_ref": store.EVENTS.ref(each.series.id),
        }
        for each in events
    ]


async def _page(ctx: Ctx, row: Row) -> Page:
    event = await store.find(ctx, str(row["id"]))
    series = event.series
    entry = event.entry
    calendar = await calendar_of(ctx, series)
    fields = {
        "When": entry.times(ctx.now(), ctx.zone),
        "Place": entry.location,
        "Conflict": "It overlaps another event." if row.get("_attention") else "",
        "Repeats": series.main.rule and _repeat_in_words(series.main.rule),
        "Reminder": series.remind and f"{in_words(series.remind)} before",
        "Organiser": entry.organizer,
        "From": "" if series.source == entry.organizer else series.source,
        "Calendar": calendar and calendar.name + (", read-only" if calendar.read_only else ""),
        "Your answer": event.note and f"{event.note.capitalize()}: y accepts, n declines, p proposes another time.",
        "Sync": await SYNC.why_not_synced(ctx, series.id),
    }
    attendees = "\n".join(meetings.in_words(entry.attendees, series.me))
    return Page(entry.title, fields, entry.notes, {"Attendees": attendees})


@part.view(
    "Agenda",
    empty="Nothing in the next two weeks. a adds an event, or ask in Chat.",
    detail=show,
    page=_page,
    actions=_ACTIONS,
    named_by="event",
)
async def coming(ctx: Ctx) -> list[Row]:
    return await _rows(ctx, ctx.now(), instant(ctx.today() + 15 * DAY, ctx.zone))


@part.view(
    "Week",
    empty="Nothing on this day. a adds an event.",
    detail=show,
    page=_page,
    actions=_ACTIONS,
    named_by="event",
    week=True,
)
async def week(ctx: Ctx, monday: date) -> list[Row]:
    return await _rows(ctx, instant(monday, ctx.zone), instant(monday + 7 * DAY, ctx.zone))


@part.view(
    "Calendars",
    empty="None has been found yet. s syncs now.",
    actions=[ViewAction(sync, "s", "sync now", on_row=False)],
    shown_if=SYNC.is_set_up,
)
async def calendars(ctx: Ctx) -> list[Row]:
    return list((await COMMANDS.collections(ctx, ctx.settings.default)).value)
