"""The record of each act of forgetting. It holds only hashes, and lets the act be done again in an older backup."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import apsw

from pulse_tui.config.home import Home, replace_file
from pulse_tui.store import copies
from pulse_tui.store.database import Database


@dataclass(frozen=True)
class Erasure:
    marks: list[str]
    """The tombstones that it left, and the moment of each turn."""
    conversation: int | None = None
    topic: dict[str, int] = field(default_factory=dict)
    """The hash and the length of each of the topic's words."""
    token: str = field(default_factory=lambda: os.urandom(8).hex())


async def record(db: Database, erasure: Erasure) -> None:
    await db.write("INSERT OR IGNORE INTO erasures VALUES (?, ?)", erasure.token, asdict(erasure))


def column_of(database: Path, sql: str) -> list[str]:
    """Empty if the file is missing, is damaged or predates the table."""
    try:
        with copies.opened(database) as db:
            return [str(value) for (value,) in db.execute(sql)]
    except apsw.Error:
        return []


def all_of(home: Home) -> list[Erasure]:
    records = [json.loads(stored) for stored in column_of(home.database, "SELECT record FROM erasures")]
    with suppress(FileNotFoundError, ValueError):
        records += json.loads(_spare_copy(home).read_bytes())
    return list({each["token"]: Erasure(**each) for each in records}.values())


def save_spare_copy(home: Home) -> None:
    """A backup is most often restored because the database is lost, and its records with it."""
    replace_file(_spare_copy(home), json.dumps([asdict(each) for each in all_of(home)]).encode(), 0o600)


def _spare_copy(home: Home) -> Path:
    return home.root / "forgotten.json"
