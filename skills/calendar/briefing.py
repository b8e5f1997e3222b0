"""The morning briefing. It is put together from stored things, without a model."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, tzinfo
from typing import Any

from pulse_tui.sdk import BadInput, Call, Effect, Result, one_line

from . import store
from .entry import DAY, Entry, instant
from .planning import clashing
from .settings import Ctx, pack

MOST_SHOWN = 5
_Row = dict[str, Any]
_OTHERS: tuple[tuple[str, Call, Callable[[_Row], str]], ...] = (
    ("Mail that needs you", Call("mail_waiting", {}), lambda row: f"{row['from']}: {row['subject']}"),
    ("Waiting for your approval", Call("system_approvals", {}), lambda row: f"{row['id']}. {row['title']}"),
    ("News", Call("intel_top", {"limit": 3}), lambda row: f"{one_line(row['title'], 100)} {row['url']}"),
)


def _hours(entry: Entry, today: date, zone: tzinfo) -> str:
    first, last = (instant(each, zone).astimezone(zone) for each in (entry.start, entry.end))
    begins = first.date() == today
    ends = last.date() == today
    if entry.all_day or not (begins or ends):
        return "all day"
    if begins and ends:
        return f"{first:%H:%M}–{last:%H:%M}" if entry.length else f"{first:%H:%M}"
    return f"from {first:%H:%M}" if begins else f"until {last:%H:%M}"


async def _events_of_today(ctx: Ctx) -> list[store.Occurrence]:
    today = ctx.now().astimezone(ctx.zone).date()
    return await store.between(ctx, instant(today, ctx.zone), instant(today + DAY, ctx.zone))


def _agenda(ctx: Ctx, events: list[store.Occurrence]) -> list[str]:
    zone = ctx.zone
    today = ctx.now().astimezone(zone).date()
    lines = []
    in_conflict = clashing(events, zone)
    for each in events:
        entry = each.entry
        text = ", ".join(filter(None, (entry.title, entry.location))) + (
            " (conflict)" if each.id in in_conflict else ""
        )
        lines.append(f"{_hours(entry, today, zone):11}  {text}")
    return lines


async def _section(ctx: Ctx, call: Call, line: Callable[[_Row], str]) -> list[str]:
    try:
        receipt = await ctx.submit(call)
    except BadInput:  # the pack is not there
        return []
    if receipt.status != "done":
        return [f"Not available: {receipt.summary}"]
    rows = receipt.result or []
    more = [f"and {len(rows) - MOST_SHOWN} more"] if rows[MOST_SHOWN:] else []
    return [one_line(line(row), 300) for row in rows[:MOST_SHOWN]] + more


async def _sections(ctx: Ctx, events: list[store.Occurrence]) -> dict[str, list[str]]:
    sections = {"Agenda": _agenda(ctx, events)}
    for title, call, line in _OTHERS:
        sections[title] = await _section(ctx, call, line)
    return {title: lines for title, lines in sections.items() if lines}


def _text(ctx: Ctx, sections: dict[str, list[str]]) -> str:
    today = ctx.now().astimezone(ctx.zone)
    heading = f"{today:%A} {today.day} {today:%B}" + ("" if "Agenda" in sections else ": nothing in the calendar")
    return "\n\n".join([heading, *("\n  ".join([title, *lines]) for title, lines in sections.items())])


@pack.tool(effect=Effect.READ, title="Brief on today")
async def brief(ctx: Ctx) -> Result:
    """Today at a glance: agenda, mail, approvals and news. The patrol calendar.briefing sends it each morning."""
    events = await _events_of_today(ctx)
    return Result(_text(ctx, await _sections(ctx, events)), outside=store.outside_among(events))


@pack.patrol(cron="30 7 * * *")
async def briefing(ctx: Ctx) -> str:
    """Each morning, tell the person the agenda, mail that needs them, waiting approvals and the top news."""
    if not (sections := await _sections(ctx, await _events_of_today(ctx))):
        return ""
    text = _text(ctx, sections)
    await ctx.notify(text, once=f"briefing {ctx.now().astimezone(ctx.zone):%F}")
    return text
