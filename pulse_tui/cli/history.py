"""pulse history, and pulse runs"""

from __future__ import annotations

from typing import Annotated

import typer

from pulse_tui.agent.trace import trace
from pulse_tui.cli.ask import conclude
from pulse_tui.cli.commands import Json, Limit, group, with_pulse
from pulse_tui.cli.output import print_rows, say
from pulse_tui.kernel.pulse import Pulse

runs = group("Trace a run, or continue one that was interrupted. A run is the work that one message starts.")


@with_pulse
async def history(
    pulse: Pulse,
    limit: Limit = 100,
    conversation: Annotated[int | None, typer.Option(metavar="ID", help="Only this conversation.")] = None,
    conversations: Annotated[bool, typer.Option("--conversations", help="List conversations instead.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Add tool results, notes and withdrawn replies.")] = False,
    as_json: Json = False,
) -> None:
    """Print the newest stored messages, oldest first."""
    zone = pulse.config().zone
    empty = "Nothing has been said yet. Try: pulse ask hello"
    if conversations:
        chats = [
            {"id": each.id, "time": each.updated_at, "title": each.title}
            for each in await pulse.conversations.latest(limit)
        ]
        return print_rows(chats[::-1], ("id", "time", "title"), zone, as_json=as_json, empty=empty)
    rows = [
        {name: getattr(entry, name) for name in ("id", "conversation", "role", "text", "time", "run", "source_id")}
        | {"check": entry.checked or None, "speaker": entry.speaker or None}
        for entry in await pulse.transcript.history(limit, conversation, everything=everything)
    ]
    return print_rows(rows, ("conversation", "time", "role", "text"), zone, as_json=as_json, empty=empty)


@runs.command("list")
@with_pulse
async def list_runs(pulse: Pulse, limit: Limit = 20, as_json: Json = False) -> None:
    """List the newest runs, oldest first."""
    await pulse.agent.runs.notice_crashes()
    rows = [
        {name: value for name, value in vars(run).items() if name != "owner"}
        for run in await pulse.agent.runs.latest(limit)
    ]
    columns = ("id", "started_at", "status", "title", "error")
    print_rows(rows, columns, pulse.config().zone, as_json=as_json, empty="Nothing has run yet.")


@runs.command()
@with_pulse
async def show(pulse: Pulse, id: int, as_json: Json = False) -> None:
    """Trace a run from its message through its model requests to its actions."""
    steps = await trace(pulse.db, (await pulse.agent.runs.get(id)).id)
    print_rows(steps, ("time", "kind", "id", "status", "detail"), pulse.config().zone, as_json=as_json)


@runs.command("continue")
@with_pulse
async def continue_run(pulse: Pulse, id: int, as_json: Json = False) -> int:
    """Take up a run that was interrupted, stopped or failed. No action is repeated."""
    return conclude(pulse, await pulse.agent.resume(id), as_json)


@runs.command()
@with_pulse
async def dismiss(pulse: Pulse, id: int) -> None:
    """Leave an interrupted run as it is."""
    await pulse.agent.dismiss(id)
    say(f"Dismissed run {id}.")
