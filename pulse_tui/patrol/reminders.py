"""Reminders: text that arrives on time. No model ever reads it, so it costs nothing and starts nothing."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.registry import Skill
from pulse_tui.core.clock import Clock, spoken
from pulse_tui.core.config_file import ConfigFile
from pulse_tui.core.durations import parse_duration
from pulse_tui.core.schedule import Schedule
from pulse_tui.core.text import count
from pulse_tui.core.ticks import Handler, Report, Tick
from pulse_tui.patrol.records import Patrol, Patrols
from pulse_tui.sdk import BadInput, Effect, Intent, Pack, Result, parse_when

KIND = "reminder"
LATE = timedelta(minutes=2)
NO_RESIDENT = "No dashboard or daemon is running, so it will wait until one is. Start `pulse` or `pulse daemon`."

core, pack = Pack(), Pack()
skill = Skill("reminders", "List, move, snooze and cancel reminders and other scheduled work.", "", pack)


def handler(clock: Clock, config: ConfigFile) -> Handler:
    async def deliver(tick: Tick) -> Report:
        now, text = clock.now(), tick.text
        if tick.due and now - tick.due > LATE:
            more = f", and {count(tick.missed, 'time')} since" if tick.missed else ""
            text += f" (was due {spoken(tick.due, now, config().zone)}{more})"
        return Report(output=text, notice=f"Reminder: {text}")

    return Handler(deliver, essential=True)


def schedule_from(ctx: LiveContext, when: str, every: str = "", cron: str = "", **hours: str | None) -> Schedule:
    repeats = bool(every or cron or any(hours.values()))
    at = parse_when(when, ctx.now(), ctx.zone) if when.strip() else None
    if at and not repeats and at < ctx.now() - timedelta(minutes=1):
        raise BadInput(f"{spoken(at, ctx.now(), ctx.zone)} is in the past.", "Give a later time.")
    return Schedule.parse(at or (ctx.now() if every else None), every, cron, **hours)


def confirmed(ctx: LiveContext, patrol: Patrol, verb: str) -> Result:
    """Says when it is next due and, if nothing is there to run it, that too."""
    when = spoken(patrol.next_run, ctx.now(), ctx.zone) if patrol.next_run else "never"
    then = f", then {patrol.schedule}" if patrol.schedule.repeats else ""
    warning = {} if ctx.resident_runs else {"warning": NO_RESIDENT}
    next_run = patrol.next_run and patrol.next_run.astimezone(ctx.zone)
    value = {
        "name": patrol.name,
        "text": patrol.text,
        "next_run": next_run,
        "schedule": str(patrol.schedule),
        **warning,
    }
    receipt = " ".join([f"{verb} {patrol.name} for {when}{then}.", *warning.values()])
    return Result(value, receipt, _unread_source(ctx, patrol))


def _unread_source(ctx: LiveContext, patrol: Patrol) -> str:
    """A text that was written after outside content was read carries the mark to whoever reads it."""
    return next((source for source in patrol.outside if source not in ctx.caller.outside), "")


def patrols_of(ctx: LiveContext) -> Patrols:
    return Patrols(ctx.db, ctx.services.config)


@core.tool(effect=Effect.STORE, title="Remind: {text}")
async def remind(ctx: LiveContext, text: str, when: str, every: str = "", cron: str = "") -> Result:
    """Show the person a text at a time (ISO, or words like 'tomorrow 9am'). To repeat from then on, add every
    ('1d') or cron. Not for work that you must do later: load the schedule skill."""
    if not text.strip():
        raise BadInput("The reminder has no text.")
    schedule, text = schedule_from(ctx, when, every, cron), ctx.services.secrets.redact(text.strip())
    return confirmed(ctx, await patrols_of(ctx).add(KIND, text, schedule, outside=ctx.caller.outside), "Set")


@pack.tool(effect=Effect.READ, name="list", title="List reminders")
async def list_all(ctx: LiveContext, finished: bool = False) -> Result:
    """List reminders, scheduled prompts and watchers. `finished` adds those that have fired, to snooze one."""
    own = [each for each in await patrols_of(ctx).all(finished=finished) if not each.is_declared]
    rows = [
        {"name": each.name, "text": each.text, "next_run": each.next_run and each.next_run.astimezone(ctx.zone)}
        | {"schedule": str(each.schedule), "state": each.state}
        for each in own
    ]
    return Result(rows, outside=next((source for each in own for source in each.outside), ""))


@pack.tool(effect=Effect.STORE, title="Move {name} to {when}")
async def move(ctx: LiveContext, name: str, when: str, every: str = "", cron: str = "") -> Result:
    """Give one a new time; it goes on repeating from then. Not for a short delay: use reminders_snooze."""
    patrol, given = await _own(ctx, name), schedule_from(ctx, when, every, cron)
    if patrol.schedule.cron and not given.repeats:
        raise BadInput(
            f"{patrol.name} repeats by cron ({patrol.schedule.cron}).", "Give a new cron line, or snooze it."
        )
    schedule = given if given.repeats else replace(patrol.schedule, at=given.at)
    return confirmed(ctx, await patrols_of(ctx).reschedule(patrol.name, schedule), "Moved")


@pack.tool(effect=Effect.STORE, title="Snooze {name}")
async def snooze(ctx: LiveContext, name: str, duration: str = "10m") -> Result:
    """Bring back one that has fired, or put off one that is about to. Its later repeats stay as they are."""
    patrol, delay = await _own(ctx, name), parse_duration(duration)
    due, until = patrol.next_due, ctx.now() + delay if patrol.schedule.repeats else None
    if until is None:
        due = max(due or ctx.now(), ctx.now()) + delay
    elif due and due <= until:
        due = patrol.schedule.next_after(until, ctx.zone)
    return confirmed(ctx, await patrols_of(ctx).change(patrol, "snoozed", again_at=until, next_due=due), "Snoozed")


@move.inspect
@snooze.inspect
async def _retiming(ctx: LiveContext, name: str) -> Intent:
    return Intent(schedules=(await _own(ctx, name)).kind != KIND)


@pack.tool(effect=Effect.STORE, title="Cancel {name}")
async def cancel(ctx: LiveContext, name: str) -> Result:
    """Remove one for good. Not for a pack's patrol: the system skill stops those."""
    patrol = await patrols_of(ctx).remove((await _own(ctx, name)).name)
    value = {"name": patrol.name, "text": patrol.text}
    return Result(value, f"Cancelled {patrol.name}: {patrol.text}", _unread_source(ctx, patrol))


@cancel.inspect
async def _cancelling(ctx: LiveContext, name: str) -> Intent:
    patrol = await _own(ctx, name)
    # A page must not be able to clear the person's reminders.
    effect = Effect.DESTROY if ctx.caller.outside and not ctx.caller.by_pack else None
    return Intent(effect=effect, title=f"Cancel {patrol.name}: {patrol.text}", destinations=(patrol.name,))


async def _own(ctx: LiveContext, name: str) -> Patrol:
    patrol = await patrols_of(ctx).get(name)
    if patrol.is_declared:
        raise BadInput(f"{name} is a pack's patrol.", "Change its schedule under 'patrols' in the configuration.")
    return patrol
