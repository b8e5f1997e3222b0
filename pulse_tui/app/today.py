"""The day or the week as every front end shows it, and what can be done with one of its lines."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from pulse_tui.actions.cards import CardSlot, FilledCard, card_slots, without_repeats
from pulse_tui.core.effects import Caller
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.origin import TODAY
from pulse_tui.core.text import one_line
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk.cards import CardLine

MOST_LINES = 10
"""Of one card, in plain text."""


class Today:
    def __init__(self, pulse: Pulse, *, weekly: bool = False) -> None:
        self._pulse = pulse
        self.weekly = weekly

    @property
    def day(self) -> date:
        return self._pulse.clock.now().astimezone(self._pulse.config().zone).date()

    @property
    def heading(self) -> str:
        day = f"{self.day:%A} {self.day.day} {self.day:%B}"
        return f"The week before and after {day}" if self.weekly else day

    async def slots(self) -> list[CardSlot]:
        return await card_slots(self._pulse.services, weekly=self.weekly)

    async def fill(self, slot: CardSlot) -> FilledCard:
        return await slot.fill(lambda pack: self._pulse.gate.context(pack, Caller(TODAY)))

    async def unused(self) -> list[FilledCard]:
        """The cards of dormant packs, each saying how to fill it."""
        dormant = [] if self.weekly else await self._pulse.packs.dormant()
        return [FilledCard(each.card, empty=each.card_hint) for each in dormant if each.card]

    async def page(self) -> Page:
        filled = without_repeats(await asyncio.gather(*map(self.fill, await self.slots())))
        return Page(self.day, self.heading, in_order([*filled, *await self.unused()]))


def in_order(cards: Sequence[FilledCard]) -> list[FilledCard]:
    """Those with something to say come before those that say how to fill them. The rest are left out."""
    saying = [each for each in cards if each.lines or each.problem]
    return saying + [each for each in cards if each.empty and not (each.lines or each.problem)]


@dataclass(frozen=True)
class Page:
    day: date
    heading: str
    cards: Sequence[FilledCard]

    def as_json(self) -> JsonObject:
        cards = [
            {"title": card.title, "items": list(map(_item, card.lines))}
            | {"hint": "" if card.lines else card.empty, "problem": card.problem}
            for card in self.cards
        ]
        return {"date": self.day.isoformat(), "cards": cards}

    def __str__(self) -> str:
        return "\n\n".join([self.heading, *map(_section, self.cards)])


def _item(line: CardLine) -> JsonObject:
    named = {"ref": line.ref and str(line.ref), "url": line.url, "outside": line.outside}
    return {"text": line.text, "when": line.when, "note": line.note, **named}


def _section(card: FilledCard) -> str:
    lines = [one_line(str(line), 300) for line in card.lines_or_problem[:MOST_LINES]]
    if len(card.lines) > MOST_LINES:
        lines.append(f"and {len(card.lines) - MOST_LINES} more")
    return "\n  ".join([card.title, *(lines or [card.empty])])
