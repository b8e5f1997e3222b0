"""Numbered SQL files that bring a database up to date, Pulse's own and each pack's."""

from __future__ import annotations

import os
import re
from pathlib import Path

import apsw

from pulse_tui.config.home import Home
from pulse_tui.core.events import EventKind
from pulse_tui.formats.decoding import decode
from pulse_tui.store import copies
from pulse_tui.store.database import Database
from pulse_tui.store.driver import StoreError

SCHEMA = Path(__file__).with_name("schema")
PULSE = "pulse"
_VERSIONS = "CREATE TABLE IF NOT EXISTS schema_versions (owner TEXT PRIMARY KEY, version INTEGER NOT NULL)"


async def migrate(db: Database, backups: Path | None, owner: str = PULSE, folder: Path = SCHEMA) -> None:
    """Apply every `NNN_name.sql` in `folder` that has not run yet: all of them, or none.

    The file is first copied into `backups`, unless it is itself a copy.
    """
    steps = _steps(folder)
    if (version := await _version(db, owner)) == len(steps):
        return
    if version > len(steps):
        writer = "Pulse" if owner == PULSE else f"the pack '{owner}'"
        raise StoreError(
            f"{db.path} was written by a newer version of {writer} (format {version}; this one reads {len(steps)}).",
            "Upgrade to open it.",
        )
    if version and backups:
        await back_up(db, backups / f"before-{owner}-{len(steps)}-{db.clock.now():%Y%m%d-%H%M%S}-{os.getpid()}.db")
    async with db.transaction():
        await db.write(_VERSIONS)
        for step in steps[await _version(db, owner) :]:  # another process may have got here first
            await _apply(db, owner, step)
        await db.write("INSERT OR REPLACE INTO schema_versions VALUES (?, ?)", owner, len(steps))
        await db.emit(EventKind.STORE_MIGRATED, owner=owner, version=len(steps))


async def back_up(db: Database, target: Path) -> None:
    """The file gets its name only once it is whole, so that a kill leaves nothing that could pass for a backup."""
    async with copies.locked_in_turn(Home(db.path.parent)):
        with copies.drafting(target) as draft:
            await db.maintain("VACUUM INTO ?", str(draft))
            draft.rename(target)


def _steps(folder: Path) -> list[Path]:
    numbered = sorted((int(found[0]), path) for path in folder.glob("*.sql") if (found := re.match(r"\d+", path.name)))
    if [number for number, _ in numbered] != list(range(1, len(numbered) + 1)):
        raise StoreError(f"The migrations in {folder} must be numbered from 1, without gaps or repeats.")
    return [path for _, path in numbered]


async def _version(db: Database, owner: str) -> int:
    tables = await db.column("SELECT name FROM sqlite_schema WHERE type = 'table'")
    if "schema_versions" in tables:
        return int(await db.value("SELECT version FROM schema_versions WHERE owner = ?", owner) or 0)
    if tables:
        raise StoreError(f"{db.path} is another program's database.", "Move it away, or choose another PULSE_HOME.")
    return 0


async def _apply(db: Database, owner: str, step: Path) -> None:
    tables = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite%'"
    before = set(await db.column(tables))
    try:
        await db.write(decode(step.read_bytes()) or "")
    except apsw.Error as error:
        raise StoreError(
            f"The migration {step} failed: {error}.",
            "The database was left as it was. Mend it, or go back to the earlier version.",
        ) from error
    strays = [name for name in before ^ set(await db.column(tables)) if not name.startswith(f"{owner}_")]
    if owner != PULSE and strays:
        raise StoreError(f"{step} changes the table '{strays[0]}'.", f"This pack's tables must start with '{owner}_'.")
