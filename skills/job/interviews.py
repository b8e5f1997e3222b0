"""Carrying interviews to the calendar pack."""

from __future__ import annotations

from datetime import datetime

from pulse_tui.sdk import Call, PulseError

from .postings import Posting
from .settings import Ctx


async def book(ctx: Ctx, posting: Posting, start: datetime, label: str = "Interview") -> str:
    """It is added once, however often it is asked. Returns what to tell the person."""
    event = {
        "summary": f"{label}: {posting.name}",
        "start": start.isoformat(),
        "remind": "1h",
        "notes": posting.url,
        "key": f"job-{posting.id}-{start.timestamp():.0f}",
        "source": "job",
    }
    try:
        receipt = await ctx.submit(Call("calendar_add", event))
    except PulseError as error:  # the calendar pack is switched off
        return f"It is not in the calendar: {error.message}"
    return receipt.summary if receipt.status == "done" else f"It is not in the calendar: {receipt.summary}"
