"""Verified copies of the database, made while other processes go on using it."""

from __future__ import annotations

import os
from datetime import datetime
from pathlib import Path

import apsw

from pulse_tui.config.home import Home
from pulse_tui.core.errors import BadInput
from pulse_tui.store import copies
from pulse_tui.store.driver import StoreError, explained


def damage_of(path: Path) -> str:
    """What is wrong with the file; empty if it is whole."""
    try:
        with copies.opened(path) as db:
            report = str(db.execute("PRAGMA integrity_check(1)").get)
    except (apsw.CorruptError, apsw.NotADBError) as error:
        report = str(error)
    except apsw.Error as error:
        raise explained(error, path) from error
    return "" if report == "ok" else " ".join(report.split())


def newest_first(home: Home) -> list[Path]:
    """Those in the backups folder."""
    files = [file for file in home.backups.glob("*.db") if not file.name.startswith(".")]
    return sorted(files, key=lambda file: -file.stat().st_mtime)


def everywhere(home: Home) -> list[Path]:
    """Also those that were written to another folder, and are still there."""
    elsewhere = [file for file in copies.noted_elsewhere(home, "backup") if os.path.isfile(file)]
    return sorted({*newest_first(home), *elsewhere})


def new_name(kind: str, now: datetime) -> str:
    return f"{kind}-{now:%Y%m%d-%H%M%S}-{os.urandom(2).hex()}.db"


def make(home: Home, now: datetime, target: Path | None = None, kind: str = "manual") -> Path:
    """`target` may be a file or a folder."""
    if target is None or target.is_dir():
        target = (target or home.backups) / new_name(kind, now)
    if target.exists():
        raise BadInput(f"{target} exists already.", "Choose another name.")
    with copies.locked(home):
        if target.resolve().parent != home.backups.resolve() or target.suffix != ".db":
            copies.note_elsewhere(home, target, "backup")
        return write_verified(home, target)


def write_verified(home: Home, target: Path) -> Path:
    """The file gets its name only once it is whole. Hold the lock on copies."""
    try:
        with copies.drafting(target) as draft:
            with copies.opened(home.database) as db:
                db.execute("VACUUM INTO ?", (str(draft),))
            if damage := damage_of(draft):
                raise StoreError(f"The copy did not verify ({damage}), so it was not kept.", "Run: pulse doctor")
            return draft.rename(target)
    except apsw.Error as error:
        raise explained(error, target if isinstance(error, apsw.FullError) else home.database) from error


def rotate(home: Home, now: datetime, keep: int) -> None:
    """Make the day's copy. Older ones go only after it has verified, so damage never pushes a good one out."""
    if not any(home.backups.glob(f"daily-{now:%Y%m%d}-*.db")):
        make(home, now, kind="daily")
        with copies.locked(home):
            for old in sorted(home.backups.glob("daily-*.db"), reverse=True)[keep:]:
                old.unlink()
