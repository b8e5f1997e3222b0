"""Invitations and answers to them, which the calendar has mailed where its server does not do so."""

from __future__ import annotations

from dataclasses import replace

from pulse_tui.sdk import BadInput, Claim, Component, Effect, Intent, Pack, Result

from .. import letters
from ..letters import Letter
from ..mailboxes import accounts_of, own_addresses
from ..settings import Ctx
from .sending import TIME_LIMIT, post

_METHODS = ("REQUEST", "CANCEL", "REPLY", "COUNTER")

part = Pack()


@part.lookup
async def senders(ctx: Ctx) -> list[str]:
    return [account.address.lower() for account in accounts_of(ctx).values() if account.outgoing]


def _letter(ctx: Ctx, sender: str, to: str, subject: str, body: str, calendar: str) -> Letter:
    """It comes from the address that the meeting knows the person by, if that is one of the mailboxes."""
    if "METHOD:" not in calendar or Component.parse(calendar).text("METHOD") not in _METHODS:
        raise BadInput(
            "That is no invitation, and no answer to one.",
            "Use calendar_invite or calendar_accept.",
            for_person="Use `pulse calendar invite` or `pulse calendar accept`.",
        )
    account = sender if sender.lower() in own_addresses(ctx) else ""
    return replace(letters.fresh(ctx, to, "", subject, body, account), calendar=calendar)


@part.tool(effect=Effect.SEND, title="Mail {to}: {subject}", time_limit=TIME_LIMIT, claims=Claim.MESSAGE)
async def send_calendar(ctx: Ctx, sender: str, to: str, subject: str, body: str, calendar: str) -> Result:
    """For other packs: mail iCalendar text. Use calendar_invite instead."""
    return await post(ctx, _letter(ctx, sender, to, subject, body, calendar))


@send_calendar.inspect
async def _whole(ctx: Ctx, sender: str, to: str, subject: str, body: str, calendar: str) -> Intent:
    return _letter(ctx, sender, to, subject, body, calendar).intent(ctx.settings.max_bytes)
