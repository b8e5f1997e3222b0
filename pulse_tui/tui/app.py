"""The dashboard: how it opens, and its keys. It draws before the rest of Pulse is loaded, so it imports little."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult, SystemCommand
from textual.binding import Binding

from pulse_tui.tui import themes
from pulse_tui.tui.first_frame import FirstFrame
from pulse_tui.tui.keys import COMMAND_KEYS, SCREENS
from pulse_tui.tui.shell import OpenHome, Shell

if TYPE_CHECKING:
    from textual.actions import ActionParseResult
    from textual.dom import DOMNode
    from textual.screen import Screen

    from pulse_tui.sdk.records import Ref
    from pulse_tui.tui.chat.view import ChatView
    from pulse_tui.tui.screens import Screens

__all__ = ["Dashboard", "OpenHome"]

_STYLESHEETS = ("pulse.tcss", "today.tcss")
"""They are read once the first frame is drawn, which has its own few rules."""
_QUIT = "command('quit')"


class Dashboard(Shell):
    TITLE = "Pulse"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (24, "-middling"), (30, "-tall")]
    BINDINGS = [
        Binding("escape", "to_chat"),
        *(Binding(key, f"go('{name}')", priority=True) for name, key in SCREENS.items()),
        *(Binding(key, f"command('{name}')", priority=True) for name, key in COMMAND_KEYS.items()),
    ]
    screens: Screens

    def __init__(self, open_home: Callable[[], Awaitable[OpenHome]], *, sample: bool = False) -> None:
        super().__init__(sample=sample)
        self.is_open = False
        """False until the screens have taken the first frame's place."""
        self.failure: Exception | None = None
        """Why it could not be opened. It is told once the terminal has been given back."""
        self._open_home = open_home
        self._first_frame = FirstFrame()
        self._early_actions: list[str | ActionParseResult] = []
        themes.install(self)

    @property
    def chat(self) -> ChatView:
        return self.screens.chat

    @property
    def typed_early(self) -> str:
        early = self._first_frame.input
        return "\n".join([*early.entered, early.text]).strip()

    def compose(self) -> ComposeResult:
        yield self._first_frame

    def on_mount(self) -> None:
        self.screen.set_focus(self._first_frame.input)

    def on_ready(self) -> None:
        self.call_after_refresh(lambda: self.attempt(self._open()))

    async def _open(self) -> None:
        try:
            module = await asyncio.to_thread(import_module, "pulse_tui.tui.screens")
            home = await self._open_home()
            self.pulse = home.pulse
            self.stylesheet.read_all([Path(__file__).with_name(name) for name in _STYLESHEETS])
            self.refresh_css(animate=False)
            themes.use(self, home.pulse.config().theme)
            self.screens = module.Screens(self, home)
            self.commands = self.screens.commands
            self.screens.display = False
            await self.screen.mount(self.screens)
        except Exception as error:
            self.failure = error
            self.exit()
        else:
            self.call_later(self._leave_first_frame)

    async def _leave_first_frame(self) -> None:
        """It runs in the app's own queue, where keys that come meanwhile wait, and so none overtakes an earlier one."""
        early = self._first_frame.input
        await early.catch_up()
        self.is_open = True
        self.screens.display = True
        self.screens.start()
        self.chat.composer.take_over(early)
        self._first_frame.display = False
        self._first_frame.remove()
        for action in self._early_actions:
            await self.run_action(action)

    async def on_unmount(self) -> None:
        """Runs and actions record their interruption, which needs the database still open."""
        if self.is_open:
            await self.screens.stop()
        else:
            await self.end_work()

    async def run_action(
        self,
        action: str | ActionParseResult,
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """One of the dashboard's keys that is pressed early acts when it has opened. Quitting does not wait."""
        if self.is_open or default_namespace is not self:
            return await super().run_action(action, default_namespace, namespaces)
        if action == _QUIT:
            self.exit()
        else:
            self._early_actions.append(action)
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While a dialog is open, only quitting gets past it. In a message, the key for undoing undoes typing."""
        if parameters == ("undo",) and self._is_writing_a_message:
            return False
        return action not in ("go", "to_chat", "command") or len(self.screen_stack) == 1 or parameters == ("quit",)

    @property
    def _is_writing_a_message(self) -> bool:
        return self.is_open and self.chat.composer.has_focus and bool(self.chat.composer.text)

    def action_to_chat(self) -> None:
        self.go("chat")

    def action_go(self, name: str) -> None:
        self.screens.go_or_turn(name)

    def action_command(self, name: str) -> None:
        if len(self.screen_stack) > 1 and name == "quit":
            self.exit()
        else:
            self.attempt(self.run_command(name))

    def on_descendant_focus(self) -> None:
        self.show_hints()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        return self.screens.for_the_palette()

    @property
    def hints(self) -> Mapping[str, str]:
        return self.screens.footer.hints

    def show_hints(self) -> None:
        if self.is_open:
            self.screens.show_hints()

    def go(self, name: str) -> None:
        self.screens.go(name)

    def ask_about(self, title: str, ref: Ref | None) -> None:
        self.screens.ask_about(title, ref)

    async def reload(self, subjects: Collection[str] | None = None) -> None:
        await self.screens.reload(subjects)

    async def run_command(self, name: str, words: str = "") -> None:
        await self.screens.run_command(name, words)
