"""Answering what Pulse has told the person: reading it again, putting it off, and asking for a rest."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Annotated, Any

from pydantic import Field

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.registry import Skill
from pulse_tui.core.clock import spoken
from pulse_tui.core.errors import NotFound
from pulse_tui.core.events import EventKind
from pulse_tui.core.text import count, one_line
from pulse_tui.sdk import BadInput, Claim, Context, Effect, Pack, Records, Ref, Result, parse_when
from pulse_tui.store.driver import optional_moment
from pulse_tui.store.notifications import Notification, Outbox, Subject
from pulse_tui.timing.durations import try_duration
from pulse_tui.tools import reminders

LEAST_REST = timedelta(days=3)
LONGEST_REST = timedelta(days=60)
MORNING = time(7)
_OUTSIDE = "a notification"

Which = Annotated[int | None, Field(description="Leave it out for the latest.")]


@dataclass(frozen=True)
class _Row:
    id: int
    time: datetime
    text: str
    source: str
    outside: bool
    held_until: datetime | None

    @property
    def first_line(self) -> str:
        return self.text.partition("\n")[0]


class _Notifications(Records[_Row]):
    async def state(self, ctx: Context, key: Any) -> dict[str, Any] | None:
        """Being shown changes a row, and must not stand in the way of an undo."""
        return await ctx.db.one("SELECT done, held_until FROM notifications WHERE id = ?", key)

    async def put_back(self, ctx: Any, key: Any, state: Any) -> None:
        await super().put_back(ctx, key, state)
        await ctx.db.emit(EventKind.NOTIFICATION_CHANGED, notification=key)


NOTIFICATIONS = _Notifications(
    "notifications",
    _Row,
    kind="notification",
    title="first_line",
    searched=("text",),
    personal=("text", "once", "about"),
    outside="outside",
    time="time",
    source="source",
    hidden="held_until",
    shown_by="read",
)


class _Hold:
    name = "hold"

    async def state(self, ctx: LiveContext, key: object) -> float:
        until = await Outbox(ctx.db).hold()
        return until.timestamp() if until else 0

    async def put_back(self, ctx: LiveContext, key: object, state: float) -> None:
        await Outbox(ctx.db).set_hold(optional_moment(state or None))


_HOLD = _Hold()

pack = Pack(tables=[NOTIFICATIONS])
skill = Skill.built_in("notifications", pack)


@pack.tool(effect=Effect.READ, title="Read a notification", shows=("item",))
async def read(
    ctx: LiveContext,
    id: Which = None,
    item: Annotated[int | None, Field(description="1 for its first item, 2 for the second, and so on.")] = None,
) -> Result:
    """Read the latest notification, briefing or digest that the person was shown, or one of its items in full."""
    notification = await _meant(ctx, id)
    subjects = notification.about
    if len(subjects) == 1:
        return await _in_full(ctx, subjects[0], heading=notification.text, outside=notification.outside)
    if not (item and subjects):
        return Result(notification.text, outside=_OUTSIDE if notification.outside else "")
    if not 0 < item <= len(subjects):
        raise BadInput(f"Notification {notification.id} lists {count(len(subjects), 'item')}.")
    subject = subjects[item - 1]
    return await _in_full(ctx, subject, heading=f"Item {item}: {subject.text}", outside=subject.outside)


async def _in_full(ctx: LiveContext, subject: Subject, *, heading: str, outside: bool) -> Result:
    record = await ctx.look_up(Ref.parse(subject.ref)) if subject.ref else None
    if record is None:
        return Result(heading, outside=_OUTSIDE if outside else "")
    source = record.source and f", from {record.source}"
    text = f"{heading}\n\nIt is the {subject.kind} with id {subject.id}{source}:\n{record.text or record.title}"
    return Result(text, outside=record.ref.pack if outside or record.outside else "")


@pack.tool(
    effect=Effect.STORE,
    silences=True,
    title="Snooze a notification",
    claims=Claim.REMINDER,
    shows=("duration",),
    undo=NOTIFICATIONS,
)
async def snooze(
    ctx: LiveContext,
    id: Which = None,
    duration: Annotated[str, Field(description="Such as 10m, 2h or tomorrow 9am.")] = "10m",
) -> Result:
    """Show the latest reminder or notification again later. Not for one that is still to come."""
    notification = await _meant(ctx, id)
    delay = try_duration(duration)
    until = ctx.now() + delay if delay else parse_when(duration, ctx.now(), ctx.zone)
    if until <= ctx.now():
        raise BadInput(f"{spoken(until, ctx.now(), ctx.zone)} is in the past.", "Give a later time.")
    copy = await Outbox(ctx.db).add(
        notification.text,
        notification.source,
        urgent=notification.urgent,
        about=notification.about,
        outside=notification.outside,
        markdown=notification.markdown,
        held_until=until,
    )
    ctx.created(NOTIFICATIONS, copy)
    await _close(ctx, notification)
    what = f"notification {notification.id}" if notification.outside else one_line(notification.text, 80)
    hint = "" if ctx.resident_runs else reminders.NO_RESIDENT
    return Result({"until": until}, f"Snoozed until {spoken(until, ctx.now(), ctx.zone)}: {what}", hint=hint)


@pack.tool(
    effect=Effect.STORE,
    silences=True,
    title="Put a notification away",
    claims=Claim.OTHER,
    shows=(),
    undo=NOTIFICATIONS,
)
async def done(ctx: LiveContext, id: Which = None) -> Result:
    """Put the latest notification away. It changes no task, mail or event."""
    notification = await _meant(ctx, id)
    await _close(ctx, notification)
    return Result({"id": notification.id}, f"Put notification {notification.id} away.")


async def _close(ctx: LiveContext, notification: Notification) -> None:
    await NOTIFICATIONS.update(ctx, notification.id, done=True)
    await ctx.db.emit(EventKind.NOTIFICATION_CHANGED, notification=notification.id)


async def _meant(ctx: LiveContext, id: int | None) -> Notification:
    notification = await _named_or_latest(ctx, id)
    if notification.source in ctx.closed_packs():
        raise BadInput(
            f"Notification {notification.id} is from a pack that this client is not served.", "Ask the person instead."
        )
    return notification


async def _named_or_latest(ctx: LiveContext, id: int | None) -> Notification:
    outbox = Outbox(ctx.db)
    if id is not None:
        return await outbox.get(id)
    if latest := await outbox.open_since(ctx.now() - timedelta(days=7), 1):
        return latest[0]
    raise NotFound(
        "There is no recent notification.",
        "A reminder that is still to come is moved with reminders_snooze.",
        for_person="A reminder that is still to come is moved with: pulse reminders snooze",
    )


@pack.tool(
    effect=Effect.STORE,
    silences=True,
    title="Hold back digests and nudges",
    claims=(Claim.REMINDER, Claim.OTHER),
    undo=_HOLD,
)
async def hold(
    ctx: LiveContext, until: Annotated[str, Field(description="A day, only if the person named one.")] = ""
) -> Result:
    """Give the person a rest from briefings, digests and nudges, as when they are having a rough week. Reminders and
    deadlines still come."""
    today = ctx.today()
    day = today
    if until.strip():
        delay = try_duration(until)
        day = (ctx.now() + delay if delay else parse_when(until, ctx.now(), ctx.zone)).astimezone(ctx.zone).date()
    if not until.strip() or (ctx.by_model and day <= today):  # with no day named, a small model gives the present
        day = today + LEAST_REST
        day += timedelta(days=-day.weekday() % 7)  # to a Monday
    if not today < day <= today + LONGEST_REST:
        raise BadInput(f"The rest must end between tomorrow and {LONGEST_REST.days} days from now.")
    await ctx.changing(_HOLD, "")
    await Outbox(ctx.db).set_hold(datetime.combine(day, MORNING, ctx.zone))
    receipt = f"Digests and nudges are held back until {day:%A} {day.day} {day:%B}. Reminders and deadlines still come."
    return Result({}, receipt)


@pack.tool(
    effect=Effect.STORE,
    silences=False,
    title="Let digests and nudges come again",
    claims=(Claim.REMINDER, Claim.OTHER),
    undo=_HOLD,
)
async def resume(ctx: LiveContext) -> Result:
    """End a rest from digests and nudges early."""
    if not await Outbox(ctx.db).hold():
        return Result({}, "Nothing is being held back.", without_effect=True)
    await ctx.changing(_HOLD, "")
    await Outbox(ctx.db).set_hold(None)
    return Result({}, "Digests and nudges come again.")
