"""Reviewing: by key, where the person grades themselves, and in chat, where their reply is marked."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from pulse_tui.sdk import BadInput, Claim, Effect, NumberOrWords, Pack, PulseError, Result, TypedMessage, one_line

from .. import scheduling, store
from ..scheduling import GRADES, Grade, Queue, when_due
from ..settings import Ctx
from ..store import CARDS, Card, columns_of, essence

TURNED = "turned"
"""The cursor that holds the card whose answer is showing."""
_ASKED = "asked"
_MISTAKES = re.compile(r"(?i)(my |the )?(book of )?(mistakes?|wrong ones|wrong answers)|错题本?")
_GIVES_UP = re.compile(r"(i )?(don['’]?t|do not) (know|remember)|no idea|dunno|i forgo?e?t|不知道|不会|忘了|")
_A_SLOW_TURN = timedelta(hours=1)

part = Pack()


class Mark(BaseModel):
    reply_is: Literal["right", "wrong", "no_answer"]


@part.tool(effect=Effect.STORE, silences=False, title="Show the answer of card {id}", claims=())
async def show_answer(ctx: Ctx, id: int) -> Result:
    """Turn a flashcard over in the Desk's Review. Not for chat: use learning_quiz."""
    card = await CARDS.get(ctx, id)
    await ctx.move_cursor(TURNED, card.id)
    return Result({"answer": card.answer}, "How well did you know it?", card.outside)


@part.tool(
    effect=Effect.STORE, silences=True, title="Grade card {id} as {grade}", claims=Claim.OTHER, shows=(), undo=CARDS
)
async def grade(ctx: Ctx, id: NumberOrWords, grade: Grade, once_turned: bool = False) -> Result:
    """Record how well the person says that they knew a flashcard. For their reply in a quiz, use learning_answer."""
    card = await store.card_named(ctx, id)
    if once_turned and await ctx.cursor(TURNED) != card.id:  # so that a key pressed twice grades nothing unseen
        await ctx.move_cursor(TURNED, card.id)
        return Result({"id": card.id}, "This is the answer. How well did you know it?", without_effect=True)
    after = await _record(ctx, card, grade)
    return Result({"id": card.id, "due": after.due}, f"{grade.capitalize()}. It comes back {when_due(ctx, after)}.")


async def _record(ctx: Ctx, card: Card, grade: Grade, said: str = "") -> Card:
    after = scheduling.graded(ctx, card, grade, one_line(said))
    before = columns_of(card)
    async with ctx.item(TURNED, None):
        await CARDS.update(
            ctx, card.id, **{name: new for name, new in columns_of(after).items() if new != before[name]}
        )
    await store.start_nudging(ctx)
    return after


@part.tool(effect=Effect.READ, repeatable=True, answered_by="answer")
async def quiz(
    ctx: Ctx, deck: Annotated[str, Field(description="Only if they named one, or 'mistakes'.")] = ""
) -> Result:
    """Review, practise or go over flashcards with the person. It gives one question to ask them."""
    if ctx.by_model and _MISTAKES.fullmatch(deck.strip()) and not (await scheduling.queue_of_mistakes(ctx)).ids:
        deck = ""  # a small model fills the word in unasked
    return await _ask_next(ctx, deck, {}, "")


