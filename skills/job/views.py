"""The pack's views in the Desk."""

from __future__ import annotations

from collections import Counter
from typing import Any

from pulse_tui.sdk import Chart, Pack, ViewAction

from .settings import Ctx
from .store import Stage
from .tools.pipeline import move, ordered, show
from .tools.pulling import list_threads, read_thread

MOST_ON_DESK = 200
_UNDER_WAY = (Stage.GREETED, Stage.APPLIED, Stage.TALKING, Stage.INTERVIEW, Stage.OFFER)

part = Pack()


async def _applications(ctx: Ctx) -> Chart:
    stages = Counter(each.stage for each in await ordered(ctx, None, 0))
    return Chart("Applications", {stage: stages[stage] for stage in _UNDER_WAY if stages[stage]})


@part.view(
    "Jobs",
    empty="No postings yet. Say in Chat which roles you want, then run: pulse job scan",
    actions=[show, ViewAction(move, "m", asks=["stage"])],
    filters=["stage"],
    chart=_applications,
)
async def board(ctx: Ctx) -> list[dict[str, Any]]:
    shown = await ordered(ctx, None, MOST_ON_DESK)
    return [each.fields("id", "stage", "score", "company", "pay", "title") for each in shown]


part.view("Recruiters", empty="No chats yet. They come from BOSS Zhipin, with: pulse job pull", actions=[read_thread])(
    list_threads.function
)
