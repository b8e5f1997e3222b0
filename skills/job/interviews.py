"""Carrying interviews to the calendar pack."""

from __future__ import annotations

from datetime import datetime, timedelta

from pulse_tui.sdk import Calendar, PulseError

from .settings import Ctx
from .store import Posting


async def book(ctx: Ctx, posting: Posting, start: datetime, label: str = "Interview") -> str:
    """It is added once, however often it is asked. Returns what to tell the person."""
    if not (calendar := ctx.provider_of(Calendar)):
        return "It is not in the calendar: no calendar pack is on."
    try:
        key = f"job-{posting.id}-{start.timestamp():.0f}"
        summary = f"{label}: {posting.name}"
        event = await calendar.add(summary, start, remind=timedelta(hours=1), notes=posting.url, key=key, source="job")
    except PulseError as error:
        return f"It is not in the calendar: {error.message}"
    return event.note
