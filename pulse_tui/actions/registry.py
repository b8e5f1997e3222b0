"""Every tool by its name, and the skills that hold them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pulse_tui.core.errors import BadInput, did_you_mean
from pulse_tui.sdk.pack import Pack
from pulse_tui.sdk.tool import Tool


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    instructions: str
    pack: Pack

    def __post_init__(self) -> None:
        self.pack.name = self.name.replace("-", "_")


class Shelf(Protocol):
    """Skills that are only read when they are needed."""

    def descriptions(self) -> dict[str, str]: ...

    async def load(self, name: str) -> Skill: ...


class Registry:
    def __init__(self, core: Sequence[Pack], built_in: Sequence[Skill], shelf: Shelf) -> None:
        self.core = {tool.name: tool for pack in core for tool in pack.tools.values()}
        """The tools that are offered to the model directly."""
        self._built_in, self._shelf = {skill.name: skill for skill in built_in}, shelf

    def descriptions(self) -> dict[str, str]:
        return self._shelf.descriptions() | {name: skill.description for name, skill in self._built_in.items()}

    async def skill(self, name: str) -> Skill:
        return self._built_in.get(name) or await self._shelf.load(name)

    async def tool(self, name: str) -> Tool:
        known = dict(self.core)
        if name not in known:
            for skill in sorted(self.descriptions(), key=len, reverse=True):
                if name not in known and name.startswith(f"{skill.replace('-', '_')}_"):
                    known |= {tool.name: tool for tool in (await self.skill(skill)).pack.tools.values()}
        if name not in known:
            raise BadInput(f"There is no tool '{name}'.", did_you_mean(name, known))
        return known[name]
