"""Wallet passes (.pkpass). Their semantic tags count first, then the barcode, and then the fields on their face."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from pulse_tui.sdk import BadInput, bytes_to_text

from . import boarding_codes, markup
from .reservation import Location, Reading, Reservation, as_field, clock_in, day_of, flight_number, readings_of

LARGEST_PASS = 10_000_000
MOST_PASSES = 10
"""In one .pkpasses bundle, as in Wallet."""
_GROUPS = ("primaryFields", "headerFields", "secondaryFields", "auxiliaryFields", "backFields")
_LABELS = {"PKTransitTypeBus": "Bus", "PKTransitTypeBoat": "Ferry"}
_REFERENCE = r"pnr|locator|confirmation|(booking|reservation|order).?(ref|code|n[uor]|id|$)|buchung|auftrag"


def read(data: bytes, today: date, *, is_inner: bool = False) -> Reading:
    """Empty for an archive that is no pass."""
    reading = Reading()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [each for each in archive.infolist() if each.file_size <= LARGEST_PASS]
            for member in [each for each in members if each.filename.rpartition("/")[2] == "pass.json"][:1]:
                stated = markup.items_in_json(bytes_to_text(archive.read(member)).text)
                reading.reservations += _Pass(stated, today).reservations()
            for member in [each for each in members if each.filename.endswith(".pkpass")][:MOST_PASSES]:
                if not is_inner:
                    reading.extend(read(archive.read(member), today, is_inner=True))
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError):
        reading.problems.append("The pass is damaged, and could not be opened.")
    except BadInput as error:
        reading.problems.append(f"A pass was left out: {error.message}")
    return reading


def _mapping(value: Any) -> dict[str, Any]:
    while isinstance(value, list) and value:
        value = value[0]
    return value if isinstance(value, dict) else {}


def _mappings(value: Any) -> list[dict[str, Any]]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _text(value: Any) -> str:
    return as_field(str(value)).strip(" -") if isinstance(value, str | int) else ""


class _Pass:
    def __init__(self, stated: Any, today: date) -> None:
        self._stated = _mapping(stated)
        self._face = _mapping(
            [self._stated[style] for style in ("boardingPass", "eventTicket") if style in self._stated]
        )
        self._fields = [field for group in _GROUPS for field in _mappings(self._face.get(group))]
        self._tags = dict(_mapping(self._stated.get("semantics")))
        for field in self._fields:
            self._tags |= _mapping(field.get("semantics"))
        interval = _mapping(self._stated.get("relevantDates"))
        self._relevant = _when(self._stated.get("relevantDate") or interval.get("date") or interval.get("startDate"))
        self._near = day_of(self._relevant or _when(self._stated.get("expirationDate")) or today)

    def reservations(self) -> list[Reservation]:
        if not self._face:
            raise BadInput("it is neither a boarding pass nor a ticket.")
        common = Reservation(
            kind="event",
            reference=self._tag("confirmationNumber") or self._field(_REFERENCE),
            name=_text(self._stated.get("organizationName")),
            seat=self._field(r"^seat|^sitz") or _text(_mapping(self._tags.get("seats")).get("seatNumber")),
            gate=self._tag("departureGate", "departurePlatform") or self._field(r"^(gate|platform|gleis)$"),
        )
        transit = _text(self._face.get("transitType"))
        if "boardingPass" not in self._stated:
            found = [self._event(common)]
        elif transit == "PKTransitTypeAir" or self._legs():
            found = self._flights(replace(common, kind="flight", is_checked_in=True))
        else:
            found = [self._train(replace(common, kind="train", label=_LABELS.get(transit, "")))]
        if found[0].start is None:
            raise BadInput("it has no date.")
        return found

    def _legs(self) -> list[boarding_codes.Leg]:
        barcodes = [*_mappings(self._stated.get("barcodes")), *_mappings(self._stated.get("barcode"))]
        return next(filter(None, (boarding_codes.legs_in(str(each.get("message"))) for each in barcodes)), [])

    def _flights(self, common: Reservation) -> list[Reservation]:
        origin, destination = self._ends("Airport")
        legs = [leg.reservation(self._near) for leg in self._legs()]
        shown = next((leg for leg in legs if leg.origin.code == origin.code), legs[0] if legs else None)
        number = self._tag("flightCode") or self._field(r"flight|^flug|^vol$|^vuelo", r"\w\w.{0,2}\d+\w?$|\d+$")
        flight = replace(common, number=flight_number(self._tag("airlineCode"), number))
        flight = replace(flight, origin=origin, destination=destination)
        if shown:
            flight = replace(shown, name=common.name, gate=common.gate, seat=shown.seat or common.seat)
        return [self._timed(flight), *(leg for leg in legs if leg is not shown)]

    def _train(self, common: Reservation) -> Reservation:
        origin, destination = self._ends("Station")
        number = self._tag("vehicleNumber") or self._field(r"^(train|zug|bus)(.?n|$)")
        return self._timed(replace(common, number=number, origin=origin, destination=destination))

    def _ends(self, kind: str) -> list[Location]:
        """The two large fields are where it starts and ends. One of value and label may be a code or a time."""
        large = [*_mappings(self._face.get("primaryFields")), {}, {}]
        ends = []
        for end, field in zip(("departure", "destination"), large, strict=False):
            texts = [self._tag(f"{end}{kind}Code"), self._tag(f"{end}{kind}Name")]
            texts += [_text(field.get("value")), _text(field.get("label"))]
            codes = [each for each in texts if kind == "Airport" and re.fullmatch("[A-Z]{3}", each)]
            names = [each for each in texts if each and each not in codes and not clock_in(each)]
            ends.append(Location(code=next(iter(codes), ""), name=next(iter(names), "")))
        return ends

    def _timed(self, journey: Reservation) -> Reservation:
        day = journey.start or self._stated_day()
        departs = self._tagged_time("Departure") or self._time(r"depart|dep.?time|abflug|abfahrt|^std$", day)
        boards = self._tagged_time("Boarding") or self._time("boarding|einstieg", day)
        relevant = self._relevant
        if relevant and day and abs(day_of(relevant) - day_of(day)) > timedelta(days=1):
            relevant = None
        is_boarding_time = not departs and isinstance(boards or relevant, datetime) and journey.kind == "flight"
        end = self._tagged_time("Arrival") or self._time(r"arriv|ankunft|^sta$", day)
        start = departs or boards or relevant or day
        # A face shows only times of day, so a departure after midnight is on the day after boarding.
        if not journey.start and _is_earlier_on_the_clock(departs, boards) and departs:
            start = departs + timedelta(days=1)
        return replace(journey, start=start, end=end, is_boarding_time=is_boarding_time)

    def _event(self, common: Reservation) -> Reservation:
        large = _text(_mapping(self._face.get("primaryFields")).get("value"))
        day = self._stated_day()
        start = _when(self._tag("eventStartDate")) or self._time("start|begin|time|date", day)
        venue = self._tag("venueName") or self._field(r"venue|^loc|place|where|^ort$|cinema|theat")
        return replace(
            common,
            name=self._tag("eventName") or self._field("^event.?(name|title)?$") or large or common.name,
            start=start or self._relevant or day,
            end=_when(self._tag("eventEndDate")),
            origin=Location(name=venue, address=self._field("address")),
        )

    def _stated_day(self) -> date | None:
        readings = readings_of(self._field("date|datum", r".*\d{4}"))
        if len(readings) == 1:
            return day_of(readings[0])
        return self._relevant and day_of(self._relevant)

    def _tag(self, *names: str) -> str:
        return next(filter(None, (_text(self._tags.get(name)) for name in names)), "")

    def _tagged_time(self, name: str) -> date | None:
        return _when(self._tag(f"current{name}Date", f"original{name}Date"))

    def _values(self, name: str) -> list[str]:
        """Of the fields whose key or label fits."""
        return [
            _text(field.get("value"))
            for field in self._fields
            if any(re.search(name, _text(field.get(part)), re.IGNORECASE) for part in ("key", "label"))
        ]

    def _field(self, name: str, form: str = ".") -> str:
        return next((value for value in self._values(name) if re.match(form, value)), "")

    def _time(self, name: str, day: date | None) -> datetime | None:
        for value in self._values(name):
            if isinstance(whole := _when(value), datetime):
                return whole
            is_only_a_time = re.fullmatch(r"(?i)\d\d?[:h]\d\d ?(?:[ap]\.?m\.?|h|Uhr)?", value)
            if day and is_only_a_time and (clock := clock_in(value)):
                return datetime.combine(day, clock)
        return None


def _is_earlier_on_the_clock(first: date | None, second: date | None) -> bool:
    if not (isinstance(first, datetime) and isinstance(second, datetime)) or first.tzinfo or second.tzinfo:
        return False
    return second - first > timedelta(hours=12)


def _when(value: Any) -> date | None:
    readings = readings_of(_text(value))
    return readings[0] if len(readings) == 1 else None
