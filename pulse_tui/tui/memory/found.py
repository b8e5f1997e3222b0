"""Searching memory as the person types, and correcting what is found."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from textual import on
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input

from pulse_tui.core.cells import cell
from pulse_tui.core.text import excerpt, file_size, one_line
from pulse_tui.memory.facts import Standing
from pulse_tui.tui.dialogs import Confirm
from pulse_tui.tui.memory.shelf import Fields, Shelf
from pulse_tui.tui.pane import DIM, WAITING, literal

Found = tuple[str, int]
"""'fact' or 'turn', and its id."""


class SearchPane(Shelf[Found]):
    hints = (("e", "edit"), ("a", "archive"), ("x", "forget"), ("/", "search"), ("f3", "next part"))
    BINDINGS = [Binding("down", "to_list", show=False)]

    def __init__(self) -> None:
        super().__init__("search", 'Nothing here. Tell Pulse "remember that…" in Chat (F2), or run `pulse import`.')
        self._input = Input(placeholder="Search; Enter also searches by meaning, ↓ goes to the list", compact=True)
        self._input.cursor_blink = False

    def compose(self) -> Iterator[Widget]:
        yield self._input
        yield from super().compose()

    def take_focus(self) -> None:
        self._input.focus()

    def action_to_list(self) -> None:
        self.rows.options.focus()

    async def reload(self, *, wait: bool = False) -> None:
        memory, query, zone = self.pulse.memory, self._input.value, self.pulse.config().zone
        if query.strip():
            found = await memory.search.find(query, 40, wait=wait)
            rows = {
                (hit.kind, hit.id): (literal(f"{hit.time.astimezone(zone):%F} {hit.layer}", DIM), one_line(hit.text))
                for hit in found.hits
            }
        else:
            rows = {
                ("fact", each.id): (
                    literal("conflict?", WAITING) if each.conflicts_with else literal(each.layer, DIM),
                    one_line(each.text),
                )
                for each in await memory.facts.with_status(Standing.ACTIVE, 200)
            }
        if query == self._input.value:  # else a newer search has overtaken this one
            self.rows.border_subtitle = literal(found.notice if query.strip() else "")
            self.rows.show(rows, follow=True)
            await self.show_detail()

    @on(Input.Changed)
    def _typed(self) -> None:
        self.attempt(self.reload())

    @on(Input.Submitted)
    def _submitted(self) -> None:
        self.pulse.embedder.on_download = self._downloading
        self.action_to_list()
        self.attempt(self.reload(wait=True))

    def _downloading(self, done: int, total: int) -> None:
        self.rows.border_subtitle = f"Downloading the embedder: {done * 100 // total}% of {file_size(total)}"

    async def fields(self, key: Found) -> Fields:
        if key[0] == "fact":
            return await self.fact_fields(key[1])
        turns, zone = await self.pulse.transcript.around(key[1], 1), self.pulse.config().zone
        place = [
            ("Said", f"{cell(each.time, zone)}, in conversation {each.conversation}")
            for each in turns
            if each.id == key[1]
        ]
        return place + [
            (each.speaker or each.role, excerpt(each.text, 3000 if each.id == key[1] else 300)) for each in turns
        ]

    async def press(self, letter: str, key: Found | None) -> None:
        memory = self.pulse.memory
        if letter == "/":
            self.take_focus()
        elif key and letter == "x":
            await self._forget(key)
        elif key and key[0] == "turn":
            self.dashboard.tell("A turn cannot be changed. x forgets its conversation.")
        elif key and letter == "e":
            await self.edit(
                "Edit; the old text stays as history",
                (await memory.facts.get(key[1])).text,
                partial(memory.edit, key[1]),
            )
        elif key:
            if (await memory.put_away(key[1])).status is Standing.ARCHIVED:
                self.dashboard.tell(f"Archived. `pulse memory keep {key[1]}` brings it back.")
            else:
                self.dashboard.tell("Removed from core memory. u, in Soul, undoes that.")

    async def _forget(self, key: Found) -> None:
        forgetting = self.pulse.memory.forgetting
        turn = await self.pulse.transcript.around(key[1], 0) if key[0] == "turn" else []
        if key[0] == "turn" and not turn:  # erased meanwhile; its number must not be taken for a fact's
            return
        plan = await (forgetting.plan(conversation=turn[0].conversation) if turn else forgetting.plan(key[1]))
        title = "Forget this whole conversation?" if turn else "Forget this for good?"
        confirmed = await self.app.push_screen_wait(Confirm(title, plan.preview, "erase"))
        if confirmed:
            self.dashboard.tell(str(await self.pulse.memory.forget(plan)))
