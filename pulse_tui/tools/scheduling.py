"""The tools that set up scheduled prompts and watchers."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.execution import Instead
from pulse_tui.actions.public_web import Private, PrivateAddress, intent_to_fetch
from pulse_tui.actions.registry import Skill
from pulse_tui.core.messages import JsonObject
from pulse_tui.patrol import watchers
from pulse_tui.safety.addresses import host_of, is_private
from pulse_tui.sdk import BadInput, Claim, Effect, Intent, Pack, Result
from pulse_tui.tools.reminders import SCHEDULED, When, newly_set, patrols_of, schedule_from

PROMPT = "prompt"

pack = Pack()
skill = Skill.built_in(
    "schedule",
    pack,
    "Give `when` for once, or `every` ('2h') or `cron` to repeat. `hours`, `weekdays` and `weekends` limit the time "
    "of day: '08:00-20:00', '09:00-18:00 every 30m' or 'off'. The reminders skill lists, moves and cancels these.",
)


@pack.tool(
    effect=Effect.STORE,
    silences=False,
    title="Schedule: {task}",
    claims=Claim.REMINDER,
    undo=SCHEDULED,
    shows=("when",),
)
async def prompt(
    ctx: LiveContext,
    task: str,
    when: When = "",
    every: str = "",
    cron: str = "",
    hours: str = "",
    weekdays: str = "",
    weekends: str = "",
    name: str = "",
) -> Result:
    """Have the assistant do a task later. It will not see this conversation, so say everything in `task`.
    Not for a plain reminder or for noticing a change: each run costs model requests."""
    if not task.strip():
        raise BadInput("The task is empty.", "Say what is to be done.")
    schedule = schedule_from(ctx, when, every, cron, hours=hours, weekdays=weekdays, weekends=weekends)
    task = ctx.services.secrets.redact(task)
    payload = {"folders": ctx.caller.folders}
    added = await patrols_of(ctx).add(PROMPT, task, schedule, name=name, payload=payload, outside=ctx.caller.outside)
    return newly_set(ctx, added, "Scheduled")


@prompt.inspect
async def _prompting(ctx: LiveContext, task: str) -> Intent:
    return Intent(schedules=True, revision_keys=(task.strip(),))


@pack.tool(effect=Effect.FETCH, claims=Claim.REMINDER, undo=SCHEDULED, shows=("url", "path", "about", "every"))
async def watch(
    ctx: LiveContext,
    url: str = "",
    path: Path | None = None,
    about: str = "",
    every: str = "",
    cron: str = "",
    hours: str = "",
    weekdays: str = "",
    weekends: str = "",
    name: str = "",
    private: Private = False,
) -> Result:
    """Tell the person when a page or feed (`url`) or a file or folder (`path`) changes; hourly by default.
    `about` says which changes matter. Free while nothing changes. Not for reading something once."""
    windows = {"hours": hours, "weekdays": weekdays, "weekends": weekends}
    interval = every or ("" if cron else "1h")
    schedule = schedule_from(ctx, "", interval, cron, hours=hours, weekdays=weekdays, weekends=weekends)
    target: JsonObject = {"path": str(path)} if path else {"url": url, "private": private or is_private(host_of(url))}
    try:
        memo = await watchers.look(ctx, target, {})
    except PrivateAddress as error:
        again = watch(error.url, about=about, every=every, cron=cron, name=name, private=True, **windows)
        raise Instead(error.message, again) from error
    text = f"Watch {path or url}{f': {about}' if about else ''}"
    payload = target | {"about": about}
    added = await patrols_of(ctx).add(
        watchers.KIND, text, schedule, name=name, payload=payload, outside=ctx.caller.outside, memo=memo
    )
    result = newly_set(ctx, added)
    if path and not path.exists():
        note = f"{path} does not exist yet. If you meant a web page, start its address with https://."
        return replace(result, value={**result.value, "note": note}, receipt=f"{result.receipt} {note}")
    return result


@watch.inspect
async def _watching(ctx: LiveContext, url: str, path: Path | None, private: bool) -> Intent:
    if bool(url) == bool(path):
        raise BadInput("Give either a url or a path to watch.")
    intent = intent_to_fetch(url, private=private) if url else Intent(effect=Effect.READ)
    return replace(intent, title=f"Watch {url or path}", schedules=True)
