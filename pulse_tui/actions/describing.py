"""An action as a person must see it before deciding: the same words in every front end."""

from __future__ import annotations

import json
from datetime import datetime

from pulse_tui.actions.records import Action
from pulse_tui.core.durations import rough


def asker(action: Action) -> str:
    kind, _, name = action.caller.origin.partition(":")
    return {"patrol": f"the patrol {name}", "mcp": f"the MCP client {name}"}.get(kind, action.caller.origin)


def fields_of(action: Action, now: datetime) -> list[tuple[str, str]]:
    """Nothing is shortened. The caller makes control characters visible."""
    arguments = {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in action.arguments.items()
    }
    unseen = [each for each in action.destinations if each not in (value.strip() for value in arguments.values())]
    fields = [("Tool", f"{action.tool} ({action.effect})"), ("To", ", ".join(unseen)), ("Change", action.preview)]
    fields = [field for field in fields if field[1]]
    fields += [(name.capitalize(), value) for name, value in arguments.items()]
    fields += [("Asked by", asker(action)), *([("Why", action.reason)] if action.reason else [])]
    if action.status.is_open and action.expires_at:
        fields.append(("Expires", f"in {rough(action.expires_at - now)}"))
    return fields
