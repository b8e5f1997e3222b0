"""The person's day. Each card is drawn as soon as it is there, and each line can be opened, acted on or asked about."""

from __future__ import annotations

import asyncio

from textual import events
from textual.app import ComposeResult
from textual.message import Message
from textual.widgets.option_list import Option

from pulse_tui.actions.cards import CardSlot, FilledCard, without_repeats
from pulse_tui.app.pointing import PointedAt
from pulse_tui.app.today import Today, in_order
from pulse_tui.packs.desk import verb_of
from pulse_tui.sdk.cards import CardLine
from pulse_tui.sdk.views import ViewAction
from pulse_tui.tools.day_cards import APPROVAL
from pulse_tui.tui.pane import Pane
from pulse_tui.tui.rows import Options
from pulse_tui.tui.text import literal
from pulse_tui.tui.today.acting import act_on_line, open_line
from pulse_tui.tui.today.lines import Entry, entries_of

TOGETHER_SECONDS = 0.04
"""Cards that come within this time are drawn at once, so that the page does not flicker."""
BETWEEN_RELOADS = 0.15
WEEK_KEY = "w"
SUNDAY = 6
_MOVES = {"up": "cursor_up", "down": "cursor_down", "home": "first", "end": "last"}


class TodayView(Pane):
    watches = frozenset({"*"})

    class Asked(Message):
        def __init__(self, about: PointedAt) -> None:
            super().__init__()
            self.about = about

    class ApprovalOpened(Message):
        def __init__(self, action: int) -> None:
            super().__init__()
            self.action = action

    def __init__(self) -> None:
        super().__init__(id="today", classes="framed")
        self._lines = Options(clicks_to_open=2)
        self._weekly = False
        self._cards: dict[CardSlot, FilledCard] = {}
        self._drawn: dict[CardSlot, FilledCard] = {}
        self._unused: list[FilledCard] = []
        self._unfolded: set[str] = set()
        self._entries: list[Entry | None] = []
        self._filling: set[CardSlot] = set()
        self._stale: set[CardSlot] = set()
        self._is_draw_due = False

    @property
    def is_in_use(self) -> bool:
        return self.display

    def compose(self) -> ComposeResult:
        yield self._lines

    def take_focus(self) -> None:
        self._lines.focus()

    def page(self, direction: int) -> None:
        self._lines.scroll_relative(y=direction * self.size.height, animate=False)

    def show_week(self, weekly: bool) -> None:
        if weekly != self._weekly:
            self._weekly = weekly
            self._unfolded.clear()
        self.attempt(self.reload())

    async def reload(self) -> None:
        """It returns at once: no card may hold up the rest of the dashboard."""
        today = Today(self.pulse, weekly=self._weekly)
        slots = await today.slots()
        self._unused = await today.unused()
        self._cards = {slot: self._cards.get(slot, FilledCard(slot.card.title)) for slot in slots}
        self.border_title = literal(today.heading)
        is_sunday = today.day.weekday() == SUNDAY
        self.border_subtitle = "/today goes back" if self._weekly else "/week reviews your week" if is_sunday else ""
        self._stale = set(slots)
        for slot in slots:
            if slot not in self._filling:
                self._filling.add(slot)
                self.attempt(self._keep_filling(today, slot))

    async def _keep_filling(self, today: Today, slot: CardSlot) -> None:
        try:
            while slot in self._stale:
                self._stale.remove(slot)
                filled = await today.fill(slot)
                if slot in self._cards:
                    self._cards[slot] = filled
                    self._draw_soon()
                await asyncio.sleep(BETWEEN_RELOADS)
        finally:
            self._filling.discard(slot)

    def _draw_soon(self) -> None:
        if not self._is_draw_due:
            self._is_draw_due = True
            self.set_timer(TOGETHER_SECONDS, self._draw)

    def on_resize(self) -> None:
        self._draw()

    def _draw(self) -> None:
        self._is_draw_due = False
        if not self.size.width:
            return
        self._drawn = dict(zip(self._cards, without_repeats(list(self._cards.values())), strict=True))
        cards = in_order([*self._drawn.values(), *self._unused])
        groups = entries_of(cards, self.size.width - 1, self._unfolded)
        height = sum(entry.text.plain.count("\n") + 1 for group in groups for entry in group)
        gap: list[Entry | None] = [None] if height + len(groups) - 1 <= self.size.height else []
        entries = [entry for group in groups for entry in (*gap, *group)][len(gap) :]
        if entries == self._entries:
            return
        before = self._selected
        at = self._lines.highlighted or 0
        scrolled = self._lines.scroll_y
        self._entries = entries
        self._lines.set_options(Option(entry.text) if entry else Option("", disabled=True) for entry in entries)
        self._lines.scroll_y = scrolled
        places = [place for place, entry in enumerate(entries) if entry]
        same = [place for place, entry in enumerate(entries) if entry and before and entry.key == before.key]
        if places:
            is_picked = self.has_focus_within
            self._lines.highlighted = min(same or places, key=lambda place: abs(place - at)) if is_picked else 0
        self._show_hints()

    @property
    def _selected(self) -> Entry | None:
        at = self._lines.highlighted
        return self._entries[at] if at is not None and at < len(self._entries) else None

    def _slot_of(self, entry: Entry) -> CardSlot | None:
        return next((slot for slot, card in self._drawn.items() if card == entry.card), None)

    def _actions(self) -> dict[str, ViewAction]:
        entry = self._selected
        slot = self._slot_of(entry) if entry else None
        if not (slot and entry and entry.line and (entry.line.id or entry.line.ref)):
            return {}
        return {each.key: each for each in slot.card.actions if each.key}

    def on_option_list_option_highlighted(self) -> None:
        self._show_hints()

    def _show_hints(self) -> None:
        keys = {key: verb_of(action) for key, action in self._actions().items()}
        other_page = {WEEK_KEY: "today" if self._weekly else "week"}
        self.hints = {"enter": "open", **keys, "?": "ask", **(other_page | keys), "esc": "back"}
        self.dashboard.show_hints()

    def on_key(self, event: events.Key) -> None:
        """Moves are made here too, so that a key which follows one at once acts on the right line."""
        entry = self._selected
        action = self._actions().get(event.character or "")
        if event.key in _MOVES:
            getattr(self._lines, f"action_{_MOVES[event.key]}")()
        elif self.is_asking:
            pass  # it was typed for the form that is about to open
        elif event.key == "enter":
            self._open()
        elif action and entry and entry.line:
            self.attempt_asking(act_on_line(self.dashboard, action, entry.line))
        elif event.character == "?" and entry and entry.line:
            self.post_message(self.Asked(_pointed_at(entry.line)))
        elif event.character == WEEK_KEY:
            self.show_week(not self._weekly)
        else:
            return
        event.stop()
        event.prevent_default()

    def on_option_list_option_selected(self) -> None:
        self._open()

    def _open(self) -> None:
        if (entry := self._selected) is None:
            return
        if entry.line and entry.line.ref and entry.line.ref.kind == APPROVAL:
            self.post_message(self.ApprovalOpened(entry.line.ref.id))
        elif entry.line:
            self.attempt_asking(open_line(self.dashboard, entry.card.title, entry.line, self._actions()))
        elif entry.card.lines:
            self._unfolded.add(entry.card.title)
            self._draw()
        elif "/start" in entry.card.empty and not entry.card.problem:
            self.attempt(self.dashboard.run_command("start", entry.card.empty.partition("/start")[2].strip(" .")))
        else:
            self.dashboard.tell(entry.card.problem or entry.card.empty, warn=bool(entry.card.problem))


def _pointed_at(line: CardLine) -> PointedAt:
    return PointedAt(str(line), line.ref, line.id, line.outside)
