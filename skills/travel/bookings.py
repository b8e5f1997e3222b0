"""Bookings as they are stored, and in words."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from pulse_tui.sdk import BadInput, NotFound, Records, spoken_day

from .formats.reservation import JOURNEYS
from .settings import Ctx

DAY = timedelta(days=1)
DAY_ONLY = "day"
BOARDING = "boarding"
EXACT = "exact"
TIMINGS = (DAY_ONLY, BOARDING, EXACT)
"""What is known of a start, from the least to the most."""
_USUAL_LENGTH = timedelta(hours=2)


def zone_named(name: str) -> tzinfo:
    if name[0] in "+-":
        return time.fromisoformat(f"00:00{name}").tzinfo or ZoneInfo("UTC")
    return ZoneInfo(name)


@dataclass(frozen=True, kw_only=True)
class Booking:
    id: int = 0
    kind: str
    label: str
    reference: str
    number: str
    name: str
    starts_at: datetime
    ends_at: datetime | None
    timing: str
    has_end_time: bool
    place: str
    """The code of the airport of departure, or the name of the station, hotel or venue."""
    address: str
    town: str
    country: str
    zone: str
    is_zone_assumed: bool
    to_place: str
    to_town: str
    to_country: str
    to_zone: str
    seat: str
    gate: str
    check_in_url: str
    price: str
    is_checked_in: bool
    is_cancelled: bool
    source: str
    stated_at: datetime
    statements: tuple[str, ...]

    @property
    def is_journey(self) -> bool:
        return self.kind in JOURNEYS

    @property
    def start(self) -> datetime:
        """On the place's own clock."""
        return self.starts_at.astimezone(zone_named(self.zone))

    @property
    def end(self) -> datetime:
        """On the clock of where it ends. If no end is stated, it is a night for a hotel and two hours otherwise."""
        usual = DAY if self.kind == "hotel" else _USUAL_LENGTH
        return (self.ends_at or self.starts_at + usual).astimezone(zone_named(self.to_zone))

    @property
    def title(self) -> str:
        called = self.label or self.kind.capitalize()
        if not self.is_journey:
            name = self.name or self.place
            return name if name and called == "Event" else f"{called}: {name or self.town}".rstrip(": ")
        origin = self._stop(self.place, self.town)
        destination = self._stop(self.to_place, self.to_town)
        parts = (called, self.number, origin and f"from {origin}", destination and f"to {destination}")
        return " ".join(filter(None, parts))

    @property
    def location(self) -> str:
        if self.is_journey:
            return self._stop(self.place, self.town)
        return ", ".join(filter(None, (self.place, self.address)))

    def _stop(self, place: str, town: str) -> str:
        return f"{town} ({place})" if self.kind == "flight" and town and len(place) == 3 else place

    def when(self, this_day: date) -> str:
        """'Fri 7 May 09:10–11:05 local time'."""
        start = spoken_day(self.start, this_day)
        if self.timing != DAY_ONLY:
            start += f"{', boarding' if self.timing == BOARDING else ''} {self.start:%H:%M}"
        end_time = f" {self.end:%H:%M}" if self.has_end_time else ""
        if self.ends_at and self.end.date() != self.start.date():
            return f"{start} – {spoken_day(self.end, this_day)}{end_time}"
        return f"{start}–{end_time.strip()}" if end_time else start

    def in_words(self, ctx: Ctx) -> str:
        elsewhere = any(each.utcoffset() != each.astimezone(ctx.zone).utcoffset() for each in (self.start, self.end))
        local = " local time" if elsewhere and self.timing != DAY_ONLY else ""
        return f"{self.title}, {self.when(ctx.today())}{local}"

    def details(self) -> dict[str, str]:
        details = {
            "Reference": self.reference,
            "With": self.name if self.is_journey else "",
            "Where": "" if self.is_journey else self.location,
            "Seat": self.seat,
            "Gate" if self.kind == "flight" else "Platform": self.gate,
            "Check-in": "done" if self.is_checked_in else self.check_in_url,
            "Price": self.price,
            "Time zone": "not stated, so yours was taken" if self.is_zone_assumed else "",
        }
        return {name: value for name, value in details.items() if value}


_WORDS = ("reference", "number", "name", "place", "address", "town", "to_place", "to_town")
BOOKINGS = Records(
    "travel_bookings",
    Booking,
    kind="booking",
    title="title",
    searched=_WORDS,
    personal=(*_WORDS, "seat", "gate", "check_in_url", "price", "source"),
    time="starts_at",
    source="source",
    outside="source",
    shown_by="show",
    if_missing="Call travel_bookings, or run: pulse travel bookings --all",
    found_with="pulse travel bookings --all",
)


def columns_of(booking: Booking) -> dict[str, Any]:
    return {name: value for name, value in vars(booking).items() if name != "id"}


async def next_number(ctx: Ctx) -> int:
    """For a booking or a plan. Take it in the transaction that stores the row."""
    sql = "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name IN ('travel_bookings', 'travel_plans')"
    return int(await ctx.db.value(sql))


async def coming(ctx: Ctx) -> list[Booking]:
    """With those that are under way, or were earlier today."""
    recent = await BOOKINGS.select(ctx, "coalesce(ends_at, starts_at) > ? ORDER BY starts_at, id", ctx.now() - 3 * DAY)
    return [each for each in recent if each.end.date() >= ctx.today() or each.end > ctx.now()]


async def named(ctx: Ctx, name: int | str) -> Booking:
    """By its number, or by its words. An error quotes no text, since it carries no mark."""
    if isinstance(name, int):
        return await BOOKINGS.get(ctx, name)
    bookings = {each.id: each for each in await coming(ctx)}
    texts = {id: f"{each.title} {each.kind} {each.town} {each.name} {each.reference}" for id, each in bookings.items()}
    fitting = ctx.named(name, texts, generic="booking reservation ticket 预订 订单")
    if not fitting:
        raise NotFound(
            f"There is no booking '{name}'.",
            "Call travel_bookings to see them.",
            for_person="List them with: pulse travel bookings",
        )
    if fitting[1:]:
        raise BadInput(f"'{name}' fits the bookings {', '.join(map(str, fitting[:8]))}.", "Give one of these numbers.")
    return bookings[fitting[0]]
