"""Packs' patrols, in the scheduler's terms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.gate import Gate
from pulse_tui.actions.records import Status
from pulse_tui.actions.registry import Registry, Skill
from pulse_tui.core.errors import BadInput, Skip
from pulse_tui.core.home import Home
from pulse_tui.core.schedule import Schedule
from pulse_tui.core.ticks import Declared, Handler, Outcome, Report, Tick

KIND = "pack"
FOLLOWER = "files"
_FOLLOWING = Schedule(every=timedelta(minutes=5))


def declared_by(skills: Sequence[Skill], home: Home | None = None) -> list[Declared]:
    declared = []
    for skill in skills:
        for name, patrol in skill.pack.patrols.items():
            declared.append(
                Declared(f"{skill.name}.{name}", KIND, patrol.description, patrol.schedule, patrol.time_limit)
            )
        if skill.pack.families and (folder := skill.pack.folder_in(home or Home.locate())).is_dir():
            text = f"Follow changes to the files in {folder}."
            declared.append(Declared(f"{skill.name}.{FOLLOWER}", KIND, text, _FOLLOWING, enabled=True))
            with suppress(Exception):  # a pack's own code; the follower fails on it too, and so reports it
                declared += _planned(skill, folder)
    return declared


def _planned(skill: Skill, folder: Path) -> Iterator[Declared]:
    for name, family in skill.pack.families.items():
        for plan in family.plans(folder):
            whole = f"{skill.name}.{name}.{plan.name}"
            yield Declared(whole, KIND, plan.description, plan.schedule, family.time_limit, enabled=True)


async def _follow(skill: Skill, context: LiveContext) -> Report:
    list(_planned(skill, context.folder))
    await context.services.declare_patrols()
    return Report(Outcome.QUIET)


def handler(registry: Registry, gate: Gate) -> Handler:
    async def work(tick: Tick) -> Report:
        owner, name, *plan = tick.name.split(".", 2)
        if owner not in registry.descriptions():
            raise Skip(f"The pack '{owner}' is not available.")
        skill = await registry.skill(owner)
        pack = skill.pack
        if not (patrol := pack.families.get(name) if plan else pack.patrols.get(name)):
            if name == FOLLOWER:
                return await _follow(skill, gate.context(pack, tick.caller))
            raise BadInput(f"The pack '{owner}' no longer has this patrol.")
        context = gate.context(pack, replace(tick.caller, outside=(tick.name,) if patrol.outside_content else ()))
        started = context.now()
        output = await patrol.function(context, *plan)
        # A dedupe key brings back earlier actions, whose outcome is not this run's.
        own = [action for action in context.submitted if action.created_at >= started or action.status.is_open]
        lost = [
            f"{each.title}: {each.status}" for each in own if not (each.status.is_open or each.status is Status.DONE)
        ]
        shortfalls = [*context.shortfalls, *lost]
        outcome = Outcome.DEGRADED if shortfalls else Outcome.DONE if output or own else Outcome.QUIET
        awaits = tuple(action.id for action in own if action.status.is_open)
        return Report(outcome, "\n".join(filter(None, [str(output or ""), *shortfalls])), awaits=awaits)

    return Handler(work)
