"""pulse, with no command. The dashboard draws first, so the rest of Pulse is imported only where a home is opened."""

from __future__ import annotations

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from pulse_tui.cli.commands import on_termination
from pulse_tui.cli.terminal import take_terminal
from pulse_tui.core.gc_pauses import search_all_when_quiet
from pulse_tui.core.text import visible

if TYPE_CHECKING:
    from pulse_tui.tui.app import OpenHome


def demo() -> None:
    """Open the dashboard on a throwaway home with sample data. Your own is not touched."""
    take_terminal()
    raise typer.Exit(asyncio.run(_show(_open_samples, sample=True)))


def open_dashboard(folders: list[str]) -> None:
    take_terminal()
    raise typer.Exit(asyncio.run(_show(partial(_open_own, folders))))


async def _open_own(folders: list[str], closing: AsyncExitStack) -> OpenHome:
    from pulse_tui.agent.agent import allowed_folder
    from pulse_tui.kernel.pulse import Pulse
    from pulse_tui.tui.app import OpenHome

    allowed = [Path(allowed_folder(Path(folder))) for folder in folders]
    return OpenHome(await closing.enter_async_context(Pulse.open()), allowed)


async def _open_samples(closing: AsyncExitStack) -> OpenHome:
    from pulse_tui.config.home import Home
    from pulse_tui.demo import home as samples
    from pulse_tui.demo.own_model import OwnModel
    from pulse_tui.tui.app import OpenHome

    own_model = OwnModel.find(Home.locate(), closing)
    return OpenHome(await closing.enter_async_context(samples.demo()), own_model=own_model)


async def _show(open_home: Callable[[AsyncExitStack], Awaitable[OpenHome]], *, sample: bool = False) -> int:
    from pulse_tui.tui.app import Dashboard

    sys.setswitchinterval(0.001)  # after each system call the loop waits this long for a thread that is busy
    async with AsyncExitStack() as closing:
        dashboard = Dashboard(partial(open_home, closing), sample=sample)
        on_termination(partial(dashboard.exit, return_code=128 + signal.SIGTERM))
        closing.callback(asyncio.create_task(search_all_when_quiet()).cancel)
        await dashboard.run_async()
    if dashboard.failure:
        if dashboard.typed_early:
            print(f"You had typed: {visible(dashboard.typed_early)}", file=sys.stderr)
        raise dashboard.failure
    return dashboard.return_code or 0
