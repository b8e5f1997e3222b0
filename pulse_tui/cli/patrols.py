"""pulse patrols, remind, pause and resume"""

from __future__ import annotations

import os
from typing import Annotated

import typer

from pulse_tui.actions.records import Status
from pulse_tui.agent.reporting import action_json
from pulse_tui.cli.actions import exit_code_of, print_outcome, submit
from pulse_tui.cli.commands import WAITING, Json, Limit, group, with_pulse
from pulse_tui.cli.output import note, print_either, print_json, print_rows, say
from pulse_tui.config.home import require_person
from pulse_tui.core.errors import BadInput, did_you_mean
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk import Call, PatrolState
from pulse_tui.timing.scheduled_work import Outcome
from pulse_tui.tools import reminders, scheduling

At = Annotated[str, typer.Option(metavar="WHEN", help="Such as 'tomorrow 9am', 'in 20 minutes' or an ISO time.")]
Every = Annotated[str, typer.Option(metavar="INTERVAL", help="Repeat, such as 2h or 1d; a minute at least.")]
Cron = Annotated[str, typer.Option(metavar="LINE", help="Repeat by cron, such as '0 9 * * mon-fri'.")]
Hours = Annotated[str, typer.Option(metavar="HOURS", help="Such as '08:00-20:00', '09:00-18:00 every 30m' or 'off'.")]

app = group("List, add and run scheduled work.")


@with_pulse
async def remind(
    pulse: Pulse, text: list[str], at: At = "", every: Every = "", cron: Cron = "", as_json: Json = False
) -> int:
    """Set a reminder. `pulse reminders` lists, moves, snoozes and cancels them."""
    if not (at or every or cron):
        raise BadInput("The reminder has no time.", "Add --at, --every or --cron.")
    return await _set_up(pulse, reminders.remind(" ".join(text), at, every, cron), as_json)


@app.command()
@with_pulse
async def add(
    pulse: Pulse,
    text: Annotated[list[str] | None, typer.Argument(help="The task or, with --watch, which changes matter.")] = None,
    watch: Annotated[str, typer.Option(metavar="URL|PATH", help="Watch a page, feed, file or folder.")] = "",
    at: At = "",
    every: Every = "",
    cron: Cron = "",
    hours: Hours = "",
    weekdays: Hours = "",
    weekends: Hours = "",
    name: str = "",
    as_json: Json = False,
) -> int:
    """Schedule a prompt, or add a watcher."""
    timing = {"every": every, "cron": cron, "hours": hours, "weekdays": weekdays, "weekends": weekends, "name": name}
    given = {key: value for key, value in timing.items() if value}
    words = " ".join(text or ())
    if not watch:
        return await _set_up(pulse, scheduling.prompt(words, when=at, **given), as_json)
    if at:
        raise BadInput("A watcher repeats, so it takes --every or --cron rather than --at.")
    target = {"url": watch} if "://" in watch else {"path": os.path.abspath(os.path.expanduser(watch))}
    return await _set_up(pulse, scheduling.watch(about=words, **target, **given), as_json)


async def _set_up(pulse: Pulse, call: Call, as_json: bool) -> int:
    action = await submit(pulse, call, typed=True)
    if action.status is Status.FAILED:
        raise BadInput(action.receipt)
    if as_json:
        print_json(action.result if action.status is Status.DONE else action_json(action), pulse.config().zone)
    else:
        print_outcome(pulse, action, brief=True)
    return exit_code_of(action)


