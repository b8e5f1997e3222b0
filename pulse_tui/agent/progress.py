"""What a running run is doing, in words for the person."""

from __future__ import annotations

from collections.abc import Sequence

from pulse_tui.conversations.transcript import Entry
from pulse_tui.core.messages import Role


def activity(entries: Sequence[Entry], *, writing: bool) -> str:
    """`entries` are the run's own so far."""
    if writing:
        return "writing"
    answered = {entry.answers for entry in entries}
    if unanswered := [call.name for entry in entries for call in entry.calls if call.id not in answered]:
        return f"using {unanswered[0]}"
    last = entries[-1].role if entries else Role.USER
    return {Role.ASSISTANT: "checking the reply", Role.TOOL: "reading the result"}.get(last, "reading your message")
