"""Mail about an application moves it along. The mail pack has sorted it, and put its dates in the calendar."""

from __future__ import annotations

from pulse_tui.sdk import MailMessage, one_line

from . import store
from .rules import mentions
from .settings import Ctx
from .store import POSTINGS, Posting, Stage

STAGES = {"materials": Stage.TALKING, "interview": Stage.INTERVIEW, "offer": Stage.OFFER, "rejection": Stage.REJECTED}
_OPEN = """stage NOT IN ('found', 'rejected')
           AND (SELECT min(time) FROM job_history WHERE posting = job_postings.id) <= ?"""


async def follow(ctx: Ctx, message: MailMessage, stage: Stage) -> bool:
    meant = _meant(await POSTINGS.select(ctx, _OPEN, message.time), message)
    about = f"Message {message.id}: {one_line(message.subject, 100)}"
    if len(meant) > 1:
        choices = ", ".join(f"{each.id} ({each.name})" for each in meant[:5])
        advice = f"It could be about {choices}. Run: pulse job move ID {stage}"
        await ctx.notify(f"{about}\n{advice}", once=f"job mail {message.id}")
    return len(meant) == 1 and await store.advance(ctx, meant[0].id, stage, about)


def _meant(candidates: list[Posting], message: MailMessage) -> list[Posting]:
    """A company named only in the body may be named in passing, so the title has to be there too."""
    heading = f"{message.sender} {message.sender_name} {message.subject}"
    whole = f"{heading} {message.body}"
    titled = [each for each in candidates if mentions(whole, each.company) and mentions(whole, each.title)]
    begun = [each for each in candidates if mentions(heading, each.company) and each.stage is not Stage.MATCHED]
    return [each for each in titled if each in begun] or titled or begun
