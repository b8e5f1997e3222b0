"""People whom the person has written to, and who are not among the contacts."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, Claim, Correspondent, Effect, Mailbox, Pack, Result, one_line

from .. import store
from ..settings import Ctx
from ..store import DECLINED

part = Pack()


async def not_yet_saved(ctx: Ctx) -> list[Correspondent]:
    """Those written to most often come first."""
    if not (mailbox := ctx.provider_of(Mailbox)):
        return []
    sql = "SELECT value FROM contacts_people, json_each(emails) UNION SELECT email FROM contacts_declined"
    known = {email.lower() for email in await ctx.db.column(sql)}
    return [each for each in await mailbox.correspondents() if each.address.lower() not in known]


@part.tool(effect=Effect.READ, title="Suggest contacts", shows=(), outside_content=True)
async def suggestions(
    ctx: Ctx, limit: Annotated[int, Field(ge=0, description="0 means all.")] = 20
) -> list[dict[str, object]]:
    """List those whom the person has mailed, and who are not yet contacts. To save one, use contacts_add."""
    found = (await not_yet_saved(ctx))[: limit or None]
    return [{"name": each.name, "email": each.address, "messages": each.messages, "last": each.last} for each in found]


@part.tool(effect=Effect.STORE, silences=True, title="Stop suggesting {email}", claims=Claim.OTHER, undo=DECLINED)
async def decline(ctx: Ctx, email: str) -> Result:
    """Stop suggesting an address as a contact. Not for removing a contact."""
    email = email.strip()
    if not store.is_email(email):
        raise BadInput(
            f"'{one_line(email, 80)}' is not a mail address.",
            "contacts_suggestions lists them.",
            for_person="List them with: pulse contacts suggestions",
        )
    if not await ctx.db.one("SELECT 1 FROM contacts_declined WHERE email = ?", email):
        await DECLINED.insert(ctx, email=email)
    return Result({"email": email}, f"{email} will not be suggested again.")
