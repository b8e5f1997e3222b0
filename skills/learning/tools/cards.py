"""Writing, listing, changing and removing cards."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, Claim, Effect, Intent, NumberOrWords, Pack, Result, count, one_line

from .. import store
from ..scheduling import when_due
from ..settings import Ctx
from ..store import CARDS, Card, checked_side, columns_of, essence

Limit = Annotated[int, Field(ge=0, description="0 means all.")]
_KEEPS = (Claim.MEMORY, Claim.OTHER)

part = Pack()


def outside_among(cards: Iterable[Card]) -> str:
    return next((each.outside for each in cards if each.outside), "")


@part.tool(effect=Effect.STORE, silences=False, claims=_KEEPS, shows=(), undo=CARDS)
async def add(ctx: Ctx, question: str, answer: str, deck: str = "") -> Result:
    """Make one flashcard to review later. Not for a fact about the person: use memory_save."""
    new = Card(
        question=checked_side(question, "question"),
        answer=checked_side(answer, "answer"),
        deck=await store.deck_for(ctx, deck),
        outside=ctx.outside,
    )
    for each in await CARDS.select(ctx, "deck = ?", new.deck):
        if (essence(each.question), essence(each.answer)) == (essence(question), essence(answer)):
            return Result({"id": each.id}, f"That is card {each.id} already.")
    row = await CARDS.insert(ctx, **columns_of(new))
    await store.start_nudging(ctx)
    return Result({"id": row}, f"Added the card: {one_line(new.question, 100)}")


@part.tool(effect=Effect.READ, shows=("deck",))
async def cards(ctx: Ctx, deck: str = "", limit: Limit = 50) -> Result:
    """List flashcards with their answers, to edit them. Not for reviewing or practising: use learning_quiz."""
    condition = "deck IN (SELECT value FROM json_each(?)) ORDER BY id DESC LIMIT ?"
    found = await CARDS.select(ctx, condition, await store.decks_named(ctx, deck), limit or -1)
    rows = [
        {"id": each.id, "question": each.question, "answer": each.answer, "deck": each.deck, "due": when_due(ctx, each)}
        for each in found
    ]
    return Result(rows, outside=outside_among(found))


@part.tool(effect=Effect.READ)
async def card(ctx: Ctx, id: NumberOrWords) -> Result:
    """Show one flashcard, with its quotation and its schedule."""
    found = await store.card_named(ctx, id)
    shown = ("id", "question", "answer", "quote", "deck", "tags", "reading", "due", "last_review", "misses")
    return Result({name: getattr(found, name) for name in shown}, outside=found.outside)


@part.tool(effect=Effect.READ, shows=())
async def mistakes(ctx: Ctx, limit: Limit = 50) -> Result:
    """Show the book of mistakes: the flashcards that the person got wrong and has not made good."""
    found = await in_the_book(ctx, limit)
    rows = [
        {
            "id": each.id,
            "question": each.question,
            "answer": each.answer,
            "said": each.wrong_answer,
            "times": each.misses,
        }
        for each in found
    ]
    return Result(rows, "" if rows else "The book of mistakes is empty.", outside_among(found))


async def in_the_book(ctx: Ctx, limit: int) -> list[Card]:
    return await CARDS.select(ctx, "to_make_good ORDER BY misses DESC, missed_at DESC LIMIT ?", limit or -1)


@part.tool(effect=Effect.STORE, silences=True, claims=_KEEPS, shows=("question", "answer"), undo=CARDS)
async def edit(ctx: Ctx, id: NumberOrWords, question: str = "", answer: str = "", deck: str = "") -> Result:
    """Change a flashcard's question, answer or deck. Its schedule stays."""
    before = await store.card_named(ctx, id)
    sides = {"question": question, "answer": answer}
    changed = {side: checked_side(text, side) for side, text in sides.items() if text}
    if deck:
        changed["deck"] = await store.deck_for(ctx, deck)
    if not changed:
        raise BadInput("Nothing was given to change.", "Give a question, an answer or a deck.")
    await CARDS.update(ctx, before.id, **changed, outside=ctx.outside or before.outside)
    return Result({"id": before.id}, f"Changed card {before.id}.")


@part.tool(effect=Effect.STORE, silences=True, claims=_KEEPS, undo=CARDS)
async def discard(ctx: Ctx, id: NumberOrWords) -> Result:
    """Delete one flashcard."""
    found = await store.card_named(ctx, id)
    await CARDS.delete(ctx, found.id)
    return Result({"id": found.id}, f"Deleted card {found.id}.")


@edit.inspect
@discard.inspect
async def _which_card(ctx: Ctx, id: NumberOrWords) -> Intent:
    found = await store.card_named(ctx, id)
    return Intent(preview=f"{found.question}\n{found.answer}", fingerprint=str(found.id))


@part.tool(effect=Effect.STORE, silences=True, title="Delete the deck {deck}", claims=_KEEPS, undo=CARDS)
async def discard_deck(ctx: Ctx, deck: str) -> Result:
    """Delete every flashcard of one deck, which is named in full."""
    async with ctx.db.transaction():
        ids = await _ids_in(ctx, deck)
        for each in ids:
            await CARDS.delete(ctx, each)
    return Result({"cards": len(ids)}, f"Deleted {count(len(ids), 'card')}.")


@discard_deck.inspect
async def _how_many(ctx: Ctx, deck: str) -> Intent:
    return Intent(preview=count(len(await _ids_in(ctx, deck)), "card"))


async def _ids_in(ctx: Ctx, deck: str) -> list[int]:
    sql = "SELECT id FROM learning_cards WHERE deck = ?"
    if deck.strip() and (ids := await ctx.db.column(sql, await store.deck_for(ctx, deck))):
        return ids
    raise await store.no_such_deck(ctx, deck)
