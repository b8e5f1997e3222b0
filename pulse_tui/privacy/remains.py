"""Finding the copies that forgetting does not reach, so that it can name them."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import apsw

from pulse_tui.config.home import Home
from pulse_tui.formats.decoding import decode
from pulse_tui.privacy.planning import Plan
from pulse_tui.sdk.records import FORGOTTEN
from pulse_tui.store import backups, copies, scanning

LARGEST_FILE = 50_000_000
_WITHOUT_TEXT = ("tombstones", "erasures", "schema_versions", "events", "channel_updates", "records")
# After erasing, every column is searched but these. They hold Pulse's own words, or have been searched value by value.
_OWN_WORDS = {
    "actions": ("tool", "effect", "origin", "status", "rule", "decided_by", "claims", "served"),
    "conversations": ("origin",),
    "facts": ("layer", "scope", "holder", "category", "status"),
    "file_versions": ("provenance",),
    "messages": ("role", "checked", "context", "calls"),
    "patrol_runs": ("status",),
    "patrols": ("name", "kind", "schedule", "basis"),
    "prompts": ("tools",),
    "requests": ("route", "model", "origin", "status"),
    "runs": ("status",),
    "soul_changes": ("kind", "section", "status"),
}
_NOT_PULSES_DATA = (".git", "node_modules", ".venv", "__pycache__")


@dataclass
class Remains:
    backups: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    """In the database, such as a pack's."""
    files: list[str] = field(default_factory=list)
    unsearched: list[str] = field(default_factory=list)
    """Files and folders that cannot be ruled out."""


def find_remains(home: Home, plan: Plan, written: Iterable[str]) -> Remains:
    """`written` are the files that Pulse has written, which may be outside the home."""
    remains = Remains()
    all_backups = backups.everywhere(home)
    remains.backups = [str(file) for file in all_backups if _backup_holds(file, plan)]
    try:
        remains.tables = tables_left(home.database, plan)
    except apsw.Error:
        remains.unsearched.append(str(home.database))
    elsewhere = [*copies.noted_elsewhere(home, "export"), *copies.noted_elsewhere(home, "backup")]
    # A folder that has gone may be on a drive that is not plugged in.
    remains.unsearched += [str(file) for file in elsewhere if not os.path.isdir(file.parent)]
    for file in sorted({*_files_in(home, remains), *elsewhere, *map(Path, written)} - set(all_backups)):
        _search_file(home, file, plan, remains)
    return remains


def tables_left(database: Path, plan: Plan) -> list[str]:
    """Those that still hold it once the plan has been carried out in this file."""
    with copies.opened(database) as db:
        return list(_tables_holding(db, plan, _OWN_WORDS))


def _backup_holds(backup: Path, plan: Plan) -> bool:
    erased = {
        "facts": [(fact.id, fact.text) for fact in plan.facts],
        "messages": [(row["id"], row["text"]) for row in plan.turns],
    }
    sql = (
        "SELECT 1 FROM json_each(?) CROSS JOIN {} AS old ON old.id = value ->> 0 WHERE text = value ->> 1 AND text != ?"
    )
    try:
        with copies.opened(backup, apsw.SQLITE_OPEN_READONLY) as db:
            for table, rows in erased.items():
                if db.execute(sql.format(table), (json.dumps(rows), FORGOTTEN)).fetchall():
                    return True
            return any(_tables_holding(db, plan, {})) or _names_a_patrol(db, plan)
    except apsw.Error:
        return True  # it cannot be ruled out


def _names_a_patrol(db: apsw.Connection, plan: Plan) -> bool:
    names = db.execute("SELECT DISTINCT data ->> 'patrol' FROM events WHERE kind GLOB 'patrol.*'")
    return any(plan.names(str(name)) for (name,) in names.fetchall())


def _tables_holding(db: apsw.Connection, plan: Plan, skipped: Mapping[str, Collection[str]]) -> Iterator[str]:
    for table in scanning.tables_of(db, without=_WITHOUT_TEXT):
        batches = scanning.texts_in(db, table, without=skipped.get(table, ()))
        # Most batches hold nothing, and one test of the whole says so faster than a test of each row.
        suspects = (texts for texts in batches if plan.shows("\n".join(texts)))
        if any(plan.shows(text) for texts in suspects for text in texts):
            yield table


def _files_in(home: Home, remains: Remains) -> Iterator[Path]:
    linked = [folder for folder in (home.workspace, home.backups) if folder.is_symlink()]
    for top in (home.root, *linked):
        for name, folders, files in os.walk(top):
            folder = Path(name)
            # A browser's profile and a repository's history are compressed, and the rest are other people's programs.
            remains.unsearched += [
                str(folder / each) for each in folders if each == ".git" or folder / each == home.root / "browser"
            ]
            folders[:] = [each for each in folders if not _is_skipped(home, folder / each)]
            yield from (folder / each for each in files)


def _is_skipped(home: Home, folder: Path) -> bool:
    is_packages = folder.name == "packages" and folder.parent.parent == home.root / "sites"
    return is_packages or folder.name in _NOT_PULSES_DATA or folder in (home.locks, home.root / "browser")


def _is_the_database(home: Home, file: Path) -> bool:
    """Also under another name. Closing it would make this process lose the locks that SQLite holds on it."""
    own = [Path(f"{home.database.resolve()}{suffix}") for suffix in ("", *copies.SIDE_FILES)]
    return any(each.exists() and file.samefile(each) for each in own)


def _search_file(home: Home, file: Path, plan: Plan, remains: Remains) -> None:
    try:
        if not file.is_file() or _is_the_database(home, file):
            return
        if file.stat().st_size > LARGEST_FILE:
            remains.unsearched.append(str(file))
            return
        data = file.read_bytes()
    except OSError:
        remains.unsearched.append(str(file))
        return
    name = str(file.relative_to(home.root)) if file.is_relative_to(home.root) else file.name
    text = decode(data)
    holds_it = plan.shows(text) if text is not None else plan.shows_in_bytes(data)
    if holds_it or plan.shows(name):
        remains.files.append(str(file))
    elif data.startswith((b"PK\3\4", b"%PDF", b"\x1f\x8b")):  # compressed, as office documents are
        remains.unsearched.append(str(file))
