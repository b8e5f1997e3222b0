"""Vectors of turns and facts, in sqlite-vec. They trail behind the text, and can always be made again."""

from __future__ import annotations

import asyncio
import math
from array import array
from collections.abc import Iterable
from typing import Literal

from pulse_tui.core.errors import PulseError
from pulse_tui.net.download import Progress
from pulse_tui.search.embedder import Embedder, Vector
from pulse_tui.search.keywords import IS_TURN
from pulse_tui.store.database import Database
from pulse_tui.store.state import State

Kind = Literal["fact", "turn"]
BATCH = 32
LENGTH = 127
_CHUNK: dict[Kind, int] = {"fact": 256, "turn": 1024}
"""Vectors stored together. A larger chunk is quicker to scan, and takes its whole size on disk at once."""
_SOURCES: dict[Kind, str] = {"fact": "facts WHERE layer != 'operational'", "turn": f"messages WHERE {IS_TURN}"}


def packed(vector: Vector) -> bytes:
    """A byte for each dimension. With one length for all, distance ranks as the cosine does, and is quicker to scan."""
    scale = LENGTH / (math.hypot(*vector) or 1)
    return array("b", [round(value * scale) for value in vector]).tobytes()


def _cosine(distance: float) -> float:
    return 1 - (distance / LENGTH) ** 2 / 2


class Vectors:
    def __init__(self, db: Database, embedder: Embedder) -> None:
        self._db = db
        self._embedder = embedder
        self._state = State(db)
        self._lock = asyncio.Lock()

    async def _progress(self) -> dict[str, int]:
        """The last id of each kind that has been embedded; empty if the vectors are another model's."""
        stored = await self._state.get("vectors", {})
        return dict(stored["done"]) if stored and stored["model"] == self._embedder.model else {}

    async def behind(self, limit: int = -1) -> int:
        """How many texts have no vector yet, counted up to `limit` of each kind."""
        done = await self._progress()
        sql = "SELECT count(*) FROM (SELECT 1 FROM {} AND id > ? LIMIT ?)"
        counts = [await self._db.value(sql.format(rows), done.get(kind, 0), limit) for kind, rows in _SOURCES.items()]
        return sum(counts) if self._embedder.model else 0

    async def catch_up(self, most: int | None = None, progress: Progress = lambda done, total: None) -> None:
        """Embed what is new, facts first. Each batch is committed, so a failure or an exit loses nothing."""
        total = await self.behind(-1 if most is None else most)
        made = 0
        if total and not await self._db.one("SELECT 1 FROM pragma_module_list WHERE name = 'vec0'"):
            raise PulseError("sqlite-vec is not available on this machine.", "Set memory.embedder to none.")
        for kind in _SOURCES:
            while total and (most is None or made < most) and (batch := await self._embed_batch(kind)):
                made += batch
                progress(made, total)

    async def _embed_batch(self, kind: Kind) -> int:
        async with self._lock:
            model = self._embedder.model
            last = (await self._progress()).get(kind, 0)
            sql = f"SELECT id, text FROM {_SOURCES[kind]} AND id > ? ORDER BY id LIMIT {BATCH}"
            if not model or not (rows := await self._db.all(sql, last)):
                return 0
            vectors = await self._embedder.embed([row["text"] for row in rows])
            async with self._db.transaction():
                done = await self._progress()
                # Another process may have got here first, or a text may have been forgotten meanwhile.
                still_next = (model, last) == (self._embedder.model, done.get(kind, 0))
                if still_next and rows == (await self._db.all(sql, last))[: len(rows)]:
                    pairs = zip(rows, vectors, strict=True)
                    made = [(row["id"], packed(vector)) for row, vector in pairs if vector and any(vector)]
                    await self.store(kind, made, done | {kind: rows[-1]["id"]})
            return len(rows)

    async def store(self, kind: Kind, made: list[tuple[int, bytes]], done: dict[str, int]) -> None:
        """`made` holds packed vectors by id, and `done` the last id of each kind that has been embedded."""
        if not await self._progress():
            for each in _SOURCES:
                await self._db.write(f"DROP TABLE IF EXISTS {each}_vectors")
        if made:
            column = f"vector int8[{len(made[0][1])}], chunk_size={_CHUNK[kind]}"
            await self._db.write(f"CREATE VIRTUAL TABLE IF NOT EXISTS {kind}_vectors USING vec0({column})")
            await self._db.write_many(f"INSERT INTO {kind}_vectors (rowid, vector) VALUES (?, vec_int8(?))", made)
        await self._state.set("vectors", {"model": self._embedder.model, "done": done})

    async def nearest(self, kind: Kind, vector: Vector, limit: int, among: list[int] | None = None) -> dict[int, float]:
        """Ids with their cosines, the nearest first."""
        if not await self._progress() or not await _exists(self._db, kind) or among == [] or not any(vector):
            return {}
        within = "" if among is None else "AND rowid IN (SELECT value FROM json_each(?3))"
        sql = f"SELECT rowid, distance FROM {kind}_vectors WHERE vector MATCH vec_int8(?1) AND k = ?2 {within}"
        rows = await self._db.all(sql, packed(vector), limit, *([] if among is None else [among]))
        return {row["rowid"]: _cosine(row["distance"]) for row in rows}


async def erase_vectors(db: Database, kind: Kind, rows: Iterable[int]) -> None:
    if await _exists(db, kind):
        await db.write_many(f"DELETE FROM {kind}_vectors WHERE rowid = ?", ((row,) for row in rows))


async def _exists(db: Database, kind: Kind) -> bool:
    return bool(await db.one("SELECT 1 FROM sqlite_schema WHERE name = ?", f"{kind}_vectors"))
