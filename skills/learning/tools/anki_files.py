"""Importing from Anki, and exporting to it."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from pathlib import Path

from pulse_tui.sdk import (
    BadInput,
    Claim,
    Effect,
    Intent,
    NotFound,
    Pack,
    Result,
    bytes_to_text,
    count,
    file_size,
    replace_file,
)

from .. import anki_text, store
from ..settings import Ctx
from ..store import CARDS, Card, essence
from .cards import outside_among

LARGEST_DECK_FILE = 10_000_000
MOST_PROBLEMS_TOLD = 20
_HOW_TO_EXPORT = 'In Anki, choose File, Export, "Notes in Plain Text".'

part = Pack()


@part.tool(
    effect=Effect.STORE, silences=False, name="import", title="Import {file}", time_limit="30m", shows=(), undo=CARDS
)
async def import_file(ctx: Ctx, file: Path, deck: str = "") -> Result:
    """Import flashcards from Anki's text format, or from a CSV file. A second import adds nothing."""
    if not file.is_file():
        raise NotFound(f"There is no file {file}.", "Check its name and its folder.")
    if file.stat().st_size > LARGEST_DECK_FILE:
        message = f"{file.name} is larger than the limit of {file_size(LARGEST_DECK_FILE)}."
        raise BadInput(message, "Export one deck at a time.")
    data = file.read_bytes()
    decoded = bytes_to_text(data)
    if decoded.is_binary or data.startswith(b"PK\x03\x04"):
        raise BadInput(f"{file.name} is not a text file.", _HOW_TO_EXPORT)
    parsed = await asyncio.to_thread(anki_text.read, decoded.text, await store.deck_for(ctx, deck or file.stem))
    if not parsed.cards:
        hint = f"Each line needs a question, a tab and an answer. {_HOW_TO_EXPORT}"
        raise BadInput(" ".join([f"There is no card in {file.name}.", *parsed.problems[:1]]), hint)
    added, updated = await _store(ctx, [replace(each, outside=file.name) for each in parsed.cards])
    await store.start_nudging(ctx)
    problems = parsed.problems[:MOST_PROBLEMS_TOLD]
    sentences = [f"Added {count(added, 'card')} of the {len(parsed.cards):,} in {file.name}."]
    if updated:
        sentences.append(f"Updated {updated:,}.")
    if parsed.without_media:
        sentences.append(f"Pictures and sounds were left out of {count(parsed.without_media, 'note')}.")
    if problems:
        sentences.append(problems[0] + (f" So were {len(parsed.problems) - 1:,} more." if problems[1:] else ""))
    outcome = {"added": added, "updated": updated, "skipped": len(parsed.problems), "problems": problems}
    return Result(outcome, " ".join([*sentences, decoded.caveat]).strip())


async def _store(ctx: Ctx, cards: list[Card]) -> tuple[int, int]:
    """All or none. A known guid updates its card's words and keeps its schedule, if the person named the file."""
    new: dict[str, Card] = {}
    updated = 0
    async with ctx.db.transaction():
        by_guid = {each.guid: each for each in await CARDS.select(ctx)}
        known = {_words(each) for each in by_guid.values()}
        for card in cards:
            if before := by_guid.get(card.guid):
                if ctx.typed and (before.question, before.answer) != (card.question, card.answer):
                    changed = {name: getattr(card, name) for name in ("question", "answer", "is_simplified", "outside")}
                    await CARDS.update(ctx, before.id, **changed)
                    updated += 1
            elif _words(card) not in known:
                guid = card.guid if card.guid and card.guid not in new else store.new_guid()
                new[guid] = replace(card, guid=guid)
                known.add(_words(card))
        await store.insert_cards(ctx, list(new.values()))
    return len(new), updated


def _words(card: Card) -> tuple[str, str]:
    return essence(card.question), essence(card.answer)


@part.tool(effect=Effect.STORE, silences=False, title="Export cards to {file}", claims=Claim.FILE, shows=())
async def export(ctx: Ctx, file: Path, deck: str = "") -> Result:
    """Write the flashcards to a text file that Anki imports."""
    decks = await store.decks_named(ctx, deck)
    cards = await CARDS.select(ctx, "deck IN (SELECT value FROM json_each(?)) ORDER BY id", decks)
    if not cards:
        raise NotFound(
            "There are no cards yet.", "Call learning_add to make one.", for_person="Make one with: pulse learning add"
        )
    replace_file(file, anki_text.write(cards).encode())
    receipt = f"Wrote {count(len(cards), 'card')} to {file}."
    return Result(
        {"path": file, "cards": len(cards)}, receipt, outside_among(cards), hint="In Anki, choose File, Import."
    )


@export.inspect
async def _overwriting(ctx: Ctx, file: Path) -> Intent:
    if file.is_dir():
        raise BadInput(f"{file} is a folder.", "Name a file.")
    return Intent(effect=Effect.DESTROY if file.exists() else None)
