"""Taking in what a confirmation says. A change, a boarding pass or a cancellation updates the booking that is there."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from .bookings import BOOKINGS, DAY, DAY_ONLY, TIMINGS, Booking, columns_of, next_number
from .formats.reservation import Reservation
from .places import plain
from .placing import booking_of
from .settings import Ctx

MOST_IN_CONFIRMATION = 60
REFERENCE_LASTS = timedelta(days=330)
"""Airlines use their references again."""
_DETAILS = ("label", "reference", "number", "name", "address", "seat", "gate", "check_in_url", "price")
_ORIGIN = ("place", "town", "country", "zone")
_DESTINATION = ("to_place", "to_town", "to_country", "to_zone")


@dataclass(frozen=True)
class Source:
    name: str
    """A sender or a file. Empty for the person's own words."""
    sent: datetime | None = None
    is_sender: bool = False
    """Anybody can send mail, so it changes only a booking whose reference it knows, or that it made."""


@dataclass(frozen=True)
class Change:
    before: Booking | None
    after: Booking

    @property
    def verb(self) -> str:
        """Empty if nothing has changed that the person would see."""
        if self.after.is_cancelled:
            return "" if self.before and self.before.is_cancelled else "Cancelled"
        if self.before is None or self.before.is_cancelled:
            return "Added"
        same_history = replace(self.after, stated_at=self.before.stated_at, statements=self.before.statements)
        return "" if replace(same_history, source=self.before.source) == self.before else "Changed"


@dataclass
class Filed:
    changes: dict[int, Change] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def note(self, before: Booking | None, after: Booking) -> None:
        earlier = self.changes.get(after.id)
        self.changes[after.id] = Change(earlier.before if earlier else before, after)


async def file(ctx: Ctx, reservations: Sequence[Reservation], source: Source) -> Filed:
    """All of them or none."""
    filed = Filed()
    if len(reservations) > MOST_IN_CONFIRMATION:
        filed.problems.append(f"Only the first {MOST_IN_CONFIRMATION} of {len(reservations):,} reservations were read.")
    stated = await asyncio.to_thread(_placed, ctx, reservations[:MOST_IN_CONFIRMATION], source)
    is_forgotten = await ctx.forgotten_topics()
    is_dated = source.sent is not None or not source.name or any(each.modified for each in reservations)
    async with ctx.db.transaction():
        for reservation in reservations[:MOST_IN_CONFIRMATION]:
            if reservation.start is None:
                await _cancel_by_reference(ctx, reservation, source, filed)
        # Legs that have not moved find their bookings first, so that one which has cannot take another's.
        moved = []
        for new in stated:
            if source.is_sender and is_forgotten(f"{new.title} {new.location}"):
                continue
            if twin := next((old for old in await _near(ctx, new) if _is_same_ride(old, new)), None):
                await _update(ctx, twin, new, source, filed, is_dated=is_dated)
            else:
                moved.append(new)
        for new in moved:
            near = await _near(ctx, new)
            twin = next((old for old in near if _is_same_ride(old, new)), None)
            if old := twin or _rebooked([old for old in near if old.id not in filed.changes], new):
                await _update(ctx, old, new, source, filed, is_dated=is_dated)
            else:
                number = await BOOKINGS.insert(ctx, id=await next_number(ctx), **columns_of(new))
                filed.note(None, replace(new, id=number))
    return filed


def _placed(ctx: Ctx, reservations: Sequence[Reservation], source: Source) -> list[Booking]:
    return [
        booking_of(each, each.start, ctx.zone, source.name, min(source.sent or each.modified or ctx.now(), ctx.now()))
        for each in reservations
        if each.start
    ]


async def _near(ctx: Ctx, new: Booking) -> list[Booking]:
    """The nearest in time first, of those that stand and then of the cancelled."""
    condition = "kind = ?1 AND starts_at BETWEEN ?2 AND ?3 ORDER BY is_cancelled, abs(starts_at - ?4)"
    bounds = new.starts_at - REFERENCE_LASTS, new.starts_at + REFERENCE_LASTS
    return await BOOKINGS.select(ctx, condition, new.kind, *bounds, new.starts_at)


def _same(first: str, second: str) -> bool:
    return bool(plain(first)) and plain(first).replace(" ", "") == plain(second).replace(" ", "")


def _agree(first: str, second: str) -> bool:
    return not (first and second) or _same(first, second)


def _is_same_ride(old: Booking, new: Booking) -> bool:
    """Or the same stay or show, such as a companion's ticket for it. Of two that are booked, one may be cancelled."""
    if set(new.statements) <= set(old.statements):
        return True
    is_other_booking = not _agree(old.reference, new.reference)
    if old.start.date() != new.start.date() or (is_other_booking and (new.is_cancelled or old.is_cancelled)):
        return False
    if new.kind == "flight" and old.number and new.number:
        return old.number == new.number and (_agree(old.place, new.place) or {len(old.place), len(new.place)} != {3})
    if new.kind == "hotel":
        return _same(old.place, new.place) and not is_other_booking
    is_same_time = old.starts_at == new.starts_at or DAY_ONLY in (old.timing, new.timing)
    if new.is_journey:
        return is_same_time and _agree(old.place, new.place) and _agree(old.to_place, new.to_place)
    return is_same_time and _same(old.name or old.place, new.name or new.place)


