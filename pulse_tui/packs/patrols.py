"""Packs' patrols, in the scheduler's terms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pulse_tui.actions.gate import Gate
from pulse_tui.actions.records import Status
from pulse_tui.actions.registry import Registry, Skill
from pulse_tui.config.home import Home
from pulse_tui.core.errors import BadInput, Skip, describe
from pulse_tui.timing.scheduled_work import Declared, Handler, Outcome, Report, Tick

KIND = "pack"


def declared_by(skills: Sequence[Skill], home: Home) -> tuple[list[Declared], dict[str, str]]:
    """The patrols, and what is wrong with each pack that could not plan its own."""
    declared = []
    problems = {}
    for skill in skills:
        for name, patrol in skill.pack.patrols.items():
            whole = f"{skill.name}.{name}"
            declared.append(Declared(whole, KIND, patrol.description, patrol.schedule, patrol.time_limit))
        try:
            declared += _planned(skill, skill.pack.folder_in(home))
        except Exception as error:  # a pack's own code
            problems[skill.name] = f"The pack '{skill.name}' could not plan its patrols: {describe(error)}"
    return declared, problems


def _planned(skill: Skill, folder: Path) -> Iterator[Declared]:
    for name, family in skill.pack.families.items():
        for plan in family.plans(folder):
            whole = f"{skill.name}.{name}.{plan.name}"
            yield Declared(whole, KIND, plan.description, plan.schedule, family.time_limit, enabled=True)


def stamp_of_files(home: Home) -> set[tuple[Path, int, int]]:
    """It changes whenever a file that plans are read from does."""
    stamp = set()
    for file in home.packs.glob("*/*"):
        with suppress(OSError):  # an editor's draft that has just gone
            state = file.stat()
            stamp.add((file, state.st_mtime_ns, state.st_size))
    return stamp


def handler(registry: Registry, gate: Gate) -> Handler:
    async def work(tick: Tick) -> Report:
        owner, name, *plan = tick.name.split(".", 2)
        if owner not in registry.descriptions():
            raise Skip(f"The pack '{owner}' is not available.", "See why with: pulse doctor")
        pack = (await registry.skill(owner)).pack
        if not (patrol := pack.families.get(name) if plan else pack.patrols.get(name)):
            raise BadInput(f"The pack '{owner}' no longer has this patrol.", "Switch the patrol off.")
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
