"""Which tools a client is served."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from pulse_tui import __version__
from pulse_tui.core.effects import Effect
from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import JsonObject
from pulse_tui.generated.skill import NAME as GENERATED
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.packs.discovery import Found
from pulse_tui.sdk.tool import Tool
from pulse_tui.store.state import State

BY_DEFAULT = ("memory_*", "remind", "reminders_*", "diary_*")
NEVER = (
    *("find_tools", "use_tool", "load_skill", "memory_note", "files_read_result", "withdraw"),
    *("checklist", "delegate", "run_in_background"),
)
"""These belong to Pulse's own conversations, or would reach tools and results that are not served."""


@dataclass(frozen=True)
class Served:
    """All that a client is told of a tool."""

    name: str
    short_name: str
    description: str
    parameters: JsonObject
    effect: Effect

    @classmethod
    def of(cls, tool: Tool) -> Served:
        return cls(tool.name, tool.short_name, tool.description, tool.spec.parameters, tool.effect)


class Offer:
    def __init__(self, pulse: Pulse, client: str, allowed: Sequence[str]) -> None:
        self._pulse = pulse
        self._client = client
        self._allowed = allowed

    async def tools(self) -> dict[str, Served]:
        """Other servers' tools are never served."""
        pulse = self._pulse
        settings = self._pulse.config().client(self._client)
        allowed = [*self._allowed, *settings.allow]
        registry = pulse.registry  # looking up a tool or a skill imports it
        own = [registry.core[name] for name in registry.core if _among(name, (*BY_DEFAULT, *allowed))]
        for name in registry.built_in:
            if allowed or _among(f"{name}_", BY_DEFAULT):
                own += registry.built_in[name].pack.tools.values()
        if allowed:
            own += (await pulse.generated.load(GENERATED)).pack.tools.values()
        served = [Served.of(tool) for tool in own if _among(tool.name, (*BY_DEFAULT, *allowed))]
        for found in pulse.packs.found():
            usable = found.has_code and not found.problem and pulse.packs.is_enabled(found)
            if usable and (allowed or "*" not in found.private):
                tools = await self._of_pack(found)
                served += [tool for tool in tools if _among(tool.name, allowed) or _is_public(tool, found)]
        return {tool.name: tool for tool in served if not _among(tool.name, (*NEVER, *settings.deny))}

    async def _of_pack(self, found: Found) -> list[Served]:
        """Importing a pack is slow, so its list is kept until its files or Pulse's version change."""
        state = State(self._pulse.db)
        key = f"mcp.tools.{found.name}"
        packs = self._pulse.packs
        kept = await state.get(key, {})
        if kept.get("stamp") == [__version__, found.code_stamp()]:
            return [Served(**each | {"effect": Effect(each["effect"])}) for each in kept["tools"]]
        try:
            tools = [Served.of(tool) for tool in (await packs.load(found.name)).pack.tools.values()]
        except BadInput:
            return []  # `pulse system health` says what is broken
        stamp = [__version__, packs.loaded_stamp(found.name)]
        await state.set(key, {"stamp": stamp, "tools": [vars(tool) for tool in tools]})
        return tools


def _is_public(tool: Served, pack: Found) -> bool:
    """Not if its SKILL.md calls it private, nor if it reads or writes files or runs programs."""
    private = _among(tool.short_name, pack.private) or _among(tool.name, pack.private)
    return not (private or tool.effect is Effect.EXECUTE or _takes_a_path(tool.parameters))


def _takes_a_path(schema: object) -> bool:
    if isinstance(schema, dict):
        return schema.get("format") in ("path", "file-path", "directory-path") or _takes_a_path([*schema.values()])
    return isinstance(schema, list) and any(map(_takes_a_path, schema))


def _among(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
