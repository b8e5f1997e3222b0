"""What a pack tells the model with each message, so that it need not look it up."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime


@dataclass(frozen=True, kw_only=True)
class AtHand:
    """Something that is due soon."""

    kind: str
    """A word such as 'event'."""
    id: str
    """What the pack's tools take to name it."""
    time: datetime | date
    """A date stands for the whole day."""
    text: str
    outside: bool = False
    """Somebody else wrote the text, so the model is told only the kind, the id and the time."""
