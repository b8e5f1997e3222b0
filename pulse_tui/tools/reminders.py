"""Reminders: text that arrives on time. No model ever reads it, so it costs nothing and starts nothing."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import Field

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.registry import Skill
from pulse_tui.config.config_file import ConfigFile
from pulse_tui.core.clock import Clock, spoken
from pulse_tui.core.errors import NotFound
from pulse_tui.core.events import EventKind
from pulse_tui.core.text import count
from pulse_tui.patrol.records import Patrol, Patrols
from pulse_tui.sdk import (
    AtHand,
    BadInput,
    Claim,
    Effect,
    Intent,
    LinkedReminders,
    Pack,
    Ref,
    Result,
    Table,
    parse_repeat,
    parse_timing,
)
from pulse_tui.timing.durations import exact, parse_duration, try_duration
from pulse_tui.timing.recurrence import without_gaps
from pulse_tui.timing.schedule import Schedule
from pulse_tui.timing.scheduled_work import Handler, Report, Tick

KIND = "reminder"
LATE = timedelta(minutes=2)
NO_RESIDENT = "No dashboard or daemon is running, so it will wait until one is. Start `pulse` or `pulse daemon`."
_WHOLE_REPEAT = "Say the whole repeat, like 'every weekday at 8am', or snooze it."
_GENERIC_WORDS = "reminder remind watcher task 提醒"

When = Annotated[str, Field(description="The time in the person's own words, with any repeat.")]
Name = Annotated[str, Field(description="Its id, or words from its text.")]


class _Scheduled(Table):
    async def put_back(self, ctx: Any, key: Any, state: Any) -> None:
        present = await self.state(ctx, key) or {}
        await super().put_back(ctx, key, state)
        kind = EventKind.PATROL_MOVED if present else EventKind.PATROL_ADDED
        await ctx.db.emit(kind if state else EventKind.PATROL_REMOVED, patrol=(state or present)["name"])


SCHEDULED = _Scheduled("patrols", personal=())
"""Reminders, scheduled prompts and watchers, as things that can be put back."""

core = Pack()
pack = Pack()
skill = Skill.built_in("reminders", pack)


def handler(clock: Clock, config: ConfigFile) -> Handler:
    async def deliver(tick: Tick) -> Report:
        now = clock.now()
        text = tick.text
        if tick.due and now - tick.due > LATE:
            more = f", and {count(tick.missed, 'time')} since" if tick.missed else ""
            text += f" (was due {spoken(tick.due, now, config().zone)}{more})"
        outside = bool(tick.caller.outside)
        return Report(output=text, notice=f"Reminder: {text}", notice_outside=outside, notice_markdown=not outside)

    return Handler(deliver, essential=True)


def schedule_from(
    ctx: LiveContext, when: str, every: str = "", cron: str = "", *, moving: datetime | None = None, **hours: str
) -> Schedule:
    """The repeat may be said in `when`, or given as `every` or `cron`."""
    now = ctx.now()
    timing = parse_timing(when, now, ctx.zone, moving=moving) if when.strip() else None
    interval = try_duration(every.strip().lower().removeprefix("every "))
    if timing and timing.rule:
        if cron or (every and (interval is None or interval != timing.every)):
            raise BadInput(f"'{when}' is a repeat already.", "Leave out every and cron.")
    elif every and interval is None:
        if "=" in every or every.strip().isdigit():
            raise BadInput(f"'{every}' is not a length of time.", "Write it like 10m, 2h, 3d or monthly.")
        timing = parse_repeat(every, timing.start if timing else now, ctx.zone)
    if timing and timing.rule:
        every = exact(timing.every) if timing.every else ""
        rule = None if timing.every else timing.rule
        return Schedule.parse(timing.start, every, cron, rule=rule, until=timing.until, **hours)
    at = timing.start if timing else None
    if at and not (every or cron or any(hours.values())) and not moving:
        _check_is_to_come(ctx, at)
    return Schedule.parse(at or (now if every else None), every, cron, rule=None, until=None, **hours)


def _check_is_to_come(ctx: LiveContext, at: datetime) -> None:
    if at < ctx.now() - timedelta(minutes=1):
        raise BadInput(f"{spoken(at, ctx.now(), ctx.zone)} is in the past.", "Give a later time.")


def _restarted(ctx: LiveContext, patrol: Patrol, at: datetime) -> Schedule:
    """Its schedule with a new first time."""
    schedule = replace(patrol.schedule, at=at)
    if schedule.cron:
        raise BadInput(f"{patrol.name} repeats by cron ({schedule.cron}).", _WHOLE_REPEAT)
    if schedule.rule:
        schedule = replace(schedule, rule=without_gaps(schedule.rule, at.astimezone(ctx.zone)))
        if schedule.next_after(at - timedelta(seconds=1), ctx.zone) != at.replace(microsecond=0):
            raise BadInput(f"{patrol.name} repeats {patrol.schedule}, which that time does not fit.", _WHOLE_REPEAT)
    if not schedule.repeats:
        _check_is_to_come(ctx, at)
    return schedule


def confirmed(ctx: LiveContext, patrol: Patrol, verb: str) -> Result:
    """Says when it is next due and, if nothing is there to run it, that too."""
    when = spoken(patrol.next_run, ctx.now(), ctx.zone) if patrol.next_run else "never"
    then = f", then {patrol.schedule}" if patrol.schedule.repeats else ""
    if patrol.schedule.until:
        then += f" until {spoken(patrol.schedule.until, ctx.now(), ctx.zone)}"
    warning = {} if ctx.resident_runs else {"warning": NO_RESIDENT}
    next_run = patrol.next_run and patrol.next_run.astimezone(ctx.zone)
    value = {
        "name": patrol.name,
        "text": patrol.text,
        "next_run": next_run,
        "schedule": str(patrol.schedule),
        **warning,
    }
    receipt = f"{verb} {patrol.name} for {when}{then}."
    return Result(value, receipt, _unread_source(ctx, patrol), hint=warning.get("warning", ""))


def newly_set(ctx: LiveContext, patrol: Patrol, verb: str = "Set") -> Result:
    ctx.created(SCHEDULED, patrol.id)
    return confirmed(ctx, patrol, verb)


def _unread_source(ctx: LiveContext, patrol: Patrol) -> str:
    """A text that was written after outside content was read carries the mark to whoever reads it."""
    return next((source for source in patrol.outside if source not in ctx.caller.outside), "")


def patrols_of(ctx: LiveContext) -> Patrols:
    return Patrols(ctx.db, ctx.services.config)


@core.tool(effect=Effect.STORE, silences=False, title="Remind: {text}", claims=Claim.REMINDER, undo=SCHEDULED, shows=())
async def remind(ctx: LiveContext, text: str, when: When, every: str = "", cron: str = "") -> Result:
    """Set a new reminder, which shows the person a text at a time. Not for changing one that is set."""
    if not text.strip():
        raise BadInput("The reminder has no text.", "Say what it is about.")
    schedule = schedule_from(ctx, when, every, cron)
    text = ctx.services.secrets.redact(text.strip())
    if ctx.by_model and (twin := await _twin(ctx, text, schedule)):
        found = confirmed(ctx, twin, "Already set")
        return replace(found, value=found.value | {"already_set": True})
    return newly_set(ctx, await patrols_of(ctx).add(KIND, text, schedule, outside=ctx.caller.outside))


async def _twin(ctx: LiveContext, text: str, schedule: Schedule) -> Patrol | None:
    """A model that repeats itself rarely does so to the letter."""
    alike = {
        each.name: each
        for each in await patrols_of(ctx).all()
        if each.kind == KIND and each.enabled and _same_times(each.schedule, schedule)
    }
    names = ctx.named(text, {name: each.text for name, each in alike.items()})
    return alike[names[0]] if names else None


def _same_times(first: Schedule, second: Schedule) -> bool:
    if first.at and second.at and abs(first.at - second.at) < LATE:
        second = replace(second, at=first.at)
    return first == second


@core.at_hand
async def _due_soon(ctx: LiveContext, until: datetime) -> list[AtHand]:
    return [
        AtHand(kind=each.kind, id=each.name, time=each.next_run, text=each.text, outside=bool(each.outside))
        for each in await patrols_of(ctx).all()
        if each.kind == KIND and each.next_run and each.next_run < until
    ]


@pack.tool(effect=Effect.READ, name="list", title="List reminders", shows=())
async def list_all(ctx: LiveContext, finished: bool = False) -> Result:
    """List the reminders, scheduled tasks and watchers that are set. Not for calendar events."""
    own = [each for each in await patrols_of(ctx).all(finished=finished) if not each.is_declared]
    rows = [
        {"name": each.name, "text": each.text, "next_run": each.next_run and each.next_run.astimezone(ctx.zone)}
        | {"schedule": str(each.schedule), "state": each.state}
        for each in own
    ]
    return Result(rows, outside=next((source for each in own for source in each.outside), ""))


@pack.tool(
    effect=Effect.STORE, silences=True, title="Move {name} to {when}", claims=Claim.REMINDER, undo=SCHEDULED, shows=()
)
async def move(ctx: LiveContext, name: Name, when: When, every: str = "", cron: str = "") -> Result:
    """Change the time of a reminder that is set. Not for calendar events."""
    patrol = await _to_change(ctx, name)
    schedule = schedule_from(ctx, when, every, cron, moving=patrol.next_run)
    if schedule.at and not schedule.repeats:
        schedule = _restarted(ctx, patrol, schedule.at)
    if schedule.repeats and not schedule.next_after(ctx.now(), ctx.zone):
        raise BadInput(f"{patrol.name} would not run again: that is after its last day.", _WHOLE_REPEAT)
    return confirmed(ctx, await patrols_of(ctx).reschedule(patrol.name, schedule), "Moved")


@pack.tool(effect=Effect.STORE, silences=True, title="Snooze {name}", claims=Claim.REMINDER, undo=SCHEDULED)
async def snooze(ctx: LiveContext, name: Name, duration: str = "10m") -> Result:
    """Put off a reminder for a short while, also one that has fired. Not for a new time of day."""
    patrol = await _to_change(ctx, name)
    delay = parse_duration(duration)
    due = patrol.next_due
    until = ctx.now() + delay if patrol.schedule.repeats else None
    if until is None:
        due = max(due or ctx.now(), ctx.now()) + delay
    elif due and due <= until:
        due = patrol.schedule.next_after(until, ctx.zone)
    return confirmed(ctx, await patrols_of(ctx).change(patrol, "snoozed", again_at=until, next_due=due), "Snoozed")


@move.inspect
async def _moving(ctx: LiveContext, name: str, when: str) -> Intent:
    patrol = await _own(ctx, name)
    return _retiming(patrol, f"Move {patrol.name} to {when}: {patrol.text}")


@snooze.inspect
async def _snoozing(ctx: LiveContext, name: str, duration: str) -> Intent:
    patrol = await _own(ctx, name)
    return _retiming(patrol, f"Snooze {patrol.name} for {duration}: {patrol.text}")


def _retiming(patrol: Patrol, title: str) -> Intent:
    """One that is over can only be made to come again."""
    return Intent(
        title=title,
        destinations=(patrol.name,),
        revision_keys=(patrol.name,),
        schedules=patrol.kind != KIND,
        silences=not patrol.is_over,
    )


@pack.tool(effect=Effect.STORE, silences=True, title="Cancel {name}", claims=Claim.REMINDER, undo=SCHEDULED)
async def cancel(ctx: LiveContext, name: Name) -> Result:
    """Cancel a reminder, scheduled task or watcher. Not for calendar events."""
    patrol = await patrols_of(ctx).remove((await _to_change(ctx, name)).name)
    value = {"name": patrol.name, "text": patrol.text}
    return Result(value, f"Cancelled {patrol.name}: {patrol.text}", _unread_source(ctx, patrol))


@cancel.inspect
async def _cancelling(ctx: LiveContext, name: str) -> Intent:
    patrol = await _own(ctx, name)
    return Intent(
        title=f"Cancel {patrol.name}: {patrol.text}", destinations=(patrol.name,), revision_keys=(patrol.name,)
    )


async def _to_change(ctx: LiveContext, name: str) -> Patrol:
    patrol = await _own(ctx, name)
    await ctx.changing(SCHEDULED, patrol.id)
    return patrol


async def _own(ctx: LiveContext, name: str) -> Patrol:
    try:
        patrol = await patrols_of(ctx).get(name)
    except BadInput:
        patrol = await _by_its_words(ctx, name)
    if patrol.is_declared:
        raise BadInput(f"{name} is a pack's patrol.", "Change its schedule under 'patrols' in the configuration.")
    return patrol


async def _by_its_words(ctx: LiveContext, words: str) -> Patrol:
    """One that is still to come is meant rather than one that has fired. An error quotes no text: it has no mark."""
    own = {each.name: each for each in await patrols_of(ctx).all(finished=True) if not each.is_declared}
    names = ctx.named(words, {name: each.text for name, each in own.items()}, generic=_GENERIC_WORDS)
    coming = [name for name in names if not own[name].is_over]
    if len(coming) > 1:
        raise BadInput(f"'{words}' fits {', '.join(coming[:8])}.", "Give the id of the one that is meant.")
    if coming:
        return own[coming[0]]
    if names:
        return max((own[name] for name in names), key=lambda each: each.id)
    hint = "Call remind to set a new one, or reminders_list."
    raise NotFound(f"There is no reminder '{words}'.", hint, for_person="List them with: pulse reminders list")


async def records_behind(ctx: LiveContext, names: list[str]) -> dict[str, Ref]:
    """For those of the reminders that a pack has set for one of its rows."""
    records: dict[str, Ref] = {}
    for owner in await ctx.services.registry.packs_in_use():
        for table in owner.tables:
            if isinstance(table, LinkedReminders):
                records |= await table.records_of(ctx.for_pack(owner), names)
    return records
