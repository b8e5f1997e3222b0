"""The second filter: a model reads the whole description, once for each version of the profile."""

from __future__ import annotations

from pulse_tui.sdk import PulseError, count, one_line

from . import store
from .asking import Answer, ask
from .profile import Profile, load
from .settings import Ctx
from .store import Posting, Stage

BATCH = 5
LONGEST_DESCRIPTION = 20_000
MOST_FAILURES = 2
"""After this many in a row, the model is taken to be down."""


class Verdict(Answer):
    id: int
    reason: str
    match: bool
    score: int


class Verdicts(Answer):
    postings: list[Verdict]


async def judge(ctx: Ctx, profile: Profile, due: list[Posting]) -> list[str]:
    """Returns what went wrong. A posting that gets no verdict stays unjudged."""
    left = len(due)
    failures = 0
    reason = "The model's answer left them out."
    for first in range(0, len(due), BATCH):
        batch = {each.id: each for each in due[first : first + BATCH]}
        shown = [
            each.fields("id", "title", "company", "place", "remote", "pay")
            | {"description": each.description[:LONGEST_DESCRIPTION]}
            for each in batch.values()
        ]
        try:
            answer = await ask(ctx, Verdicts, "judge", resume=profile.background, wants=profile.wishes, postings=shown)
        except PulseError as error:
            failures += 1
            reason = str(error)
            if failures == MOST_FAILURES:
                break
            continue
        failures = 0
        async with ctx.db.transaction():
            if (await load(ctx)).version != profile.version:
                return ["The profile changed during the scan."]
            for verdict in answer.postings:
                if batch.pop(verdict.id, None):
                    left -= 1
                    await _settle(ctx, verdict, profile.version)
    return [f"{count(left, 'posting')} could not be judged. {reason}"] if left else []


async def _settle(ctx: Ctx, verdict: Verdict, version: int) -> None:
    reason = one_line(verdict.reason, 400)
    score = max(0, min(100, verdict.score))
    await ctx.db.update("job_postings", verdict.id, judged=version, score=score, reason=reason)
    if verdict.match:
        await store.advance(ctx, verdict.id, Stage.MATCHED, reason)
