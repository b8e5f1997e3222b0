"""Watches: "tell me when the washing machine finishes". No model is asked while one waits."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, CardLine, Claim, Effect, Intent, NotFound, NumberOrWords, Pack, Result

from . import store
from .conditions import draws_power, holds, watch_for
from .devices import Device
from .naming import select, words_of
from .settings import Ctx
from .store import DEVICES, WATCHES, Watch
from .visiting import PATROL, refresh

part = Pack()


@part.tool(effect=Effect.STORE, silences=False, claims=Claim.REMINDER, shows=("until",), undo=WATCHES)
async def watch(
    ctx: Ctx,
    name: Annotated[str, Field(description="The device.")],
    until: Annotated[str, Field(description="As in finishes, opens or above 25.")] = "finishes",
    every_time: bool = False,
) -> Result:
    """Tell the person when a device at home finishes or reaches a state. Not for a time of day: use remind."""
    device, wanted = _resolved(await store.devices(ctx), name, until)
    is_so = holds(wanted, device, ctx.settings.idle_watts)
    wanted = replace(wanted, every_time=every_time, is_armed=is_so is False or _is_paused(wanted, device, is_so))
    async with ctx.db.transaction():
        same = [each for each in await WATCHES.select(ctx, "entity = ?", device.entity) if each.until == wanted.until]
        if same and every_time:
            await WATCHES.update(ctx, same[0].id, every_time=True)
        columns = {column: value for column, value in vars(wanted).items() if column != "id"}
        row = same[0].id if same else await WATCHES.insert(ctx, **columns)
    await ctx.patrols.switch(PATROL, True)
    if is_so:
        receipt = f"{device.label} is {device.reading} already. You will be told the next time that it {wanted.until}."
    else:
        receipt = f"You will be told {'whenever' if every_time else 'when'} {wanted.title}. It is {device.reading} now."
    hint = "" if ctx.resident_runs else "Watching needs an open dashboard, or `pulse daemon`."
    return Result({"id": row, "name": wanted.name, "until": wanted.until}, receipt, hint=hint)


@watch.inspect
async def _what_it_would_watch(ctx: Ctx, name: str, until: str) -> Intent:
    device, wanted = _resolved(await refresh(ctx), name, until)
    return Intent(title=f"Tell me when {wanted.title}", destinations=(device.entity,), schedules=True)


@part.tool(effect=Effect.READ)
async def watches(ctx: Ctx) -> list[dict[str, object]]:
    """List what the person will be told about their devices at home."""
    return [
        {"id": each.id, "name": each.name, "until": each.until, "every_time": each.every_time}
        for each in await WATCHES.select(ctx)
    ]


@part.tool(effect=Effect.STORE, silences=True, claims=Claim.REMINDER, undo=WATCHES)
async def unwatch(ctx: Ctx, id: NumberOrWords) -> Result:
    """Stop watching a device at home."""
    if isinstance(id, int):
        fitting = [await WATCHES.get(ctx, id)]
    else:
        fitting = [each for each in await WATCHES.select(ctx) if await _is_named(ctx, each, id)]
    if not fitting:
        raise NotFound(
            f"Nothing called '{id}' is being watched.",
            "Call home_watches to see what is.",
            for_person="See what is with: pulse home watches",
        )
    if fitting[1:]:
        raise BadInput(
            f"'{id}' fits {' and '.join(f'{each.id} ({each.title})' for each in fitting)}.", "Give a number."
        )
    await WATCHES.delete(ctx, fitting[0].id)
    return Result({"id": fitting[0].id}, f"You will not be told when {fitting[0].title}.")


async def _is_named(ctx: Ctx, watch: Watch, words: str) -> bool:
    device = await store.device_of(ctx, watch.entity)
    return words_of(words) <= words_of(" ".join([watch.title, "watch", *(device.aliases if device else ())]))


def _resolved(devices: list[Device], name: str, until: str) -> tuple[Device, Watch]:
    selection, *more = select(name, devices)
    if more:
        raise BadInput(
            "A watch is for one device.", "Call home_watch once for each.", for_person="Add a watch for each."
        )
    # "Washing machine" may be a plug's very name, while "Washing machine power" is what can tell.
    named = words_of(name)
    related = [each for each in devices if named and named <= words_of(each.name) and each not in selection.devices]
    return watch_for(name, selection.devices, until, related)


def _is_paused(watch: Watch, device: Device, is_so: bool | None) -> bool:
    return is_so is None and (watch.test != "finishes" or device.state.lower() in ("pause", "paused"))


async def review(ctx: Ctx) -> datetime | None:
    """Hold each watch against the stored states. Returns when to look again, if an appliance has just gone quiet."""
    async with ctx.db.transaction():
        again = [await _review(ctx, each) for each in await WATCHES.select(ctx)]
    return min(filter(None, again), default=None)


async def _review(ctx: Ctx, watch: Watch) -> datetime | None:
    if not (device := await store.device_of(ctx, watch.entity)):
        await ctx.db.write("DELETE FROM home_watches WHERE id = ?", watch.id)
        await ctx.notify(f"{watch.name} is no longer exposed, so you will not be told when it {watch.until}.")
        return None
    is_so = holds(watch, device, ctx.settings.idle_watts)
    if not is_so:
        is_armed = watch.is_armed or is_so is False
        if is_armed != watch.is_armed or watch.quiet_since:
            await ctx.db.update(WATCHES.name, watch.id, is_armed=is_armed, quiet_since=None)
        return None
    if not watch.is_armed:
        return None
    if watch.test == "finishes" and draws_power(device):  # a wash rests between its parts
        if not watch.quiet_since:
            await ctx.db.update(WATCHES.name, watch.id, quiet_since=ctx.now())
        if (sure_at := (watch.quiet_since or ctx.now()) + ctx.settings.idle_for) > ctx.now():
            return sure_at
    await _tell(ctx, watch, device)
    return None


async def _tell(ctx: Ctx, watch: Watch, device: Device) -> None:
    if not watch.every_time:
        await ctx.db.write("DELETE FROM home_watches WHERE id = ?", watch.id)
    elif watch.test == "changes":
        await ctx.db.update(WATCHES.name, watch.id, value=device.state)
    else:
        await ctx.db.update(WATCHES.name, watch.id, is_armed=False, quiet_since=None)
    appliance = device.label.removesuffix(" power").removesuffix(" Power")
    text = f"{appliance} has finished." if watch.test == "finishes" else f"{device.label} is {device.reading}."
    await ctx.notify(text, about=[CardLine(device.label, DEVICES.ref(device.id))])
