"""Every tool by its name, and the skills that hold them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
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
    folder: Path | None = None
    """Where its references, scripts and assets are."""

    def __post_init__(self) -> None:
        self.pack.name = self.name.replace("-", "_")


class Source(Protocol):
    """Skills that are read, started or built only when they are needed."""

    def descriptions(self) -> dict[str, str]: ...

    async def load(self, name: str) -> Skill: ...


class Registry:
    def __init__(
        self, core: Sequence[Pack], built_in: Sequence[Skill], shelf: Source, others: Mapping[str, Source]
    ) -> None:
        """`others` are by the word that says where their skills come from."""
        self.core = {tool.name: tool for pack in core for tool in pack.tools.values()}
        """The tools that are offered to the model directly."""
        self.built_in, self._shelf, self._others = {skill.name: skill for skill in built_in}, shelf, others

    def own_descriptions(self) -> dict[str, tuple[str, str]]:
        """The skills that have no folder, each with its origin and its description."""
        found = {name: ("built-in", skill.description) for name, skill in self.built_in.items()}
        for origin, source in self._others.items():
            found |= {name: (origin, text) for name, text in source.descriptions().items()}
        return found

    def descriptions(self) -> dict[str, str]:
        """Pulse's own come first, so that they stay in the prompt when there are too many."""
        found = {name: text for name, (_, text) in self.own_descriptions().items()}
        for name, text in self._shelf.descriptions().items():
            found[name] = f"{found[name]} {text}" if name in found else text
        return found

    async def skill(self, name: str) -> Skill:
        """A SKILL.md that shares its name with a built-in skill or a server adds its instructions to those tools."""
        source = next((each for each in self._others.values() if name in each.descriptions()), None)
        own = self.built_in.get(name) or (await source.load(name) if source else None)
        if own and name not in self._shelf.descriptions():
            return own
        added = await self._shelf.load(name)
        if own is None:
            return added
        return replace(own, instructions=f"{own.instructions}\n\n{added.instructions}", folder=added.folder)

    async def tool(self, name: str) -> Tool:
        known = dict(self.core)
        if name not in known:
            for skill in sorted(self.descriptions(), key=len, reverse=True):
                if name not in known and name.startswith(f"{skill.replace('-', '_')}_"):
                    known |= {tool.name: tool for tool in (await self.skill(skill)).pack.tools.values()}
        if name not in known:
            raise BadInput(f"There is no tool '{name}'.", did_you_mean(name, known))
        return known[name]
