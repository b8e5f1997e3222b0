"""Readings, cards and followed feeds, as they are stored."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pulse_tui.sdk import BadInput, NotFound, Records, Table, did_you_mean, folded, one_line

from .settings import Ctx

USUAL_DECK = "Pulse"
LONGEST_SIDE = 4000
LONGEST_DECK_NAME = 120
SOURCE = "the reading list"
"""What marks a chat that has read a reading's words."""
_GENERIC = "card flashcard deck article paper reading 卡片 文章 论文"


def new_guid() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True, kw_only=True)
class Reading:
    id: int = 0
    title: str
    address: str
    text: str
    is_whole: bool = True
    feed: str = ""
    added_at: datetime
    read_at: datetime | None = None
    points: tuple[list[str], ...] = ()
    parts_drawn: int = 0
    drawn_at: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class Card:
    id: int = 0
    guid: str = field(default_factory=new_guid)
    is_simplified: bool = False
    question: str
    answer: str
    quote: str = ""
    reading: int | None = None
    deck: str = USUAL_DECK
    tags: str = ""
    outside: str = ""
    state: int | None = None
    step: int | None = None
    stability: float | None = None
    difficulty: float | None = None
    due: datetime | None = None
    first_review: datetime | None = None
    last_review: datetime | None = None
    misses: int = 0
    missed_at: datetime | None = None
    wrong_answer: str = ""
    to_make_good: int = 0


READINGS = Records(
    "learning_readings",
    Reading,
    kind="reading",
    title="title",
    searched=("text",),
    personal=("title", "address", "text", "feed", "points"),
    time="added_at",
    source="address",
    outside=True,
    shown_by="read",
    if_missing="Call learning_list, or run: pulse learning list",
    found_with="pulse learning list",
    mentioned=True,
)
CARDS = Records(
    "learning_cards",
    Card,
    kind="card",
    title="question",
    searched=("answer", "quote", "deck", "tags"),
    personal=("question", "answer", "quote", "deck", "tags", "wrong_answer", "outside"),
    source="deck",
    outside="outside",
    shown_by="card",
    if_missing="Call learning_cards, or run: pulse learning cards",
    found_with="pulse learning cards",
    answered_by=("quiz", "answer"),
)
FEEDS = Table("learning_feeds", personal=("topic",))


class _ReadingWithCards:
    """They come and go together, so they are undone together."""

    name = "reading with its cards"

    async def state(self, ctx: Ctx, key: int) -> dict[str, Any] | None:
        reading = await READINGS.state(ctx, key)
        cards = await ctx.db.all("SELECT * FROM learning_cards WHERE reading = ? ORDER BY id", key)
        return reading and reading | {"cards": cards}

    async def put_back(self, ctx: Ctx, key: int, state: dict[str, Any] | None) -> None:
        await ctx.db.write("DELETE FROM learning_cards WHERE reading = ?", key)
        await READINGS.put_back(ctx, key, state and {name: value for name, value in state.items() if name != "cards"})
        for card in state["cards"] if state else ():
            await ctx.db.insert(CARDS.name, **card)


READING_WITH_CARDS = _ReadingWithCards()


def columns_of(row: Card | Reading) -> dict[str, object]:
    return {name: value for name, value in vars(row).items() if name != "id"}


async def insert_cards(ctx: Ctx, cards: Sequence[Card]) -> None:
    """In one statement, so that a large deck does not hold the database for long. Call it in a transaction."""
    if not cards:
        return
    last = await ctx.db.value("SELECT coalesce(max(id), 0) FROM learning_cards")
    names = list(columns_of(cards[0]))
    sql = f"INSERT INTO learning_cards ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
    await ctx.db.write_many(sql, [list(columns_of(each).values()) for each in cards])
    for row in await ctx.db.column("SELECT id FROM learning_cards WHERE id > ?", last):
        ctx.created(CARDS, row)


def checked_side(text: str, side: str) -> str:
    if not text.strip():
        raise BadInput(f"The {side} is empty.", "A card needs a question and an answer.")
    if len(text) > LONGEST_SIDE:
        raise BadInput(f"The {side} is longer than {LONGEST_SIDE:,} characters.", "Split it over several cards.")
    return text.strip()


