"""pulse backup, and pulse restore. They work on the file alone, so they can mend one that will not open."""

from __future__ import annotations

import asyncio
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from pulse_tui.cli.commands import Json, Yes
from pulse_tui.cli.output import confirm, note, print_either, print_rows
from pulse_tui.config.home import Home, require_person
from pulse_tui.core.clock import Clock, system_zone
from pulse_tui.core.errors import BadInput
from pulse_tui.packs.folders import storage_in
from pulse_tui.privacy import cleaning_backups
from pulse_tui.store import backups, restoring


def backup(
    file: Annotated[Path | None, typer.Argument(help="Default: in the backups folder.")] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the backups instead.")] = False,
    clean: Annotated[bool, typer.Option("--clean", help="Erase from the backups what was forgotten since.")] = False,
    as_json: Json = False,
) -> None:
    """Copy the database and verify the copy. Pulse may be running."""
    home = Home.locate()
    if clean:
        if file or listing:
            raise BadInput("--clean works on all backups, and takes neither a file nor --list.")
        report = asyncio.run(cleaning_backups.clean_backups(home, Clock(), storage_in(home)))
        print_either(report, str(report), UTC, as_json=as_json)
        raise typer.Exit(1 if report.failed else 0)
    if listing:
        stats = {each: each.stat() for each in backups.newest_first(home)}
        rows = [
            {"time": datetime.fromtimestamp(its.st_mtime, UTC), "bytes": its.st_size, "path": each}
            for each, its in stats.items()
        ]
        return print_rows(rows, ("time", "bytes", "path"), system_zone(), as_json=as_json, empty="There are none.")
    require_person("copy the database")
    if not home.database.exists():
        raise BadInput(
            "There is nothing to back up yet.", f"If you have used Pulse before, check that its home is {home.root}."
        )
    made = backups.make(home, datetime.now(UTC), file)
    return print_either({"path": made}, f"Wrote and verified {made}.", UTC, as_json=as_json)


def restore(
    file: Annotated[Path | None, typer.Argument(help="Default: the newest backup that is whole.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Put a backup in the database's place, keeping the present one. Permissions, spending and forgetting stay."""
    home = Home.locate()
    home.create()
    if file is None:
        file, passed_over = restoring.newest_usable(home)
        for line in passed_over:
            note(line)
    confirm(f"Replace everything with {file}?", given=yes)
    restored = asyncio.run(cleaning_backups.restore(home, file, Clock(), storage_in(home)))
    print_either(restored, str(restored), UTC, as_json=as_json)
