"""Step 4: choose a digest that no one source or view fills, and note why each item is in it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from pulse_tui.sdk import count

from ..store import Item
from ..taste import Taste
from ..topics import Topic


@dataclass(frozen=True)
class Pick:
    item: Item
    why: str


def ranked(topic: Topic, items: Iterable[Item], taste: Taste, echoes: Mapping[str, int]) -> list[Pick]:
    """Those that reach the threshold, best first. A source's weight changes the order, and lets nothing in."""
    sources = topic.by_address
    weighed = []
    for item in items:
        nudge, liking = taste.nudge(item)
        bonus = topic.diversity.contrarian_bonus if item.contrarian else 0
        if (points := (item.score or 0) + nudge + bonus) < topic.scoring.threshold or item.rating < 0:
            continue
        weight = sources[item.address].weight if item.address in sources else 1
        others = echoes.get(item.story, 0)
        reasons = (
            item.reason,
            liking,
            "a contrarian view" if bonus else "",
            "a source that you favour" if weight > 1 else "",
            f"also in {count(others, 'other source')}" if others else "",
        )
        weighed.append(((points * weight, others, item.time), Pick(item, "; ".join(filter(None, reasons)))))
    return [pick for _, pick in sorted(weighed, key=lambda pair: pair[0], reverse=True)]


def diversify(topic: Topic, own: Iterable[Pick], others: Iterable[tuple[str, Pick]]) -> list[Pick]:
    """`others` are from other topics, each with that topic's title. They never make up more than half."""
    taken = Counter[str]()
    picks = []
    for pick in own:
        taken[pick.item.address] += 1
        if taken[pick.item.address] <= topic.quota:
            picks.append(pick)
    places = min(topic.diversity.serendipity, topic.diversity.size // 2, len(picks))
    guests = [replace(pick, why=f"for a change, from {title}; {pick.why}") for title, pick in others][:places]
    return picks[: topic.diversity.size - len(guests)] + guests
