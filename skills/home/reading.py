"""Asking about the home: its devices, and the energy that it has used."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, Effect, NotFound, Pack, Result, count, did_you_mean, one_line

from . import store
from .devices import SOURCE, Device
from .naming import select
from .settings import Ctx
from .visiting import refresh, visit

_SAME_PERIOD = {"今天": "today", "昨天": "yesterday", "本周": "this week", "这周": "this week", "上周": "last week"}
_SAME_PERIOD |= {"本月": "this month", "这个月": "this month", "上个月": "last month", "今年": "this year", "": "today"}
_SAME_PERIOD |= {"day": "today", "week": "this week", "month": "this month", "year": "this year"}

part = Pack()


@part.tool(effect=Effect.READ, name="list", repeatable=True)
async def list_devices(
    ctx: Ctx, name: Annotated[str, Field(description="A device, a kind or a room. Empty for all.")] = ""
) -> Result:
    """Say how things are at home: lights, temperature, doors, what is playing. Not for changing them."""
    devices = _named(name, await refresh(ctx))
    # What is playing is a stranger's text, after which every change asks. So it is told only to who asks for it.
    with_text = len({each.kind for each in devices}) == 1
    rows = [_row(each, with_text=with_text) for each in devices]
    receipt = " ".join(f"{each.label} is {each.reading}." for each in devices) if len(devices) < 5 else ""
    outside = SOURCE if any("text" in row for row in rows) else ""
    return Result(rows, receipt or f"{count(len(rows), 'device')}.", outside)


@part.tool(effect=Effect.READ)
async def show(ctx: Ctx, id: int) -> Result:
    """Show one device by its number, with its entity id. To find devices by name, use home_list."""
    await refresh(ctx)
    device = await store.DEVICES.get(ctx, id)
    row = _row(device, with_text=True) | {"id": id, "entity": device.entity, "always_asks": device.guard}
    return Result(row, f"{device.label} is {device.reading}.", SOURCE if device.text else "")


@part.tool(effect=Effect.READ, shows=("period",))
async def energy(
    ctx: Ctx,
    period: Annotated[str, Field(description="As in today, yesterday, this week or last month.")] = "today",
    name: str = "",
) -> Result:
    """Say how much electricity the home has used, and how much power it draws now."""
    first, end = _days(period, ctx.today())
    start = datetime.combine(first, time(), ctx.zone)
    until = min(datetime.combine(end, time(), ctx.zone), ctx.now())
    sensors = [each for each in await refresh(ctx) if each.domain == "sensor"]
    meters = [each for each in sensors if each.device_class in ("energy", "power")]
    if not meters:
        raise NotFound(
            "No energy or power sensor is exposed.", "Expose one to Assist under Settings, Voice assistants."
        )
    last = min(end - timedelta(days=1), until.astimezone(ctx.zone).date())
    days = f"on {first:%d %b %Y}" if last <= first else f"from {first:%d %b %Y} to {last:%d %b %Y}"
    rows: list[dict[str, object]] = []
    sentences = []
    async with visit(ctx) as house:
        for meter in _named(name, meters):
            if meter.device_class == "power":
                rows.append({"name": meter.name, "kwh": None, "now": meter.reading})
                sentences.append(f"{meter.name}: {meter.reading} now.")
            else:
                used = await house.energy_used(meter, start, until)
                rows.append({"name": meter.name, "kwh": None if used is None else round(used, 2), "now": None})
                sentences.append(f"{meter.name}: {'nothing recorded' if used is None else f'{used:.1f} kWh'} {days}.")
    return Result(rows, " ".join(sentences))


def _named(name: str, devices: list[Device]) -> list[Device]:
    if not name.strip() and devices:
        return devices
    return list({device.entity: device for each in select(name, devices) for device in each.devices}.values())


def _row(device: Device, *, with_text: bool) -> dict[str, object]:
    row: dict[str, object] = {"name": device.name, "room": device.room, "kind": device.kind, "state": device.reading}
    return row | {"text": device.text} if with_text and device.text else row


def _days(period: str, today: date) -> tuple[date, date]:
    """The first day, and the day after the last."""
    words = " ".join(period.lower().replace("_", " ").split())
    tomorrow = today + timedelta(days=1)
    monday = today - timedelta(days=today.weekday())
    month = today.replace(day=1)
    year = month.replace(month=1)
    named = {
        "today": (today, tomorrow),
        "yesterday": (today - timedelta(days=1), today),
        "this week": (monday, tomorrow),
        "last week": (monday - timedelta(days=7), monday),
        "this month": (month, tomorrow),
        "last month": ((month - timedelta(days=1)).replace(day=1), month),
        "this year": (year, tomorrow),
        "last year": (year.replace(year=year.year - 1), year),
    }
    if found := named.get(_SAME_PERIOD.get(words, words)):
        return found
    if lately := re.fullmatch(r"(?:last |past )?([1-9]\d{0,3}) ?d(?:ays?)?", words):
        return tomorrow - timedelta(days=int(lately[1])), tomorrow
    is_month = len(words) == len("2027-01")
    try:
        first = date.fromisoformat(f"{words}-01" if is_month else words)
    except ValueError as error:
        hint = did_you_mean(words, [*named, "7 days", f"{today:%Y-%m}", f"{today}"])
        raise BadInput(f"'{one_line(period, 40)}' is not a period.", hint) from error
    if not date(2000, 1, 1) <= first <= today:
        raise BadInput(f"Nothing can have been recorded on {first}.", "Give today or an earlier day.")
    return first, (first + timedelta(days=31)).replace(day=1) if is_month else first + timedelta(days=1)
