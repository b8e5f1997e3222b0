"""pulse undo"""

from __future__ import annotations

from typing import Annotated

import typer

from pulse_tui.cli.commands import Json, with_pulse
from pulse_tui.cli.output import note, print_json, print_rows, say
from pulse_tui.core.text import count, one_line
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sandbox.snapshots import Snapshots


@with_pulse
async def undo(
    pulse: Pulse,
    snapshot: Annotated[int | None, typer.Argument(help="Default: the latest that has not been undone.")] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the snapshots instead.")] = False,
    as_json: Json = False,
) -> None:
    """Put back what a sandboxed command changed in the workspace. What that replaces is kept as a snapshot."""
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
