"""Digests as they were published."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from datetime import datetime

from pulse_tui.sdk import FORGOTTEN, Context

from .steps.diversify import Pick
from .store import ITEMS, moment


@dataclass(frozen=True, kw_only=True)
class Digest:
    id: int = 0
    topic: str
    title: str
    made: datetime
    weighed: int
    """How many new items it was chosen from."""
    picks: tuple[Pick, ...]
    notes: tuple[str, ...] = ()


class Digests:
    def __init__(self, ctx: Context) -> None:
        self._db = ctx.db

    async def add(self, digest: Digest, *, to_file: bool) -> Digest:
        columns = {name: getattr(digest, name) for name in ("topic", "title", "made", "weighed", "notes")}
        row = await self._db.insert("intel_digests", **columns, filed=not to_file)
        picks = [(pick.item.id, row, place, pick.why) for place, pick in enumerate(digest.picks)]
        await self._db.write_many("INSERT INTO intel_picks VALUES (?, ?, ?, ?)", picks)
        return replace(digest, id=row)

    async def latest(self, *topics: str) -> list[Digest]:
        """The last of each topic, newest first."""
        last = "SELECT max(id) FROM intel_digests WHERE topic IN (SELECT value FROM json_each(?)) GROUP BY topic"
        return await self._select(f"WHERE id IN ({last}) ORDER BY id DESC", topics)

    async def unfiled(self, topic: str) -> list[Digest]:
        return await self._select("WHERE topic = ? AND NOT filed", topic)

    async def with_forgotten_items(self) -> list[Digest]:
        blanked = "SELECT digest FROM intel_picks JOIN intel_items ON id = item WHERE title = ? OR why = ''"
        return await self._select(f"WHERE id IN ({blanked})", FORGOTTEN)

    async def drop_pick(self, item: int) -> None:
        await self._db.write("DELETE FROM intel_picks WHERE item = ?", item)

    async def mark_filed(self, digest: Digest) -> None:
        await self._db.update("intel_digests", digest.id, filed=True)

    async def why(self, item: int) -> str:
        return str(await self._db.value("SELECT why FROM intel_picks WHERE item = ?", item) or "")

    async def _select(self, rest: str, *arguments: object) -> list[Digest]:
        digests = []
        sql = f"SELECT id, topic, title, made, weighed, notes FROM intel_digests {rest}"
        for row in await self._db.all(sql, *arguments):
            made = moment(row.pop("made"))
            notes = tuple(json.loads(row.pop("notes")))
            digests.append(Digest(**row, made=made, notes=notes, picks=await self._picks(row["id"])))
        return digests

    async def _picks(self, digest: int) -> tuple[Pick, ...]:
        sql = "SELECT why, intel_items.* FROM intel_picks JOIN intel_items ON id = item WHERE digest = ? ORDER BY place"
        return tuple(Pick(why=row.pop("why"), item=ITEMS.typed(row)) for row in await self._db.all(sql, digest))
