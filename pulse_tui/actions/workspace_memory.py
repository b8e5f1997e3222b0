"""The part of memory that belongs to one pack."""

from __future__ import annotations

from pulse_tui.actions.services import Services
from pulse_tui.core.effects import Caller
from pulse_tui.memory.facts import Draft, Facts, Layer, Scope
from pulse_tui.sdk.context import Recollection


class WorkspaceMemory:
    def __init__(self, services: Services, pack: str, caller: Caller) -> None:
        self._services = services
        self._pack = pack
        self._caller = caller

    async def save(self, text: str, *, source: str = "", outside: bool = False, archival: bool = False) -> int:
        layer, scope = (Layer.ARCHIVAL, Scope.GLOBAL) if archival else (Layer.WORKSPACE, Scope.WORKSPACE)
        marked = outside or bool(self._caller.outside)
        text = self._services.secrets.redact(text)
        draft = Draft(text, source or self._pack, layer, scope, self._pack, outside=marked)
        return (await Facts(self._services.db).save(draft)).id

    async def search(self, query: str, limit: int = 10) -> list[Recollection]:
        found = await self._services.memory.search.similar(query, "holder = ? AND layer != 'core'", self._pack)
        return [Recollection(fact.id, fact.text) for fact, _ in found[: limit or None]]