def essence(text: str) -> str:
    """What is left to compare without case, spacing and the mark at its end. Accents and signs tell words apart."""
    return " ".join(text.casefold().split()).rstrip(".!?。！？ ")


async def card_named(ctx: Ctx, name: int | str) -> Card:
    if isinstance(name, int):
        return await CARDS.get(ctx, name)
    likely = {each.id: f"{each.question} {each.answer}" for each in await ctx.search(CARDS, name, 50)}
    return await CARDS.get(ctx, _one_of(ctx.named(name, likely, generic=_GENERIC), name, "card", "cards"))


async def reading_named(ctx: Ctx, name: int | str) -> Reading:
    if isinstance(name, int):
        return await READINGS.get(ctx, name)
    rows = await ctx.db.all("SELECT id, title FROM learning_readings")
    fitting = ctx.named(name, {row["id"]: row["title"] for row in rows}, generic=_GENERIC)
    return await READINGS.get(ctx, _one_of(fitting, name, "reading", "list"))


async def readings_in_brief(ctx: Ctx, *, finished: bool, limit: int) -> list[dict[str, Any]]:
    """The newest first, and without their texts, which are long."""
    sql = """SELECT id, title, address, feed,
                    (SELECT count(*) FROM learning_cards WHERE reading = learning_readings.id) AS cards
             FROM learning_readings WHERE (read_at IS NOT NULL) = ? ORDER BY id DESC LIMIT ?"""
    return await ctx.db.all(sql, finished, limit or -1)


def _one_of(fitting: list[int], name: str, kind: str, listing: str) -> int:
    """An error quotes no stored text, since it carries no mark."""
    if not fitting:
        raise NotFound(
            f"There is no {kind} '{one_line(name, 60)}'.",
            f"Call learning_{listing} to see them.",
            for_person=f"List them with: pulse learning {listing}",
        )
    if fitting[1:]:
        numbers = ", ".join(map(str, fitting[:8]))
        raise BadInput(f"'{one_line(name, 60)}' fits the {kind}s {numbers}.", "Give one of these numbers.")
    return fitting[0]


async def decks(ctx: Ctx) -> list[str]:
    return await ctx.db.column("SELECT DISTINCT deck FROM learning_cards ORDER BY deck")


async def decks_named(ctx: Ctx, name: str) -> list[str]:
    """With those under them. No name, or one such as 'my cards', stands for all."""
    known = await decks(ctx)
    if not ctx.named(name, {name: name}, generic=f"{_GENERIC} all due today everything"):
        return known
    exact = [each for each in known if f"{folded(each)}::".startswith(f"{folded(name.strip())}::")]
    if found := exact or ctx.named(name, {each: each for each in known}, generic=_GENERIC):
        return found
    raise await no_such_deck(ctx, name)


async def no_such_deck(ctx: Ctx, name: str) -> NotFound:
    """A model is not told a name that a stranger chose, since an error carries no mark."""
    own = await ctx.db.column("SELECT DISTINCT deck FROM learning_cards WHERE outside = '' OR ?", ctx.typed)
    message = f"There is no deck '{one_line(name, 60)}'."
    if near := did_you_mean(name, {*own, *(each.partition("::")[0] for each in own)}):
        return NotFound(message, near)
    return NotFound(message, "Call learning_cards to see them.", for_person="List them with: pulse learning cards")


async def deck_for(ctx: Ctx, name: str) -> str:
    """The deck that exists under that name in any case, or else a new one."""
    name = one_line(name, LONGEST_DECK_NAME) or USUAL_DECK
    return next((each for each in await decks(ctx) if each.casefold() == name.casefold()), name)


async def start_nudging(ctx: Ctx) -> None:
    """Once, so that a nudge that the person has switched off stays off. Outside content starts no unattended work."""
    if not ctx.outside and not await ctx.cursor("nudging"):
        await ctx.patrols.switch("learning.nudge", True)
        await ctx.move_cursor("nudging", True)
