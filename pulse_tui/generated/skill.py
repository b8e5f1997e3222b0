"""The skill 'custom': the workshop, and every generated tool that is in use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pulse_tui.actions.needs import Listing, Need
from pulse_tui.actions.registry import Skill
from pulse_tui.store.database import Database

if TYPE_CHECKING:
    from pulse_tui.generated.versions import Version

NAME = "custom"


class Generated:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._names = list[str]()

    async def refresh(self) -> None:
        self._names = await self._db.column("SELECT name FROM generated_tools WHERE active ORDER BY name")

    def descriptions(self) -> dict[str, str]:
        return {
            NAME: "Write a new reusable tool." + (f" Written so far: {', '.join(self._names)}." if self._names else "")
        }

    async def listing(self) -> Listing:
        await self.refresh()
        active = await self._active() if self._names else []
        return Listing(tuple(Need.of_tool(f"{NAME}_{each.name}", each.program.description, NAME) for each in active))

    async def load(self, name: str) -> Skill:
        from pulse_tui.generated.tools import pack_of

        pack = pack_of(await self._active())
        return Skill(NAME, self.descriptions()[NAME], "", pack)

    async def _active(self) -> list[Version]:
        from pulse_tui.generated.versions import Versions

        return await Versions(self._db).select("WHERE active")
