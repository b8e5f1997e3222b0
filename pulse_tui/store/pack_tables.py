"""Which tables a pack has in the file. None of this needs the pack's code."""

from __future__ import annotations

from collections.abc import AsyncIterator

from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row
from pulse_tui.store.migrations import PULSE
from pulse_tui.store.scanning import BATCH, quoted


async def owners_of_tables(db: Database) -> list[str]:
    return await db.column("SELECT owner FROM schema_versions WHERE owner != ? ORDER BY owner", PULSE)


async def tables_of_pack(db: Database, owner: str, *, with_indexes: bool = False) -> list[str]:
    """A table of the pack 'trip_log' is not one of the pack 'trip', though its name starts alike."""
    sql = """SELECT name FROM pragma_table_list WHERE schema = 'main' AND (type = 'table' OR type = 'virtual' AND ?2)
             AND name GLOB ?1 || '_*' AND NOT EXISTS (
                 SELECT 1 FROM schema_versions WHERE owner GLOB ?1 || '_*' AND name GLOB owner || '_*'
             ) ORDER BY name"""
    return await db.column(sql, owner, with_indexes)


async def columns_of(db: Database, table: str) -> list[str]:
    return await db.column("SELECT name FROM pragma_table_info(?)", table)


async def has_rows(db: Database, table: str) -> bool:
    """False also if there is no such table."""
    return bool(await columns_of(db, table) and await db.one(f"SELECT 1 FROM {quoted(table)} LIMIT 1"))


async def key_columns(db: Database, table: str) -> list[str]:
    return await db.column("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", table) or ["rowid"]


async def rows_in_batches(db: Database, table: str) -> AsyncIterator[list[Row]]:
    """Every row with its key, without ever holding the whole table."""
    keys = await key_columns(db, table)
    key_list = ", ".join(map(quoted, keys))
    select = f"SELECT {key_list}, * FROM {quoted(table)}"
    after = f"WHERE ({key_list}) > ({', '.join('?' * len(keys))})"
    order = f"ORDER BY {key_list} LIMIT {BATCH}"
    batch = await db.all(f"{select} {order}")
    while batch:
        yield batch
        batch = await db.all(f"{select} {after} {order}", *(batch[-1][key] for key in keys))
