"""The one search, over memory and every pack's records."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.services import Services
from pulse_tui.conversations.transcript import Transcript
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import one_line
from pulse_tui.memory.search import Hit
from pulse_tui.sdk import BadInput, Effect, Pack, Records, Result
from pulse_tui.search.keywords import terms_of
from pulse_tui.search.records import Match, RecordIndex
from pulse_tui.tools.notifications import NOTIFICATIONS
from pulse_tui.tools.withholding import Withheld

MEMORY = "memory"
MOST_TOLD = 8
SNIPPET = 200

pack = Pack()


@dataclass(frozen=True, kw_only=True)
class SearchHit:
    pack: str
    kind: str
    id: int
    ref: str
    title: str
    snippet: str
    time: datetime | None
    source: str
    outside: bool
    """Somebody else wrote it, or it was written after outside content was read."""
    score: float

    @property
    def where(self) -> str:
        """For people: its pack and kind, and whether it is marked."""
        return f"{self.pack} {self.kind}{' (outside)' if self.outside else ''}"


async def search_everything(services: Services, query: str, limit: int, *, wait: bool = True) -> list[SearchHit]:
    """The best first. Without `wait`, memory is searched by meaning only if the embedder is ready."""
    if not query.strip():
        raise BadInput("There is nothing to search for.", "Give some words.")
    remembered = await services.memory.search.find(query, limit, wait=wait)
    kinds = [records for each in await services.registry.packs_in_use() for records in each.records]
    matches = await RecordIndex(services.db).search(kinds, query, limit)
    return _merged(remembered.hits, matches, query)[: limit or None]


@pack.tool(effect=Effect.READ, title="Search everything for {query}", time_limit="10m")
async def search(ctx: LiveContext, query: str) -> Result:
    """Search all that is stored for the person at once: memory, mail, events, to-dos and more. Not for files or the
    web."""
    wanted = 5 * MOST_TOLD  # some are left out
    withheld = await Withheld.of(ctx)
    own_turns = {entry.id for entry in await Transcript(ctx.db).of_run(ctx.caller.run or 0)}
    remembered = [
        hit
        for hit in await withheld.passed((await ctx.services.memory.search.find(query, wanted)).hits, query)
        if not (hit.kind == "turn" and hit.id in own_turns)
    ]
    sensitive = ctx.services.registry.folders.sensitive()
    packs = [each for each in await ctx.services.registry.packs_in_use() if each.name not in sensitive]
    kinds = [records for each in packs for records in each.records if _may_read(ctx, records)]
    matches = [
        match
        for match in await RecordIndex(ctx.db).search(kinds, query, wanted)
        if not (match.records is NOTIFICATIONS and match.row.source in sensitive)
    ]
    hits = _merged(remembered, matches, query)[:MOST_TOLD]
    outside = next((hit.pack for hit in hits if hit.outside), "")
    return Result([_for_model(ctx, hit) for hit in hits], outside=outside)


def _may_read(ctx: LiveContext, records: Records[Any]) -> bool:
    """An MCP client finds only the records that it is served the tool for."""
    return ctx.caller.mcp_client is None or f"{records.pack}_{records.shown_by}" in ctx.caller.served


def _for_model(ctx: LiveContext, hit: SearchHit) -> JsonObject:
    day = hit.time and f"{hit.time.astimezone(ctx.zone):%F}"
    shown = {"pack": hit.pack, "kind": hit.kind, "id": hit.id, "date": day, "source": hit.source}
    shown |= {"title": hit.title, "snippet": hit.snippet}
    return {name: value for name, value in shown.items() if value}


def _merged(remembered: Sequence[Hit], matches: Sequence[Match], query: str) -> list[SearchHit]:
    """On memory's scale, where a turn scores up to 0.75: a record with every word comes before any turn."""
    terms = terms_of(query)
    best = max((match.score for match in matches), default=0) or 1
    hits = [_of_memory(hit, terms) for hit in remembered]
    for match in matches:
        least, most = (0.76, 0.9) if match.has_all_words else (0.2, 0.5)
        hits.append(_of_record(match, least + (most - least) * match.score / best, terms))
    return sorted(hits, key=lambda hit: -hit.score)


def _of_memory(hit: Hit, terms: list[str]) -> SearchHit:
    return SearchHit(
        pack=MEMORY,
        kind=hit.kind,
        id=hit.id,
        ref="",
        title=one_line(hit.text, 100),
        snippet=_snippet(hit.text, terms),
        time=hit.time,
        source=hit.source,
        outside=hit.outside,
        score=hit.score,
    )


def _of_record(match: Match, score: float, terms: list[str]) -> SearchHit:
    record = match.records.summary(match.row)
    return SearchHit(
        pack=record.ref.pack,
        kind=record.ref.kind,
        id=record.ref.id,
        ref=str(record.ref),
        title=one_line(record.title, 100),
        snippet=_snippet(record.text or record.title, terms),
        time=record.time,
        source=record.source,
        outside=record.outside,
        score=round(score, 5),
    )


def _snippet(text: str, terms: list[str]) -> str:
    """From a little before the first of the words."""
    first = re.search("|".join(map(re.escape, terms)), text, re.IGNORECASE)
    start = max(0, first.start() - SNIPPET // 4) if first and first.end() > SNIPPET // 2 else 0
    return ("…" if start else "") + one_line(text[start:], SNIPPET)
