"""Verified copies of the database, made and put back while other processes go on using it."""

from __future__ import annotations

import os
import shutil
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

import apsw

from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.core.home import Home, require_person
from pulse_tui.store.driver import StoreError, explained, load_vectors
from pulse_tui.store.migrations import PULSE, SCHEMA

# What was waiting when the copy was made may have been approved and run since. It must not run again.
_CALL_OFF = """
UPDATE actions SET status = iif(status = 'running', 'unknown', 'expired'), receipt = 'It was open in a restored backup.'
WHERE status IN ('pending', 'approved', 'running');
UPDATE runs SET status = 'dismissed' WHERE status IN ('queued', 'running', 'waiting')"""


def _opened(path: Path, flags: int = apsw.SQLITE_OPEN_READWRITE) -> closing[apsw.Connection]:
    db = apsw.Connection(str(path), flags=flags)
    db.set_busy_timeout(15_000)
    load_vectors(db)
    return closing(db)


def damage_of(path: Path) -> str:
    """What is wrong with the file; empty if it is whole."""
    try:
        with _opened(path) as db:
            report = str(db.execute("PRAGMA integrity_check(1)").get)
    except (apsw.CorruptError, apsw.NotADBError) as error:
        report = str(error)
    except apsw.Error as error:
        raise explained(error, path) from error
    return "" if report == "ok" else " ".join(report.split())


def make(home: Home, now: datetime, target: Path | None = None, kind: str = "manual") -> Path:
    """`target` may be a file or a folder."""
    if target is None or target.is_dir():
        target = (target or home.backups) / f"{kind}-{now:%Y%m%d-%H%M%S}-{os.urandom(2).hex()}.db"
    if target.exists():
        raise BadInput(f"{target} exists already.", "Choose another name.")
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    (draft := target.with_name(f".{target.name}.part")).unlink(missing_ok=True)
    try:
        draft.touch(mode=0o600)
        with _opened(home.database) as db:
            db.execute("VACUUM INTO ?", (str(draft),))
        if damage := damage_of(draft):
            raise StoreError(f"The copy did not verify ({damage}), so it was not kept.", "Run: pulse doctor")
        return draft.rename(target)
    except apsw.Error as error:
        raise explained(error, target if isinstance(error, apsw.FullError) else home.database) from error
    finally:
        draft.unlink(missing_ok=True)


def rotate(home: Home, now: datetime, keep: int) -> None:
    """Make the day's copy. Older ones go only after it has verified, so damage never pushes a good one out."""
    if not any(home.backups.glob(f"daily-{now:%Y%m%d}-*.db")):
        make(home, now, kind="daily")
        for old in sorted(home.backups.glob("daily-*.db"), reverse=True)[keep:]:
            old.unlink()


def restore(home: Home, source: Path, now: datetime) -> Path | None:
    """Returns where the present database was kept. A damaged one is moved aside, and never written over."""
    require_person("restore a backup")
    if not source.is_file():
        raise BadInput(f"{source} does not exist.", "`pulse backup --list` lists the backups.")
    staged = home.root / f".restoring-{os.getpid()}.db"
    try:
        staged.touch(mode=0o600)
        shutil.copyfile(source, staged)
        _prepare(staged, source)
        if not home.database.exists() or damage_of(home.database):
            kept = _set_aside(home, now)
            staged.rename(home.database)
            return kept
        kept = make(home, now, kind="before-restore")
        _copy_in(staged, home.database, now)
        return kept
    except apsw.Error as error:
        raise explained(error, home.database) from error
    finally:
        for suffix in ("", "-wal", "-shm"):
            Path(f"{staged}{suffix}").unlink(missing_ok=True)


def _prepare(staged: Path, source: Path) -> None:
    if damage := damage_of(staged):
        raise PulseError(f"{source} is damaged ({damage}).", "Nothing was changed.")
    steps, version = sorted(SCHEMA.glob("*.sql")), None
    with _opened(staged) as db:
        with suppress(apsw.SQLError):
            version = db.execute("SELECT version FROM schema_versions WHERE owner = ?", (PULSE,)).get
        if not version or version > len(steps):
            raise BadInput(
                f"{source} is {'from a newer Pulse' if version else 'not a backup of Pulse'}.", "Nothing was changed."
            )
        with db:  # a Pulse that is running expects the present format at once
            for step in steps[version:]:
                db.execute(step.read_text("utf-8"))
            db.execute("UPDATE schema_versions SET version = ? WHERE owner = ?", (len(steps), PULSE))
            db.execute(_CALL_OFF)


def _copy_in(staged: Path, live: Path, now: datetime) -> None:
    """One transaction, which other processes see like any other. Ids go on rising, since they follow and hold them."""
    with _opened(staged) as source, _opened(live) as target:
        for name, last in target.execute("SELECT name, seq FROM sqlite_sequence").fetchall():
            source.execute(
                "INSERT INTO sqlite_sequence SELECT ?1, 0 WHERE ?1 NOT IN (SELECT name FROM sqlite_sequence)", (name,)
            )
            source.execute("UPDATE sqlite_sequence SET seq = max(seq, ? + 100) WHERE name = ?", (last, name))
        source.execute("INSERT INTO events VALUES (NULL, ?, 'store.restored', '{}')", (now.timestamp(),))
        with target.backup("main", source, "main") as copying:
            copying.step()


def _set_aside(home: Home, now: datetime) -> Path | None:
    aside = home.root / f"damaged-{now:%Y%m%d-%H%M%S}-{os.urandom(2).hex()}.db"
    for suffix in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            Path(f"{home.database}{suffix}").rename(f"{aside}{suffix}")
    return aside if aside.exists() else None
