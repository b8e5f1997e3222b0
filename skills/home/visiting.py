"""Reaching the home, and bringing the stored copy of its devices up to date."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta

from pulse_tui.sdk import PulseError, spoken

from . import store
from .connectors.connection import Connection
from .connectors.home_assistant import HomeAssistant
from .connectors.house import House
from .connectors.sample_house import SampleHouse
from .devices import Device
from .settings import Ctx

PATROL = "home.watch"
_FRESH_FOR = timedelta(minutes=5)
_SCREEN_WAITS_SECONDS = 2
_TRIED = "tried"


def is_set_up(ctx: Ctx) -> bool:
    return bool(ctx.settings.url) or ctx.settings.sample


@asynccontextmanager
async def visit(ctx: Ctx) -> AsyncIterator[House]:
    if ctx.settings.sample and not ctx.settings.url:
        yield SampleHouse(ctx)
    else:
        async with Connection.open(ctx) as server:
            yield HomeAssistant(ctx, server)


async def refresh(ctx: Ctx) -> list[Device]:
    async with visit(ctx) as house:
        await store.replace_devices(ctx, await house.devices())
    return await store.devices(ctx)


async def for_screen(ctx: Ctx) -> tuple[list[Device], str]:
    """The devices, and since when they have not been seen if that is long. A screen never waits long for a server."""
    tried = await ctx.cursor(_TRIED)
    may_try = is_set_up(ctx) and not _is_recent(ctx, tried and datetime.fromisoformat(tried))
    if may_try and not _is_recent(ctx, await store.last_seen(ctx)) and not await _is_handed_over(ctx):
        await ctx.move_cursor(_TRIED, ctx.now().isoformat())
        with suppress(PulseError, TimeoutError):
            async with asyncio.timeout(_SCREEN_WAITS_SECONDS):
                await refresh(ctx)
    seen = await store.last_seen(ctx)
    stale = spoken(seen, ctx.now(), ctx.zone) if seen and not _is_recent(ctx, seen) else ""
    return await store.devices(ctx), stale


def _is_recent(ctx: Ctx, moment: datetime | None) -> bool:
    return moment is not None and abs(ctx.now() - moment) < _FRESH_FOR


async def _is_handed_over(ctx: Ctx) -> bool:
    """A refused token is not tried again unasked, since the server may ban the address for it."""
    patrol = await ctx.patrols.state(PATROL)
    return bool(patrol and patrol.state == "needs you")
