"""Pulse's own cards about the day and the week: weather, notifications, reminders, approvals and patrols."""

from __future__ import annotations

import asyncio
import hashlib
import re
from datetime import date, datetime, timedelta

from pulse_tui.actions.context import LiveContext
from pulse_tui.core.clock import start_of_day
from pulse_tui.core.errors import PulseError
from pulse_tui.core.origin import TODAY
from pulse_tui.core.text import dollars, one_line
from pulse_tui.llm.ledger import Ledger
from pulse_tui.patrol.away import while_away
from pulse_tui.sdk import CardLine, Pack, Ref, ViewAction
from pulse_tui.store.notifications import Notification, Outbox
from pulse_tui.tools import notifications, reminders
from pulse_tui.tools.weather import weather

APPROVAL = "approval"
"""The kind in a line's `ref` if it stands for one."""
WEEK = timedelta(days=7)
MOST_NOTIFICATIONS = 20
ON_A_NOTIFICATION = (ViewAction(notifications.done, "d"), ViewAction(notifications.snooze, "s", asks=["duration"]))
_A_DAY = re.compile(r"(\d{4}-\d\d-\d\d): (.*)")
_FETCHING: set[asyncio.Task[object]] = set()

pack = Pack()


@pack.card("Weather", order=5, empty='Say where you live, as in "I live in Ghent".')
async def weather_today(ctx: LiveContext) -> list[CardLine]:
    now, days = await _forecast(ctx)
    today = ctx.today()
    town, _, sky = now.partition(": ")
    lines = [f"{town.partition(',')[0]}: {sky}" if now else "", days.get(today, "") and f"Today: {days[today]}"]
    return [CardLine(line) for line in lines if line]


@pack.card("Weather", order=60, weekly=True)
async def weather_this_week(ctx: LiveContext) -> list[CardLine]:
    _, days = await _forecast(ctx)
    return [CardLine(text, when=f"{day:%a}") for day, text in days.items()]


async def _forecast(ctx: LiveContext) -> tuple[str, dict[date, str]]:
    """The weather now and on each day. It goes through the gate once an hour, and its receipt serves in between."""
    if not (town := await ctx.town()):
        return "", {}
    key = hashlib.sha256(f"{town} {ctx.config.weather} {ctx.now():%F %H}".encode()).hexdigest()[:16]
    # A slow answer is too late for this page, but must not be cut off: the next page finds it.
    fetching = asyncio.create_task(ctx.submit(weather(), dedupe=f"forecast {key}"))
    _FETCHING.add(fetching)
    fetching.add_done_callback(_FETCHING.discard)
    receipt = await asyncio.shield(fetching)
    if receipt.status == "failed":
        raise PulseError(receipt.summary)
    if receipt.status != "done":
        return f"{town}: the forecast is {receipt.status}", {}
    lines = str(receipt.result).splitlines()
    days = {date.fromisoformat(found[1]): found[2] for line in lines if (found := _A_DAY.fullmatch(line))}
    return lines[-len(days) - 1], days


@pack.card("Told you", order=8, actions=ON_A_NOTIFICATION)
async def told(ctx: LiveContext) -> list[CardLine]:
    return [_line(ctx, each) for each in await _open_notifications(ctx) if not each.about]


@pack.card("Updates", order=80, actions=ON_A_NOTIFICATION)
async def updates(ctx: LiveContext) -> list[CardLine]:
    """What these are about mostly has a card of its own, so they come late."""
    return [_line(ctx, each) for each in await _open_notifications(ctx) if each.about]


async def _open_notifications(ctx: LiveContext) -> list[Notification]:
    if ctx.caller.origin != TODAY:  # a briefing is itself one
        return []
    return await Outbox(ctx.db).open_since(ctx.now() - timedelta(hours=24), MOST_NOTIFICATIONS)


def _line(ctx: LiveContext, notification: Notification) -> CardLine:
    text = notification.text.partition("\n")[0] if notification.about else notification.text
    if notification.markdown:
        from pulse_tui.formats.markdown import without_markup  # it loads Rich, which a shell's command does not need

        text = without_markup(text)
    ref = notifications.NOTIFICATIONS.ref(notification.id)
    return CardLine(
        one_line(text, 200), ref, notification.outside, when=f"{notification.time.astimezone(ctx.zone):%H:%M}"
    )


@pack.card(
    "Reminders",
    order=15,
    empty='Say "remind me to call the dentist at 3".',
    actions=[
        ViewAction(reminders.snooze, "s", asks=["duration"]),
        ViewAction(reminders.move, "m"),
        ViewAction(reminders.cancel, "x"),
    ],
)
async def reminders_today(ctx: LiveContext) -> list[CardLine]:
    return await _reminders(ctx, start_of_day(ctx.now(), ctx.zone) + timedelta(days=1), "%H:%M")


@pack.card("Reminders", order=25, weekly=True)
async def reminders_this_week(ctx: LiveContext) -> list[CardLine]:
    return await _reminders(ctx, start_of_day(ctx.now(), ctx.zone) + WEEK + timedelta(days=1), "%a %H:%M")


async def _reminders(ctx: LiveContext, until: datetime, clock: str) -> list[CardLine]:
    own = [each for each in await reminders.patrols_of(ctx).all() if each.kind == reminders.KIND]
    coming = [(each, due) for each in own if (due := each.next_run) and due < until]
    records = await reminders.records_behind(ctx, [each.name for each, _ in coming])
    return [
        CardLine(
            each.text,
            outside=bool(each.outside),
            when=due.astimezone(ctx.zone).strftime(clock),
            id=each.name,
            reminds_of=records.get(each.name),
        )
        for each, due in coming
    ]


@pack.card("Approvals", order=40)
async def approvals(ctx: LiveContext) -> list[CardLine]:
    return [
        CardLine(each.summary, Ref("pulse", APPROVAL, each.id), outside=True, note=f"approval {each.id}")
        for each in await ctx.waiting()
    ]


@pack.card("While away", order=90)
async def patrols_while_away(ctx: LiveContext) -> list[CardLine]:
    """A briefing tells only what went wrong."""
    away = await while_away(ctx.db)
    lines = [CardLine(f"{name}: {one_line(problem, 160)}", outside=True) for name, problem in away.problems.items()]
    if away.patrols_in_words and (lines or away.missed or ctx.caller.origin == TODAY):
        lines.insert(0, CardLine(f"{away.patrols_in_words}, {dollars(away.usd)} spent"))
    if until := await Outbox(ctx.db).hold():
        lines.append(CardLine(f"Digests and nudges are held back until {until.astimezone(ctx.zone):%A}."))
    return lines


@pack.card("Pulse", order=90, weekly=True)
async def spent_this_week(ctx: LiveContext) -> list[CardLine]:
    spent = await Ledger(ctx.db).since(ctx.now() - WEEK)
    return [CardLine(f"{dollars(spent.usd)} spent on models in the last seven days")] if spent.usd else []
