"""Which tools a client is served."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from pulse_tui.core.errors import BadInput
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk.tool import Tool

BY_DEFAULT = ("memory_*", "remind", "reminders_*", "diary_*")
NEVER = ("use_tool", "load_skill", "memory_note", "files_read_result")
"""These belong to Pulse's own conversations, or would reach tools and results that are not served."""


class Offer:
    def __init__(self, pulse: Pulse, client: str, allowed: Sequence[str]) -> None:
        self._pulse, self._client, self._allowed = pulse, client, allowed

    async def tools(self) -> dict[str, Tool]:
        """Packs are served too, except the tools that their SKILL.md calls private. Other servers' tools never are."""
        pulse, settings = self._pulse, self._pulse.config().client(self._client)
        allowed = [*self._allowed, *settings.allow]
        own = [
            *pulse.registry.core.values(),
            *(tool for skill in pulse.registry.built_in.values() for tool in skill.pack.tools.values()),
        ]
        if any("custom".startswith(pattern.partition("_")[0].rstrip("*")) for pattern in allowed):
            own += (await pulse.registry.skill("custom")).pack.tools.values()
        served = [tool for tool in own if _among(tool, (*BY_DEFAULT, *allowed))]
        for found in pulse.shelf.found():
            wanted = found.private != ("*",) or any(
                fnmatchcase(found.name, pattern.partition("_")[0]) for pattern in allowed
            )
            if found.has_code and wanted:
                with suppress(BadInput):  # not enabled, or broken
                    tools = (await pulse.shelf.load(found.name)).pack.tools.values()
                    served += [
                        tool
                        for tool in tools
                        if _among(tool, allowed)
                        or not any(fnmatchcase(tool.short_name, each) for each in found.private)
                    ]
        return {tool.name: tool for tool in served if not _among(tool, (*NEVER, *settings.deny))}


def _among(tool: Tool, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(tool.name, pattern) for pattern in patterns)