@part.tool(
    effect=Effect.STORE,
    silences=False,
    title="Mark a reply",
    claims=Claim.OTHER,
    repeatable=True,
    answered_by="answer",
    undo=CARDS,
)
async def answer(ctx: Ctx, reply: str) -> Result:
    """Mark the person's reply to the flashcard that they were asked, and get the next question."""
    asked = await ctx.cursor(_ASKED)
    card = asked and next(iter(await CARDS.select(ctx, "id = ?", asked["card"])), None)
    if not card or _seconds(card.last_review) != asked["last_review"]:
        raise BadInput(
            "No question is waiting for an answer.",
            "Call learning_quiz for one.",
            for_person="Get one with: pulse learning quiz",
        )
    if ctx.by_model:  # a model would gladly answer for the person, or put their reply right
        if not (typed := await _typed_since(ctx, datetime.fromisoformat(asked["time"]), asked["message"])):
            raise BadInput("The person has not replied yet.", "Ask them the question, and wait.")
        reply = typed[-1].text
    own_grade = next((each for each in GRADES if each == essence(reply) != essence(card.answer)), None)
    mark = "" if own_grade else await _marked(ctx, card, reply)
    if mark == "no_answer":
        return Result({"marked": False}, "That was no answer, so the card is left as it was.", without_effect=True)
    told = {"answer": card.answer} | ({"quote": card.quote} if card.quote else {})
    if not (mark or own_grade):
        who = "they knew it, they say" if ctx.by_model else "you knew it, answer"
        receipt = f"The answer is: {card.answer}. If {who} 'good', and if not, 'again'."
        return Result(told | {"marked": False}, receipt, card.outside, without_effect=True)
    given: Grade = own_grade or ("good" if mark == "right" else "again")
    await _record(ctx, card, given, reply if mark == "wrong" else "")
    verdict = "wrong" if given == "again" else "right"
    said = f"{verdict.capitalize()}. The answer is: {one_line(card.answer, 150).rstrip('.')}."
    return await _ask_next(ctx, asked["deck"], {"verdict": verdict, **told}, said, card.outside)


async def _marked(ctx: Ctx, card: Card, reply: str) -> str:
    """Empty if it cannot be told without a model, and none answers."""
    if essence(reply) in (essence(card.answer), essence(card.answer.partition("\n")[0])):
        return "right"
    if _GIVES_UP.fullmatch(essence(reply)):
        return "wrong"
    if ctx.has_model:
        task = (Path(__file__).parents[1] / "prompts/marking.txt").read_text("utf-8")
        case = {"question": card.question, "answer": card.answer, "reply": one_line(reply, 1000)}
        with suppress(PulseError):
            return (await ctx.extract(Mark, task, json.dumps(case, ensure_ascii=False))).reply_is
    return ""


async def _ask_next(ctx: Ctx, deck: str, so_far: dict[str, Any], said: str, outside: str = "") -> Result:
    """The answer is kept from the model until the person has replied."""
    waiting = await _queue_for(ctx, deck)
    if not waiting.ids:
        await ctx.move_cursor(_ASKED, None)
        rest = f"No {'more ' if said else ''}cards are due. {await scheduling.what_comes_next(ctx)}"
        return Result(so_far | {"left": 0}, f"{said} {rest}".strip(), outside)
    card = await CARDS.get(ctx, waiting.ids[0])
    typed = await _typed_since(ctx, ctx.now() - _A_SLOW_TURN, 0)
    asked = {"card": card.id, "deck": deck, "last_review": _seconds(card.last_review), "time": ctx.now().isoformat()}
    await ctx.move_cursor(_ASKED, asked | {"message": typed[-1].id if typed else 0})
    receipt = f"{said} {'Next question' if said else f'{waiting}. Question'}: {card.question}".strip()
    hint = "" if ctx.by_model else "(Reply with: pulse learning answer TEXT)"
    return Result(
        so_far | {"question": card.question, "left": len(waiting.ids)}, receipt, outside or card.outside, hint=hint
    )


async def _queue_for(ctx: Ctx, deck: str) -> Queue:
    if _MISTAKES.fullmatch(deck.strip()):
        return await scheduling.queue_of_mistakes(ctx)
    return await scheduling.queue(ctx, await store.decks_named(ctx, deck))


async def _typed_since(ctx: Ctx, since: datetime, after: int) -> list[TypedMessage]:
    return await ctx.typed_messages(after=after, since=since, limit=1000)


def _seconds(moment: datetime | None) -> float | None:
    return moment.timestamp() if moment else None
