"""Loose ends on Today and in the Desk."""

from __future__ import annotations

from typing import Any

from pulse_tui.sdk import CardLine, Pack, Page, ViewAction

from ..settings import Ctx
from ..tools.offers import accept, dismiss, show_offer
from . import offers
from .offers import OFFERS, Kind

_KEYS = (ViewAction(accept, "y", "add as task"), ViewAction(dismiss, "x", "dismiss"))

part = Pack()


@part.card("Loose ends", order=32, actions=_KEYS)
async def on_today(ctx: Ctx) -> list[CardLine]:
    return [offer.line for offer in await offers.on_offer(ctx)]


async def _page(ctx: Ctx, row: dict[str, Any]) -> Page:
    offer = await OFFERS.get(ctx, row["id"])
    closes = "when the answer comes" if offer.kind is Kind.QUESTION else "when you send what you promised"
    fields = {"Due": offer.due_day, "Closes": closes if offer.link else ""}
    return Page(offer.text, fields, f"{offer.origin(ctx)}:\n“{offer.quote}”")


@part.view(
    "Loose ends",
    empty="No loose ends. Questions of yours that get no answer, and promises that you make, are offered here.",
    detail=show_offer,
    page=_page,
    actions=_KEYS,
)
async def in_desk(ctx: Ctx) -> list[dict[str, object]]:
    return [
        {
            "id": each.id,
            "kind": "no answer" if each.kind is Kind.QUESTION else "promised",
            "said": each.said_at,
            "text": each.text,
        }
        for each in await offers.on_offer(ctx)
    ]
