"""An action as a person must see it before deciding: the same words in every front end."""

from __future__ import annotations

import json
from datetime import datetime

from pulse_tui.actions.records import Action
from pulse_tui.timing.durations import rough


def fields_of(action: Action, now: datetime) -> list[tuple[str, str]]:
    """Nothing is shortened. The caller makes control characters visible."""
    tool = ("Tool", f"{action.tool} ({action.effect})")
    fields = [*_own_fields(action), tool] if action.fields else [tool, *_argument_fields(action)]
    fields.append(("Asked by", action.caller.origin.in_words))
    if action.reason:
        fields.append(("Why", action.reason))
    if action.status.is_open and action.expires_at:
        fields.append(("Expires", f"in {rough(action.expires_at - now)}"))
    return fields


def fields_with_title(action: Action, now: datetime) -> list[tuple[str, str]]:
    """For where no title stands above them. A tool's own fields, such as To and When, do not say what is to be done."""
    title = [("What", action.title)] if action.fields else []
    return [*title, *fields_of(action, now)]


def approval_text(action: Action, now: datetime) -> str:
    """For a front end that has only lines. A value's further lines are indented, so that none can pose as a field."""
    lines = [f"{name}: " + value.replace("\n", "\n    ") for name, value in fields_with_title(action, now)]
    return "\n".join([f"Approval {action.id}", *lines])


def _own_fields(action: Action) -> list[tuple[str, str]]:
    """The tool's own account, and any destination that it leaves out."""
    unseen = [each for each in action.destinations if not any(each in value for _, value in action.fields)]
    return [*action.fields, ("Also to", ", ".join(unseen))] if unseen else list(action.fields)


def _argument_fields(action: Action) -> list[tuple[str, str]]:
    arguments = {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in action.arguments.items()
    }
    unseen = [each for each in action.destinations if each not in (value.strip() for value in arguments.values())]
    fields = [(name, value) for name, value in (("To", ", ".join(unseen)), ("Change", action.preview)) if value]
    return fields + [(name.capitalize(), value) for name, value in arguments.items()]
