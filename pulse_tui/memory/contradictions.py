"""Setting a new fact against older ones. Closeness of words or vectors only finds candidates; a model decides."""

from __future__ import annotations

import json
from contextlib import nullcontext, suppress
from itertools import islice

from pydantic import BaseModel

from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import PulseError
from pulse_tui.memory.facts import Fact, Facts, Layer, Standing
from pulse_tui.memory.reader import Reader, task
from pulse_tui.memory.search import Search
from pulse_tui.store.database import Database
from pulse_tui.store.driver import IN_LIST

MOST_COMPARED = 24
SUSPICIOUS = 0.45
"""With no model to ask, two facts this alike are flagged for the person."""
_RIVALS = """id < ? AND NOT outside AND private = ? AND (layer = ? AND holder = ?
             OR ? AND layer = 'core' AND holder != 'soul' AND category != 'fixed')"""


class Comparison(BaseModel):
    outdated: list[int] = []
    same: list[int] = []


class Contradictions:
    def __init__(self, db: Database, search: Search, reader: Reader) -> None:
        self._db = db
        self._facts = Facts(db)
        self._search = search
        self._reader = reader

    async def settle(self, fact: Fact, caller: Caller, *, insist: bool = False) -> Fact:
        """Returns the row that stands for the fact afterwards. A model's failure is raised only if it must `insist`."""
        compared = await self._db.value("SELECT compared FROM facts WHERE id = ?", fact.id)
        if compared or fact.outside or fact.status is not Standing.ACTIVE:
            return fact
        arguments = (fact.id, fact.private, fact.layer, fact.holder, fact.layer is Layer.ARCHIVAL)
        alike = await self._search.similar(fact.text, _RIVALS, *arguments)
        # "I moved to Porto" shares no word with "I live in Lisbon", so the newest facts fill the list up.
        newest = await self._facts.select(
            f"WHERE status = 'active' AND {_RIVALS} ORDER BY id DESC LIMIT {MOST_COMPARED}", *arguments
        )
        candidates = {each.id: each.text for each in [each for each, _ in alike] + newest}
        rivals = dict(islice(candidates.items(), MOST_COMPARED))
        if not rivals:
            return await self._apply(fact, Comparison(), rivals)
        if self._reader.models("cheap") and not fact.private:
            with nullcontext() if insist else suppress(PulseError):
                case = json.dumps({"new": fact.text, "older": rivals}, ensure_ascii=False)
                verdict = await self._reader.extract("cheap", Comparison, task("compare"), case, caller)
                return await self._apply(fact, verdict, rivals)
        if alike and alike[0][1] >= SUSPICIOUS:
            await self._db.update("facts", fact.id, conflicts_with=alike[0][0].id)
        if fact.private:  # no model will ever be asked
            await self._db.update("facts", fact.id, compared=True)
        return await self._facts.get(fact.id)

    async def unsettled(self, limit: int) -> list[Fact]:
        where = "status = 'active' AND NOT compared AND NOT outside AND layer IN ('archival', 'workspace')"
        return await self._facts.select(f"WHERE {where} ORDER BY id DESC LIMIT ?", limit)

    async def _apply(self, fact: Fact, verdict: Comparison, rivals: dict[int, str]) -> Fact:
        async with self._db.transaction():
            active = await self._db.column(
                f"SELECT id FROM facts WHERE status = 'active' AND id {IN_LIST}",
                [fact.id, *rivals],
            )
            if fact.id not in active:  # the person changed it while the model was thinking
                return fact
            await self._db.update("facts", fact.id, compared=True, conflicts_with=None)
            standing = set(rivals) & set(active)
            twin = next((each for each in verdict.same if each in standing and each not in verdict.outdated), None)
            for old in standing.intersection(verdict.outdated):
                if (await self._facts.get(old)).pinned:
                    await self._db.update("facts", twin or fact.id, pinned=True)
                await self._facts.supersede(old, twin or fact.id)
            if twin:
                await self._facts.supersede(fact.id, twin)
            return await (self._facts.confirm(twin) if twin else self._facts.get(fact.id))
