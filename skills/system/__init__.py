"""Pulse's own health, and its patrols."""

from __future__ import annotations

from pulse_tui.sdk import Check, Context, Effect, Intent, Pack, PatrolState, Result, spoken

pack = Pack()


class _Switches:
    name = "switches"

    async def state(self, ctx: Context, key: str) -> bool | None:
        patrol = await ctx.patrols.state(key)
        return patrol.enabled if patrol else None

    async def put_back(self, ctx: Context, key: str, state: bool) -> None:
        await ctx.patrols.switch(key, state)


_SWITCHES = _Switches()


@pack.tool(effect=Effect.READ, title="Check Pulse's health")
async def health(ctx: Context) -> list[Check]:
    """Check Pulse's configuration, storage, model, budget, packs and patrols. Not for the person's computer."""
    return await ctx.health()


@pack.tool(effect=Effect.READ, title="List patrols")
async def patrols(ctx: Context) -> list[PatrolState]:
    """List all scheduled work with its state and next run. Changes nothing."""
    return await ctx.patrols.states()


@pack.tool(effect=Effect.READ, title="List waiting approvals", outside_content=True)
async def approvals(ctx: Context) -> list[dict[str, object]]:
    """List what waits for the person's approval. Only they can approve it."""
    return [{"id": each.id, "title": each.summary} for each in await ctx.waiting()]


@pack.tool(effect=Effect.STORE, silences=False, title="Start the patrol {name}", undo=_SWITCHES)
async def start(ctx: Context, name: str) -> Result:
    """Switch a patrol on, so that it runs on its schedule. Not for running it once: use system_trigger."""
    await ctx.changing(_SWITCHES, name)
    patrol = await ctx.patrols.switch(name, True)
    when = f", next {spoken(patrol.next_run, ctx.now(), ctx.zone)}" if patrol.next_run else ""
    return _told(ctx, patrol, f"Started {patrol.name}{when}.")


@pack.tool(effect=Effect.STORE, silences=True, title="Stop the patrol {name}", undo=_SWITCHES)
async def stop(ctx: Context, name: str) -> Result:
    """Switch a patrol off until it is started again. It is not removed."""
    await ctx.changing(_SWITCHES, name)
    return Result(await ctx.patrols.switch(name, False), f"Stopped {name}.")


@stop.inspect
async def _stopping(ctx: Context, name: str) -> Intent:
    patrol = await ctx.patrols.state(name)
    return Intent(destinations=(name,), preview=patrol.description if patrol else "")


@pack.tool(effect=Effect.STORE, silences=False, title="Run the patrol {name} now")
async def trigger(ctx: Context, name: str) -> Result:
    """Ask for one run of a patrol now. It does not wait for the run, or switch the patrol on."""
    patrol = await ctx.patrols.trigger(name)
    return _told(ctx, patrol, f"Asked for a run of {patrol.name}; it has not run yet.")


@start.inspect
@trigger.inspect
async def _starts_work(ctx: Context, name: str) -> Intent:
    return Intent(destinations=(name,), schedules=True)


def _told(ctx: Context, patrol: PatrolState, receipt: str) -> Result:
    note = receipt if ctx.resident_runs else f"{receipt} It waits until a dashboard or daemon is running."
    return Result({**vars(patrol), "note": note}, note)


@pack.patrol(every="1h", outside_content=False)
async def probe(ctx: Context) -> str:
    """Tell the person, once a day, of anything that has gone wrong with Pulse."""
    problems = [check for check in await ctx.health() if check.status == "failed" or _is_low_disk(check)]
    for check in problems:
        told = f"{check.name}: {check.detail}\n{check.remedy}".strip()
        await ctx.notify(told, once=f"{ctx.now().astimezone(ctx.zone):%F} {check.name}")
    return "\n".join(f"{check.name}: {check.detail}" for check in problems)


def _is_low_disk(check: Check) -> bool:
    return (check.name, check.status) == ("storage", "warning")


@pack.view("Health")
async def overview(ctx: Context) -> list[Check]:
    return await ctx.health()
