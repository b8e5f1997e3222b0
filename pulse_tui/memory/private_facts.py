"""Keeping a private fact out of a search that did not ask for it, and out of the turns that repeat it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pulse_tui.conversations.records import WITH_SUB_RUNS
from pulse_tui.memory.facts import Fact, Facts
from pulse_tui.search.keywords import VAGUE_WORDS, terms_of
from pulse_tui.store.database import Database
from pulse_tui.store.driver import IN_LIST

if TYPE_CHECKING:
    from pulse_tui.memory.search import Hit

_OF_A_PACK = "EXISTS (SELECT 1 FROM json_each({}) WHERE tool GLOB value || '_*')"


async def touched_private_fact(db: Database, conversation: int) -> bool:
    """Whether one was said in it, or was looked up, by a sub-run too."""
    sql = f"""SELECT 1 FROM facts WHERE private AND (
                  (SELECT conversation FROM messages WHERE messages.id = facts.message) = ?1
                  OR EXISTS (SELECT 1 FROM actions WHERE conversation IN ({WITH_SUB_RUNS})
                             AND tool IN ('memory_search', 'search') AND instr(result, facts.text))
              ) LIMIT 1"""
    return bool(await db.one(sql, conversation))


async def used_any_pack(db: Database, conversation: int, packs: Sequence[str]) -> bool:
    """Whether a tool of one of these packs was called in it, by a sub-run too."""
    sql = f"SELECT 1 FROM actions WHERE conversation IN ({WITH_SUB_RUNS}) AND {_OF_A_PACK.format('?2')} LIMIT 1"
    return bool(await db.one(sql, conversation, list(packs)))


async def conversations_using(db: Database, packs: Sequence[str]) -> set[int]:
    """All those for which `used_any_pack` holds."""
    sql = f"""SELECT DISTINCT conversations.id, parent
              FROM actions JOIN conversations ON conversations.id = conversation WHERE {_OF_A_PACK.format("?")}"""
    rows = await db.all(sql, list(packs)) if packs else []
    return {conversation for row in rows for conversation in (row["id"], row["parent"]) if conversation}


async def without_unasked(db: Database, hits: Sequence[Hit], query: str | None) -> list[Hit]:
    """With no `query`, nothing counts as asked for."""
    private = await Facts(db).select("WHERE private")
    unasked = [fact for fact in private if query is None or not _asks_for(query, fact)]
    if not unasked:
        return list(hits)
    said = f"SELECT id FROM messages WHERE run IN (SELECT run FROM messages WHERE id {IN_LIST})"
    turns = set(await db.column(said, [fact.message for fact in unasked]))
    facts = {fact.id for fact in unasked}
    codes = {term for fact in unasked for term in terms_of(fact.text) if _is_code(term)}
    return [
        hit
        for hit in hits
        if hit.id not in (turns if hit.kind == "turn" else facts) and codes.isdisjoint(terms_of(hit.text))
    ]


def _asks_for(query: str, fact: Fact) -> bool:
    """Most of the query's telling words are the fact's: 'door code' asks for it, and 'door squeaks' does not."""
    asked = {term.removesuffix("s") for term in terms_of(query) if term not in VAGUE_WORDS}
    stated = {term.removesuffix("s") for term in terms_of(fact.text)}
    shared = asked & stated
    return len(shared) > 1 or len(shared) * 2 > len(asked)


def _is_code(term: str) -> bool:
    return len(term) > 3 and any(map(str.isdigit, term))
