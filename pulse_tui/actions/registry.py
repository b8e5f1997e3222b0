"""Every tool by its name, and the skills that hold them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from pulse_tui.actions.needs import Listing, Need
from pulse_tui.core.errors import NotFound, did_you_mean
from pulse_tui.sdk.pack import Pack
from pulse_tui.sdk.records import Records, Ref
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
        for records in self.pack.records:
            records.pack = self.pack.name

    @classmethod
    def built_in(cls, name: str, pack: Pack, instructions: str = "", folder: Path | None = None) -> Skill:
        """Its description stands in `kernel/built_in.py`, where it is read without importing the tools."""
        return cls(name, "", instructions, pack, folder)


@dataclass(frozen=True)
class BuiltIn:
    """Pulse's own tools. Names and descriptions cost nothing, and looking up a tool or a skill imports it."""

    core: Mapping[str, Tool]
    skills: Mapping[str, Skill]
    descriptions: Mapping[str, str]
    examples: Callable[[], Sequence[Need]]
    with_things_due: Callable[[], list[Pack]]
    with_cards_or_tables: Callable[[], list[Pack]]


class UnknownTool(NotFound):
    def __init__(self, name: str, known: Collection[str]) -> None:
        super().__init__(f"There is no tool '{name}'.", did_you_mean(name, known))


class Source(Protocol):
    """Skills that are read, started or built only when they are needed."""

    def descriptions(self) -> dict[str, str]: ...

    async def load(self, name: str) -> Skill: ...

    async def listing(self) -> Listing: ...


class Folders(Source, Protocol):
    async def at_hand(self) -> list[Skill]: ...

    async def awake(self) -> list[Skill]:
        """The packs that are in use, and that load."""

    async def connections(self) -> dict[str, bool]:
        """What packs say that they connect to, and whether each is in use. No pack is imported."""

    async def wake(self, pack: str) -> None: ...

    def provider_of(self, contract: str) -> str | None: ...

    def sensitive(self) -> list[str]:
        """The packs whose SKILL.md says so. None is imported."""

    def check_is_on(self, tool: str) -> None:
        """Raises BadInput if the tool's name is that of a pack which is off."""


class Registry:
    def __init__(self, own: BuiltIn, folders: Folders, others: Callable[[], Mapping[str, Source]]) -> None:
        """`others` gives the remaining sources, by the word that says where their skills come from."""
        self._own = own
        self.core = own.core
        """The tools whose names have no skill's in front."""
        self.built_in = own.skills
        self.folders = folders
        self._others = others

    def own_descriptions(self) -> dict[str, tuple[str, str]]:
        """The skills that have no folder, each with its origin and its description."""
        found = {name: ("built-in", text) for name, text in self._own.descriptions.items()}
        for origin, source in self._others().items():
            found |= {name: (origin, text) for name, text in source.descriptions().items()}
        return found

    def descriptions(self) -> dict[str, str]:
        """Pulse's own come first, so that they stay in the prompt when there are too many."""
        found = {name: text for name, (_, text) in self.own_descriptions().items()}
        for name, text in self.folders.descriptions().items():
            found[name] = f"{found[name]} {text}" if name in found else text
        return found

    async def listings(self) -> list[Listing]:
        own = Listing(tuple(self._own.examples()))
        return [own, *[await source.listing() for source in (self.folders, *self._others().values())]]

    async def packs_at_hand(self) -> list[Pack]:
        """Those that may have something due soon."""
        return [*self._own.with_things_due(), *(skill.pack for skill in await self.folders.at_hand())]

    async def packs_in_use(self) -> list[Pack]:
        """Without those of Pulse's own that have only tools."""
        return [*self._own.with_cards_or_tables(), *(skill.pack for skill in await self.folders.awake())]

    async def skill(self, name: str) -> Skill:
        """A SKILL.md that shares its name with a built-in skill or a server adds its instructions to those tools."""
        source = next((each for each in self._others().values() if name in each.descriptions()), None)
        own = self.built_in.get(name) or (await source.load(name) if source else None)
        if own and name not in self.folders.descriptions():
            return own
        added = await self.folders.load(name)
        if own is None:
            return added
        return replace(own, instructions=f"{own.instructions}\n\n{added.instructions}", folder=added.folder)

    async def instructions(self, name: str) -> str:
        """Those of a skill's SKILL.md. No server is started for this."""
        return (await self.folders.load(name)).instructions if name in self.folders.descriptions() else ""

    async def records_of(self, ref: Ref) -> Records[Any]:
        owner = next((name for name in self.folders.descriptions() if name.replace("-", "_") == ref.pack), ref.pack)
        skill = self.built_in.get(owner) or await self.folders.load(owner)
        kinds = {records.kind: records for records in skill.pack.records}
        if ref.kind not in kinds:
            raise NotFound(f"The pack '{ref.pack}' has no {ref.kind}.", did_you_mean(ref.kind, kinds))
        return kinds[ref.kind]

    async def tool(self, name: str) -> Tool:
        if name in self.core:
            return self.core[name]
        known = list(self.core)
        for skill in sorted(self.descriptions(), key=len, reverse=True):
            if name.startswith(f"{skill.replace('-', '_')}_"):
                tools = {tool.name: tool for tool in (await self.skill(skill)).pack.tools.values()}
                if name in tools:
                    return tools[name]
                known += tools
        self.folders.check_is_on(name)
        raise UnknownTool(name, known)
