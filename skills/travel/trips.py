"""Trips. None is stored: they are worked out from the bookings and plans, and so cannot fall out of step with them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from pulse_tui.sdk import BadInput, NotFound, Ref, spoken_day

from .bookings import BOOKINGS, DAY, Booking
from .places import country_name, is_same_town
from .planning.plans import PLANS, Plan
from .settings import Ctx

LONGEST_TRIP = timedelta(days=45)
"""Between a journey out and the one that is taken for its return."""
_CONNECTION = timedelta(hours=12)
"""A shorter stay is a change of planes or trains."""
_GENERIC = "trip holiday journey travel plan itinerary next my the 旅行 行程 出差 的"


@dataclass
class Trip:
    bookings: list[Booking] = field(default_factory=list)
    """In order of time, and none cancelled."""
    plans: list[Plan] = field(default_factory=list)
    home: str = ""

    @property
    def numbers(self) -> list[int]:
        return sorted([*(each.id for each in self.bookings), *(each.id for each in self.plans)])

    @property
    def id(self) -> int:
        return self.numbers[0]

    @property
    def ref(self) -> Ref:
        return (PLANS if any(each.id == self.id for each in self.plans) else BOOKINGS).ref(self.id)

    @property
    def packing_links(self) -> list[Ref]:
        """The records that its packing list may be linked to, since its first part can change."""
        return [*(BOOKINGS.ref(each.id) for each in self.bookings), *(PLANS.ref(each.id) for each in self.plans)]

    @property
    def first_day(self) -> date:
        return min([*(each.start.date() for each in self.bookings), *(each.first_day for each in self.plans)])

    @property
    def last_day(self) -> date:
        ends = [*(each.end.date() for each in self.bookings), *(each.last_day for each in self.plans)]
        return max(self.first_day, *ends)

    @property
    def nights(self) -> int:
        return (self.last_day - self.first_day).days

    @property
    def journeys(self) -> list[Booking]:
        return [each for each in self.bookings if each.is_journey]

    @property
    def has_return(self) -> bool:
        """Back to where any leg of the way out began: a train to the airport may be booked only one way."""
        journeys = self.journeys
        for leg, following in pairwise(journeys):
            if _returns(journeys[-1], leg, self.home):
                return True
            if following.starts_at - leg.end >= _CONNECTION:
                break
        return False

    @property
    def destinations(self) -> dict[str, str]:
        """Each town where the person stays, with its country's code."""
        stays = [(each.town, each.country) for each in self.bookings if each.kind == "hotel"]
        planned = [(each.town, each.country) for each in self.plans]
        journeys = self.journeys
        stops = {
            (journey.to_town, journey.to_country): onward.starts_at - journey.end if onward else LONGEST_TRIP
            for journey, onward in zip(journeys, [*journeys[1:], None], strict=False)
            if onward or not self.has_return
        }
        reached = [town for town, stay in stops.items() if stay >= min(_CONNECTION, max(stops.values()))]
        others = [(each.town, each.country) for each in self.bookings if not each.is_journey]
        towns: dict[str, str] = {}
        for town, country in [*reached, *planned, *stays] or others:
            if town and not any(is_same_town(town, known) for known in towns):
                towns[town] = country
        return towns

    @property
    def countries(self) -> set[str]:
        """Also those that it starts in or passes through."""
        passed = (country for each in self.bookings for country in (each.country, each.to_country))
        return {*passed, *(each.country for each in self.plans)} - {""}

    @property
    def name(self) -> str:
        return ", ".join(list(self.destinations)[:3]) or self.bookings[0].title

    @property
    def is_away(self) -> bool:
        """A ticket for a show in one's own town is no trip."""
        if self.plans or any(each.kind != "event" for each in self.bookings):
            return True
        return bool(self.home) and any(not is_same_town(town, self.home) for town in self.destinations)

    @property
    def outside(self) -> str:
        """For `Result.outside`."""
        return "a booking" if any(each.source for each in self.bookings) else "a travel guide" if self.plans else ""

    def leaves_at(self, ctx: Ctx) -> datetime:
        if self.bookings and self.bookings[0].start.date() == self.first_day:
            return self.bookings[0].starts_at
        return datetime.combine(self.first_day, time(8), ctx.zone)

    def when(self, this_day: date) -> str:
        return " – ".join(dict.fromkeys(spoken_day(day, this_day) for day in (self.first_day, self.last_day)))


def _returns(journey: Booking, outward: Booking, home: str) -> bool:
    is_to_start = bool(journey.to_place) and journey.to_place == outward.place
    return is_to_start or any(is_same_town(journey.to_town, town) for town in (outward.town, home))


def _return_of(outward: Booking, later: Sequence[Booking], home: str) -> Booking | None:
    if is_same_town(outward.to_town, home):
        return None
    for journey in later:
        if journey.starts_at - outward.starts_at > LONGEST_TRIP:
            break
        if journey.is_journey and _returns(journey, outward, home):
            return journey
        leaves_again = journey.is_journey and is_same_town(journey.town, outward.town)
        if leaves_again and journey.starts_at - outward.starts_at > DAY:
            break
    return None


