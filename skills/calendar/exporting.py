"""The .ics file through which events reach the person's own calendar program."""

from __future__ import annotations

import asyncio
import json
from pathlib import Path

from pulse_tui.sdk import Effect, PulseError, Result, count, describe, replace_file

from .settings import Ctx, pack
from .writing import calendar_text

_MARK = b"PRODID:-//pulse-tui//"


def _path_of(ctx: Ctx) -> Path:
    return ctx.workspace / Path(ctx.settings.export).expanduser()


async def _write(ctx: Ctx) -> int:
    """Returns the number of events. Subscribed ones are left out, since they came from such a program."""
    sql = "SELECT ics, zones FROM calendar_events WHERE subscription = 0 AND NOT cancelled ORDER BY id"
    rows = await ctx.db.all(sql)
    zones = sorted({zone for row in rows for zone in json.loads(row["zones"])})
    await asyncio.to_thread(_replace, _path_of(ctx), [row["ics"] for row in rows], zones)
    return len(rows)


async def keep_current(ctx: Ctx) -> str:
    """Returns what went wrong, since a change that is stored has not failed."""
    try:
        await _write(ctx)
    except (OSError, PulseError) as error:
        return f"The exported file is out of date: {describe(error)}"
    return ""


def _replace(path: Path, events: list[str], zones: list[str]) -> None:
    old = path.read_bytes() if path.exists() else b""
    new = calendar_text(events, zones).encode()
    if old.strip() and _MARK not in old[:200]:
        raise PulseError(f"{path} is not Pulse's file.", "Move it, or set packs.calendar.export to another.")
    if new != old:
        replace_file(path, new, 0o600)


@pack.tool(effect=Effect.STORE, silences=False, title="Export the calendar")
async def export(ctx: Ctx) -> Result:
    """Say where the .ics file for other calendar programs is. Every change already updates it."""
    events = await _write(ctx)
    path = _path_of(ctx)
    return Result({"path": path, "events": events}, f"{path} holds {count(events, 'event')}.")
