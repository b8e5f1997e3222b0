"""A conversation's one summary, and the notes that its runs keep for themselves."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta

from pulse_tui.memory.facts import LONGEST, Draft, Fact, Facts, Layer, Scope, Standing
from pulse_tui.memory.private_facts import touched_private_fact, used_any_pack
from pulse_tui.search.keywords import FACTS, KeywordIndex
from pulse_tui.search.vectors import erase_vectors
from pulse_tui.store.database import Database
from pulse_tui.store.driver import IN_LIST

COMPACTED = "compaction"
NIGHTLY = "consolidation"
RECENT = timedelta(days=2)
# A turn's notes last until the person next speaks; a run's until it ends, which may be after an approval.
_NOTE_HOLDS = """layer = 'operational' AND CASE scope
    WHEN 'conversation' THEN holder = CAST(?1 AS TEXT)
    WHEN 'run' THEN holder IN (SELECT CAST(id AS TEXT) FROM runs
                               WHERE conversation = ?1 AND status NOT IN ('done', 'dismissed'))
    ELSE holder = (SELECT CAST(max(id) AS TEXT) FROM runs WHERE conversation = ?1 AND status != 'queued') END"""


class Summaries:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._facts = Facts(db)

    async def of(self, conversation: int, source: str) -> Fact | None:
        found = await self._facts.select(
            "WHERE status = 'active' AND layer = 'recall' AND holder = ? AND source = ?", str(conversation), source
        )
        return found[0] if found else None

    async def recent(self, sensitive_packs: Sequence[str] = ()) -> Fact | None:
        """Of the chat that the person was last in, if it read no outside content and held nothing private."""
        chat = """SELECT id FROM conversations WHERE origin = 'chat' AND id = CAST(holder AS INTEGER)
                  AND parent IS NULL AND updated_at > ? AND outside = '[]'"""
        rest = f"WHERE status = 'active' AND layer = 'recall' AND EXISTS ({chat}) ORDER BY id DESC"
        for summary in await self._facts.select(rest, self._db.clock.now() - RECENT):
            conversation = int(summary.holder)
            if not await touched_private_fact(self._db, conversation):
                return None if await used_any_pack(self._db, conversation, sensitive_packs) else summary
        return None

    async def replace(self, conversation: int, source: str, text: str) -> None:
        """There is one of each kind, of bounded length, so summaries cannot pile up or grow."""
        async with self._db.transaction():
            old = await self.of(conversation, source)
            await delete_facts(self._db, [old.id] if old else [])
            outside = await self._db.value("SELECT outside != '[]' FROM conversations WHERE id = ?", conversation)
            draft = Draft(
                text.strip()[:LONGEST],
                source,
                Layer.RECALL,
                Scope.CONVERSATION,
                str(conversation),
                outside=bool(outside),
            )
            await self._facts.insert(draft, Standing.ACTIVE, compared=True)

    async def notes(self, conversation: int) -> list[Fact]:
        return await self._facts.select(
            f"WHERE status = 'active' AND {_NOTE_HOLDS} ORDER BY id DESC LIMIT 10", conversation
        )

    async def drop_old_notes(self) -> None:
        sql = "SELECT id FROM facts WHERE layer = 'operational' AND scope != 'conversation' AND learned_at < ?"
        if old := await self._db.column(sql, self._db.clock.now() - timedelta(days=7)):
            await delete_facts(self._db, old)


async def delete_facts(db: Database, facts: list[int]) -> None:
    async with db.transaction():
        await db.write(f"DELETE FROM facts WHERE id {IN_LIST}", facts)
        for column in ("replaced_by", "conflicts_with"):
            await db.write(f"UPDATE facts SET {column} = NULL WHERE {column} {IN_LIST}", facts)
        await KeywordIndex(db, FACTS).remove(facts)
        await erase_vectors(db, "fact", facts)
