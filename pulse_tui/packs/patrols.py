"""Packs' patrols, in the scheduler's terms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pulse_tui.actions.gate import Gate
from pulse_tui.actions.records import Status
from pulse_tui.actions.registry import Registry, Skill
from pulse_tui.core.errors import BadInput, Skip
from pulse_tui.core.ticks import Declared, Handler, Outcome, Report, Tick

KIND = "pack"


def declared_by(skills: Sequence[Skill]) -> list[Declared]:
    return [
        Declared(f"{skill.name}.{name}", KIND, patrol.description, patrol.schedule, patrol.time_limit)
        for skill in skills
        for name, patrol in skill.pack.patrols.items()
    ]


def handler(registry: Registry, gate: Gate) -> Handler:
    async def work(tick: Tick) -> Report:
        owner, _, name = tick.name.partition(".")
        if owner not in registry.descriptions():
            raise Skip(f"The pack '{owner}' is not available.")
        pack = (await registry.skill(owner)).pack
        if not (patrol := pack.patrols.get(name)):
            raise BadInput(f"The pack '{owner}' no longer has this patrol.")
        context = gate.context(pack, replace(tick.caller, outside=(tick.name,) if patrol.outside_content else ()))
        started = context.now()
        output = await patrol.function(context)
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
