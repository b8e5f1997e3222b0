"""The keyword index over every pack's records. Triggers note what has changed, and a search first catches up."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pulse_tui.sdk.records import Records
from pulse_tui.search.keywords import SPELLING, KeywordIndex, any_of, indexed, terms_of
from pulse_tui.store.database import Database
from pulse_tui.store.driver import IN_LIST, Row
from pulse_tui.store.state import State

LONGEST_INDEXED = 100_000
MOST_RANKED = 2000
"""Of the rows that match, only so many of the last to be added are ranked."""
_BATCH = 200
_RANKED = f"""SELECT * FROM (
                  SELECT source, row, -bm25(record_index, 4, 1) AS score
                  FROM record_index CROSS JOIN records ON records.id = record_index.rowid
                  WHERE record_index MATCH ? AND +source {IN_LIST} ORDER BY record_index.rowid DESC LIMIT {MOST_RANKED}
              ) ORDER BY score DESC LIMIT ?"""


@dataclass(frozen=True)
class Match:
    records: Records[Any]
    row: Any
    score: float
    has_all_words: bool


class RecordIndex:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def search(self, kinds: Sequence[Records[Any]], query: str, limit: int) -> list[Match]:
        """The rows with all of the words or, if there is none, with some."""
        by_table = {records.name: records for records in kinds}
        if not (terms := [f"({any_of([term])})" for term in terms_of(query)]) or not kinds:
            return []
        for records in kinds:
            await self.catch_up(records)
        found = await self._db.all(_RANKED, " AND ".join(terms), list(by_table), limit or -1)
        has_all_words = bool(found)
        if not found and len(terms) > 1:
            found = await self._db.all(_RANKED, " OR ".join(terms), list(by_table), limit or -1)
        rows = {}
        for records in kinds:
            ids = [each["row"] for each in found if each["source"] == records.name]
            for stored in await self._stored(records, ids) if ids else ():
                rows[records.name, stored["id"]] = records.typed(stored)
        return [
            Match(by_table[each["source"]], row, each["score"], has_all_words)
            for each in found
            if (row := rows.get((each["source"], each["row"])))  # another process may just have deleted it
        ]

    async def catch_up(self, records: Records[Any]) -> None:
        await self._watch(records)
        stale = "SELECT row, id FROM records WHERE source = ? AND stale LIMIT ?"
        while await self._db.one(stale, records.name, 1):
            async with self._db.transaction():
                entries = {each["row"]: each["id"] for each in await self._db.all(stale, records.name, _BATCH)}
                stored = await self._stored(records, list(entries))
                terms = await asyncio.to_thread(_terms_of_rows, records, stored)
                await KeywordIndex(self._db, "record_index").remove(entries.values())
                sql = "INSERT INTO record_index (rowid, title, text) VALUES (?, ?, ?)"
                await self._db.write_many(sql, [(entries[row], *texts) for row, texts in terms.items()])
                await self._db.write(f"UPDATE records SET stale = 0 WHERE id {IN_LIST}", list(entries.values()))
                gone = [entry for row, entry in entries.items() if row not in terms]
                await self._db.write(f"DELETE FROM records WHERE id {IN_LIST}", gone)

    async def erase_stale(self) -> None:
        """Take the terms of every changed or deleted row out of the file. It needs no pack's code."""
        index = KeywordIndex(self._db, "record_index")
        await index.remove(await self._db.column("SELECT id FROM records WHERE stale"))
        await index.compact()

    async def _stored(self, records: Records[Any], ids: list[int]) -> list[Row]:
        return await self._db.all(f"SELECT {records.columns} FROM {records.name} WHERE id {IN_LIST}", ids)

    async def _watch(self, records: Records[Any]) -> None:
        """All rows are indexed anew when the declaration or the pack's tables have changed."""
        table = records.name
        version = await self._db.value("SELECT version FROM schema_versions WHERE owner = ?", records.pack)
        basis = [version, SPELLING, records.title, records.hidden, *records.searched]
        state = State(self._db)
        if await state.get(f"records.{table}") == basis:
            return
        mark = "INSERT INTO records (source, row) {rows} ON CONFLICT DO UPDATE SET stale = 1"
        async with self._db.transaction():
            for change, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old")):
                marking = mark.format(rows=f"VALUES ('{table}', {row}.id)")
                name = f"records_{table}_{change.lower()}"
                await self._db.write(
                    f"CREATE TRIGGER IF NOT EXISTS {name} AFTER {change} ON {table} BEGIN {marking}; END"
                )
            await self._db.write("UPDATE records SET stale = 1 WHERE source = ?", table)
            await self._db.write(mark.format(rows=f"SELECT ?, id FROM {table} WHERE true"), table)
            await state.set(f"records.{table}", basis)


def _terms_of_rows(records: Records[Any], stored: list[Row]) -> dict[int, tuple[str, str]]:
    """The title and the text of each row that is to be found, by its id."""
    rows = (row for row in map(records.typed, stored) if not records.is_hidden(row))
    summaries = map(records.summary, rows)
    return {each.ref.id: (indexed(each.title), indexed(each.text[:LONGEST_INDEXED])) for each in summaries}
