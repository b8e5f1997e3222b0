"""pulse backup, and pulse restore. They work on the file alone, so they can mend one that will not open."""

from __future__ import annotations

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from pulse_tui.cli.commands import Json, Yes
from pulse_tui.cli.output import confirm, print_either, print_rows
from pulse_tui.core.clock import system_zone
from pulse_tui.core.errors import BadInput
from pulse_tui.core.home import Home, require_person
from pulse_tui.store import backups


def _newest_first(home: Home) -> list[Path]:
    return sorted(home.backups.glob("*.db"), key=lambda file: -file.stat().st_mtime)


def backup(
    file: Annotated[Path | None, typer.Argument(help="Default: in the backups folder.")] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the backups instead.")] = False,
    as_json: Json = False,
) -> None:
    """Copy the database and verify the copy. Pulse may be running."""
    home = Home.locate()
    if listing:
        stats = {each: each.stat() for each in _newest_first(home)}
        rows = [
            {"time": datetime.fromtimestamp(its.st_mtime, UTC), "bytes": its.st_size, "path": each}
            for each, its in stats.items()
        ]
        return print_rows(rows, ("time", "bytes", "path"), system_zone(), as_json=as_json, empty="There are none.")
    require_person("copy the database")
    if not home.database.exists():
        raise BadInput("There is nothing to back up yet.")
    made = backups.make(home, datetime.now(UTC), file)
    return print_either({"path": made}, f"Wrote and verified {made}.", UTC, as_json=as_json)


def restore(
    file: Annotated[Path | None, typer.Argument(help="Default: the newest backup.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Put a backup in the database's place, keeping the present one. Approvals that waited in it are called off."""
    (home := Home.locate()).create()
    if not (source := file or next(iter(_newest_first(home)), None)):
        raise BadInput("There is no backup to restore.")
    confirm(f"Replace everything with {source}?", given=yes)
    kept = backups.restore(home, source, datetime.now(UTC))
    told = f"Restored {source}. What it replaced is in {kept}." if kept else f"Restored {source}."
    print_either({"restored": source, "kept": kept}, told, UTC, as_json=as_json)
