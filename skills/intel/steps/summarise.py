"""Step 5: a sentence or two for each chosen item, in one request. It comes after the choice, to pay for no others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from pulse_tui.sdk import Context, one_line

from ..topics import Topic
from .asking import ask
from .diversify import Pick

SHORT_ENOUGH = 200


class Summary(BaseModel, defer_build=True):
    n: int
    summary: str


class Summaries(BaseModel, defer_build=True):
    summaries: list[Summary]


async def summarise(ctx: Context, topic: Topic, picks: Sequence[Pick]) -> list[Pick]:
    """An item that gets no summary is shown by its opening words."""
    long = [pick.item for pick in picks if len(pick.item.text) > SHORT_ENOUGH]
    if not long or not ctx.has_model:
        return list(picks)
    answer = await ask(ctx, Summaries, "summarise", long, 1200, topic=topic.title, about=topic.about)
    written = {
        long[each.n - 1].key: one_line(each.summary, 400) for each in answer.summaries if 0 < each.n <= len(long)
    }
    return [replace(pick, item=replace(pick.item, summary=written.get(pick.item.key, ""))) for pick in picks]