def _continues(trip: Trip, booking: Booking) -> bool:
    last = max(trip.bookings, key=lambda each: each.end)
    gap = booking.starts_at - last.end
    if trip.has_return:  # only the train home from the airport
        is_onward = booking.is_journey and is_same_town(booking.town, trip.journeys[-1].to_town)
        is_home = is_same_town(trip.journeys[-1].to_town, trip.home)
        return gap < timedelta() or (is_onward and gap < _CONNECTION and not is_home and booking.kind == "train")
    if not trip.is_away:
        return False
    if booking.start.date() - trip.last_day <= DAY:
        return True
    is_from_there = any(is_same_town(booking.town, town) for town in trip.destinations)
    is_on_the_way = bool(trip.journeys) and not is_same_town(trip.journeys[-1].to_town, trip.home)
    return is_on_the_way and is_from_there and gap < LONGEST_TRIP


def grouped(bookings: Sequence[Booking], plans: Sequence[Plan], home: str) -> list[Trip]:
    """`bookings` are in order of time. All that lies between a journey out and its return is one trip."""
    trips: list[Trip] = []
    away_until: datetime | None = None
    for index, booking in enumerate(bookings):
        is_before_return = away_until is not None and booking.starts_at <= away_until
        if not (trips and (is_before_return or _continues(trips[-1], booking))):
            trips.append(Trip(home=home))
        trip = trips[-1]
        is_outward = booking.is_journey and not is_before_return and not trip.has_return
        if is_outward and (back := _return_of(booking, bookings[index + 1 :], home)):
            away_until = back.starts_at
        trip.bookings.append(booking)
    for plan in plans:
        if not (joined := next((each for each in trips if _is_part_of(each, plan)), None)):
            joined = Trip(home=home)
            trips.append(joined)
        joined.plans.append(plan)
    return sorted(trips, key=lambda trip: (trip.first_day, trip.id))


def _is_part_of(trip: Trip, plan: Plan) -> bool:
    """A plan for another country on the same days is another idea, and stays apart."""
    is_there = any(is_same_town(plan.town, town) for town in trip.destinations)
    is_then = plan.first_day <= trip.last_day + DAY and plan.last_day >= trip.first_day - DAY
    return is_then and (is_there or (bool(plan.country) and plan.country in trip.destinations.values()))


async def every(ctx: Ctx, *, since: date | None = None) -> list[Trip]:
    """The soonest first, and with tickets that are no trip. With `since`, those that are not over before that day."""
    earliest = since - 3 * LONGEST_TRIP if since else date(1970, 1, 1)
    from_then = datetime.combine(earliest, time(), ctx.zone)
    bookings = await BOOKINGS.select(ctx, "NOT is_cancelled AND starts_at >= ? ORDER BY starts_at, id", from_then)
    plans = await PLANS.select(ctx, "last_day >= ? ORDER BY first_day, id", earliest.isoformat())
    if not (bookings or plans):
        return []
    bookings.sort(key=_place_in_order)
    return [trip for trip in grouped(bookings, plans, await ctx.town()) if trip.last_day >= (since or earliest)]


def _place_in_order(booking: Booking) -> datetime:
    """A hotel that states no time of day comes after the journey that leads to it."""
    is_untimed_stay = not booking.is_journey and booking.start.time() == time()
    return booking.starts_at + DAY - timedelta(minutes=1) if is_untimed_stay else booking.starts_at


async def coming(ctx: Ctx) -> list[Trip]:
    """With those that are under way, and without tickets for one's own town."""
    return [trip for trip in await every(ctx, since=ctx.today()) if trip.is_away]


async def named(ctx: Ctx, name: int | str, *, past: bool = False) -> Trip:
    """By the number of any of its parts, or by its words. Without either, the next or, with `past`, the last."""
    trips = await every(ctx)
    if isinstance(name, int):
        if found := next((trip for trip in trips if name in trip.numbers), None):
            return found
        raise NotFound(
            f"There is no trip {name}.", "Call travel_list to see them.", for_person="List them with: pulse travel list"
        )
    ahead = [trip for trip in trips if trip.last_day >= ctx.today()]
    behind = [trip for trip in reversed(trips) if trip.last_day < ctx.today()]
    begun = [trip for trip in ahead if trip.first_day <= ctx.today()]
    likeliest = [*begun, *behind, *ahead] if past else [*ahead, *behind]
    if set(name.lower().split()) <= {*_GENERIC.split(), "last", "this"}:
        fitting = [trip for trip in likeliest if trip.is_away]
    else:
        numbers = ctx.named(name, {trip.id: _words_of(trip) for trip in trips}, generic=_GENERIC)
        fitting = [trip for trip in likeliest if trip.id in numbers]
    if not trips:
        raise BadInput(
            "There is no trip yet.",
            "Make a plan with travel_plan, or read a booking with travel_import.",
            for_person="Make a plan with `pulse travel plan`, or read a booking with `pulse travel import`.",
        )
    if not fitting:
        raise NotFound(
            f"There is no trip '{name}'.",
            "Call travel_list to see them.",
            for_person="List them with: pulse travel list",
        )
    return fitting[0]


def _words_of(trip: Trip) -> str:
    countries = " ".join(map(country_name, trip.destinations.values()))
    return f"{trip.name} {' '.join(trip.destinations)} {countries} {trip.first_day:%B %Y}"
