"""The conversation on screen. It is drawn from the database, so it shows other processes' work too."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from textual import events, on
from textual.containers import VerticalScroll
from textual.geometry import Offset, Region, Size
from textual.layout import DockArrangeResult
from textual.widget import Widget

from pulse_tui.actions.records import Action
from pulse_tui.agent.progress import activity
from pulse_tui.agent.runs import Run, RunStatus
from pulse_tui.conversations.transcript import Checked, Entry
from pulse_tui.core.messages import Role
from pulse_tui.store.notifications import Notification
from pulse_tui.tui.chat import entries
from pulse_tui.tui.prose import ProseView
from pulse_tui.tui.text import BAD, DIM, WAITING

if TYPE_CHECKING:
    from pulse_tui.kernel.pulse import Pulse

WINDOW = 30
BATCH_SECONDS = 0.1
WELCOME = """Ask for something in plain words, such as:

  Remind me to call the dentist tomorrow at 9
  Remember that I am vegetarian
  Summarise @notes.txt

Anything risky waits in Approvals until you decide.
/start connects your accounts, and reads your past transcripts."""
DEMO_WELCOME = """The real packs have worked on sample data.

  f2      the day
  ctrl+g  decide the approval that is waiting
  f3      memories, an inbox and a diary
  f5      what each pack holds"""
_RUN_NOTES = {
    RunStatus.STOPPED: ("Stopped. ctrl+r goes on.", DIM),
    RunStatus.FAILED: ("Failed: {error}\nctrl+r tries again.", BAD),
    RunStatus.INTERRUPTED: ("Interrupted: /continue or /dismiss", WAITING),
}
Wanted = dict[Hashable, Callable[[], Widget]]
"""What should be on screen, in order. A key changes when its widget must be made again."""


@dataclass(frozen=True, eq=False)
class _Notice:
    """It is on this screen only, and no part of the conversation."""

    time: datetime
    make: Callable[[], Widget]


class TranscriptView(VerticalScroll, can_focus=False):
    def __init__(self, pulse: Pulse, welcome: str) -> None:
        super().__init__(classes="framed")
        self._welcome = welcome
        self.conversation: int | None = None
        self._pulse = pulse
        self._window = WINDOW
        self._lock = asyncio.Lock()
        self._shown: dict[Hashable, Widget] = {}
        self._notices: list[_Notice] = []
        self._draft: ProseView | None = None
        self._drafts = 0
        self._streaming = False
        self._unwritten = ""
        self._flush_due = False

    @property
    def scroll_offset(self) -> Offset:
        """Textual scrolls an anchored view to before its start, which would push a short conversation down."""
        return super().scroll_offset.clamped

    def arrange(self, size: Size, optimal: bool = False) -> DockArrangeResult:
        """Textual would lay out every message each time that a reply grows by a line. It is given those in sight,
        and those at the end, to which it may be about to scroll. The focus and a selection can be anywhere."""
        whole = super().arrange(size, optimal)
        if self.has_focus_within or self.screen.selections:
            return whole
        in_sight = Region(0, self.scroll_offset.y, *size)
        at_end = Region(0, whole.total_region.bottom - size.height, *size)
        near = [each for each in whole.placements if each.region.overlaps(in_sight) or each.region.overlaps(at_end)]
        return replace(whole, placements=near)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        """One that was out of sight has no place to scroll to until it has been laid out."""
        self.refresh(layout=True)
        self.call_after_refresh(self._bring_into_sight, event.widget)

    def _bring_into_sight(self, widget: Widget) -> None:
        if widget.has_focus and not widget.region.overlaps(self.content_region):
            self.scroll_to_center(widget, animate=False)

    async def open(self, conversation: int | None) -> None:
        self.conversation = conversation
        self._window = WINDOW
        self._notices = []
        self._streaming = False
        await self.sync()
        self.anchor()

    async def announce(self, text: str) -> None:
        self._add_notice(partial(entries.notice, text))
        await self.sync()

    async def show_notifications(self, stamped: Iterable[tuple[str, Notification]]) -> None:
        for stamp, told in stamped:
            self._add_notice(partial(entries.notification, stamp, told))
        await self.sync()

    async def show_receipt(self, action: Action) -> None:
        """For an action that this conversation did not ask for."""
        self._add_notice(lambda: entries.receipt(action).add_class("notice"))
        await self.sync()
        self.anchor()

    def _add_notice(self, make: Callable[[], Widget]) -> None:
        self._notices = [*self._notices[-WINDOW:], _Notice(self._pulse.clock.now(), make)]

    @on(events.Click)
    async def _clicked(self, event: events.Click) -> None:
        if event.widget is self._shown.get("earlier"):
            await self.page_up()

    async def page_up(self) -> None:
        if self.scroll_y <= 0 and "earlier" in self._shown:
            self._window += WINDOW
            await self.sync()
        self.release_anchor()
        self.scroll_page_up(animate=False)

    def draft(self, conversation: int, piece: str | None) -> None:
        """Pieces are gathered and drawn in batches: drawing each one would cost five times as much."""
        if conversation != self.conversation:
            return
        if piece is not None and not self._streaming:
            self._drafts += 1
            self._draft = None
            self._unwritten = ""
        self._streaming = piece is not None
        self._unwritten += piece or ""
        if not self._flush_due:
            self._flush_due = True
            self.set_timer(BATCH_SECONDS, self._flush)

    async def _flush(self) -> None:
        self._flush_due = False
        if self._draft is None or not self._streaming:
            await self.sync()
        async with self._lock:
            if self._streaming and self._draft and self._unwritten:
                text = self._unwritten
                self._unwritten = ""
                self._draft.append(text)

    async def sync(self) -> None:
        async with self._lock:
            stored = await self._pulse.transcript.tail(self.conversation, self._window) if self.conversation else []
            wanted = await self._wanted(stored)
            with self.app.batch_update():
                await self.remove_children([self._shown.pop(key) for key in list(self._shown) if key not in wanted])
                for index, (key, make) in enumerate(wanted.items()):
                    if key not in self._shown:
                        self._shown[key] = make()
                        await self.mount(self._shown[key], before=index if index < len(self.children) else None)
                    elif self._shown[key] not in self.children:  # the dashboard is closing
                        return
                    elif self.children[index] is not self._shown[key]:
                        self.move_child(self._shown[key], before=index)
                    self._shown[key].set_class(index == 0, "first")
            lasts = {entry.run: entry.id for entry in stored if entry.role is not Role.NOTE}
            for entry in stored:
                if isinstance(reply := self._shown.get(entry.id), entries.Reply):
                    reply.mark(entry, last=lasts[entry.run] == entry.id)

    async def _wanted(self, stored: list[Entry]) -> Wanted:
        wanted: Wanted = {}
        notices = list(self._notices)
        if len(stored) == self._window:
            notices = [notice for notice in notices if notice.time >= stored[0].time]
            wanted["earlier"] = partial(entries.notice, "Page Up, or a click here, shows earlier messages.", DIM)
        for entry in (each for each in stored if each.position is not None):
            while notices and notices[0].time < entry.time and entry.role is Role.USER:
                earlier = notices.pop(0)
                wanted[earlier] = earlier.make
            wanted |= await self._for_entry(entry)
        if self._streaming:
            wanted["draft", self._drafts] = self._new_draft
        for run in await self._runs_to_mention():
            wanted |= self._for_run(run, [entry for entry in stored if entry.run == run.id])
        for entry in (each for each in stored if each.position is None):
            wanted |= await self._for_entry(entry)
        wanted |= {notice: notice.make for notice in notices}
        return wanted if stored else {"welcome": partial(entries.notice, self._welcome, DIM), **wanted}

    def _for_run(self, run: Run, own: list[Entry]) -> Wanted:
        if run.status is not RunStatus.RUNNING:
            text, colour = _RUN_NOTES[run.status]
            return {(run.id, run.status): partial(entries.notice, text.format(error=run.error), colour)}
        doing = activity(own, writing=self._streaming)
        since = own[-1].time if own else run.started_at
        return {(run.id, doing, since): partial(entries.Working, doing, since, self._pulse.clock)}

    async def _for_entry(self, entry: Entry) -> Wanted:
        if entry.role is Role.USER:
            return {(entry.id, entry.position, entry.remark): partial(entries.said, entry)}
        if entry.role is Role.TOOL or await self._is_of_a_sub_run(entry):
            if not entry.action:
                return {entry.id: partial(entries.refusal, entry) if entry.failed else entries.repeat}
            action = await self._pulse.actions.settled(entry.action)
            return {(entry.id, action.id, action.status, action.undone): partial(entries.receipt, action)}
        if entry.role is Role.ASSISTANT and entry.text and entry.checked is not Checked.WITHDRAWN:
            return {entry.id: partial(entries.Reply, entry)}
        return {}

    async def _is_of_a_sub_run(self, entry: Entry) -> bool:
        if not (entry.role is Role.NOTE and entry.action and entry.run):
            return False
        parts = {run.id for run in await self._pulse.agent.runs.sub_runs(entry.run)}
        return bool(parts) and (await self._pulse.actions.get(entry.action)).caller.run in parts

    async def _runs_to_mention(self) -> list[Run]:
        runs = await self._pulse.agent.runs.latest(WINDOW, self.conversation) if self.conversation else []
        return [
            run for run in runs if run.status is RunStatus.RUNNING or (run is runs[-1] and run.status in _RUN_NOTES)
        ]

    def _new_draft(self) -> Widget:
        self._draft = ProseView()
        return entries.Line("pulse", self._draft)
