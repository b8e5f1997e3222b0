"""What a pack says about the day or the week, for Today, `pulse today`, the briefing and the Sunday review."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from pulse_tui.sdk.records import Ref
from pulse_tui.sdk.tool import Function
from pulse_tui.sdk.views import ViewAction


@dataclass(frozen=True)
class CardLine:
    text: str
    ref: Ref | None = None
    """The record that opens with the line."""
    outside: bool = False
    """Somebody else wrote the text."""
    _: KW_ONLY
    when: str = ""
    """A time or a day, in a few characters. It stands before the text."""
    note: str = ""
    """A few words after the text, such as 'overdue'."""
    id: str | int | None = None
    """What the card's actions are given as `id`, if that is not the id in `ref`."""
    url: str = ""
    is_deadline: bool = False
    """It is told even while the briefing is held back."""
    reminds_of: Ref | None = None
    """Today leaves the line out if it shows this record itself."""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.when, self.text, self.note and f"({self.note})", self.url)))


@dataclass(frozen=True)
class Card:
    """What one pack has to say."""

    title: str
    lines: Sequence[CardLine]


@dataclass(frozen=True, eq=False)
class DeclaredCard:
    function: Function
    title: str
    order: int
    empty: str = ""
    actions: Sequence[ViewAction] = ()
    weekly: bool = False
