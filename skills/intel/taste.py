"""What "more like this" and "less like this" do to later items."""

from __future__ import annotations

from collections.abc import Sequence

from pulse_tui.sdk import one_line

from .store import Item
from .words import words

STRONGEST = 4.0
"""The points that an item gains or loses for a headline with the same words as a rated one."""
PER_RATING = 0.25
MOST_PER_SOURCE = 0.75
MOST_EXAMPLES = 8
_LEAST_LIKENESS = 0.25


class Taste:
    def __init__(self, rated: Sequence[Item]) -> None:
        """The newest first."""
        self._rated = [(item, words(item.title)) for item in rated]

    def examples(self, topic: str, rating: int) -> list[str]:
        titles = [item.title for item, _ in self._rated if (item.topic, item.rating) == (topic, rating)]
        return [one_line(title, 120) for title in titles[:MOST_EXAMPLES]]

    def nudge(self, item: Item) -> tuple[float, str]:
        """Points to add to an item's score, and why, if they are in its favour."""
        own = words(item.title)
        alike = [(len(own & other) / max(3, min(len(own), len(other))), rated) for rated, other in self._rated]
        likeness, nearest = max(alike, key=lambda pair: pair[0], default=(0, item))
        by_words = STRONGEST * likeness * nearest.rating if likeness >= _LEAST_LIKENESS else 0
        ratings = sum(rated.rating for rated, _ in self._rated if rated.address == item.address)
        by_source = max(-MOST_PER_SOURCE, min(MOST_PER_SOURCE, ratings * PER_RATING))
        if by_words > 0:
            return by_words + by_source, f"you asked for more like “{one_line(nearest.title, 50)}”"
        return by_words + by_source, "you liked this source before" if by_source > 0 else ""
