"""The day's nudge, and bringing in what followed feeds have published. With nothing new, neither asks a model."""

from __future__ import annotations

from typing import Any

from pulse_tui.sdk import CardLine, News, Pack, Skip, count, one_line

from . import scheduling
from .settings import NO_NEWS, Ctx
from .sources import LONGEST_READING, web_address
from .store import CARDS, FEEDS, READINGS, Reading, columns_of
from .tools.readings import draw

part = Pack()


@part.patrol(every="30m", outside_content=False)
async def nudge(ctx: Ctx) -> None:
    """Say once a day that cards are due, if any are."""
    now = ctx.now().astimezone(ctx.zone)
    # Its last run of a day may be at 23:30.
    is_time = now.time() >= ctx.settings.nudge_at or (now.hour, now.minute) >= (23, 30)
    if is_time and (waiting := await scheduling.queue(ctx)).ids:
        about = [CardLine(str(waiting), CARDS.ref(waiting.ids[0]))]
        text = f'{waiting}. Say "quiz me", or open Review in the Desk.'
        await ctx.notify(text, once=f"nudge {now.date()}", about=about, can_wait=True)


@part.patrol(every="1h", time_limit="1h")
async def feeds(ctx: Ctx) -> str:
    """Put what followed courses and arXiv subjects have brought on the reading list, and draw cards from a few."""
    if not (news := ctx.provider_of(News)):
        raise Skip(*NO_NEWS)
    added = sum([await _bring_in(ctx, news, feed) for feed in await ctx.db.all("SELECT * FROM learning_feeds")])
    if ctx.has_model:
        await _draw_a_few(ctx)
    return f"Added {count(added, 'reading')}." if added else ""


async def _bring_in(ctx: Ctx, news: News, feed: dict[str, Any]) -> int:
    items = await news.items(feed["topic"], after=feed["position"], only_chosen=bool(feed["only_chosen"]))
    if not items:
        return 0
    added = 0
    async with ctx.db.transaction():
        known = set(await ctx.db.column("SELECT address FROM learning_readings WHERE address != ''"))
        for item in items:
            address = web_address(item.url)
            if address in known:
                continue
            known.add(address or item.title)
            reading = Reading(
                title=one_line(item.title, 160),
                address=address,
                text=item.text[:LONGEST_READING],
                is_whole=False,
                feed=feed["topic"],
                added_at=ctx.now(),
            )
            await READINGS.insert(ctx, **columns_of(reading))
            added += 1
        await FEEDS.update(ctx, feed["id"], position=max(each.position for each in items))
    return added


async def _draw_a_few(ctx: Ctx) -> None:
    """Each reading is tried once, in the order in which they came, so that a failure costs nothing more."""
    today = ctx.today().isoformat()
    day, tried, last = await ctx.cursor("drawn", [today, 0, 0])
    tried = tried if day == today else 0
    sql = """SELECT id FROM learning_readings WHERE id > ? AND drawn_at IS NULL AND read_at IS NULL
             AND feed IN (SELECT topic FROM learning_feeds) ORDER BY id LIMIT ?"""
    for id in await ctx.db.column(sql, last, max(ctx.settings.drawn_per_day - tried, 0)):
        tried += 1
        await ctx.move_cursor("drawn", [today, tried, id])
        receipt = await ctx.submit(draw(id))
        if receipt.status == "failed":
            ctx.degrade(f"Reading {id}: {receipt.summary}")
