"""How relevant each fact is to a text, on a fixed scale from 0 to 1, so that a floor can keep the rest out."""

from __future__ import annotations

from collections import defaultdict

from pulse_tui.memory.facts import Fact, Facts
from pulse_tui.memory.keywords import any_of, terms_of
from pulse_tui.store.database import Database

CLOSE = 0.7
"""A cosine from here up is a full match."""
_VAGUE = frozenset(
    (
        "like",
        "likes",
        "want",
        "get",
        "go",
        "know",
        "good",
        "need",
        "tell",
        "make",
        "use",
        "uses",
        "think",
        "new",
        "one",
        "time",
    )
)


def _weight(term: str) -> float:
    return 0.25 if term in _VAGUE or len(term) == 1 else 1


async def relevant_facts(
    db: Database, terms: list[str], cosines: dict[int, float], floor: float, where: str, *arguments: object
) -> list[tuple[Fact, float]]:
    """Words count by how much of the query they cover, or how much of the fact, whichever is more."""
    shared: dict[int, float] = defaultdict(float)
    for term in terms:
        for fact in await db.column("SELECT rowid FROM fact_index WHERE fact_index MATCH ?", any_of([term])):
            shared[fact] += _weight(term)
    near = {
        fact: min(1, 0.1 + (cosine - floor) / (CLOSE - floor)) for fact, cosine in cosines.items() if cosine >= floor
    }
    ids = [*shared, *near]
    asked, found = sum(map(_weight, terms)), []
    for fact in await Facts(db).select(f"WHERE id IN (SELECT value FROM json_each(?)) AND {where}", ids, *arguments):
        words = shared.get(fact.id, 0)
        cover = words and min(
            1, (words / asked + 2 * words / min(asked, sum(map(_weight, terms_of(fact.text))) or 1)) / 3
        )
        found.append((fact, 1 - (1 - cover) * (1 - near.get(fact.id, 0))))
    return found
