"""The record of what was sent, and the pace that it sets."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, time

from pulse_tui.sdk import BadInput, Schedule, Skip, Uncertain

from .settings import Ctx

GREETING = "greeting"
ANSWER = "answer"
_RESERVED = "reserved"


def require_boss(ctx: Ctx) -> None:
    if not ctx.settings.boss.enabled:
        raise BadInput("BOSS Zhipin is not switched on.", "Read docs/packs/job.md, then set packs.job.boss.enabled.")


async def skip_unless_ready(ctx: Ctx) -> None:
    if not ctx.settings.boss.enabled:
        raise Skip("BOSS Zhipin is not switched on.", "Read docs/packs/job.md, or switch this patrol off.")
    if await ctx.browser.is_blocked(ctx.settings.boss.url):
        raise Skip("BOSS Zhipin waits for you to log in.", f"Run: pulse browser login {ctx.settings.boss.url}")


def today(ctx: Ctx) -> str:
    return ctx.today().isoformat()


def in_hours(ctx: Ctx) -> bool:
    boss = ctx.settings.boss
    return Schedule.parse(every="1h", weekdays=boss.hours, weekends=boss.weekends).is_active(ctx.now(), ctx.zone)


async def sent_today(ctx: Ctx, kind: str) -> int:
    """Those whose outcome is unknown count too."""
    midnight = datetime.combine(ctx.now().astimezone(ctx.zone), time(), ctx.zone)
    sql = "SELECT count(DISTINCT subject) FROM job_sends WHERE kind IN (?, ?) AND time >= ?"
    return int(await ctx.db.value(sql, kind, _RESERVED if kind == ANSWER else kind, midnight))


async def reserve_answer(ctx: Ctx, subject: str) -> None:
    """An answer that has passed the gate and waits for the resident counts against the day's cap already."""
    await ctx.db.insert("job_sends", kind=_RESERVED, subject=subject, time=ctx.now())


async def was_tried(ctx: Ctx, kind: str, subject: object) -> bool:
    return bool(await ctx.db.one("SELECT 1 FROM job_sends WHERE kind = ? AND subject = ?", kind, str(subject)))


async def pause(ctx: Ctx) -> None:
    """Call it during a visit: visits take turns, so no other send can come between."""
    last = await ctx.db.value("SELECT max(time) FROM job_sends WHERE kind != ?", _RESERVED)
    length = ctx.settings.boss.pause.total_seconds()
    if last and (left := last + length - ctx.now().timestamp()) > 0:
        await ctx.sleep(min(left, length))


@asynccontextmanager
async def sending(ctx: Ctx, kind: str, subject: object) -> AsyncIterator[None]:
    """The record is committed before the click, so that it outlives a crash in mid-send."""
    row = await ctx.db.insert("job_sends", kind=kind, subject=str(subject), time=ctx.now())
    try:
        yield
    except Exception as error:
        if not isinstance(error, Uncertain):
            await ctx.db.write("DELETE FROM job_sends WHERE id = ?", row)
        raise
    finally:
        await ctx.db.update("job_sends", row, time=ctx.now())
