"""The dashboard: its screens, and the events that keep them current."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Collection, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from textual import on
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import ContentSwitcher

from pulse_tui.core.errors import describe
from pulse_tui.core.text import one_line, visible
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.memory.conversations import COMPACTED_NOTICE
from pulse_tui.patrol import away
from pulse_tui.patrol.delivery import is_quiet
from pulse_tui.remote import resident_for
from pulse_tui.tui import themes
from pulse_tui.tui.activity import ActivityView
from pulse_tui.tui.bars import Hints, Tab, Tabs, TopBar
from pulse_tui.tui.chat.view import ChatView
from pulse_tui.tui.commands import COMMANDS
from pulse_tui.tui.desk import Desk
from pulse_tui.tui.memory.view import MemoryView
from pulse_tui.tui.pane import WAITING, Pane
from pulse_tui.tui.patrols import PatrolsView
from pulse_tui.tui.setup import Setup
from pulse_tui.tui.skills import SkillsView

SCREENS = ("chat", "memory", "patrols", "desk", "activity", "skills")
CLOCK_SECONDS = 30


class Dashboard(App[None]):
    TITLE = "Pulse"
    CSS_PATH = "pulse.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (28, "-tall")]
    BINDINGS = [
        Binding("escape", "go('chat')", show=False),
        *(Binding(f"f{number}", f"go('{name}')", show=False, priority=True) for number, name in enumerate(SCREENS, 2)),
        *(
            Binding(each.key, f"command('{each.name}')", show=False, priority=True)
            for each in COMMANDS.values()
            if each.key
        ),
    ]

    def __init__(self, pulse: Pulse, folders: Sequence[Path] = (), *, sample: bool = False) -> None:
        super().__init__()
        self.sample = sample
        self.pulse, self.chat = pulse, ChatView(pulse, folders)
        self._screens = ContentSwitcher(
            self.chat, MemoryView(), PatrolsView(), Desk(), ActivityView(), SkillsView(), initial="chat"
        )
        self._tabs, self._hints = Tabs(*SCREENS, id="tabs"), Hints()
        self._top, self._reloading = TopBar(self._tabs), asyncio.Lock()
        self._resident = resident_for(pulse, partial(self.tell, warn=True))
        self._tending = asyncio.Lock()
        self._work: set[asyncio.Task[Any]] = set()

    def compose(self) -> ComposeResult:
        yield self._top
        yield self._screens
        yield self._hints

    def on_mount(self) -> None:
        for theme in (themes.DARK, themes.LIGHT):
            self.register_theme(theme)
        wanted = self.pulse.config().theme
        self.theme = wanted if wanted in self.available_themes else themes.DARK.name
        if self.theme != wanted:
            self.tell(f"There is no theme '{wanted}'. ctrl+p lists them.", warn=True)
        self.pulse.agent.watchers.add(self.chat.transcript.draft)
        self.action_go("chat")
        self.attempt(self._resident.run())
        self.attempt(self._follow())
        if not (self.pulse.models.available or self.sample):
            self.push_screen(Setup(self))

    async def on_unmount(self) -> None:
        """Runs and actions record their interruption, which needs the database still open."""
        self.pulse.agent.watchers.discard(self.chat.transcript.draft)
        for task in self._work:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*self._work, return_exceptions=True)
        await away.mark_seen(self.pulse.db)

    def attempt(self, work: Awaitable[object]) -> None:
        """Do something in the background. If it fails, the person is told and the dashboard stays up."""

        async def guarded() -> None:
            task = asyncio.current_task()
            assert task
            self._work.add(task)
            try:
                await work
            except Exception as error:
                self.tell(describe(error), warn=True)
            finally:
                self._work.discard(task)

        self.run_worker(guarded(), exit_on_error=False)

    def tell(self, text: str, *, warn: bool = False) -> None:
        self.notify(
            visible(one_line(text, 400)),
            markup=False,
            severity="warning" if warn else "information",
            timeout=8 if warn else 4,
        )

    async def reload(self, subjects: Collection[str] | None = None) -> None:
        """Reload the panes in sight that watch any of these subjects; with none given, all of them."""
        async with self._reloading:
            view = self._screens.visible_content
            assert isinstance(view, Pane)
            for pane in (self._top, view, *view.query(Pane)):
                if pane.is_in_use and (subjects is None or pane.watches & {"*", *subjects}):
                    await pane.reload()

    async def _follow(self) -> None:
        last = await self.pulse.events.last_id()
        await self.reload()
        await self._resident.settled.wait()
        await self._welcome()
        self.set_interval(CLOCK_SECONDS, lambda: self.attempt(self._catch_up({"clock"})))
        async for batch in self.pulse.events.follow(last):
            try:
                here = self.chat.transcript.conversation
                if any(each.kind == "message.compacted" and each.data["conversation"] == here for each in batch):
                    await self.chat.transcript.announce(COMPACTED_NOTICE)
                if any(each.kind == "memory.forgotten" for each in batch):
                    await self.chat.forget()
                await self._catch_up({event.subject for event in batch})
            except Exception as error:  # one bad moment must not leave the screen frozen
                self.tell(describe(error), warn=True)
            await asyncio.sleep(0.03)

    async def _welcome(self) -> None:
        summary, interrupted = str(await away.while_away(self.pulse.db)), await self.pulse.agent.runs.interrupted()
        if interrupted and not self.chat.transcript.conversation:
            await self.chat.open(interrupted[-1].conversation)
        if summary:
            await self.chat.transcript.announce(summary)
        await away.mark_seen(self.pulse.db)
        await self._show_notifications(toast=False)
        await self.reload()

    async def _catch_up(self, subjects: set[str]) -> None:
        await self.reload(subjects)
        if "message" in subjects and not self._tending.locked():
            self.attempt(self._tend())
        if "notification" in subjects:
            await self._show_notifications(toast=True)

    async def _tend(self) -> None:
        """Beside a daemon too, so that this process's embedder is warm for the next message."""
        async with self._tending:
            await self.pulse.memory.search.tend()

    async def _show_notifications(self, *, toast: bool) -> None:
        config, unseen = self.pulse.config(), await self.pulse.outbox.latest(0, unseen=True)
        lines = [f"{each.time.astimezone(config.zone):%a %H:%M}  {each.text}" for each in reversed(unseen[:20])]
        if lines:
            more = [f"{len(unseen) - 20} earlier ones are in /notifications."] if unseen[20:] else []
            await self.chat.transcript.announce("\n".join([*more, *lines]), WAITING)
        loud = [each for each in unseen if each.urgent or not is_quiet(config, self.pulse.clock.now())]
        if toast and loud:
            self.bell()
            if self._screens.current != "chat" or not self.chat.has_class("shows-chat"):
                self.tell(loud[0].text)
        await self.pulse.outbox.mark_seen(unseen)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While a dialog is open, only quitting gets past it."""
        return action not in ("go", "command") or len(self.screen_stack) == 1 or parameters == ("quit",)

    def action_command(self, name: str) -> None:
        if len(self.screen_stack) > 1 and name == "quit":
            self.exit()
        else:
            self.attempt(COMMANDS[name].run(self, ""))

    @on(Tab.Chosen)
    def _tab_clicked(self, event: Tab.Chosen) -> None:
        self.action_go(event.target)

    def action_go(self, name: str) -> None:
        if name == self._screens.current == "memory":
            return self.query_one(MemoryView).turn()
        self._screens.current = name
        self._tabs.select(name)
        self._screens.get_child_by_id(name, Pane).take_focus()
        return self.attempt(self.reload())

    def on_descendant_focus(self) -> None:
        self.show_hints()

    def on_resize(self) -> None:
        self.call_after_refresh(self.show_hints)

    def show_hints(self) -> None:
        around = self.focused.ancestors_with_self if self.focused else []
        if hints := next((each.hints for each in around if isinstance(each, Pane) and each.hints), None):
            self._hints.show(hints)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for each in COMMANDS.values():
            run = partial(self.call_later, self.action_command, each.name)
            yield SystemCommand(each.name.capitalize(), f"{each.help} {each.key}", run)
        for number, name in enumerate(SCREENS, 2):
            yield SystemCommand(f"Go to {name.capitalize()}", f"f{number}", partial(self.action_go, name))
        yield SystemCommand(
            "Theme", "Try another theme; `theme` in the configuration keeps one.", self.action_change_theme
        )
