"""Putting a backup in the database's place, while other processes go on using it."""

from __future__ import annotations

import shutil
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import apsw

from pulse_tui.config.home import Home, require_person
from pulse_tui.core.errors import BadInput, NotFound, PulseError, describe
from pulse_tui.store import backups, copies
from pulse_tui.store.carrying_over import carry_over
from pulse_tui.store.driver import explained
from pulse_tui.store.migrations import PULSE, SCHEMA

_TRY_ANOTHER = "Nothing was changed. Choose another from: pulse backup --list"


class DamagedBackup(PulseError):
    pass


class ForeignBackup(BadInput):
    """The file is whole, but this Pulse cannot use it."""


@dataclass(frozen=True)
class Restored:
    restored: Path
    kept: Path | None
    """Where the database that it replaced is now."""
    notes: list[str]
    """What was passed over, left out or switched off."""

    def __str__(self) -> str:
        kept = f" What it replaced is in {self.kept}." if self.kept else ""
        return "\n".join([f"Restored {self.restored}.{kept}", *self.notes])


def newest_usable(home: Home) -> tuple[Path, list[str]]:
    """Also says which newer files were passed over, and why."""
    passed_over: list[str] = []
    for file in backups.newest_first(home):
        try:
            _checked_version(file, file)
        except (DamagedBackup, ForeignBackup) as error:
            passed_over.append(f"{error.message} It was passed over.")
        else:
            return file, passed_over
    raise NotFound(
        "There is no backup to restore.", " ".join([*passed_over, "If you have one elsewhere, name its file."])
    )


async def restore(home: Home, source: Path, now: datetime, amend: Callable[[Path], Awaitable[None]]) -> Restored:
    """`amend` may change a copy of the backup first. A damaged database is moved aside, and never written over."""
    require_person("restore a backup")
    if not source.is_file():
        raise BadInput(f"{source} does not exist.", "`pulse backup --list` lists the backups.")
    async with copies.locked_in_turn(home):
        try:
            with copies.drafting(home.root / "restoring") as staged:
                stage(source, staged)
                await amend(staged)
                if home.database.exists() and not backups.damage_of(home.database):
                    return _copy_in(home, source, staged, now)
                return _move_in(home, source, staged, now)
        except apsw.Error as error:
            raise explained(error, home.database) from error
        except OSError as error:
            raise PulseError(
                f"{source} was not restored. {describe(error)}",
                "Check that it can be read, and that Pulse's folder can be written to.",
            ) from error


def stage(source: Path, staged: Path) -> None:
    """Copy a backup, and bring the copy to the present format, which a Pulse that is running expects at once."""
    shutil.copyfile(source, staged)
    version = _checked_version(staged, source)
    steps = sorted(SCHEMA.glob("*.sql"))
    with copies.opened(staged) as db, db:
        for step in steps[version:]:
            db.execute(step.read_text("utf-8"))
        db.execute("UPDATE schema_versions SET version = ? WHERE owner = ?", (len(steps), PULSE))


def _checked_version(file: Path, shown_as: Path) -> int:
    if damage := backups.damage_of(file):
        raise DamagedBackup(f"{shown_as} is damaged ({damage}).", _TRY_ANOTHER)
    version = None
    with copies.opened(file) as db, suppress(apsw.SQLError):
        version = db.execute("SELECT version FROM schema_versions WHERE owner = ?", (PULSE,)).get
    if not version:
        raise ForeignBackup(f"{shown_as} is not a backup of Pulse.", _TRY_ANOTHER)
    if version > len(list(SCHEMA.glob("*.sql"))):
        raise ForeignBackup(f"{shown_as} is from a newer Pulse.", "Nothing was changed. Upgrade Pulse to restore it.")
    return int(version)


def _copy_in(home: Home, source: Path, staged: Path, now: datetime) -> Restored:
    """One transaction, which other processes see like any other."""
    with (
        copies.opened(staged) as incoming,
        copies.opened(home.database) as live,
        live.backup("main", incoming, "main") as copying,
    ):
        # This takes the write lock, so nothing is saved, spent or revoked between here and the end of the copying.
        copying.step(0)
        kept = backups.write_verified(home, home.backups / backups.new_name("before-restore", now))
        notes = carry_over(home.database, incoming, now)
        copying.step()
    return Restored(source, kept, notes)


def _move_in(home: Home, source: Path, staged: Path, now: datetime) -> Restored:
    with copies.opened(staged) as incoming:
        notes = carry_over(home.database, incoming, now)
    aside = home.root / backups.new_name("damaged", now)
    for suffix in ("", *copies.SIDE_FILES):
        with suppress(FileNotFoundError):
            Path(f"{home.database}{suffix}").rename(f"{aside}{suffix}")
    staged.rename(home.database)
    return Restored(source, aside if aside.exists() else None, notes)
