"""What every pane and command can ask of the dashboard. They import this, and never the app that holds them."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from textual.app import App

from pulse_tui.app.times import Times
from pulse_tui.core.errors import explain
from pulse_tui.core.text import one_line, visible

if TYPE_CHECKING:
    from pulse_tui.app.slash_commands import SlashCommands
    from pulse_tui.demo.own_model import OwnModel
    from pulse_tui.kernel.pulse import Pulse
    from pulse_tui.sdk.records import Ref
    from pulse_tui.tui.dialogs import Dialog

T = TypeVar("T")


@dataclass(frozen=True)
class OpenHome:
    pulse: Pulse
    folders: Sequence[Path] = ()
    """Those that tools may use, besides the usual ones."""
    own_model: OwnModel | None = None
    """In the demo, the model of the person's own home."""


class Shell(App[None]):
    pulse: Pulse
    commands: SlashCommands[Any]

    def __init__(self, *, sample: bool) -> None:
        super().__init__()
        self.sample = sample
        self._work: set[asyncio.Task[Any]] = set()

    @property
    def times(self) -> Times:
        return Times(self.pulse.clock.now(), self.pulse.config().zone)

    def attempt(self, work: Awaitable[object]) -> None:
        """Do something in the background. If it fails, the person is told and the dashboard stays up."""

        async def guarded() -> None:
            task = asyncio.current_task()
            assert task
            self._work.add(task)
            try:
                await work
            except Exception as error:
                self.tell(explain(error), warn=True)
            finally:
                self._work.discard(task)

        self.run_worker(guarded(), exit_on_error=False)

    async def ask(self, dialog: Dialog[T]) -> T | None:
        """The dialog's answer; None if it was closed. Only work that `attempt` started can wait for one."""
        return await self.push_screen_wait(dialog)

    def tell(self, text: str, *, warn: bool = False) -> None:
        line = visible(one_line(text, 400))
        self.notify(line, markup=False, severity="warning" if warn else "information", timeout=8 if warn else 4)

    async def end_work(self) -> None:
        for task in self._work:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*self._work, return_exceptions=True)

    # The rest depends on the screens, so the app supplies it.

    @property
    def hints(self) -> Mapping[str, str]:
        """All the keys of the part that has the focus."""
        return {}

    def show_hints(self) -> None: ...

    def go(self, name: str) -> None:
        """Show a screen."""

    def ask_about(self, title: str, ref: Ref | None) -> None:
        """Go to Chat, where the next message is about this record or, without one, about the title."""

    async def reload(self, subjects: Collection[str] | None = None) -> None:
        """Reload the panes in sight that watch any of these subjects; with none given, all of them."""

    async def run_command(self, name: str, words: str = "") -> None: ...
