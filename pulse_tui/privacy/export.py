"""Writing out all that Pulse holds of the person, in files that other programs read."""

from __future__ import annotations

import json
import shutil
from base64 import b64encode
from collections.abc import AsyncIterator
from pathlib import Path

from pulse_tui.config.home import Home, require_person
from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import JsonObject
from pulse_tui.store.copies import note_elsewhere
from pulse_tui.store.database import Database
from pulse_tui.store.pack_tables import owners_of_tables, rows_in_batches, tables_of_pack

_OWN_TABLES = ("patrols", "notifications", "actions")


async def export_everything(
    db: Database, home: Home, folder: Path, memory: AsyncIterator[JsonObject]
) -> dict[str, int]:
    """A file of JSON Lines for each table that has rows, and packs' own files. Returns the number of rows by file.

    It needs no pack's code, so it reaches packs that are off or gone.
    """
    require_person("export everything")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} exists already, and is not an empty folder.", "Choose another name.")
    if folder.resolve().is_relative_to(home.packs):
        raise BadInput(f"{folder} is among the files that are exported.", "Choose another place.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    sources = {"memory.jsonl": memory} | {f"{table}.jsonl": _rows_of(db, table) for table in _OWN_TABLES}
    for owner in await owners_of_tables(db):
        sources |= {f"{owner}/{table}.jsonl": _rows_of(db, table) for table in await tables_of_pack(db, owner)}
    written = {name: await _write(home, folder / name, rows) for name, rows in sources.items()}
    for file in sorted(each for each in home.packs.rglob("*") if each.is_file()):
        owner, *inner = file.relative_to(home.packs).parts
        shutil.copyfile(file, _new_file(home, folder.joinpath(owner, "files", *inner)))
    return {name: rows for name, rows in written.items() if rows}


async def _rows_of(db: Database, table: str) -> AsyncIterator[JsonObject]:
    async for batch in rows_in_batches(db, table):
        for row in batch:
            yield {
                name: {"base64": b64encode(value).decode()} if isinstance(value, bytes) else value
                for name, value in row.items()
            }


async def _write(home: Home, file: Path, rows: AsyncIterator[JsonObject]) -> int:
    if (first := await anext(rows, None)) is None:
        return 0
    number = 1
    with _new_file(home, file).open("w", encoding="utf-8") as target:
        print(json.dumps(first, ensure_ascii=False), file=target)
        async for row in rows:
            print(json.dumps(row, ensure_ascii=False), file=target)
            number += 1
    return number


def _new_file(home: Home, file: Path) -> Path:
    """Noted first, so that a later forgetting can name it."""
    note_elsewhere(home, file, "export")
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.touch(mode=0o600)
    return file
