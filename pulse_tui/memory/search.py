"""Finding facts and turns."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from pulse_tui.memory.facts import Facts, Layer
from pulse_tui.memory.keywords import any_of, terms_of
from pulse_tui.store.database import Database
from pulse_tui.store.driver import moment


@dataclass(frozen=True)
class Hit:
    id: int
    layer: Layer
    text: str
    score: float
    time: datetime
    source: str
    outside: bool
    source_id: str | None = None


class Search:
    def __init__(self, db: Database) -> None:
        self._db, self._facts = db, Facts(db)

    async def facts(self, query: str, limit: int, *, holder: str | None = None, strict: bool = False) -> list[Hit]:
        if not (terms := terms_of(query, strict=strict)):
            return []
        sql = """SELECT id, -rank AS score FROM fact_index JOIN facts ON id = fact_index.rowid
                 WHERE fact_index MATCH ? AND status = 'active' AND holder = coalesce(?, holder)
                 ORDER BY rank LIMIT ?"""
        hits = []
        for row in await self._db.all(sql, any_of(terms), holder, limit or -1):
            fact = await self._facts.get(row["id"])
            hits.append(Hit(fact.id, fact.layer, fact.text, row["score"], fact.learned_at, fact.source, fact.outside))
        return hits

    async def turns(self, query: str, limit: int) -> list[Hit]:
        if not (terms := terms_of(query)):
            return []
        sql = """SELECT messages.id, text, -rank AS score, time, role, role != 'user' AND outside != '[]' AS outside
                 FROM turn_index JOIN messages ON messages.id = turn_index.rowid
                 JOIN conversations ON conversations.id = conversation WHERE turn_index MATCH ? ORDER BY rank LIMIT ?"""
        return [
            Hit(row["id"], Layer.RECALL, row["text"], row["score"], moment(row["time"]), row["role"], row["outside"])
            for row in await self._db.all(sql, any_of(terms), limit or -1)
        ]

    async def everything(self, query: str, limit: int) -> list[Hit]:
        return [*await self.facts(query, limit), *await self.turns(query, limit)][: limit or None]
