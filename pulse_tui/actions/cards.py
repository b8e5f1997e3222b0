"""Gathering the cards about the day or the week. No model is asked, and no card can hold up another."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pulse_tui.actions.services import Services
from pulse_tui.core.errors import describe
from pulse_tui.sdk.cards import CardLine, DeclaredCard
from pulse_tui.sdk.pack import Pack

PATIENCE_SECONDS = 4


@dataclass(frozen=True)
class FilledCard:
    title: str
    lines: Sequence[CardLine] = ()
    empty: str = ""
    """How to fill it, while it has no lines."""
    problem: str = ""

    @property
    def lines_or_problem(self) -> Sequence[CardLine]:
        return [CardLine(f"Not available: {self.problem}", outside=True)] if self.problem else self.lines


@dataclass(frozen=True)
class CardSlot:
    """A card's place on the page, which is known before its lines are."""

    pack: Pack
    card: DeclaredCard

    async def fill(self, context_for: Callable[[Pack], object]) -> FilledCard:
        title = self.card.title
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                lines = list(await self.card.function(context_for(self.pack)))
            if not all(isinstance(line, CardLine) for line in lines):
                raise TypeError("a card must return a list of CardLine")
        except TimeoutError:
            return FilledCard(title, problem=f"It did not answer within {PATIENCE_SECONDS} seconds.")
        except Exception as error:  # one pack's fault must not hide the rest of the day
            return FilledCard(title, problem=describe(error))
        return FilledCard(title, lines, self.card.empty)


def without_repeats(cards: Sequence[FilledCard]) -> list[FilledCard]:
    """The same cards, less each line that only reminds of what another line shows."""
    shown = {line.ref for card in cards for line in card.lines if line.ref}
    return [replace(card, lines=[line for line in card.lines if line.reminds_of not in shown]) for card in cards]


async def card_slots(services: Services, *, weekly: bool) -> list[CardSlot]:
    packs = await services.registry.packs_in_use()
    slots = [CardSlot(pack, card) for pack in packs for card in pack.cards if card.weekly == weekly]
    return sorted(slots, key=lambda slot: slot.card.order)
