"""The kinds of thing that a reply can say were done. Each tool declares which of them its receipt bears out."""

from __future__ import annotations

from enum import StrEnum

from pulse_tui.core.effects import Effect


class Claim(StrEnum):
    REMINDER = "reminder"
    """A reminder, a watch or later work was set, moved or cancelled."""
    CALENDAR = "calendar"
    MESSAGE = "message"
    """Something reached another person."""
    MEMORY = "memory"
    FILE = "file"
    COMMAND = "command"
    OTHER = "other"


def claims_of_undeclared(effect: Effect) -> frozenset[Claim]:
    """A tool that declares no claim may have done anything that its effect allows."""
    if effect is Effect.READ:
        return frozenset()
    if effect is Effect.FETCH:
        return frozenset({Claim.OTHER})
    if effect in (Effect.SEND, Effect.EXECUTE):
        return frozenset(Claim)
    return frozenset(Claim) - {Claim.MESSAGE, Claim.COMMAND}
