"""Core memory, and the changes that were made to it."""

from __future__ import annotations

from datetime import tzinfo
from functools import partial

from pulse_tui.core.cells import cell
from pulse_tui.core.text import one_line
from pulse_tui.memory.soul import Change, labelled
from pulse_tui.tui.memory.shelf import Fields, Shelf
from pulse_tui.tui.pane import DIM, literal

Line = tuple[str, int]
"""'belief' with a fact's id, or 'change' with a change's."""


def change_fields(change: Change, zone: tzinfo) -> Fields:
    state = f"{change.status}; {change.kind}, in {change.section}, {cell(change.time, zone)}"
    return [("Change", change.diff), ("Why", change.reason), ("State", state)]


class SoulPane(Shelf[Line]):
    hints = (("n", "new"), ("e", "edit"), ("a", "remove"), ("u", "undo change"), ("f3", "next part"))

    def __init__(self) -> None:
        super().__init__(
            "soul",
            "Beliefs here go into every prompt. n adds one; start it with [CORE] if only you may change it.",
        )

    async def reload(self) -> None:
        soul = self.pulse.memory.soul
        rows = {
            ("belief", each.id): (literal(each.holder, DIM), literal(labelled(each))) for each in await soul.beliefs()
        }
        rows |= {
            ("change", each.id): (literal(each.status, DIM), literal(one_line(each.diff), DIM))
            for each in await soul.changes(50)
        }
        self.rows.show(rows)
        await self.show_detail()

    async def fields(self, key: Line) -> Fields:
        if key[0] == "belief":
            return await self.fact_fields(key[1])
        changes = await self.pulse.memory.soul.changes()
        return [
            field for each in changes if each.id == key[1] for field in change_fields(each, self.pulse.config().zone)
        ]

    async def press(self, letter: str, key: Line | None) -> None:
        memory = self.pulse.memory
        if letter == "n":
            await self.edit("A new belief", "", partial(memory.soul.set, "soul"))
        elif not key or (letter == "u") != (key[0] == "change"):
            self.dashboard.tell("Choose a change first." if letter == "u" else "Choose a belief first.")
        elif letter == "u":
            await memory.soul.roll_back(key[1])
        elif letter == "e":
            await self.edit("Edit", labelled(await memory.facts.get(key[1])), partial(memory.edit, key[1]))
        else:
            await memory.put_away(key[1])
