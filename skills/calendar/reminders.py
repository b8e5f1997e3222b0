"""Keeping Pulse's reminders in step with the events that ask for them."""

from __future__ import annotations

from datetime import datetime, time

from pulse_tui.sdk import Call, spoken

from . import store
from .entry import DAY, instant
from .series import Series
from .settings import Ctx

PATROL = "calendar.refresh"
AHEAD = 3
"""Reminders are set for this many occurrences of a series. The patrol sets the later ones."""
_ALL_DAY_STARTS = time(9)


def wanted(ctx: Ctx, series: Series) -> list[tuple[datetime, str]]:
    if not series.remind:
        return []
    now, zone, found = ctx.now(), ctx.zone, []
    for entry in series.upcoming(now + series.remind - DAY, zone, AHEAD + 24):
        start = datetime.combine(entry.start, _ALL_DAY_STARTS, zone) if entry.all_day else entry.start
        if (due := instant(start, zone) - series.remind) > now:
            place = f", {entry.location}" if entry.location else ""
            found.append((due, f"{entry.title}, {entry.times(due, zone)}{place}"))
    return found[:AHEAD]


async def align(ctx: Ctx, series: Series) -> str:
    """Set and cancel until they match. Safe to repeat after a crash. Says when the next one is due."""
    needed = wanted(ctx, series)
    keys = {(due.timestamp(), text): due for due, text in needed}
    for row in await ctx.db.all("SELECT * FROM calendar_reminders WHERE event = ?", series.id):
        name = row["name"] or await _already_set(ctx, row["due"], row["text"])
        if name and keys.pop((row["due"], row["text"]), None):
            await ctx.db.update("calendar_reminders", row["id"], name=name)
            continue
        if name and row["due"] > ctx.now().timestamp():
            await ctx.submit(Call("reminders_cancel", {"name": name}))
        await ctx.db.write("DELETE FROM calendar_reminders WHERE id = ?", row["id"])
    if keys and series.source:
        # Having read the event, this caller passes its mark as outside content on to the reminders.
        await ctx.submit(Call("calendar_show", {"id": str(series.id)}))
    for (_, text), due in keys.items():
        sql = "INSERT OR IGNORE INTO calendar_reminders (event, due, text) VALUES (?, ?, ?) RETURNING id"
        for row in await ctx.db.write(sql, series.id, due, text):
            receipt = await ctx.submit(Call("remind", {"text": text, "when": due.isoformat()}))
            if receipt.status != "done":
                return f"Its reminder is not set ({receipt.status})."
            await ctx.db.update("calendar_reminders", row["id"], name=receipt.result["name"])
    if not needed:
        return ""
    waits = "" if ctx.resident_runs else ", if a dashboard or daemon is running"
    return f"Reminder {spoken(needed[0][0], ctx.now(), ctx.zone)}{waits}."


async def keep_coming(ctx: Ctx) -> str:
    """Start the patrol that sets a series' later reminders. Says so if it could not be."""
    if any(each.name == PATROL and each.enabled for each in await ctx.patrols.states()):
        return ""
    started = await ctx.submit(Call("system_start", {"name": PATROL}))
    return "" if started.status == "done" else f"After the next {AHEAD}, reminders need the patrol {PATROL}."


async def align_all(ctx: Ctx) -> None:
    live = "remind AND NOT cancelled AND (ends_at IS NULL OR ends_at > ?)"
    for series in await store.select(ctx, f"{live} OR id IN (SELECT event FROM calendar_reminders)", ctx.now()):
        await align(ctx, series)


async def _already_set(ctx: Ctx, due: float, text: str) -> str | None:
    """Pulse may have been killed between setting a reminder and noting its name."""
    listed = await ctx.submit(Call("reminders_list", {}))
    for each in listed.result if listed.status == "done" else ():
        if each["text"] == text and each["next_run"] and datetime.fromisoformat(each["next_run"]).timestamp() == due:
            return str(each["name"])
    return None
