"""The copy of what the home exposes, and the watches on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from pulse_tui.sdk import Records

from .devices import Device
from .settings import Ctx

Test = Literal["finishes", "changes", "is", "above", "below", "at least", "at most"]
_SEEN = "seen"
_OVERTAKEN_WITHIN = timedelta(minutes=1)


@dataclass(frozen=True, kw_only=True)
class Watch:
    id: int = 0
    entity: str
    name: str
    test: Test
    value: str = ""
    """The state or the number that is waited for. With 'changes', the state that was last seen."""
    every_time: bool = False
    is_armed: bool = False
    quiet_since: datetime | None = None

    @property
    def until(self) -> str:
        if self.test in ("finishes", "changes"):
            return self.test
        return f"is {self.value}" if self.test == "is" else f"is {self.test} {self.value}"

    @property
    def title(self) -> str:
        return f"{self.name} {self.until}"


DEVICES = Records(
    "home_devices",
    Device,
    kind="device",
    title="name",
    searched=("room", "aliases", "kind"),
    personal=("entity", "name", "aliases", "room", "places", "state", "attributes", "members", "guard"),
    source="room",
    outside=False,
    shown_by="show",
    if_missing="Call home_list, or run: pulse home list",
    found_with="pulse home list",
)
WATCHES = Records(
    "home_watches",
    Watch,
    kind="watch",
    title="name",
    searched=("test",),
    personal=("entity", "name", "value"),
    outside=False,
    if_missing="Call home_watches, or run: pulse home watches",
    found_with="pulse home watches",
)


async def devices(ctx: Ctx) -> list[Device]:
    return await DEVICES.select(ctx, "true ORDER BY room = '', room, substr(entity, 1, instr(entity, '.')), name")


async def device_of(ctx: Ctx, entity: str) -> Device | None:
    return next(iter(await DEVICES.select(ctx, "entity = ?", entity)), None)


async def last_seen(ctx: Ctx) -> datetime | None:
    seen = await ctx.cursor(_SEEN)
    return datetime.fromisoformat(seen) if seen else None


async def replace_devices(ctx: Ctx, exposed: Sequence[Device]) -> None:
    """Ids stay as they are. What the person has had Pulse forget is not brought back."""
    is_forgotten = await ctx.forgotten_topics()
    async with ctx.item(_SEEN, ctx.now().isoformat()):
        stored = {each.entity: each for each in await DEVICES.select(ctx)}
        for device in exposed:
            if is_forgotten(" ".join([device.entity, device.name, *device.aliases, *device.places])):
                continue
            if is_forgotten(device.text):
                device = _without_text(device)
            if before := stored.pop(device.entity, None):
                await _update(ctx, before, device)
            else:
                await ctx.db.insert(DEVICES.name, **_columns(device))
        for gone in stored.values():
            await ctx.db.write("DELETE FROM home_devices WHERE id = ?", gone.id)


async def save_state(ctx: Ctx, device: Device) -> None:
    """Of a device that is still exposed."""
    if device.text and (await ctx.forgotten_topics())(device.text):
        device = _without_text(device)
    async with ctx.db.transaction():
        if before := await device_of(ctx, device.entity):
            await _update(ctx, before, _with_state_of(before, device))


async def _update(ctx: Ctx, before: Device, after: Device) -> None:
    """A survey and an event can cross, so a slightly older state does not replace a newer one."""
    if before.updated and after.updated and timedelta() < before.updated - after.updated < _OVERTAKEN_WITHIN:
        after = _with_state_of(after, before)
    old = _columns(before)
    if changed := {name: value for name, value in _columns(after).items() if value != old[name]}:
        await ctx.db.update(DEVICES.name, before.id, **changed)


def _with_state_of(device: Device, other: Device) -> Device:
    return replace(device, state=other.state, attributes=other.attributes, updated=other.updated)


def _without_text(device: Device) -> Device:
    attributes = {name: value for name, value in device.attributes.items() if not name.startswith("media_")}
    return replace(device, attributes=attributes, state=device.state if device.kind == "media" else "unknown")


def _columns(device: Device) -> dict[str, object]:
    return {name: value for name, value in vars(device).items() if name != "id"}
