"""pulse, with no command"""

from __future__ import annotations

import sys
from pathlib import Path

from pulse_tui.agent.agent import allowed_folder
from pulse_tui.cli.commands import with_pulse
from pulse_tui.core.errors import BadInput
from pulse_tui.kernel.pulse import Pulse


def open_dashboard(folders: list[str]) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput(
            "The dashboard needs a terminal.", "Use `pulse ask` or `pulse chat`; `pulse --help` lists the rest."
        )
    _run(folders=[Path(allowed_folder(Path(folder))) for folder in folders])


@with_pulse
async def _run(pulse: Pulse, folders: list[Path]) -> int | None:
    from pulse_tui.tui.app import Dashboard

    dashboard = Dashboard(pulse, folders)
    await dashboard.run_async()
    return dashboard.return_code
