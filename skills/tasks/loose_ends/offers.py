"""Loose ends as they are stored. Each is watched, offered once, and then accepted, dismissed or settled."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import Any

from pulse_tui.sdk import BadInput, CardLine, NotFound, Records, one_line

from ..settings import Ctx
from ..store import TASKS

OFFERED_FOR = timedelta(days=30)
"""An offer that is left alone for so long goes away."""
_GENERIC = "loose end offer suggestion task promise question that this one"


class Kind(StrEnum):
    QUESTION = "question"
    PROMISE = "promise"


class State(StrEnum):
    WATCHED = "watched"
    OFFERED = "offered"
    ACCEPTED = "accepted"
    DISMISSED = "dismissed"
    SETTLED = "settled"


@dataclass(frozen=True, kw_only=True)
class Offer:
    id: int = 0
    kind: Kind
    text: str
    quote: str
    party: str = ""
    link: str = ""
    said_at: datetime
    due_day: date | None = None
    state: State = State.WATCHED
    offered_at: datetime | None = None
    task: int | None = None
    judged_to: int = 0
    outside: str = ""

    @property
    def is_not_on_offer(self) -> bool:
        return self.state is not State.OFFERED

    def origin(self, ctx: Ctx) -> str:
        said = self.said_at.astimezone(ctx.zone)
        day = f"{said.day} {said:%b}"
        if not self.link:
            return f"You said in chat on {day}"
        verb = "asked" if self.kind is Kind.QUESTION else "wrote to"
        return f"You {verb} {one_line(self.party, 60)} on {day}"

    def source(self, ctx: Ctx) -> str:
        return f"{self.origin(ctx)}: “{self.quote}”"

    @property
    def line(self) -> CardLine:
        note = f"{'no answer to' if self.kind is Kind.QUESTION else 'you said'} “{one_line(self.quote, 120)}”"
        return CardLine(self.text, OFFERS.ref(self.id), bool(self.outside), note=note)


OFFERS = Records(
    "tasks_offers",
    Offer,
    kind="offer",
    title="text",
    searched=("quote", "party"),
    personal=("text", "quote", "party"),
    time="said_at",
    outside="outside",
    hidden="is_not_on_offer",
    shown_by="offer",
    answered_by=("accept", "dismiss"),
    if_missing="Call tasks_offers, or run: pulse tasks offers",
    found_with="pulse tasks offers",
)


async def add(ctx: Ctx, offer: Offer) -> None:
    """One that is here already, in whatever state, stays as it is."""
    same = "SELECT 1 FROM tasks_offers WHERE link = ? AND said_at = ? AND quote = ?"
    if await ctx.db.one(same, offer.link, offer.said_at, offer.quote):
        return
    columns = vars(offer) | {"due_day": offer.due_day and offer.due_day.isoformat()}
    del columns["id"]
    await ctx.db.insert(OFFERS.name, **columns)


async def on_offer(ctx: Ctx) -> list[Offer]:
    """The newest first."""
    condition = "state = ? AND offered_at > ? ORDER BY offered_at DESC, id"
    return await OFFERS.select(ctx, condition, State.OFFERED, ctx.now() - OFFERED_FOR)


async def ripe(ctx: Ctx) -> list[Offer]:
    """A promise is offered at once, and a question when it has gone unanswered for long enough."""
    condition = "state = ? AND (kind = ? OR said_at <= ?) ORDER BY said_at, id"
    return await OFFERS.select(ctx, condition, State.WATCHED, Kind.PROMISE, ctx.now() - ctx.settings.unanswered_after)


async def named(ctx: Ctx, name: int | str) -> Offer:
    """One that is on offer, by its number or its words. An error quotes no text, since it carries no mark."""
    if isinstance(name, int):
        offer = await OFFERS.get(ctx, name)
        if offer.is_not_on_offer:
            raise BadInput(
                f"Offer {name} is not open: it is {offer.state}.",
                "Call tasks_offers to see the open ones.",
                for_person="List them with: pulse tasks offers",
            )
        return offer
    offers = {each.id: each for each in await on_offer(ctx)}
    texts = {id: f"{each.text} {each.party} {each.quote}" for id, each in offers.items()}
    fitting = ctx.named(name, texts, generic=_GENERIC)
    if not fitting:
        raise NotFound(
            f"There is no open offer '{one_line(name, 80)}'.",
            "Call tasks_offers to see them.",
            for_person="List them with: pulse tasks offers",
        )
    if fitting[1:]:
        raise BadInput(f"'{name}' fits the offers {', '.join(map(str, fitting[:8]))}.", "Give one of these numbers.")
    return offers[fitting[0]]


def outside_among(offers: list[Offer]) -> str:
    return next((offer.outside for offer in offers if offer.outside), "")


class Acceptance:
    """An offer with the task that was made of it, so that the two are undone together."""

    name = "tasks_acceptance"

    async def state(self, ctx: Ctx, key: int) -> dict[str, Any] | None:
        if not (offer := await ctx.db.one("SELECT state, task FROM tasks_offers WHERE id = ?", key)):
            return None
        return {"offer": offer, "task": await TASKS.state(ctx, offer["task"])}

    async def put_back(self, ctx: Ctx, key: int, state: dict[str, Any]) -> None:
        await ctx.changing(self, key)
        if task := (await OFFERS.get(ctx, key)).task:
            await TASKS.delete(ctx, task)
        if state["task"]:
            await TASKS.put_back(ctx, state["offer"]["task"], state["task"])
        await ctx.db.update(OFFERS.name, key, **state["offer"])


ACCEPTANCE = Acceptance()
