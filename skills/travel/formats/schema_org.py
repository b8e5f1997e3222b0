"""Reservations out of schema.org items."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from pulse_tui.sdk import BadInput

from . import boarding_codes
from .reservation import (
    LONGEST_FIELD,
    Kind,
    Location,
    Reading,
    Reservation,
    as_field,
    clock_in,
    day_of,
    flight_number,
    readings_of,
)

_LONGEST_URL = 2000
_RESERVATIONS: dict[str, tuple[Kind, str]] = {
    "flightreservation": ("flight", ""),
    "trainreservation": ("train", ""),
    "busreservation": ("train", "Bus"),
    "boatreservation": ("train", "Ferry"),
    "lodgingreservation": ("hotel", ""),
    "eventreservation": ("event", ""),
    "foodestablishmentreservation": ("event", "Table"),
    "rentalcarreservation": ("event", "Hire car"),
}
_RESERVED = {
    "flight": "flightreservation",
    "traintrip": "trainreservation",
    "bustrip": "busreservation",
    "boattrip": "boatreservation",
    "hotel": "lodgingreservation",
    "lodgingbusiness": "lodgingreservation",
    "festival": "eventreservation",
}
_STOPS = ("airport", "station", "busstop", "boatterminal")


class Item:
    """One item, whose properties may be texts, items, lists of either, or references by @id."""

    def __init__(self, stated: Any, known: dict[str, Any]) -> None:
        if isinstance(stated, dict) and isinstance(stated.get("@id"), str):
            stated = known.get(stated["@id"], {}) | stated
        fields = stated if isinstance(stated, dict) else {"name": stated}
        self._fields = {_last_word(name): value for name, value in fields.items()}
        self._known = known

    @property
    def type(self) -> str:
        types = [_last_word(str(each)) for each in self._values("@type", "type")]
        return next((each for each in types if each in _RESERVATIONS), next(iter(types), ""))

    def text(self, *names: str, limit: int = LONGEST_FIELD) -> str:
        for value in self._values(*names):
            if isinstance(value, dict):
                value = value.get("@value") or value.get("name") or value.get("@id") or ""
                value = value[0] if isinstance(value, list) else value
            if isinstance(value, str | int | float) and (text := as_field(_unescaped(str(value)), limit)):
                return text
        return ""

    def verbatim(self, name: str) -> str:
        """With its spaces, which a barcode counts on."""
        return next((value for value in self._values(name) if isinstance(value, str)), "")

    def items(self, *names: str) -> list[Item]:
        return [Item(value, self._known) for value in self._values(*names)]

    def item(self, *names: str) -> Item:
        return next(iter(self.items(*names)), Item({}, self._known))

    def _values(self, *names: str) -> Iterator[Any]:
        for name in names:
            value = self._fields.get(name)
            yield from (each for each in (value if isinstance(value, list) else [value]) if each not in (None, ""))


def _unescaped(text: str) -> str:
    """Only whole entities, since '&reg=1' in an address is not one."""
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)


def _last_word(name: str) -> str:
    """'flightreservation' for https://schema.org/FlightReservation or schema:FlightReservation."""
    return re.split(r"[/:#]", name.strip().rstrip("/"))[-1].lower()


