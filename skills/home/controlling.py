"""Changing the home. Targets are resolved before the gate, and a receipt says what was seen afterwards."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, Claim, Effect, Intent, Pack, PulseError, Result, Uncertain, count

from . import store
from .changes import Change, Unsupported, change_for
from .connectors.house import Outcome
from .devices import GONE, Device
from .naming import Selection, only_one, select
from .settings import Ctx
from .visiting import refresh, visit
from .wishes import Wish, parse_wish

_KINDS_BY_WORD = {
    **dict.fromkeys(("open", "close"), ("cover",)),
    **dict.fromkeys(("play", "pause", "stop", "next", "previous", "mute", "unmute"), ("media_player",)),
    **dict.fromkeys(("heat", "cool", "auto", "dry", "eco", "warmer", "cooler"), ("climate",)),
    **dict.fromkeys(("lock", "unlock"), ("lock",)),
    **dict.fromkeys(("arm away", "arm home", "arm night", "disarm"), ("alarm_control_panel",)),
}
_EVERYTHING = ("light", "fan", "media_player")
"""Not plugs or heating: 'everything off' does not mean the freezer."""

part = Pack()


@dataclass
class _Plan:
    changes: dict[str, Change] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)


@part.tool(
    effect=Effect.STORE, silences=True, name="set", title="Set {name} to {to}", claims=Claim.OTHER, repeatable=True
)
async def set_to(
    ctx: Ctx,
    name: Annotated[str, Field(description="A device or a room, as in 'bedroom lights'.")],
    to: Annotated[str, Field(description="As in on, off, open, close, lock, pause, 40% or 21°C.")],
) -> Result:
    """Switch or set lights, heating, blinds, media, locks or a scene at home. Not for asking how they are."""
    # The gate has just had the copy brought up to date, so this is the plan that it weighed.
    plan = _plan(ctx, await store.devices(ctx), name, parse_wish(to))
    async with visit(ctx) as house:
        outcomes = await house.carry_out(list(plan.changes.values()))
    for outcome in outcomes:
        await store.save_state(ctx, outcome.device)
    faults = [each for each in outcomes if each.status != "done"]
    done = [each for each in outcomes if each.status == "done"]
    left_out = [f"Left out: {each}" for each in plan.left_out]
    receipt = " ".join([*(each.words for each in faults), *left_out, *_summed_up(done)])
    if any(each.status == "unknown" for each in faults):
        raise Uncertain(receipt)
    if faults:
        raise PulseError(receipt)
    return Result([{"name": each.device.name, "state": each.device.reading} for each in done], receipt)


@set_to.inspect
async def _what_it_would_set(ctx: Ctx, name: str, to: str) -> Intent:
    wish = parse_wish(to)
    changes = list(_plan(ctx, await refresh(ctx), name, wish).changes.values())
    first = changes[0]
    guarded = next((each.device for each in changes if each.device.guard), None)
    reason = "it changes something in your home" if ctx.outside else ""
    if guarded:
        reason = guarded.guard if guarded is first.device and not changes[1:] else f"{guarded.name}: {guarded.guard}"
    return Intent(
        title=f"{count(len(changes), 'device')}: {wish.text}"
        if changes[1:]
        else f"{first.device.label}: {first.words}",
        destinations=tuple(each.device.entity for each in changes),
        fields=tuple((each.device.label, _as_approved(each)) for each in changes),
        fingerprint=json.dumps([[each.device.definition, each.calls] for each in changes], separators=(",", ":")),
        must_ask=reason,
    )


def _as_approved(change: Change) -> str:
    members = change.device.members
    reach = f", which reaches {', '.join(members)}" if members else ""
    return f"{change.words} ({change.device.entity}{reach})"


def _plan(ctx: Ctx, devices: Sequence[Device], name: str, wish: Wish) -> _Plan:
    """Raises BadInput, before anything is sent, if any part of the request cannot be met."""
    if not name.strip():
        raise BadInput(
            "Say which device or room is meant.",
            "Call home_list to see them.",
            for_person="List them with: pulse home list",
        )
    plan = _Plan()
    for selection in select(name, devices):
        able, left_out = _changes_for(selection, wish)
        plan.changes |= {each.device.entity: each for each in able}
        plan.left_out += left_out
    for change in plan.changes.values():
        _check_code(ctx, change)
    return plan


def _changes_for(selection: Selection, wish: Wish) -> tuple[list[Change], list[str]]:
    able = []
    unable: list[tuple[Device, Unsupported]] = []
    for device in _meant(selection, wish):
        try:
            if device.state == GONE:
                raise Unsupported(f"{device.label} is unavailable.", "Check its power and its connection.")
            able.append(change_for(device, wish))
        except Unsupported as error:
            unable.append((device, error))
    if not able:
        raise min(unable, key=lambda each: each[0].kind == "sensor")[1]
    kinds = {each.device.domain for each in able}
    alike = [(device, error) for device, error in unable if device.domain in kinds]
    if not selection.is_group:
        # One that cannot follow may still be the one that is meant.
        only_one(selection.words, [*(each.device for each in able), *(device for device, _ in alike)])
    return able, [error.message for _, error in alike]


def _meant(selection: Selection, wish: Wish) -> Sequence[Device]:
    """Of a whole room, the wish tells which devices are meant: 'off' is for its lights, and '21°' for its heating."""
    if not selection.is_whole_place:
        return selection.devices
    kinds: Sequence[str] = _KINDS_BY_WORD.get(wish.word, ("light",))
    if wish.unit.startswith("°") or (wish.number is not None and not wish.unit and not wish.word):
        has_climate = any(each.domain == "climate" for each in selection.devices)
        kinds = ("climate",) if has_climate or wish.unit else kinds
    elif "volume" in wish.text.lower() or "音量" in wish.text:
        kinds = ("media_player",)
    elif wish.word == "off" and any(word in selection.words.lower() for word in ("everything", "全部", "所有")):
        kinds = _EVERYTHING
    if meant := [each for each in selection.devices if each.domain in kinds]:
        return meant
    names = ", ".join(each.name for each in selection.devices[:12])
    raise BadInput(f"Which device in '{selection.words}' is to be set to '{wish.text}'?", f"There are: {names}.")


def _check_code(ctx: Ctx, change: Change) -> None:
    device = change.device
    is_exempt = change.words.startswith("arm ") and not device.attributes.get("code_arm_required", True)
    is_wanted = device.domain == "alarm_control_panel" and device.attributes.get("code_format") and not is_exempt
    if is_wanted and device.entity not in ctx.settings.codes:
        raise BadInput(f"{device.label} wants a code.", f"Put it under packs.home.codes, as {device.entity}.")


def _summed_up(done: Sequence[Outcome]) -> list[str]:
    """Many devices in one state share a sentence."""
    readings = {each.device.reading for each in done}
    if len(done) > 3 and len(readings) == 1:
        return [f"{len(done)} devices are {readings.pop()}: {', '.join(each.device.name for each in done)}."]
    return [each.words for each in done]
