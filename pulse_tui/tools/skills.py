"""Reaching the tools that are not in every prompt."""

from __future__ import annotations

import json
from typing import Annotated, Any

from pydantic import BeforeValidator

from pulse_tui.actions.context import LiveContext
from pulse_tui.sdk import Call, Effect, Pack, Result

# Small models often send the object as JSON text.
Arguments = Annotated[
    dict[str, Any], BeforeValidator(lambda value: json.loads(value) if isinstance(value, str) else value)
]

pack = Pack()


@pack.tool(effect=Effect.READ, title="Load the skill {name}")
async def load_skill(ctx: LiveContext, name: str) -> Result:
    """Get a listed skill's instructions and tools. Not needed again once it is loaded."""
    skill = await ctx.services.registry.skill(name)
    tools = [json.dumps(vars(tool.spec), separators=(",", ":")) for tool in skill.pack.tools.values()]
    parts = [skill.instructions.strip() or skill.description, *(["Call these with use_tool:", *tools] if tools else [])]
    return Result("\n".join(parts))


@pack.tool(effect=Effect.READ)
async def use_tool(ctx: LiveContext, name: str, arguments: Arguments) -> Call:
    """Call a tool of a loaded skill. Not for the tools that you have directly."""
    return Call(name, arguments)
