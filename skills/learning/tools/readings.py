"""The reading list."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from pulse_tui.sdk import BadInput, Claim, Effect, Intent, NumberOrWords, Pack, PulseError, Result, count, one_line

from .. import drawing, sources, store
from ..settings import NO_MODEL, Ctx
from ..store import CARDS, READING_WITH_CARDS, READINGS, SOURCE, Reading, columns_of
from .cards import Limit

_ENOUGH_FROM_A_FEED = 600
"""Characters. An abstract has more, and a teaser has less."""
_KEEPS = (Claim.MEMORY, Claim.OTHER)

part = Pack()


@part.tool(
    effect=Effect.STORE,
    silences=False,
    title="Save {source} for reading",
    time_limit="30m",
    claims=_KEEPS,
    shows=(),
    undo=READING_WITH_CARDS,
)
async def save(
    ctx: Ctx,
    source: Annotated[str, Field(description="Exactly as given: a file's name, a web address or an arXiv id.")],
    title: str = "",
    cards: bool = True,
) -> Result:
    """Put an article, paper or document on the reading list, and draw key points and flashcards from it."""
    address = sources.web_address(source) or str(ctx.locate(source.strip()))
    known = next(iter(await READINGS.select(ctx, "address = ?", address)), None)
    if known and known.is_whole:
        return _outcome(known, f"That is on the reading list already, as number {known.id}.")
    found = await (sources.from_web(ctx, address) if sources.web_address(source) else _from_file(ctx, source))
    if known:
        await ctx.changing(READING_WITH_CARDS, known.id)
        await READINGS.update(ctx, known.id, text=found.text, is_whole=True, parts_drawn=0)
        row = known.id
    else:
        new = Reading(title=one_line(title, 160) or found.title, address=address, text=found.text, added_at=ctx.now())
        row = await READINGS.insert(ctx, **columns_of(new))
        ctx.created(READING_WITH_CARDS, row)
    reading = await READINGS.get(ctx, row)
    sentences = [f"Saved “{reading.title}” to the reading list.", *found.notes]
    if cards and ctx.has_model:
        sentences.append(str(await drawing.draw_from(ctx, reading)))
        await store.start_nudging(ctx)
    elif cards:
        sentences.append(NO_MODEL[0])
    return _outcome(await READINGS.get(ctx, row), " ".join(sentences))


async def _from_file(ctx: Ctx, name: str) -> sources.Source:
    return await sources.from_file(ctx.locate(name.strip()))


@save.inspect
async def _what_it_would_read(ctx: Ctx, source: str) -> Intent:
    if not source.strip():
        raise BadInput("Say what to save.", "Give a web address, an arXiv id or a file.")
    if address := sources.web_address(source):
        return replace(ctx.intent_to_fetch(sources.address_of_text(address)), effect=Effect.FETCH, url=address)
    return replace(ctx.intent_to_read(ctx.locate(source.strip())), effect=None)


@part.tool(effect=Effect.STORE, silences=False, time_limit="30m", claims=_KEEPS, undo=READING_WITH_CARDS)
async def draw(ctx: Ctx, id: NumberOrWords) -> Result:
    """Draw more key points and flashcards from something that is on the reading list already."""
    reading = await store.reading_named(ctx, id)
    await ctx.changing(READING_WITH_CARDS, reading.id)
    if _must_be_fetched(reading):
        text = (await sources.from_web(ctx, reading.address)).text
        await READINGS.update(ctx, reading.id, text=text, is_whole=True, parts_drawn=0)
        reading = await READINGS.get(ctx, reading.id)
    tally = await drawing.draw_from(ctx, reading)
    if tally.problem and not (tally.points or tally.cards):
        raise PulseError(f"No cards were drawn. {tally.problem}")
    await store.start_nudging(ctx)
    return _outcome(await READINGS.get(ctx, reading.id), str(tally))


@draw.inspect
async def _what_it_would_draw_from(ctx: Ctx, id: NumberOrWords) -> Intent:
    reading = await store.reading_named(ctx, id)
    if not ctx.has_model:
        raise BadInput(*NO_MODEL)
    title = f"Draw cards from reading {reading.id}"
    if _must_be_fetched(reading):
        # Its address stood in a feed, so nobody here composed it.
        fetching = ctx.intent_to_fetch(sources.address_of_text(reading.address))
        return replace(fetching, effect=Effect.FETCH, url="", title=title)
    if reading.parts_drawn >= len(drawing.parts_of(reading.text)):
        raise BadInput(
            f"All of reading {reading.id} has been drawn from.",
            "Call learning_cards to see its cards.",
            for_person="See its cards with: pulse learning cards",
        )
    return Intent(title=title)


def _must_be_fetched(reading: Reading) -> bool:
    """What a feed said is drawn from first, if it is enough."""
    is_used_up = len(reading.text) < _ENOUGH_FROM_A_FEED or reading.parts_drawn >= len(drawing.parts_of(reading.text))
    return not reading.is_whole and is_used_up and bool(reading.address)


def _outcome(reading: Reading, note: str) -> Result:
    points = [point for point, _ in reading.points]
    return Result({"id": reading.id, "title": reading.title, "note": note, "points": points}, note, SOURCE)


@part.tool(effect=Effect.READ, name="list", outside_content=True, shows=())
async def list_readings(ctx: Ctx, finished: bool = False, limit: Limit = 50) -> list[dict[str, Any]]:
    """List what is on the reading list."""
    return await store.readings_in_brief(ctx, finished=finished, limit=limit)


@part.tool(effect=Effect.READ, outside_content=True, shows=())
async def read(ctx: Ctx, id: NumberOrWords, text: bool = False) -> dict[str, object]:
    """Show the key points of something on the reading list, each with its quotation."""
    reading = await store.reading_named(ctx, id)
    points = [{"point": point, "quote": quote} for point, quote in reading.points]
    shown = {"id": reading.id, "title": reading.title, "address": reading.address, "points": points}
    return shown | {"text": reading.text} if text or not points else shown


@part.tool(effect=Effect.STORE, silences=True, claims=Claim.OTHER, shows=(), undo=READINGS)
async def done(ctx: Ctx, id: NumberOrWords, unread: bool = False) -> Result:
    """Mark something on the reading list as read. Its flashcards stay."""
    reading = await store.reading_named(ctx, id)
    await READINGS.update(ctx, reading.id, read_at=None if unread else ctx.now())
    return Result({"id": reading.id}, f"Marked reading {reading.id} as {'unread' if unread else 'read'}.")


@part.tool(effect=Effect.STORE, silences=True, claims=_KEEPS, undo=READING_WITH_CARDS)
async def remove(ctx: Ctx, id: NumberOrWords) -> Result:
    """Delete something from the reading list, with its flashcards. If they have only finished it, use learning_done."""
    reading = await store.reading_named(ctx, id)
    await ctx.changing(READING_WITH_CARDS, reading.id)
    async with ctx.db.transaction():
        cards = await ctx.db.write(f"DELETE FROM {CARDS.name} WHERE reading = ? RETURNING id", reading.id)
        await READINGS.delete(ctx, reading.id)
    return Result({"id": reading.id}, f"Deleted reading {reading.id} and its {count(len(cards), 'card')}.")


@done.inspect
@remove.inspect
async def _which_reading(ctx: Ctx, id: NumberOrWords) -> Intent:
    reading = await store.reading_named(ctx, id)
    return Intent(preview=reading.title, fingerprint=str(reading.id))
