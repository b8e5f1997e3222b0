"""Mail about an application moves it along. The mail pack has sorted it, and put its dates in the calendar."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from pulse_tui.sdk import Call, count, one_line

from . import postings
from .postings import Posting, Stage
from .rules import mentions
from .settings import Ctx, pack

_STAGES = {"materials": Stage.TALKING, "interview": Stage.INTERVIEW, "offer": Stage.OFFER, "rejection": Stage.REJECTED}
_OPEN = """stage NOT IN ('found', 'rejected')
           AND (SELECT min(time) FROM job_history WHERE posting = job_postings.id) <= ?"""


@pack.patrol(every="10m")
async def mail(ctx: Ctx) -> str:
    """Move applications along when mail about them has come."""
    moved = 0
    async for event in ctx.events("mail.classified"):
        if stage := _STAGES.get(str(event.data["category"])):
            receipt = await ctx.submit(Call("mail_read", {"id": event.data["message"]}))
            if receipt.status == "done" and await _follow(ctx, receipt.result, stage):
                moved += 1
    return f"{count(moved, 'application')} moved" if moved else ""


async def _follow(ctx: Ctx, message: dict[str, Any], stage: Stage) -> bool:
    meant = _meant(await postings.select(ctx, _OPEN, datetime.fromisoformat(message["time"])), message)
    about = f"Message {message['id']}: {one_line(message['subject'], 100)}"
    if len(meant) > 1:
        choices = ", ".join(f"{each.id} ({each.name})" for each in meant[:5])
        advice = f"It could be about {choices}. Run: pulse job move ID {stage}"
        await ctx.notify(f"{about}\n{advice}", once=f"job mail {message['id']}")
    return len(meant) == 1 and await postings.advance(ctx, meant[0].id, stage, about)


def _meant(candidates: list[Posting], message: dict[str, Any]) -> list[Posting]:
    """A company named only in the body may be named in passing, so the title has to be there too."""
    heading = f"{message['from']} {message.get('name', '')} {message['subject']}"
    whole = f"{heading} {message['body']}"
    titled = [each for each in candidates if mentions(whole, each.company) and mentions(whole, each.title)]
    begun = [each for each in candidates if mentions(heading, each.company) and each.stage is not Stage.MATCHED]
    return [each for each in titled if each in begun] or titled or begun