def _rebooked(known: Sequence[Booking], new: Booking) -> Booking | None:
    """The booking under the same reference whose place this one takes."""
    related = [old for old in known if _same(old.reference, new.reference)]
    if not new.is_journey:
        namesakes = [old for old in related if _same(old.name or old.place, new.name or new.place)]
        return next(iter(namesakes or (related if len(related) == 1 and new.kind == "hotel" else [])), None)
    if new.is_checked_in:  # a pass is for one leg, and says nothing of another day's
        related = [old for old in related if abs(old.starts_at - new.starts_at) < 2 * DAY]
    for old in related:
        if _is_same_stop(old, new, "place", "town") and _is_same_stop(old, new, "to_place", "to_town"):
            return old
    soon = [old for old in related if abs(old.starts_at - new.starts_at) < 2 * DAY]
    alike = (old for old in soon if _is_same_stop(old, new, "place", "town") or _same(old.number, new.number))
    return next(alike, None)


def _is_same_stop(old: Booking, new: Booking, place: str, town: str) -> bool:
    is_same_town = new.kind == "flight" and _same(getattr(old, town), getattr(new, town))
    return is_same_town or _same(getattr(old, place), getattr(new, place))


async def _update(ctx: Ctx, old: Booking, new: Booking, source: Source, filed: Filed, *, is_dated: bool) -> None:
    is_known = set(new.statements) <= set(old.statements)
    is_stale = new.stated_at < old.stated_at or (is_known and (not is_dated or new.stated_at == old.stated_at))
    if is_stale:
        merged = replace(old, **{name: getattr(old, name) or getattr(new, name) for name in _DETAILS if not is_known})
    else:
        merged = _merged(old, new, is_same_confirmation=old.id in filed.changes)
    if source.is_sender and not (_same(old.reference, new.reference) or _is_same_sender(old.source, new.source)):
        if (merged.starts_at, merged.is_cancelled) != (old.starts_at, old.is_cancelled):
            filed.problems.append(f"It differs from booking {old.id} but lacks its reference, so that was not changed.")
        merged = replace(old, is_checked_in=old.is_checked_in or new.is_checked_in)
    if merged != old:
        merged = replace(merged, source=merged.source or new.source)
        await BOOKINGS.update(ctx, old.id, **columns_of(merged))
    filed.note(old, merged)


def _is_same_sender(first: str, second: str) -> bool:
    return "@" in first and first.lower() == second.lower()


def _merged(old: Booking, new: Booking, *, is_same_confirmation: bool) -> Booking:
    """What the newer statement leaves out stays as it was, unless it belonged to another flight."""
    is_same_day = abs(old.starts_at - new.starts_at) < DAY
    is_vaguer = is_same_day and TIMINGS.index(new.timing) < TIMINGS.index(old.timing)
    if new.timing == DAY_ONLY:
        is_vaguer = is_vaguer and old.start.date() == new.start.date()
    elif is_vaguer:  # boarding after the known departure means that the flight has moved
        is_vaguer = new.starts_at <= old.starts_at
    if not (is_same_day and _agree(old.number, new.number)):
        old = replace(old, seat="", gate="", is_checked_in=False)
    merged = replace(old, **{name: getattr(new, name) or getattr(old, name) for name in _DETAILS})
    if is_same_confirmation and old.seat and new.seat not in old.seat.split(", "):
        merged = replace(merged, seat=", ".join(filter(None, (old.seat, new.seat))))
    for end in (_ORIGIN, _DESTINATION):
        if _is_elsewhere(old, new, end):
            merged = replace(merged, **{name: getattr(new, name) for name in end})
    if not is_vaguer:
        merged = _retimed(merged, new)
    return replace(
        merged,
        reference=old.reference or new.reference,
        is_checked_in=old.is_checked_in or new.is_checked_in,
        is_cancelled=new.is_cancelled,
        stated_at=new.stated_at,
        statements=tuple(dict.fromkeys((*old.statements, *new.statements))),
    )


def _is_elsewhere(old: Booking, new: Booking, end: tuple[str, ...]) -> bool:
    """A town's name says less than its airport's code, and a place of no known country less than either."""
    place, _, country, _ = (getattr(new, name) for name in end)
    known_place, known_town, _, _ = (getattr(old, name) for name in end)
    if not known_place:
        return bool(place)
    return bool(country) and not _agree(known_place, place) and not _same(known_town, place)


def _retimed(old: Booking, new: Booking) -> Booking:
    """A notice of a change often names neither the country nor the arrival, which the booking then still has."""
    starts_at = new.starts_at
    ends_at = new.ends_at
    if not new.country and new.zone[0] not in "+-":
        starts_at = new.start.replace(tzinfo=old.start.tzinfo)
    if ends_at and not (new.to_country if new.is_journey else new.country) and new.to_zone[0] not in "+-":
        ends_at = new.end.replace(tzinfo=old.end.tzinfo)
    if ends_at is None and old.ends_at:
        ends_at = old.ends_at if old.timing != new.timing else old.ends_at + (starts_at - old.starts_at)
    has_end_time = new.has_end_time if new.ends_at else old.has_end_time
    if ends_at and ends_at <= starts_at:
        ends_at = None
    return replace(
        old, starts_at=starts_at, ends_at=ends_at, timing=new.timing, has_end_time=bool(ends_at) and has_end_time
    )


async def _cancel_by_reference(ctx: Ctx, notice: Reservation, source: Source, filed: Filed) -> None:
    """A cancellation may name nothing but the reference, and then means all that is still to come under it."""
    sent = min(source.sent or ctx.now(), ctx.now())
    known = await BOOKINGS.select(ctx, "kind = ? AND starts_at > ? ORDER BY starts_at", notice.kind, sent - DAY)
    meant = [old for old in known if _same(old.reference, notice.reference) and _agree(old.number, notice.number)]
    if not meant:
        filed.problems.append(f"It cancels {notice.reference}, which is not among your bookings.")
    for old in meant:
        cancelled = replace(old, is_cancelled=True, stated_at=sent) if sent >= old.stated_at else old
        if cancelled != old:
            await BOOKINGS.update(ctx, old.id, **columns_of(cancelled))
        filed.note(old, cancelled)
