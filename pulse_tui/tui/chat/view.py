"""The Chat screen: the transcript and the input, with approvals and upcoming patrols beside them."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Markdown, Static, TextArea

from pulse_tui.agent.runs import RunStatus
from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import Role
from pulse_tui.memory.transcript import Entry
from pulse_tui.tui.bars import Tab, Tabs
from pulse_tui.tui.chat.approvals import ApprovalsPane
from pulse_tui.tui.chat.composer import Composer
from pulse_tui.tui.chat.transcript import TranscriptView
from pulse_tui.tui.chat.upcoming import UpcomingPane
from pulse_tui.tui.commands import completions, slash_command
from pulse_tui.tui.pane import DIM, WAITING, Pane, literal

if TYPE_CHECKING:
    from pulse_tui.kernel.pulse import Pulse

_CAN_GO_ON = (RunStatus.FAILED, RunStatus.STOPPED, RunStatus.INTERRUPTED)


class ChatView(Pane):
    watches = frozenset({"message", "reply", "run", "action", "memory"})
    hints = (
        ("enter", "send"),
        ("ctrl+g", "approvals"),
        ("ctrl+o", "conversations"),
        ("ctrl+p", "commands"),
        ("f1", "help"),
    )
    BINDINGS = [
        Binding("escape", "interrupt", show=False),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("pagedown", "page(1)", show=False, priority=True),
    ]

    def __init__(self, pulse: Pulse, folders: Sequence[Path]) -> None:
        super().__init__(id="chat")
        self.folders = list(folders)
        self.transcript, self.composer, self.approvals = TranscriptView(pulse), Composer(), ApprovalsPane()
        self._tabs, self._matches = Tabs("chat", "approvals", "next", id="side-tabs"), Static(id="matches")
        self._storing = asyncio.Lock()

    def compose(self) -> ComposeResult:
        yield self._tabs
        with Horizontal(id="panes"):
            yield self.transcript
            with Vertical(id="rail"):
                yield self.approvals
                yield UpcomingPane(id="next")
        yield self._matches
        yield self.composer

    async def on_mount(self) -> None:
        self.bring_up("chat")
        self._complete()
        self.composer.earlier = await self.pulse.transcript.typed_lately(200)

    async def reload(self) -> None:
        await self.transcript.sync()
        chat = (
            await self.pulse.conversations.get(self.transcript.conversation) if self.transcript.conversation else None
        )
        self.transcript.border_title = literal(chat.title if chat else "Chat")
        self.transcript.border_subtitle = "has read outside content" if chat and chat.outside else ""
        waiting = len(await self.pulse.approvals.pending())
        self._tabs.tabs["approvals"].update(literal(f"Approvals ({waiting})", WAITING) if waiting else "Approvals")

    def take_focus(self) -> None:
        self.bring_up("chat")
        self.screen.set_focus(self.composer)
        self.dashboard.show_hints()

    def bring_up(self, part: str) -> None:
        """In a narrow terminal only one of the three parts is in sight."""
        self._tabs.select(part)
        self.set_classes(f"shows-{part}")

    def focus_approvals(self) -> None:
        self.bring_up("approvals")
        self.call_after_refresh(self.approvals.rows.options.focus)

    async def open(self, conversation: int | None) -> None:
        await self.transcript.open(conversation)
        await self.reload()

    async def forget(self) -> None:
        """Drop what the screen itself still holds of things that were erased, which may be this conversation."""
        here = self.transcript.conversation
        self.composer.earlier = await self.pulse.transcript.typed_lately(200)
        await self.open(None)
        if here and await self.pulse.transcript.tail(here, 1):
            await self.open(here)

    async def send(self, text: str) -> None:
        try:
            if command := slash_command(text):
                await command[0].run(self.dashboard, command[1])
                return
            async with self._storing:  # the first message makes the conversation that the second must join
                run = await self.pulse.agent.say(text, self.transcript.conversation, folders=self.folders)
                self.transcript.conversation = run.conversation
        except Exception:
            self.composer.put("\n".join(filter(None, (text, self.composer.text))))  # nothing typed is lost
            raise
        self.transcript.anchor()
        await self.pulse.agent.finish(run.id)

    async def last(self, role: Role) -> Entry:
        turns = (
            await self.pulse.transcript.history(50, self.transcript.conversation)
            if self.transcript.conversation
            else []
        )
        if found := next((entry for entry in reversed(turns) if entry.role is role), None):
            return found
        raise BadInput("There is no such message in this conversation yet.")

    async def retry(self) -> None:
        """Take up a run that did not finish; after one that did, ask again."""
        asked = await self.last(Role.USER)
        if asked.run and (await self.pulse.agent.runs.get(asked.run)).status in _CAN_GO_ON:
            await self.pulse.agent.resume(asked.run)
        else:
            await self.send(asked.text)

    def action_interrupt(self) -> None:
        if self.transcript.conversation:
            self.pulse.agent.interrupt(self.transcript.conversation)
        self.take_focus()

    async def action_page(self, direction: int) -> None:
        if self.approvals.has_focus_within:
            self.approvals.query("VerticalScroll").last().scroll_relative(y=direction * 5, animate=False)
        elif direction < 0:
            await self.transcript.page_up()
        else:
            self.transcript.scroll_page_down(animate=False)

    @on(Composer.Sent)
    def _sent(self, event: Composer.Sent) -> None:
        self.bring_up("chat")
        self.attempt(self.send(event.text))

    @on(TextArea.Changed)
    def _complete(self) -> None:
        matches = completions(self.composer.text)[: max(3, self.app.size.height // 3)]
        self._matches.display = bool(matches)
        lines = (Content.assemble((f"/{each.name:14}", "$text-primary"), (each.help, DIM)) for each in matches)
        self._matches.update(Content("\n").join(lines))

    @on(ApprovalsPane.Left)
    def _back_to_typing(self, event: ApprovalsPane.Left) -> None:
        self.take_focus()
        self.composer.insert(event.typed)

    @on(Tab.Chosen)
    def _side_tab(self, event: Tab.Chosen) -> None:
        event.stop()
        self.focus_approvals() if event.target == "approvals" else self.bring_up(event.target)

    @on(Markdown.LinkClicked)
    def _copy_link(self, event: Markdown.LinkClicked) -> None:
        self.app.copy_to_clipboard(event.href)
        self.dashboard.tell(f"Copied {event.href}")
