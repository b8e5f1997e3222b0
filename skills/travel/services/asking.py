"""Asking a public service: at the pace that its rules allow, and not again for what it has already said."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from importlib.metadata import PackageNotFoundError, version
from typing import Any, TypeVar

from pydantic import TypeAdapter

from pulse_tui.sdk import HttpError, PulseError, Table

from ..settings import Ctx

Value = TypeVar("Value")
LARGEST_ANSWER = 15_000_000
LONGEST_CACHED = timedelta(days=120)
_REST = 60
"""Seconds after a refusal that names no time."""
ANSWERS = Table("travel_answers", personal=("request", "answer"))


class Unavailable(PulseError):
    """The service is down, refuses, or answered in a form that is not its own."""


@dataclass(frozen=True)
class Service:
    name: str
    seconds_apart: float
    fresh_for: timedelta
    """Within this time an answer is used without asking. An older one is used only if the service is down."""
    stays_true: bool = True
    """False if an old answer is worse than none."""
    timeout: float = 20


async def ask(
    ctx: Ctx,
    service: Service,
    url: str,
    parameters: Mapping[str, object],
    read: Callable[[Any], Value],
    shape: type[Value],
) -> Value:
    """What `read` makes of the answer's JSON, which is also what is cached."""
    request = f"{url} {json.dumps(parameters, ensure_ascii=False, sort_keys=True)}"
    cached = await ctx.db.one("SELECT answer, fetched_at FROM travel_answers WHERE request = ?", request)
    adapter = TypeAdapter(shape)
    if cached and ctx.now().timestamp() - cached["fetched_at"] < service.fresh_for.total_seconds():
        return adapter.validate_json(cached["answer"])
    try:
        value = await _fetch(ctx, service, url, parameters, read)
    except Unavailable:
        if cached and service.stays_true:
            return adapter.validate_json(cached["answer"])
        raise
    async with ctx.db.transaction():
        await ctx.db.write("DELETE FROM travel_answers WHERE fetched_at < ?", ctx.now() - LONGEST_CACHED)
        sql = "INSERT OR REPLACE INTO travel_answers VALUES (?, ?, ?)"
        await ctx.db.write(sql, request, adapter.dump_json(value).decode(), ctx.now())
    return value


async def _fetch(
    ctx: Ctx, service: Service, url: str, parameters: Mapping[str, object], read: Callable[[Any], Value]
) -> Value:
    await _wait_for_turn(ctx, service)
    options = {"params": parameters or None, "headers": {"user-agent": _user_agent(ctx)}, "timeout": service.timeout}
    try:
        response = await ctx.http.get(url, max_bytes=LARGEST_ANSWER, **options)
        return await asyncio.to_thread(lambda: read(response.json()))
    except HttpError as error:
        if error.status in (429, 503) and error.response:
            asked = error.response.headers.get("retry-after", "")
            rest = min(int(asked), 86_400) if asked.isdecimal() else _REST
            await ctx.move_cursor(f"rest {service.name}", ctx.now().timestamp() + rest)
        raise Unavailable(f"{service.name} {_failure(error)}.") from error
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise Unavailable(f"{service.name} gave an answer that could not be read.") from error


def _failure(error: HttpError) -> str:
    """Without the address, which holds the whole question."""
    if error.status is None:
        return "could not be reached"
    return f"answered {error.status}" if error.status >= 400 else "gave an answer that could not be read"


async def _wait_for_turn(ctx: Ctx, service: Service) -> None:
    """The turn is taken in the database, so the pace holds across Pulse's processes."""
    now = ctx.now().timestamp()
    if now < await ctx.cursor(f"rest {service.name}", 0):
        raise Unavailable(f"{service.name} has asked for a pause.")
    async with ctx.db.transaction():
        last = min(await ctx.cursor(f"turn {service.name}", 0), now + _REST)  # the clock may have been set back
        turn = max(now, last + service.seconds_apart)
        await ctx.move_cursor(f"turn {service.name}", turn)
    if turn > now:
        await ctx.sleep(turn - now)


def _user_agent(ctx: Ctx) -> str:
    try:
        release = version("pulse-tui")
    except PackageNotFoundError:
        release = "0"
    return f"pulse-tui/{release} ({ctx.settings.contact or 'a personal assistant, planning one trip'})"
