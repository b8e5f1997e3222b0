"""The pack's cards about the day and the week."""

from __future__ import annotations

from datetime import date, tzinfo

from pulse_tui.sdk import CardLine, Pack, ViewAction

from . import store
from .entry import DAY, Entry, instant, local
from .settings import Ctx
from .tools.briefing import AGENDA
from .tools.editing import cancel, move
from .tools.planning import clashing
from .views import NEW_START

SOON_MINUTES = 90
_ACTIONS = [ViewAction(move, "m", fields={"start": NEW_START}), ViewAction(cancel, "x")]

part = Pack()


@part.card(AGENDA, order=10, empty='Nothing today. Say "lunch with Sam at 1" to add something.', actions=_ACTIONS)
async def today(ctx: Ctx) -> list[CardLine]:
    day = ctx.today()
    events = await store.between(ctx, instant(day, ctx.zone), instant(day + DAY, ctx.zone))
    in_conflict = clashing(events, ctx.zone)
    return [
        _line(
            each,
            _hours(each.entry, day, ctx.zone),
            "conflict" if each.id in in_conflict else each.note or _soon(ctx, each.entry),
        )
        for each in events
    ]


@part.card("Week ahead", order=10, empty="Nothing is in the calendar.", actions=_ACTIONS, weekly=True)
async def week_ahead(ctx: Ctx) -> list[CardLine]:
    first = ctx.today() + DAY
    events = await store.between(ctx, instant(first, ctx.zone), instant(first + 7 * DAY, ctx.zone))
    in_conflict = clashing(events, ctx.zone)
    lines = []
    for each in events:
        day = max(first, local(each.entry.start, ctx.zone).date())
        when = f"{day:%a} {_hours(each.entry, day, ctx.zone)}"
        lines.append(_line(each, when, "conflict" if each.id in in_conflict else each.note))
    return lines


def _line(event: store.Occurrence, when: str, note: str) -> CardLine:
    what = ", ".join(filter(None, (event.entry.title, event.entry.location)))
    return CardLine(what, store.EVENTS.ref(event.series.id), event.series.is_outside, when=when, note=note, id=event.id)


def _soon(ctx: Ctx, entry: Entry) -> str:
    minutes = (instant(entry.start, ctx.zone) - ctx.now()).total_seconds() / 60
    return f"in {minutes:.0f} min" if 1 <= minutes <= SOON_MINUTES and not entry.all_day else ""


def _hours(entry: Entry, today: date, zone: tzinfo) -> str:
    first, last = (local(each, zone) for each in (entry.start, entry.end))
    begins = first.date() == today
    ends = last.date() == today
    if entry.all_day or not (begins or ends):
        return "all day"
    if begins and ends:
        return f"{first:%H:%M}–{last:%H:%M}" if entry.length else f"{first:%H:%M}"
    return f"from {first:%H:%M}" if begins else f"until {last:%H:%M}"
