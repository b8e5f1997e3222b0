"""Step 3: give each new item a score, once. One that the model leaves out stays new."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pydantic import BaseModel

from pulse_tui.sdk import Context, one_line

from ..store import Item, State
from ..taste import Taste
from ..topics import Topic
from ..words import words
from .asking import ask

BATCH = 20
MOST_PER_RUN = 500


class Score(BaseModel, defer_build=True, json_schema_extra={"required": ["n", "reason", "score", "contrarian"]}):
    # All are asked for, but one that is missing from one item must not spoil its batch.
    n: int
    reason: str | None = None
    score: float | None = None
    contrarian: bool | None = None


class Scores(BaseModel, defer_build=True):
    scores: list[Score]


def batches(waiting: Iterable[Item]) -> list[list[Item]]:
    """The sources take turns, newest first, so that a flood from one cannot use up the run."""
    turns = Counter[str]()
    queue = []
    for item in sorted(waiting, key=lambda item: item.time, reverse=True):
        turns[item.address] += 1
        queue.append(((item.attempts, turns[item.address]), item))
    chosen = [item for _, item in sorted(queue, key=lambda pair: pair[0])[:MOST_PER_RUN]]
    return [chosen[at : at + BATCH] for at in range(0, len(chosen), BATCH)]


async def by_model(ctx: Context, topic: Topic, taste: Taste, batch: Sequence[Item]) -> list[Item]:
    """Those of the batch that got a usable score."""
    wanted = {"more_of": taste.examples(batch[0].topic, 1), "less_of": taste.examples(batch[0].topic, -1)}
    brief = {"topic": topic.title, "about": topic.about, "rubric": topic.scoring.rubric}
    answer = await ask(ctx, Scores, "score", batch, 400, **brief, **wanted)
    given = {each.n: each for each in answer.scores if each.score is not None and 0 <= each.score <= 10}
    return [
        replace(
            item,
            state=State.SCORED,
            score=found.score,
            reason=f"{found.score:g}/10, {one_line(found.reason or '', 140).rstrip('.')}".removesuffix(", "),
            contrarian=bool(found.contrarian),
        )
        for n, item in enumerate(batch, 1)
        if (found := given.get(n))
    ]


def by_keywords(topic: Topic, item: Item) -> Item:
    """Without a model. Keywords decide what passes; if there are none, all does, and `about` sets the order."""
    keywords = [each.strip() for each in topic.scoring.keywords if words(each)]
    in_title = words(item.title)
    anywhere = words(f"{item.title} {item.text}")
    asked = keywords or [word.strip(".,;:") for word in dict.fromkeys(topic.about.split()) if words(word)]
    hits = [each for each in asked if words(each) <= anywhere]
    points = len(hits) / 2 + sum(words(each) <= in_title for each in hits) / 2
    if hits:
        margin = 1 + min(points, 3)
        reason = f"mentions {', '.join(hits[:4])}"
    elif keywords:
        margin = -2
        reason = "has none of the keywords"
    else:
        margin = 1
        reason = f"new from {item.source}"
    return replace(item, state=State.SCORED, score=topic.scoring.threshold + margin, reason=reason)
