"""pulse search, and pulse export: the two commands that reach everything that is stored."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from pulse_tui.cli.commands import Json, Limit, with_pulse
from pulse_tui.cli.output import print_either, print_json, print_rows
from pulse_tui.core.text import count
from pulse_tui.importers.native import exported
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.privacy.export import export_everything
from pulse_tui.tools.search import SearchHit, search_everything


@with_pulse
async def search(pulse: Pulse, query: list[str], limit: Limit = 20, as_json: Json = False) -> None:
    """Search memory and every pack's records, the best first."""
    hits = await search_everything(pulse.services, " ".join(query), limit)
    if as_json:
        print_json(hits, pulse.config().zone)
    else:
        columns = ("what", "time", "source", "text")
        print_rows(list(map(_for_people, hits)), columns, pulse.config().zone, empty="Nothing matches.")


def _for_people(hit: SearchHit) -> dict[str, object]:
    what = hit.ref or f"{hit.pack} {hit.kind} {hit.id}"
    source = f"{hit.source} (outside)".strip() if hit.outside else hit.source
    is_repeated = hit.snippet.startswith(hit.title.removesuffix("…"))
    text = hit.snippet if is_repeated else f"{hit.title}: {hit.snippet}"
    return {"what": what, "time": hit.time, "source": source, "text": text}


@with_pulse
async def export(
    pulse: Pulse, folder: Annotated[Path, typer.Argument(help="A new or empty folder.")], as_json: Json = False
) -> None:
    """Write memory, conversations, reminders, the action log and all that packs hold, as JSON Lines."""
    zone = pulse.config().zone
    written = await export_everything(pulse.db, pulse.home, folder.expanduser(), exported(pulse.db, zone))
    told = f"Wrote {count(sum(written.values()), 'row')} to {count(len(written), 'file')} in {folder}."
    files = [{"file": name, "rows": rows} for name, rows in written.items()]
    print_either({"folder": folder, "files": files}, told, zone, as_json=as_json)
