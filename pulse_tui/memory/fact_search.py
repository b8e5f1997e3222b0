"""How relevant each fact is to a text, on a fixed scale from 0 to 1, so that a floor can keep the rest out."""

from __future__ import annotations

from collections import defaultdict

from pulse_tui.memory.facts import Fact, Facts
from pulse_tui.search.keywords import VAGUE_WORDS, any_of, terms_of
from pulse_tui.store.database import Database
from pulse_tui.store.driver import IN_LIST

CLOSE = 0.7
"""A cosine from here up is a full match."""


def _weight(term: str) -> float:
    return 0.25 if term in VAGUE_WORDS or len(term) == 1 else 1


async def relevant_facts(
    db: Database, terms: list[str], cosines: dict[int, float], floor: float, where: str, *arguments: object
) -> list[tuple[Fact, float]]:
    """A match by words or by meaning is enough, and both together count for more."""
    shared: dict[int, float] = defaultdict(float)
    for term in terms:
        for fact in await db.column("SELECT rowid FROM fact_index WHERE fact_index MATCH ?", any_of([term])):
            shared[fact] += _weight(term)
    near = {fact: _closeness(cosine, floor) for fact, cosine in cosines.items() if cosine >= floor}
    rest = f"WHERE id {IN_LIST} AND {where}"
    found = []
    for fact in await Facts(db).select(rest, [*shared, *near], *arguments):
        by_words = _cover(shared[fact.id], terms, fact)
        by_meaning = near.get(fact.id, 0)
        found.append((fact, 1 - (1 - by_words) * (1 - by_meaning)))
    return found


def _closeness(cosine: float, floor: float) -> float:
    return min(1, 0.1 + (cosine - floor) / (CLOSE - floor))


def _cover(shared: float, terms: list[str], fact: Fact) -> float:
    """The shared words' part of the query counts once, and their part of the shorter text twice."""
    if not shared:
        return 0
    asked = sum(map(_weight, terms))
    stated = sum(map(_weight, terms_of(fact.text))) or 1
    return min(1, (shared / asked + 2 * shared / min(asked, stated)) / 3)
