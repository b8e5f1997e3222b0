"""pulse undo"""

from __future__ import annotations

from typing import Annotated

import typer

from pulse_tui.agent.reporting import action_json
from pulse_tui.app.undoing import undo_action
from pulse_tui.cli.actions import exit_code_of, print_next_step
from pulse_tui.cli.commands import Json, with_pulse
from pulse_tui.cli.output import note, print_either, print_json, print_rows, say
from pulse_tui.core.errors import BadInput
from pulse_tui.core.origin import SHELL
from pulse_tui.core.text import count, one_line
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sandbox.snapshots import Snapshots


@with_pulse
async def undo(
    pulse: Pulse,
    snapshot: Annotated[int | None, typer.Argument(help="Default: the latest that has not been undone.")] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the snapshots instead.")] = False,
    action: Annotated[
        int | None, typer.Option(help="Take back this action, unless what it changed has changed since.")
    ] = None,
    as_json: Json = False,
) -> int | None:
    """Take back an action or, without --action, what a sandboxed command changed in the workspace."""
    if action is not None:
        if snapshot is not None or listing:
            raise BadInput("--action takes neither a snapshot nor --list.")
        undoing = await undo_action(pulse, action, SHELL)
        print_either(action_json(undoing), undoing.summary, pulse.config().zone, as_json=as_json)
        print_next_step(undoing)
        return exit_code_of(undoing)
    await _undo_snapshot(pulse, snapshot, listing, as_json)
    return None


async def _undo_snapshot(pulse: Pulse, snapshot: int | None, listing: bool, as_json: bool) -> None:
    snapshots = Snapshots(pulse.db, pulse.home.workspace)
    zone = pulse.config().zone
    if listing:
        return print_rows(
            await snapshots.all(), ("id", "time", "undone", "title"), zone, as_json=as_json, empty="There are none."
        )
    restored, changed = await snapshots.restore(snapshot)
    if as_json:
        return print_json({"id": restored.id, "changed": changed}, zone)
    if not changed:
        return say(f"Nothing differs from snapshot {restored.id}: {restored.title}")
    paths = f"{count(len(changed), 'path')} ({one_line(', '.join(changed))})"
    say(f"Restored {paths} from snapshot {restored.id}: {restored.title}")
    return note(f"To take this back: pulse undo {(await snapshots.all())[0].id}")
