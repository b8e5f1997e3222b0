"""The dashboard's screens, between the bar at the top and the hints at the bottom."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Iterator
from functools import partial

from textual import on
from textual.app import ComposeResult, SystemCommand
from textual.containers import Vertical
from textual.widgets import ContentSwitcher, Static

from pulse_tui.app.pointing import PointedAt
from pulse_tui.patrol import away
from pulse_tui.remote import resident_for
from pulse_tui.sdk.records import Ref
from pulse_tui.tui.activity import ActivityView
from pulse_tui.tui.chat.view import ChatView
from pulse_tui.tui.commands import COMMANDS, DashboardSession, described
from pulse_tui.tui.desk import Desk
from pulse_tui.tui.dialogs import Reader
from pulse_tui.tui.hints import Hints
from pulse_tui.tui.keys import SCREENS
from pulse_tui.tui.memory.view import MemoryView
from pulse_tui.tui.pane import Pane
from pulse_tui.tui.patrols import PatrolsView
from pulse_tui.tui.setup.steps import set_up
from pulse_tui.tui.shell import OpenHome, Shell
from pulse_tui.tui.skills import SkillsView
from pulse_tui.tui.tabs import Tab, Tabs
from pulse_tui.tui.top_bar import TopBar
from pulse_tui.tui.updates import Updates

SAMPLE_BANNER = "Demo: sample data in a throwaway home. ctrl+q leaves."


class Screens(Vertical):
    def __init__(self, shell: Shell, home: OpenHome) -> None:
        super().__init__()
        self._shell = shell
        self._pulse = home.pulse
        self.commands = COMMANDS
        self.chat = ChatView(home.pulse, home.folders, sample=shell.sample, own_model=home.own_model)
        self.footer = Hints(self.chat.hints)
        self._views = (self.chat, MemoryView(), PatrolsView(), Desk(), ActivityView(), SkillsView())
        self._switcher = ContentSwitcher(*self._views, initial="chat")
        self._tabs = Tabs(*map(str.capitalize, SCREENS), classes="")
        self._top = TopBar(self._tabs)
        self._reloading = asyncio.Lock()
        self._session = DashboardSession(shell, self.chat)

    def compose(self) -> ComposeResult:
        if self._shell.sample:
            yield Static(SAMPLE_BANNER, id="banner")
        yield self._top
        yield self._switcher
        yield self.footer

    def start(self) -> None:
        """Go to Chat, and begin the work that goes on in the background."""
        shell = self._shell
        self._pulse.agent.report = shell.tell
        self._pulse.agent.watchers.add(self.chat.transcript.draft)
        self.go("chat")
        resident = resident_for(self._pulse, partial(shell.tell, warn=True))
        shell.attempt(resident.run())
        shell.attempt(Updates(shell, self.chat).follow(resident.settled))
        if not (self._pulse.models.available or shell.sample):
            shell.attempt(set_up(shell))

    async def stop(self) -> None:
        self._pulse.agent.watchers.discard(self.chat.transcript.draft)
        await self._shell.end_work()
        await away.mark_seen(self._pulse.db)

    async def reload(self, subjects: Collection[str] | None = None) -> None:
        async with self._reloading:
            view = self._switcher.visible_content
            assert isinstance(view, Pane)
            for pane in (self._top, view, *view.inner_panes):
                if pane.is_in_use and (subjects is None or pane.watches & {"*", *subjects}):
                    await pane.reload()

    def go(self, name: str) -> None:
        at = list(SCREENS).index(name)
        self._switcher.current = name
        self._tabs.select(at)
        self._views[at].take_focus()
        self._shell.attempt(self.reload())

    def go_or_turn(self, name: str) -> None:
        if name == self._switcher.current:
            self._switcher.get_child_by_id(name, Pane).turn()
        else:
            self.go(name)

    def ask_about(self, title: str, ref: Ref | None) -> None:
        self.chat.point_at(PointedAt(title, ref))
        self.go("chat")

    @on(Tab.Chosen)
    def _tab_clicked(self, event: Tab.Chosen) -> None:
        self.go(event.title.lower())

    async def run_command(self, name: str, words: str) -> None:
        said = await COMMANDS.by_name[name].run(self._session, words)
        if said and "\n" in said:
            await self._shell.push_screen(Reader(name.capitalize(), said))
        elif said:
            self._shell.tell(said)

    def show_hints(self) -> None:
        if not self._shell.screen_stack:  # a change of focus can arrive while the dashboard closes
            return
        focused = self._shell.screen_stack[0].focused
        around = focused.ancestors_with_self[:-1] if focused else []  # the last is the app itself
        if hints := next(filter(None, (getattr(each, "hints", None) for each in around)), None):
            self.footer.show(hints)

    def for_the_palette(self) -> Iterator[SystemCommand]:
        for each in COMMANDS.by_name.values():
            run = partial(self._shell.call_later, self._shell.run_action, f"command('{each.name}')")
            yield SystemCommand(each.name.capitalize(), described(each), run)
        for name, key in SCREENS.items():
            yield SystemCommand(f"Go to {name.capitalize()}", f"Show that screen. ({key})", partial(self.go, name))
