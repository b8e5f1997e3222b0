"""pulse notifications"""

from __future__ import annotations

from typing import Annotated

import typer

from pulse_tui.cli.commands import Json, Limit, group, with_pulse
from pulse_tui.cli.output import print_either, print_rows
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.patrol.away import while_away

app = group("Read what reminders and patrols have told you.")


@app.command("list")
@with_pulse
async def list_notifications(
    pulse: Pulse,
    limit: Limit = 50,
    unseen: Annotated[bool, typer.Option("--unseen", help="Only those that the dashboard has not shown.")] = False,
    as_json: Json = False,
) -> None:
    """List the newest notifications, oldest first."""
    rows = (await pulse.outbox.latest(limit, unseen=unseen))[::-1]
    print_rows(rows, ("id", "time", "source", "text"), pulse.config().zone, as_json=as_json, empty="There are none.")


@app.command()
@with_pulse
async def away(pulse: Pulse, as_json: Json = False) -> None:
    """Say what ran, failed, was missed, waits and cost since the dashboard was last open."""
    summary = await while_away(pulse.db)
    print_either(summary, str(summary) or "Nothing happened while you were away.", pulse.config().zone, as_json=as_json)
