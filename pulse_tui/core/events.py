"""An entry of the audit log, which is also the bus between processes."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from pulse_tui.core.messages import JsonObject


@dataclass(frozen=True)
class Event:
    id: int
    time: datetime
    kind: str
    """'subject.verb', such as 'action.pending'."""
    data: JsonObject
    """Ids, names and counts. Never content, so that forgetting has few places to reach."""

    @property
    def subject(self) -> str:
        return self.kind.partition(".")[0]

    @property
    def details(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.data.items() if value is not None)
