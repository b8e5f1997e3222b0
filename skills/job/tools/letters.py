"""Cover notes. Boards take applications only through their own forms, so the person sends these."""

from __future__ import annotations

from pulse_tui.sdk import BadInput, Effect, Pack

from .. import profile
from ..asking import Answer, ask
from ..judging import LONGEST_DESCRIPTION
from ..settings import Ctx
from ..store import POSTINGS

part = Pack()


class Note(Answer):
    note: str


@part.tool(effect=Effect.FETCH, title="Write a cover note for posting {id}", outside_content=True)
async def note(ctx: Ctx, id: int, again: bool = False) -> dict[str, str]:
    """Write a cover note for a posting, and give the link at which the person applies. It applies for nothing."""
    posting = await POSTINGS.get(ctx, id)
    person = await profile.load(ctx)
    if not person.text:
        raise BadInput("There is no résumé to write from.", "Run: pulse job resume FILE")
    text = posting.note
    if again or not text:
        shown = posting.fields("title", "company") | {"description": posting.description[:LONGEST_DESCRIPTION]}
        text = (await ask(ctx, Note, "note", resume=person.background, posting=shown)).note.strip()
        await ctx.db.update("job_postings", id, note=text)
    return {"note": text, "url": posting.url, "then": f"pulse job move {id} applied"}
