"""pulse today"""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from pulse_tui.app.today import Today
from pulse_tui.cli.commands import Json, with_pulse
from pulse_tui.cli.output import note, print_either
from pulse_tui.kernel.pulse import Pulse


@with_pulse
async def today(
    pulse: Pulse,
    week: Annotated[bool, typer.Option("--week", help="Review the past seven days, and the next.")] = False,
    as_json: Json = False,
) -> None:
    """Show your day: agenda, reminders, tasks, mail, weather, approvals and news. No model is asked."""
    page = await Today(pulse, weekly=week).page()
    print_either(page.as_json(), str(page), pulse.config().zone, as_json=as_json)
    if sys.stdout.isatty() and not as_json and not any(card.lines for card in page.cards):
        note("\nRun `pulse` to say these things, or to type /start.")
