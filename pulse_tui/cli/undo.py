"""pulse undo"""

from __future__ import annotations

from typing import Annotated

import typer

from pulse_tui.cli.commands import Json, with_pulse
from pulse_tui.cli.output import print_json, print_rows, say
from pulse_tui.core.text import count, one_line
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.tools.snapshots import Snapshots


@with_pulse
async def undo(
    pulse: Pulse,
    snapshot: Annotated[int | None, typer.Argument(help="Default: the latest that has not been undone.")] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the snapshots instead.")] = False,
    as_json: Json = False,
) -> None:
    """Put the workspace back as it was before a sandboxed command. Its present state is kept as a snapshot."""
    snapshots, zone = Snapshots(pulse.db, pulse.home.workspace), pulse.config().zone
    if listing:
        return print_rows(
            await snapshots.all(), ("id", "time", "undone", "title"), zone, as_json=as_json, empty="There are none."
        )
    restored, changed = await snapshots.restore(snapshot)
    if as_json:
        return print_json({"id": restored.id, "changed": changed}, zone)
    paths = f"{count(len(changed), 'path')} ({one_line(', '.join(changed))})"
    return say(f"Restored {paths} from snapshot {restored.id}: {restored.title}")