@app.command("list")
@with_pulse
async def list_patrols(
    pulse: Pulse,
    limit: Limit = 0,
    finished: Annotated[bool, typer.Option("--all", help="Add one-time patrols that have run.")] = False,
    as_json: Json = False,
) -> None:
    """List patrols, the soonest first."""
    problems = await pulse.declare_patrols(dormant_too=True)
    await pulse.scheduler.notice_crashes()
    rows = [vars(each.summary) | {"kind": each.kind} for each in await pulse.patrols.all(finished=finished)]
    columns = ("name", "state", "next_run", "schedule", "description")
    print_rows(rows[: limit or None], columns, pulse.config().zone, as_json=as_json, empty="There are no patrols.")
    for problem in (*problems.values(), *pulse.patrols.problems.values()):
        note(problem)
    names = [each.name for each in await pulse.patrols.all(finished=True)]
    for name in sorted(pulse.config().patrols.keys() - names):
        note(f"The configuration has settings for '{name}', which is no patrol. {did_you_mean(name, names)}")
    if await pulse.patrols.paused():
        note("Unattended work is paused. `pulse resume` starts it again.")


@app.command()
@with_pulse
async def enable(pulse: Pulse, name: str, as_json: Json = False) -> None:
    """Switch a patrol on."""
    require_person("enable a patrol")
    await pulse.declare_patrol(name)
    _print_state(pulse, await pulse.patrols.switch(name, True), as_json)
    if not pulse.presence.resident_runs():
        note(reminders.NO_RESIDENT)


@app.command()
@with_pulse
async def disable(pulse: Pulse, name: str, as_json: Json = False) -> None:
    """Switch a patrol off."""
    await pulse.declare_patrol(name)
    _print_state(pulse, await pulse.patrols.switch(name, False), as_json)


@app.command()
@with_pulse
async def reset(pulse: Pulse, name: str, as_json: Json = False) -> None:
    """Let a patrol run again that is resting after failures, or that needed you."""
    require_person("reset a patrol")
    await pulse.declare_patrol(name)
    _print_state(pulse, (await pulse.patrols.reset(name)).summary, as_json)


@app.command()
@with_pulse
async def remove(pulse: Pulse, name: str, as_json: Json = False) -> None:
    """Remove a reminder, scheduled prompt or watcher, with its history."""
    await pulse.declare_patrol(name)
    removed = await pulse.patrols.remove(name)
    print_either({"name": removed.name}, f"Removed {removed.name}.", pulse.config().zone, as_json=as_json)


@app.command()
@with_pulse
async def run(pulse: Pulse, name: str, as_json: Json = False) -> int:
    """Run a patrol now, even one that is switched off, and wait for it."""
    require_person("run a patrol")
    await pulse.declare_patrol(name)
    done = await pulse.scheduler.run_now(name)
    print_either(done, f"{done.status}: {done.output or 'nothing to report'}", pulse.config().zone, as_json=as_json)
    return WAITING if done.status is Outcome.WAITING else int(done.status in (Outcome.FAILED, Outcome.HANDED_OVER))


@app.command()
@with_pulse
async def runs(
    pulse: Pulse, name: Annotated[str, typer.Argument()] = "", limit: Limit = 50, as_json: Json = False
) -> None:
    """List past runs with their output, oldest first."""
    await pulse.declare_patrol(name)
    await pulse.scheduler.notice_crashes()
    await pulse.patrol_history.settle()
    rows = await pulse.patrol_history.latest(limit, (await pulse.patrols.get(name)).name if name else None)
    columns = ("patrol", "started_at", "status", "missed", "output")
    print_rows(rows[::-1], columns, pulse.config().zone, as_json=as_json, empty="No patrol has run yet.")


@with_pulse
async def pause(pulse: Pulse) -> None:
    """Stop all unattended work until `pulse resume`. Plain reminders still fire."""
    await pulse.patrols.set_paused(True)
    say("Paused. Reminders still fire; `pulse resume` starts the rest again.")


@with_pulse
async def resume(pulse: Pulse) -> None:
    """Start unattended work again. What fell due meanwhile runs once."""
    require_person("end a pause")
    await pulse.patrols.set_paused(False)
    say("Resumed.")


def _print_state(pulse: Pulse, state: PatrolState, as_json: bool) -> None:
    zone = pulse.config().zone
    if as_json:
        print_json(state, zone)
    else:
        print_rows([state], ("name", "state", "next_run", "schedule"), zone)
