"""One widget for each thing in the transcript."""

from __future__ import annotations

from datetime import datetime

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from pulse_tui.actions.records import Action, Status
from pulse_tui.actions.results import as_text
from pulse_tui.conversations.transcript import Checked, Entry, PartKind
from pulse_tui.core.clock import Clock
from pulse_tui.core.text import count, excerpt, one_line
from pulse_tui.store.notifications import Notification
from pulse_tui.tui.chat.notification import NotificationView
from pulse_tui.tui.prose import ProseView
from pulse_tui.tui.text import BAD, DIM, WAITING, Fields, colour_of, field_table, literal, show_text

_SIGNS = {Status.DONE: "✓", Status.FAILED: "✗", Status.UNKNOWN: "?", Status.DENIED: "–", Status.EXPIRED: "–"}
_LONGEST_NOTE = 600
_MARKS = {
    Checked.NOT_YET: ("checking…", DIM),
    Checked.OK: ("actions checked, not facts", DIM),
    Checked.UNCHECKED: ("unchecked", WAITING),
    Checked.CORRECTED: ("corrected", WAITING),
    Checked.PARTIAL: ("cut short, unchecked", WAITING),
}


class Line(VerticalGroup):
    """As few containers as will do: Textual lays out every one again as a reply grows."""

    def __init__(self, who: str, *body: Widget, kind: str = "") -> None:
        super().__init__(Static(who, classes="who"), *body, classes=kind or who or "aside")


class Opening(VerticalGroup, can_focus=True):
    """One line that opens, by a click or by Enter."""

    BINDINGS = [Binding("enter,space", "open_or_close", show=False)]

    def __init__(self, line: Content, fields: Fields) -> None:
        super().__init__()
        self._line = line
        self._fields = fields

    def compose(self) -> ComposeResult:
        yield Static(self._line, classes="summary")

    async def action_open_or_close(self) -> None:
        await (self.children[1].remove() if self.children[1:] else self.mount(Static(field_table(self._fields))))

    async def on_click(self) -> None:
        await self.action_open_or_close()


class Reply(Line):
    def __init__(self, entry: Entry) -> None:
        self._mark = Static()
        super().__init__("pulse", ProseView(entry.text), self._mark)

    def mark(self, entry: Entry, *, last: bool) -> None:
        """Only the last part of a reply carries the word that all of it was checked."""
        word, colour = _MARKS[entry.checked]
        self._mark.display = last or colour != DIM
        if entry.remark:
            word = f"{entry.remark} · {word}" if entry.checked is Checked.OK else f"{word}: {entry.remark}"
        show_text(self._mark, literal(word, colour))


class Working(Static):
    """What a run is doing, and for how long it has done so. A local model can be silent for a minute."""

    def __init__(self, activity: str, since: datetime, clock: Clock) -> None:
        super().__init__(classes="notice")
        self._activity = activity
        self._since = since
        self._clock = clock

    def on_mount(self) -> None:
        self._show()
        self.set_interval(1, self._show)

    def _show(self) -> None:
        seconds = int((self._clock.now() - self._since).total_seconds())
        taken = f" {seconds} s ·" if seconds > 0 else ""
        self.update(literal(f"{self._activity}…{taken} esc interrupts", DIM))


def said(entry: Entry) -> Line:
    files = [part.ref for part in entry.context if part.kind == PartKind.FILE and part.ref]
    memories = [("", part.text.removeprefix("[Pulse] ")) for part in entry.context if part.kind == PartKind.MEMORY]
    notes = [*(f"attached {name}" for name in files), *(["queued"] if entry.position is None else [])]
    body: list[Widget] = [Static(literal(entry.text)), *(Static(literal(note, DIM)) for note in notes)]
    body += map(_note, entry.notes)
    if memories:
        body.append(Opening(literal(f"▸ {count(len(memories), 'memory', 'memories')} recalled", DIM), memories))
    return Line("you", *body)


def _note(text: str) -> Widget:
    if len(text) <= _LONGEST_NOTE:
        return Static(literal(text, DIM))
    return Opening(literal(f"▸ {one_line(text, _LONGEST_NOTE)}", DIM), [("", text)])


def refusal(entry: Entry) -> Line:
    """A call that never became an action."""
    return Line("", Opening(literal(f"✗ not run  {one_line(entry.text)}", BAD), [("", entry.text)]))


class Receipt(Opening):
    def __init__(self, action: Action, line: Content, fields: Fields) -> None:
        super().__init__(line, fields)
        self.action = action.id
        self.hints = {"enter": "open", **({"ctrl+z": "undo"} if action.can_be_undone else {}), "f1": "help"}


def receipt(action: Action) -> Line:
    state = f"waiting for approval {action.id}" if action.status is Status.PENDING else action.state
    head = literal(f"{_SIGNS.get(action.status, '…')} {state}", colour_of(action.status))
    if action.undone:
        head = literal("– undone", DIM)
    line = Content("  ").join([head, literal(action.tool, DIM), literal(one_line(action.summary, 400))])
    fields = [(name, excerpt(as_text(value), 2000)) for name, value in action.arguments.items()]
    result = excerpt(as_text(action.receipt if action.result is None else action.result), 4000)
    way_back = [("undo", f"ctrl+z, or /undo {action.id}")] if action.can_be_undone else []
    return Line("", Receipt(action, line, [*fields, ("result", result), *way_back]))


def repeat() -> Line:
    return Line("", Static(literal("– the same call again, not run", DIM)))


def notice(text: str, colour: str = "") -> Static:
    return Static(literal(text, colour), classes="notice")


def notification(stamp: str, told: Notification) -> Line:
    return Line(stamp, NotificationView(told), kind="notification")
