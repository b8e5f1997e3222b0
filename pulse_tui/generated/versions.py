"""Every version of every generated tool."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from pulse_tui.core.errors import BadInput, NotFound
from pulse_tui.core.events import EventKind
from pulse_tui.generated.program import Program
from pulse_tui.store.database import Database
from pulse_tui.store.driver import moment

HOW_TO_LIST = "List them with: pulse custom versions"


@dataclass(frozen=True)
class Version:
    id: int
    name: str
    time: datetime
    program: Program
    report: str
    approved: bool
    """Whether the person approved exactly this program."""
    active: bool
    outside: str
    """The outside content that may have shaped it, until the person has approved it."""

    @property
    def state(self) -> str:
        if not self.approved:
            return "changed since approval" if self.active else "draft"
        return "in use" if self.active else "approved"


class Versions:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def select(self, rest: str = "", *arguments: object) -> list[Version]:
        found = []
        for row in await self._db.all(f"SELECT * FROM generated_tools {rest} ORDER BY id", *arguments):
            program = Program.model_validate_json(row["program"])
            approved = row["approved"] == program.digest
            version = Version(
                id=row["id"],
                name=row["name"],
                time=moment(row["time"]),
                program=program,
                report=row["report"],
                approved=approved,
                active=bool(row["active"]),
                outside="" if approved else row["outside"],
            )
            found.append(version)
        return found

    async def get(self, version: int) -> Version:
        if found := await self.select("WHERE id = ?", version):
            return found[0]
        raise NotFound(f"There is no version {version}.", HOW_TO_LIST)

    async def in_use(self, name: str) -> Version:
        found = await self.select("WHERE name = ? AND active", name)
        if not found:
            raise BadInput(f"No tool '{name}' is in use.", HOW_TO_LIST)
        if not found[0].approved:
            hint = f"To look at it and approve it again: pulse custom activate {found[0].id}"
            raise BadInput(f"The tool '{name}' has changed since it was approved.", hint)
        return found[0]

    async def add(self, name: str, program: Program, report: str, outside: str = "") -> int:
        return await self._db.insert(
            "generated_tools",
            name=name,
            time=self._db.clock.now(),
            program=program.model_dump_json(),
            report=report,
            outside=outside,
        )

    async def use(self, name: str, version: Version | None) -> None:
        async with self._db.transaction():
            await self._db.write("UPDATE generated_tools SET active = 0 WHERE name = ?", name)
            if version:
                await self._db.update("generated_tools", version.id, active=True, approved=version.program.digest)
            await self._db.emit(EventKind.TOOL_SWITCHED, tool=f"custom_{name}", version=version and version.id)
