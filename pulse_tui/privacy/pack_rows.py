"""Forgetting a topic in packs' tables, by what each pack declares of them."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from pulse_tui.core.text import one_line
from pulse_tui.privacy.matching import Test
from pulse_tui.privacy.unfinished import UNRECONCILED
from pulse_tui.sdk.records import Records, Table
from pulse_tui.search.keywords import KeywordIndex
from pulse_tui.search.records import RecordIndex
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row
from pulse_tui.store.migrations import migrate
from pulse_tui.store.pack_tables import key_columns, owners_of_tables, rows_in_batches, tables_of_pack
from pulse_tui.store.scanning import quoted, text_of
from pulse_tui.store.state import State


@dataclass(frozen=True)
class PackStorage:
    owner: str
    migrations: Path
    tables: Sequence[Table]


StorageOf = Callable[[Collection[str]], list[PackStorage]]
"""Given the packs that have tables in a file."""


@dataclass(frozen=True)
class PackRow:
    pack: PackStorage
    table: Table
    key: Row
    """The columns that name it."""
    label: str


async def rows_holding(db: Database, storage_of: StorageOf, backups: Path | None, holds: Test) -> list[PackRow]:
    """The declarations are of the present format, so older tables are first brought to it."""
    found = []
    for pack in storage_of(await owners_of_tables(db)):
        await migrate(db, backups, pack.owner, pack.migrations)
        present = await tables_of_pack(db, pack.owner)
        for table in pack.tables:
            if table.personal and table.name in present:
                found += await _rows_in(db, pack, table, holds)
    return found


async def _rows_in(db: Database, pack: PackStorage, table: Table, holds: Test) -> list[PackRow]:
    keys = await key_columns(db, table.name)

    def among(batch: list[Row]) -> list[PackRow]:
        holding = (row for row in batch if holds(_text_in(table, row)))
        return [PackRow(pack, table, {key: row[key] for key in keys}, _label(pack, table, row)) for row in holding]

    found = []
    async for batch in rows_in_batches(db, table.name):
        found += await asyncio.to_thread(among, batch)
    return found


def _text_in(table: Table, row: Row) -> str:
    """A record's own text too, since a column may hold it encoded: iCalendar breaks lines inside a word."""
    texts = [text_of(row[column]) for column in table.personal]
    if isinstance(table, Records):
        summary = table.summary(table.typed(row))
        texts += [each for each in (summary.title, summary.text) if each not in texts]
    return "\n".join(texts)


def _label(pack: PackStorage, table: Table, row: Row) -> str:
    if isinstance(table, Records):
        return f"{pack.owner} {table.kind} {row['id']}: {one_line(table.summary(table.typed(row)).title, 120)}"
    return f"a row of {table.name}: {one_line(_text_in(table, row), 120)}"


async def erase_pack_rows(db: Database, rows: Sequence[PackRow], holds: Test) -> None:
    """Call it in a transaction."""
    state = State(db)
    await db.write("PRAGMA defer_foreign_keys = ON")
    for row in rows:
        await _erase(db, row, holds)
    for pack in {row.pack.owner: row.pack for row in rows}.values():
        await state.set(UNRECONCILED, sorted({*await state.get(UNRECONCILED, []), pack.owner}))
        await _erase_orphans(db, await tables_of_pack(db, pack.owner))
        for index in (table for table in pack.tables if table.is_index):
            await KeywordIndex(db, index.name).compact()
    # An action keeps the earlier state of a row that it changed.
    changed = "SELECT value ->> 'kind', value ->> 'key' FROM json_each(changes)"
    erased = [[row.table.name, *row.key.values()] for row in rows if isinstance(row.key.get("id"), int)]
    sql = f"""UPDATE actions SET changes = '[]' WHERE changes != '[]'
              AND EXISTS ({changed} INTERSECT SELECT value ->> 0, value ->> 1 FROM json_each(?))"""
    await db.write(sql, erased)
    await RecordIndex(db).erase_stale()


async def _erase(db: Database, row: PackRow, holds: Test) -> None:
    """A blanked row goes after all if what stays of it still holds the topic."""
    table = row.table
    where = " AND ".join(f"{quoted(key)} = ?" for key in row.key)
    if table.blanked:
        blanks = ", ".join(f"{quoted(column)} = ?" for column in table.blanked)
        sql = f"UPDATE {table.name} SET {blanks} WHERE {where} RETURNING *"
        left = await db.write(sql, *table.blanked.values(), *row.key.values())
        if not any(holds("\n".join(text_of(each[column]) for column in table.personal)) for each in left):
            return
    await db.write(f"DELETE FROM {table.name} WHERE {where}", *row.key.values())


async def _erase_orphans(db: Database, tables: list[str]) -> None:
    """A row that refers to a deleted one loses the reference or, if it cannot do without, goes too."""
    references = """SELECT "from", "table", "to", "notnull" OR pk AS is_needed
                    FROM pragma_foreign_key_list(?1) JOIN pragma_table_info(?1) ON name = "from"
                    GROUP BY id HAVING count(*) = 1"""
    is_changing = True
    while is_changing:
        is_changing = False
        for table in tables:
            for link in await db.all(references, table):
                column = quoted(link["from"])
                target = quoted(link["to"] or (await key_columns(db, link["table"]))[0])
                orphaned = f"{column} IS NOT NULL AND {column} NOT IN (SELECT {target} FROM {quoted(link['table'])})"
                change = f"DELETE FROM {table}" if link["is_needed"] else f"UPDATE {table} SET {column} = NULL"
                is_changing |= bool(await db.write(f"{change} WHERE {orphaned} RETURNING 1"))