def _objects(items: list[Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each object at any depth, in the document's order, with the one that holds it."""
    waiting: list[tuple[Any, dict[str, Any]]] = [(items, {})]
    while waiting:
        value, holder = waiting.pop()
        if isinstance(value, dict):
            yield value, holder
            waiting += [(each, value) for each in reversed(value.values())]
        elif isinstance(value, list):
            waiting += [(each, holder) for each in reversed(value)]


def read(items: list[Any], sent: date | None, *, unreserved: bool = False) -> Reading:
    """With `unreserved`, a page that only describes a flight or an event counts too."""
    objects = list(_objects(items))
    known = {each["@id"]: each for each, _ in objects if isinstance(each.get("@id"), str) and len(each) > 1}
    wrapped = [(Item(each, known), Item(holder, known)) for each, holder in objects if set(each) != {"@id"}]
    found = [(item, holder) for item, holder in wrapped if item.type in (*_RESERVATIONS, "reservation")]
    if unreserved and not found:
        dated = [each for each, _ in objects if Item(each, known).text("startdate", "departuretime")]
        found = [(Item({"reservationFor": each}, known), Item({}, known)) for each in dated]
    reading = Reading()
    for item, holder in found:
        for reserved in item.items("reservationfor") or [Item({}, known)]:
            try:
                if reservation := _reservation(item, reserved, holder, sent):
                    reading.reservations.append(reservation)
            except BadInput as error:
                reading.problems.append(f"A reservation was left out: {error.message}")
    return reading


def _reservation(item: Item, reserved: Item, package: Item, sent: date | None) -> Reservation | None:
    by_content = "eventreservation" if reserved.type.endswith("event") else _RESERVED.get(reserved.type, "")
    if not (sort := _RESERVATIONS.get(item.type) or _RESERVATIONS.get(by_content)):
        return None
    kind, label = sort
    status = item.text("reservationstatus") or package.text("reservationstatus")
    modified = next(iter(readings_of(item.text("modifiedtime"))), None)
    common = Reservation(
        kind=kind,
        label=label,
        reference=item.text("reservationnumber", "reservationid") or package.text("reservationnumber", "reservationid"),
        is_cancelled="cancel" in f"{status} {reserved.text('eventstatus')}".lower(),
        seat=_seat(item),
        price=_price(item),
        modified=modified if isinstance(modified, datetime) and modified.tzinfo else None,
    )
    read_rest = {"flight": _flight, "train": _train, "hotel": _hotel, "event": _event}[kind]
    reservation = read_rest(common, item, reserved, sent)
    if reservation.start is None and not (reservation.is_cancelled and reservation.reference):
        called = f"{(label or kind).lower()} {reservation.reference}".strip()
        raise BadInput(f"the {called} has no date.")
    return reservation


def _flight(common: Reservation, item: Item, flight: Item, sent: date | None) -> Reservation:
    airline = flight.item("airline", "provider", "carrier", "seller")
    origin = _location(flight.item("departureairport"))
    token = item.verbatim("tickettoken") or item.item("reservedticket").verbatim("tickettoken")
    legs = [leg for leg in boarding_codes.legs_in(token) if leg.origin == origin.code]
    day_of_year = legs[0].day_of_year if legs else None
    start = _start(flight.text("departuretime", "departureday"), sent, day_of_year)
    boarding = _start(flight.text("boardingtime") or item.text("boardingtime"), sent, day_of_year)
    is_boarding_time = isinstance(boarding, datetime) and not isinstance(start, datetime)
    actions = [each for each in item.items("potentialaction") if each.type == "checkinaction"]
    url = item.text("checkinurl", limit=_LONGEST_URL) or (
        actions[0].text("target", "url", limit=_LONGEST_URL) if actions else ""
    )
    return replace(
        common,
        number=flight_number(airline.text("iatacode"), flight.text("flightnumber")),
        name=airline.text("name"),
        start=boarding if is_boarding_time else start,
        end=_end(flight.text("arrivaltime"), start or boarding),
        origin=origin,
        destination=_location(flight.item("arrivalairport")),
        is_boarding_time=is_boarding_time,
        is_checked_in=bool(legs or item.text("passengersequencenumber")),
        gate=flight.text("departuregate"),
        check_in_url=url if re.fullmatch(r"https?://\S+", url) else "",
    )


def _train(common: Reservation, item: Item, trip: Item, sent: date | None) -> Reservation:
    start = _start(trip.text("departuretime", "departureday"), sent)
    return replace(
        common,
        number=trip.text("trainnumber", "busnumber"),
        name=trip.text("provider", "traincompany", "buscompany", "trainname", "busname"),
        start=start,
        end=_end(trip.text("arrivaltime"), start),
        origin=_location(trip.item(*(f"departure{stop}" for stop in _STOPS))),
        destination=_location(trip.item(*(f"arrival{stop}" for stop in _STOPS))),
        gate=trip.text("departureplatform"),
    )


def _hotel(common: Reservation, item: Item, hotel: Item, sent: date | None) -> Reservation:
    start = _start(_day_and_time(item, "checkin"), sent)
    return replace(common, start=start, end=_end(_day_and_time(item, "checkout"), start), origin=_location(hotel))


def _day_and_time(item: Item, name: str) -> str:
    """Either property may hold all of it, or each its half."""
    day = item.text(f"{name}date")
    time = item.text(f"{name}time")
    if not day or readings_of(time):
        return time or day
    return f"{day} {time}" if clock_in(time) and len(day) <= len("2027-01-31") else day


def _event(common: Reservation, item: Item, event: Item, sent: date | None) -> Reservation:
    start = _start(item.text("starttime", "pickuptime") or event.text("startdate", "doortime"), sent)
    venues = item.items("pickuplocation") or event.items("location") or [event]
    return replace(
        common,
        name=event.text("name"),
        start=start,
        end=_end(item.text("endtime") or event.text("enddate"), start),
        origin=_location(venues[0]),
    )


def _start(text: str, sent: date | None, day_of_year: int | None = None) -> date | None:
    """Where day and month could be either way round, the barcode or the date of the message decides."""
    if not text:
        return None
    if not (readings := readings_of(text)):
        raise BadInput(f"'{text}' is not a date.")
    if readings[1:] and day_of_year:
        readings = [each for each in readings if each.timetuple().tm_yday == day_of_year] or readings
    if readings[1:] and sent:
        readings = [each for each in readings if day_of(each) >= sent] or readings
    if readings[1:]:
        raise BadInput(f"'{text}' could be day and month, or month and day.")
    return readings[0]


def _end(text: str, start: date | None) -> date | None:
    if start is None:
        return None
    # A flight across the date line may land on the day before.
    possible = [each for each in readings_of(text) if day_of(each) >= day_of(start) - timedelta(days=1)]
    return min(possible, key=day_of, default=None)


def _location(place: Item) -> Location:
    address = place.item("address")
    name = place.text("name")
    code = place.text("iatacode").upper() or name
    parts = [address.text(part) for part in ("streetaddress", "postalcode", "addresslocality")]
    return Location(
        name=name,
        code=code if re.fullmatch("[A-Z]{3}", code) else "",
        town=address.text("addresslocality"),
        country=address.text("addresscountry"),
        address=", ".join(filter(None, parts)) or address.text("name"),
    )


def _seat(item: Item) -> str:
    seat = item.item("reservedticket").item("ticketedseat")
    parts = [seat.text(part) or item.text(part) for part in ("seatsection", "seatrow", "seatnumber")]
    return item.text("airplaneseat") or " ".join(filter(None, parts))


def _price(item: Item) -> str:
    for holder in (item, item.item("totalprice"), item.item("reservedticket")):
        amount = holder.text("totalprice", "price")
        if re.search(r"[1-9]", amount):
            return f"{amount} {holder.text('pricecurrency') or item.text('pricecurrency')}".strip()
    return ""
