"""A question that a tool puts to the person, as in a quiz. A small model would neither ask it nor pass on the reply."""

from __future__ import annotations

from collections.abc import Sequence

from pulse_tui.actions.catalog import Catalog
from pulse_tui.actions.records import Action, Status


async def tool_that_awaits_a_reply(catalog: Catalog, actions: Sequence[Action]) -> str:
    """Empty unless the last of the actions asked a question."""
    for action in actions[-1:]:
        if action.status is Status.DONE and isinstance(action.result, dict) and "question" in action.result:
            for tool in await catalog.declared([action.tool]):
                return tool.answered_by and f"{tool.pack.name}_{tool.answered_by}"
    return ""


async def is_all_there_is_to_say(catalog: Catalog, request: str, made: Sequence[Action]) -> bool:
    """Whether a run has come to such a question, and the request calls for nothing else."""
    used = {action.tool for action in made}
    is_rest_done = all(used.intersection(need.tools) for need in catalog.surely_needed(request))
    return is_rest_done and bool(await tool_that_awaits_a_reply(catalog, made))
