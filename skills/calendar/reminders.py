"""Keeping Pulse's reminders in step with the events that ask for them."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from pulse_tui.sdk import Call, count, spoken

from . import store
from .entry import DAY, day_of, instant
from .series import Series
from .settings import Ctx

PATROL = "calendar.refresh"
AHEAD = 3
"""Reminders are set for this many occurrences of a series. The patrol sets the later ones."""
_ALL_DAY_STARTS = time(9)
_Wanted = tuple[datetime, str]


@dataclass(frozen=True)
class _Set:
    row: int
    name: str
    text: str


def wanted(ctx: Ctx, series: Series) -> list[_Wanted]:
    """A text names no time, so that its reminder can move with the event."""
    if not series.remind:
        return []
    now = ctx.now()
    zone = ctx.zone
    found = []
    for entry in series.upcoming(now + series.remind - DAY, zone, AHEAD + 24):
        start = datetime.combine(entry.start, _ALL_DAY_STARTS, zone) if entry.all_day else entry.start
        if (due := instant(start, zone) - series.remind) > now:
            days = (day_of(start) - due.astimezone(zone).date()).days
            ahead = {0: "today", 1: "tomorrow"}.get(days, f"in {days} days")
            found.append((due, f"{entry.title}, {ahead if entry.all_day else f'in {in_words(series.remind)}'}"))
    return found[:AHEAD]


def in_words(lead: timedelta) -> str:
    minutes = round(lead.total_seconds() / 60)
    size, unit = next(each for each in ((1440, "day"), (60, "hour"), (1, "minute")) if not minutes % each[0])
    return count(minutes // size, unit)


async def align(ctx: Ctx, series: Series) -> str:
    """Set, move and cancel until they match. Safe to repeat after a crash. Returns what the person should know."""
    needed = wanted(ctx, series)
    missing, stale = await _compared(ctx, series, needed)
    notes = [await _retire(ctx, row, missing) for row in stale]
    if missing and series.is_outside:
        # Having read the event, this caller passes its mark as outside content on to the reminders.
        await ctx.submit(Call("calendar_show", {"id": str(series.id)}))
    for due, text in missing:
        sql = "INSERT OR IGNORE INTO calendar_reminders (event, due, text) VALUES (?, ?, ?) RETURNING id"
        for row in await ctx.db.write(sql, series.id, due, text):
            receipt = await ctx.submit(Call("remind", {"text": text, "when": due.isoformat()}))
            if receipt.status != "done":
                return f"Its reminder is not set ({receipt.status})."
            await ctx.db.update("calendar_reminders", row["id"], name=receipt.result["name"])
    if needed:
        waits = "" if ctx.resident_runs else ", if a dashboard or daemon is running"
        notes.append(f"Next reminder {spoken(needed[0][0], ctx.now(), ctx.zone)}{waits}.")
    return " ".join(filter(None, notes))


async def _compared(ctx: Ctx, series: Series, needed: list[_Wanted]) -> tuple[list[_Wanted], list[_Set]]:
    """Those that are not set, and those that are set and should not be."""
    missing = list(needed)
    stale = []
    for row in await ctx.db.all("SELECT * FROM calendar_reminders WHERE event = ?", series.id):
        due = datetime.fromtimestamp(row["due"], UTC)
        text = row["text"]
        name = row["name"] or await _already_set(ctx, row["due"], text)
        if not name or due <= ctx.now():
            await ctx.db.write("DELETE FROM calendar_reminders WHERE id = ?", row["id"])
        elif (due, text) not in missing:
            stale.append(_Set(row["id"], name, text))
        else:
            missing.remove((due, text))
            await ctx.db.update("calendar_reminders", row["id"], name=name)
    return missing, stale


async def _retire(ctx: Ctx, stale: _Set, missing: list[_Wanted]) -> str:
    """Move it to a time that lacks one, and strike that from `missing`; or else cancel it."""
    if heir := next((each for each in missing if each[1] == stale.text), None):
        moved = await ctx.submit(Call("reminders_move", {"name": stale.name, "when": heir[0].isoformat()}))
        if moved.status == "done":
            missing.remove(heir)
            await ctx.db.update("calendar_reminders", stale.row, name=stale.name, due=heir[0])
            return ""
    receipt = await ctx.submit(Call("reminders_cancel", {"name": stale.name}))
    await ctx.db.write("DELETE FROM calendar_reminders WHERE id = ?", stale.row)
    return f"Cancelling its reminder waits for approval {receipt.id}." if receipt.status == "pending" else ""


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
