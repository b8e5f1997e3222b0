"""Searching memory by keywords and by meaning at once."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.conversations.transcript import IS_OUTSIDE
from pulse_tui.conversations.turn_search import TurnSearch
from pulse_tui.core.errors import PulseError
from pulse_tui.memory.fact_search import relevant_facts
from pulse_tui.memory.facts import Fact, Layer
from pulse_tui.search.embedder import Embedder, Vector
from pulse_tui.search.keywords import terms_of
from pulse_tui.search.vectors import Vectors
from pulse_tui.store.database import Database
from pulse_tui.store.driver import IN_LIST, moment
from pulse_tui.timing.periods import Period

RECALL_FLOOR = 0.28
RECALL_PATIENCE = 0.25
"""How many seconds automatic recall gives a warm embedder."""
MOST_AWAITED = 2000
RETRY_SECONDS = 60
ALWAYS = Period()
_SEARCHED = "layer != 'operational' AND holder != 'soul' AND status NOT IN ('inbox', 'rejected')"


@dataclass(frozen=True)
class Hit:
    id: int
    """A turn's id if `kind` is 'turn', else a fact's."""
    kind: str
    layer: Layer
    text: str
    score: float
    time: datetime
    source: str
    outside: bool
    source_id: str | None = None
    conversation: int | None = None


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    notice: str
    """Why the search used keywords alone, if it did."""


class Search:
    def __init__(self, db: Database, config: ConfigFile, embedder: Embedder) -> None:
        self._db = db
        self._config = config
        self.embedder = embedder
        self.vectors = Vectors(db, embedder)
        self._turns = TurnSearch(db, self.vectors)
        self._failure: tuple[float, str] | None = None

    async def find(
        self, query: str, limit: int, *, within: Period = ALWAYS, as_of: datetime | None = None, wait: bool = True
    ) -> Found:
        """Facts and turns, the best first. `as_of` searches memory as it stood then."""
        now = self._db.clock.now()
        within = Period(within.start, min(within.end, as_of or within.end))
        question = await self._turns.read(query, now, self._config().zone)
        if not question.terms:
            return Found([], "")
        vector, notice = await (self._meaning(question.topic) if wait else self._meaning_if_ready(question.topic))
        where = f"{_SEARCHED} AND learned_at < ? AND confirmed_at >= ? AND (closed_at IS NULL OR closed_at >= ?)"
        facts = await self._facts(terms_of(query), vector, where, within.end, within.start, as_of or ALWAYS.end)
        turns = await self._turns.rank(question, vector, self.embedder.floor, within, limit or 4096)
        hits = [_fact_hit(fact, 0.3 + 0.7 * score) for fact, score in facts] + await self._turn_hits(turns)
        return Found(sorted(hits, key=lambda hit: -hit.score)[: limit or None], notice)

    async def recall(self, text: str) -> list[Fact]:
        """What should ride with a message: only what the person said or kept, and never at the cost of a wait."""
        where = "status = 'active' AND layer IN ('archival', 'workspace') AND NOT outside AND NOT private"
        if not await self._db.one(f"SELECT 1 FROM facts WHERE {where} LIMIT 1"):
            return []
        vector, _ = await self._meaning_if_ready(text)
        return [fact for fact, _ in await self._facts(terms_of(text, strict=True), vector, where, floor=RECALL_FLOOR)]

    async def similar(self, text: str, where: str, *arguments: object) -> list[tuple[Fact, float]]:
        vector, _ = await self._meaning_if_ready(text)
        return await self._facts(terms_of(text), vector, f"status = 'active' AND {where}", *arguments)

    async def tend(self) -> None:
        """Embed what is new, in the background. After a failure, such as being offline, it rests and tries again."""
        if not self._failure or time.monotonic() - self._failure[0] > 10 * RETRY_SECONDS:
            try:
                await self.vectors.catch_up()
            except PulseError as error:
                self._failure = (time.monotonic(), f"Searched by keywords only. {error}")

    async def _facts(
        self, terms: list[str], vector: Vector | None, where: str, *arguments: object, floor: float = 0
    ) -> list[tuple[Fact, float]]:
        """Age lowers a fact's rank, and never hides it."""
        now = self._db.clock.now()
        cosines = await self.vectors.nearest("fact", vector, 60) if vector else {}
        found = await relevant_facts(self._db, terms, cosines, self.embedder.floor, where, *arguments)
        weighed = [(fact, score * (0.6 + 0.4 * fact.strength(now))) for fact, score in found if score >= floor]
        return sorted(weighed, key=lambda pair: -pair[1])

    async def _turn_hits(self, scores: dict[int, float]) -> list[Hit]:
        sql = f"""SELECT messages.id, conversation, text, time, messages.source_id,
                        iif(speaker = '', role, speaker) AS who,
                        {IS_OUTSIDE} AS outside
                 FROM messages JOIN conversations ON conversations.id = conversation
                 WHERE messages.id {IN_LIST}"""
        scale = 0.75 / max([1, *scores.values()])
        hits = []
        for row in await self._db.all(sql, list(scores)):
            hits.append(
                Hit(
                    id=row["id"],
                    kind="turn",
                    layer=Layer.RECALL,
                    text=row["text"],
                    score=round(max(0, scores[row["id"]]) * scale, 5),
                    time=moment(row["time"]),
                    source=row["who"],
                    outside=bool(row["outside"]),
                    source_id=row["source_id"],
                    conversation=row["conversation"],
                )
            )
        return hits

    async def _meaning(self, text: str) -> tuple[Vector | None, str]:
        if not self.embedder.model:
            return None, "Searched by keywords only: memory.embedder is none."
        if self._failure and time.monotonic() - self._failure[0] < RETRY_SECONDS:
            return None, self._failure[1]
        try:
            if not await self._db.value("SELECT EXISTS (SELECT 1 FROM facts) OR EXISTS (SELECT 1 FROM messages)"):
                return None, ""
            large = await self.vectors.behind(MOST_AWAITED + 1) > MOST_AWAITED
            await self.vectors.catch_up(100 if large else None)
            backlog = "Some turns were searched by keywords only; `pulse memory index` or a running Pulse embeds them."
            return (await self.embedder.embed([text]))[0], backlog if large else ""
        except PulseError as error:
            self._failure = (time.monotonic(), f"Searched by keywords only. {error}")
            return None, self._failure[1]

    async def _meaning_if_ready(self, text: str) -> tuple[Vector | None, str]:
        if self.embedder.model and self.embedder.is_warm:
            with suppress(TimeoutError, PulseError):
                async with asyncio.timeout(RECALL_PATIENCE):
                    return (await self.embedder.embed([text]))[0], ""
        return None, "Keywords only."


def _fact_hit(fact: Fact, score: float) -> Hit:
    return Hit(fact.id, "fact", fact.layer, fact.text, round(score, 5), fact.learned_at, fact.source, fact.outside)
