"""The pack's scheduled work."""

from __future__ import annotations

from datetime import timedelta
from pathlib import Path

from pulse_tui.sdk import Context, Pack, Plan, Schedule, Skip, count

from .pipeline import Run
from .tools.making import no_digest, raise_failure
from .topics import Topics

part = Pack()


def plans(folder: Path) -> list[Plan]:
    """A broken file keeps its patrol, so that its switch survives the mistake and the person hears of it soon."""
    topics, problems = Topics(folder).read_all()
    hourly = Schedule(every=timedelta(hours=1))
    return [
        *(Plan(name, f"Make the digest of {topic.title}.", topic.schedule.parsed()) for name, topic in topics.items()),
        *(Plan(name, problem, hourly) for name, problem in problems.items()),
    ]


@part.patrol_each(plans, time_limit="30m")
async def digest(ctx: Context, name: str) -> str:
    topics, problems = Topics(ctx.folder).read_all()
    if name in problems:
        await ctx.notify(problems[name], once=f"{ctx.now().astimezone(ctx.zone):%F} {problems[name]}")
    if name not in topics:
        raise Skip(problems.get(name, f"The topic {name} is gone."))
    outcome = await Run(ctx, name, topics).make_digest(notify=True)
    raise_failure(outcome)
    for note in outcome.notes:
        ctx.degrade(note)
    if outcome.digest:
        return f"Published {len(outcome.digest.picks)} of {count(outcome.weighed, 'new item')}."
    return no_digest(outcome) if outcome.weighed else ""
