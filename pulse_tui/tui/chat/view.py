"""The Chat screen: the day or the conversation, and the input, with approvals and upcoming patrols beside them."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import TextArea

from pulse_tui.agent.runs import RunStatus
from pulse_tui.app.pointing import PointedAt
from pulse_tui.conversations.transcript import Entry
from pulse_tui.core.errors import BadInput, NotFound
from pulse_tui.core.messages import Role
from pulse_tui.core.text import one_line
from pulse_tui.patrol import away
from pulse_tui.tui.chat.approvals import BY, ApprovalsPane
from pulse_tui.tui.chat.composer import Composer
from pulse_tui.tui.chat.notification import NotificationView
from pulse_tui.tui.chat.transcript import DEMO_WELCOME, WELCOME, TranscriptView
from pulse_tui.tui.chat.upcoming import UpcomingPane
from pulse_tui.tui.chat.work import WorkPane
from pulse_tui.tui.dialogs import Confirm
from pulse_tui.tui.pane import Pane
from pulse_tui.tui.tabs import Tab, Tabs
from pulse_tui.tui.text import literal
from pulse_tui.tui.today.view import TodayView

if TYPE_CHECKING:
    from pulse_tui.demo.own_model import OwnModel
    from pulse_tui.kernel.pulse import Pulse

PARTS = ("today", "chat", "approvals", "next")
_CAN_GO_ON = (RunStatus.FAILED, RunStatus.STOPPED, RunStatus.INTERRUPTED)
_ON_TODAY = {"enter": "send", "tab": "pick an item", "ctrl+g": "approvals", "ctrl+p": "commands", "f1": "help"}
_IN_CHAT = {"enter": "send", "f2": "today", "ctrl+g": "approvals", "ctrl+o": "conversations", "f1": "help"}


class ChatView(Pane):
    watches = frozenset({"message", "reply", "run", "action", "memory"})
    hints = _ON_TODAY
    BINDINGS = [
        Binding("escape", "interrupt"),
        Binding("pageup", "page(-1)", priority=True),
        Binding("pagedown", "page(1)", priority=True),
    ]

    def __init__(self, pulse: Pulse, folders: Sequence[Path], *, sample: bool, own_model: OwnModel | None) -> None:
        super().__init__(id="chat")
        self._own_model = own_model
        self.folders = list(folders)
        self.transcript = TranscriptView(pulse, DEMO_WELCOME if sample else WELCOME)
        self.today = TodayView()
        self.transcript.display = False
        self.composer = Composer(self.folders)
        self._pointed_at: PointedAt | None = None
        self.approvals = ApprovalsPane(self.transcript)
        self._tabs = Tabs(*map(str.capitalize, PARTS))
        self._work = WorkPane(lambda: self.transcript.conversation)
        self._shows_today = True
        self._storing = asyncio.Lock()

    @property
    def shows_transcript(self) -> bool:
        return self.display and self.transcript.display

    def compose(self) -> ComposeResult:
        yield self._tabs
        with Horizontal(id="panes"):
            yield self.today
            yield self.transcript
            with Vertical(id="rail"):
                yield self.approvals
                yield UpcomingPane()
        yield self._work
        yield self.composer.matches
        yield self.composer

    async def on_mount(self) -> None:
        self.bring_up(self._main_part)
        self.composer.earlier = await self.pulse.transcript.typed_lately(200)

    async def reload(self) -> None:
        await self.transcript.sync()
        here = self.transcript.conversation
        chat = await self.pulse.conversations.get(here) if here else None
        self.transcript.border_title = literal(chat.title if chat else "Chat")
        self.transcript.border_subtitle = "has read outside content" if chat and chat.outside else ""
        self.composer.border_subtitle = (
            "a command is running; esc stops it" if self.pulse.approvals.can_stop(BY) else ""
        )
        self._tabs.tabs[PARTS.index("approvals")].show_waiting(len(await self.pulse.approvals.pending()))

    def take_focus(self) -> None:
        self.bring_up(self._main_part)
        self.screen.set_focus(self.composer)
        self.dashboard.show_hints()

    @property
    def _main_part(self) -> str:
        return "today" if self._shows_today else "chat"

    def show_today(self, shown: bool = True, *, weekly: bool = False) -> None:
        """The day and the conversation share one pane."""
        self._shows_today = shown
        self.today.styles.display = None if shown else "none"
        self.transcript.styles.display = "none" if shown else None
        self.hints = _ON_TODAY if shown else _IN_CHAT
        if shown:
            self.today.show_week(weekly)
        self.bring_up(self._main_part)
        self.dashboard.show_hints()

    def turn(self) -> None:
        self.show_today(not self._shows_today)
        self.take_focus()

    def point_at(self, about: PointedAt | None) -> None:
        """The next message is about it."""
        self._pointed_at = about
        self.composer.border_title = literal(f"About: {one_line(about.title, 60)} (esc drops it)" if about else "")

    def bring_up(self, part: str) -> None:
        """In a narrow terminal only one of the parts is in sight."""
        self._tabs.select(PARTS.index(part))
        self.set_classes(f"shows-{part}")

    def focus_approvals(self, action: int | None = None) -> None:
        self.bring_up("approvals")
        self.call_after_refresh(lambda: self.attempt(self.approvals.enter(action)))

    async def open(self, conversation: int | None) -> None:
        """With none, the next message starts a new one, and the day is shown meanwhile."""
        await self.transcript.open(conversation)
        await self._work.reload()
        self.show_today(conversation is None)
        await self.reload()

    async def forget(self) -> None:
        """Drop what the screen itself still holds of things that were erased, which may be this conversation."""
        here = self.transcript.conversation
        self.composer.earlier = await self.pulse.transcript.typed_lately(200)
        self.point_at(None)
        await self.transcript.open(None)
        if here and await self.pulse.transcript.tail(here, 1):
            await self.transcript.open(here)
        await self.reload()

    async def send(self, text: str) -> None:
        try:
            if found := self.dashboard.commands.find(text, by_prefix=True):
                command, words = found
                await self.dashboard.run_command(command.name, words)
                return
            if not self.pulse.models.available:
                await self._offer_own_model()
            if not self.pulse.models.available:
                remedy = "The demo has none: quit, and run `pulse`." if self.dashboard.sample else "/setup adds one."
                raise BadInput("Chat needs a model.", remedy)
            async with self._storing:  # the first message makes the conversation that the second must join
                about = await self._pointed_at.parts(self.pulse) if self._pointed_at else []
                run = await self.pulse.agent.say(text, self.transcript.conversation, about, self.folders)
                self.transcript.conversation = run.conversation
        except Exception:
            self.composer.give_back(text)
            raise
        self.point_at(None)
        self.show_today(False)
        self.transcript.anchor()
        await away.mark_seen(self.pulse.db)
        await self.pulse.agent.finish(run.id)

    async def _offer_own_model(self) -> None:
        if self._own_model is None:
            return
        question = f"Chat with {self._own_model.name} in the demo? Its cost counts against your daily budget."
        if await self.dashboard.ask(Confirm("Use your model?", question, "use it")):
            await self._own_model.lend_to(self.pulse)

    async def last(self, role: Role) -> Entry:
        here = self.transcript.conversation
        turns = await self.pulse.transcript.history(50, here) if here else []
        if found := next((entry for entry in reversed(turns) if entry.role is role), None):
            return found
        raise NotFound("There is no such message in this conversation yet.", "Send one, or open another with ctrl+o.")

    async def retry(self) -> None:
        """Take up a run that did not finish; after one that did, ask again."""
        asked = await self.last(Role.USER)
        if asked.run and (await self.pulse.agent.runs.get(asked.run)).status in _CAN_GO_ON:
            await self.pulse.agent.resume(asked.run)
        else:
            await self.send(asked.text)

    def action_interrupt(self) -> None:
        """From a line of the day or a notification, Esc only goes back to the input."""
        if self._pointed_at:
            self.point_at(None)
        elif not (self.today.has_focus_within or isinstance(self.screen.focused, NotificationView)):
            self.pulse.agent.interrupt(self.transcript.conversation or 0, BY)
        self.take_focus()

    async def action_page(self, direction: int) -> None:
        if self.approvals.has_focus_within:
            self.approvals.detail.scroll_relative(y=direction * 5, animate=False)
        elif self._shows_today:
            self.today.page(direction)
        elif direction < 0:
            await self.transcript.page_up()
        else:
            self.transcript.scroll_page_down(animate=False)

    @on(Composer.Sent)
    def _sent(self, event: Composer.Sent) -> None:
        self.bring_up(self._main_part)
        self.attempt(self.send(event.text))

    @on(TodayView.Asked)
    def _asked(self, event: TodayView.Asked) -> None:
        self.point_at(event.about)
        self.take_focus()

    @on(TodayView.ApprovalOpened)
    def _approval_opened(self, event: TodayView.ApprovalOpened) -> None:
        self.focus_approvals(event.action)

    @on(TextArea.Changed)
    def _typed(self) -> None:
        text = self.composer.text
        if text.strip() and not text.startswith("/"):
            self.attempt(self.pulse.agent.expect_message(self.transcript.conversation))

    def on_key(self, event: events.Key) -> None:
        """After a click on a receipt, typing still goes to the input. Space opens the receipt."""
        if event.is_printable and event.key != "space" and not self.composer.has_focus:
            self._back_to_typing(ApprovalsPane.Left(event.character or ""))

    @on(ApprovalsPane.Left)
    def _back_to_typing(self, event: ApprovalsPane.Left) -> None:
        self.take_focus()
        self.composer.insert(event.typed)

    @on(Tab.Chosen)
    def _side_tab(self, event: Tab.Chosen) -> None:
        event.stop()
        if PARTS[event.at] == "approvals":
            self.focus_approvals()
            return
        if PARTS[event.at] != "next":
            self.show_today(PARTS[event.at] == "today")
        self.take_focus()
        self.bring_up(PARTS[event.at])
