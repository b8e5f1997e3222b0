"""Calendars at an address, which Pulse mirrors and never changes."""

from __future__ import annotations

import asyncio
import json
import re
from dataclasses import dataclass, field, replace
from hashlib import sha256
from urllib.parse import urlsplit

from pulse_tui.sdk import (
    BadInput,
    Claim,
    Effect,
    Intent,
    NotFound,
    Pack,
    PulseError,
    Response,
    Result,
    count,
    did_you_mean,
    one_line,
)

from .. import reminders, store
from ..formats.reading import read
from ..formats.syntax import text_of
from ..series import Series, by_uid
from ..settings import Ctx
from .importing import MOST_NAMED

part = Pack()


@dataclass(frozen=True)
class Subscription:
    name: str
    url: str
    private: bool
    id: int = 0
    validators: dict[str, str] = field(default_factory=dict)
    digest: str = ""


def _address(url: str) -> str:
    url = re.sub(r"(?i)^webcals?://", "https://", url.strip())
    if not re.match(r"(?i)https?://[^/\s]", url):
        raise BadInput(f"'{url}' is not a calendar's address.", "It starts with https:// or webcal://.")
    return url


async def all_subscriptions(ctx: Ctx) -> list[Subscription]:
    return [
        Subscription(row["name"], row["url"], row["private"], row["id"], json.loads(row["validators"]), row["digest"])
        for row in await ctx.db.all("SELECT * FROM calendar_subscriptions ORDER BY id")
    ]


@part.tool(
    effect=Effect.FETCH,
    title="Subscribe to the calendar at {url}",
    outside_content=True,
    claims=(Claim.CALENDAR, Claim.REMINDER, Claim.OTHER),
)
async def subscribe(ctx: Ctx, url: str, name: str = "") -> Result:
    """Follow the calendar at an https or webcal address, hourly. Not for a file: use calendar_import."""
    url = _address(url)
    known = await all_subscriptions(ctx)
    if twin := next((each for each in known if each.url == url or each.name.lower() == name.lower()), None):
        raise BadInput(f"'{twin.name}' is subscribed to already.", "Unsubscribe from it first.")
    new = Subscription(one_line(name, 60), url, ctx.typed or ctx.is_private(url))
    new, events, problems = await mirror(ctx, new, await ctx.fetch(url, private=new.private))
    await ctx.patrols.switch(reminders.PATROL, True)
    note = f"Subscribed to {new.name}: {count(events, 'event')}. It is refreshed while a dashboard or daemon runs."
    return Result({"name": new.name, "events": events, "problems": problems[:MOST_NAMED], "note": note}, note)


@subscribe.inspect
async def _starts_work(ctx: Ctx, url: str) -> Intent:
    return ctx.intent_to_fetch(_address(url), schedules=True)


@part.tool(effect=Effect.STORE, silences=True, title="Unsubscribe from {name}")
async def unsubscribe(ctx: Ctx, name: str) -> Result:
    """Stop following a calendar, and drop its events here. Not for one event."""
    known = {each.name.lower(): each for each in await all_subscriptions(ctx)}
    if not (found := known.get(name.lower())):
        raise NotFound(f"There is no subscription '{name}'.", did_you_mean(name.lower(), known) or "You have none.")
    async with ctx.db.transaction():
        await ctx.db.write("DELETE FROM calendar_events WHERE subscription = ?", found.id)
        await ctx.db.write("DELETE FROM calendar_subscriptions WHERE id = ?", found.id)
    return Result({"name": found.name}, f"Unsubscribed from {found.name}.")


@part.tool(effect=Effect.READ, title="List subscriptions", outside_content=True)
async def subscriptions(ctx: Ctx) -> list[dict[str, object]]:
    """List the calendars that are followed, and how each is doing. Not for their events."""
    sql = """SELECT *, (SELECT count(*) FROM calendar_events WHERE subscription = s.id) AS events,
             strftime('%FT%TZ', checked_at, 'unixepoch') AS checked FROM calendar_subscriptions AS s ORDER BY id"""
    # The rest of an address is often all that guards a private calendar.
    return [
        {"name": row["name"], "host": urlsplit(row["url"]).hostname}
        | {name: row[name] for name in ("events", "checked", "problem")}
        for row in await ctx.db.all(sql)
    ]


async def mirror(ctx: Ctx, known: Subscription, answer: Response) -> tuple[Subscription, int, list[str]]:
    """Make its events those of the answer, all at once. Returns their number, and those that could not be read."""
    host = urlsplit(known.url).hostname or ""
    text = text_of(answer.content)
    reading = await asyncio.to_thread(read, text, known.name or f"The answer of {host}", ctx.zone)
    if "END:VCALENDAR" not in text.upper():
        raise PulseError(f"The calendar from {host} is cut off.", "Try again later.")
    if not known.name:
        name = one_line(reading.name, 60) or host
        taken = {each.name.lower() for each in await all_subscriptions(ctx)}
        names = (name, *(f"{name} {number}" for number in range(2, len(taken) + 2)))
        known = replace(known, name=next(each for each in names if each.lower() not in taken))
    empty = Series(source=known.name)
    groups = by_uid(reading.entries)
    rows = await asyncio.to_thread(lambda: [store.columns_of(empty.revised(each)) for each in groups.values()])
    state = {"validators": answer.conditions, "digest": sha256(answer.content).hexdigest(), "checked_at": ctx.now()}
    async with ctx.db.transaction():
        identity = {"name": known.name, "url": known.url, "private": known.private}
        row = known.id or await ctx.db.insert("calendar_subscriptions", **identity)
        if not await ctx.db.one("SELECT 1 FROM calendar_subscriptions WHERE id = ?", row):
            return known, 0, []  # it was dropped while it was fetched
        await ctx.db.update("calendar_subscriptions", row, **state)
        gone = "DELETE FROM calendar_events WHERE subscription = ? AND uid NOT IN (SELECT value FROM json_each(?))"
        await ctx.db.write(gone, row, list(groups))
        sql = "SELECT ics FROM calendar_events WHERE subscription = ?"
        unchanged = set(await ctx.db.column(sql, row))
        for columns in rows:
            if columns["ics"] not in unchanged:
                await store.put(ctx, columns | {"subscription": row})
    return known, len(rows), reading.problems
