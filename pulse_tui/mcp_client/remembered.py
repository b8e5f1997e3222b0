"""Each server's tools as it last listed them, so that they can be offered while it is not running."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace

from pulse_tui.config.settings import McpServer
from pulse_tui.core.messages import JsonObject, ToolSpec
from pulse_tui.store.database import Database
from pulse_tui.store.state import State

LARGEST_OFFERED = 4000
"""Characters. A tool with a longer definition is reached through load_skill."""
_REFUSED_AT_THE_TOP = ("oneOf", "anyOf", "allOf", "enum", "not", "$schema")


class Remembered:
    def __init__(self, db: Database) -> None:
        self._state = State(db)

    async def get(self, name: str, server: McpServer) -> list[ToolSpec] | None:
        """None if the server has not been asked since it was set up as it is now."""
        stored = await self._state.get(f"mcp_offer.{name}")
        if not stored or stored["program"] != _program(server):
            return None
        return [ToolSpec(**tool) for tool in stored["tools"]]

    async def keep(self, name: str, server: McpServer, specs: Iterable[ToolSpec]) -> None:
        offered = [_offered(spec) for spec in specs if len(json.dumps(vars(spec))) <= LARGEST_OFFERED]
        if offered != await self.get(name, server):
            tools = [vars(spec) for spec in offered]
            await self._state.set(f"mcp_offer.{name}", {"program": _program(server), "tools": tools})


def _program(server: McpServer) -> str:
    return hashlib.sha256(json.dumps([server.command, server.args, server.url]).encode()).hexdigest()[:24]


def _offered(spec: ToolSpec) -> ToolSpec:
    """A provider refuses the whole request over one schema that it dislikes. A call is still held to the real one."""
    schema = {key: value for key, value in spec.parameters.items() if key not in _REFUSED_AT_THE_TOP}
    return replace(spec, parameters=json.loads(json.dumps(schema), object_hook=_with_items))


def _with_items(node: JsonObject) -> JsonObject:
    return {"items": {}} | node if node.get("type") == "array" else node
