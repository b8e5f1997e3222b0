"""A trip in lines of text, which the terminal, the Desk and the page to take along all show."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

from pulse_tui.sdk import spoken_day

from ..bookings import DAY_ONLY, Booking
from ..settings import Ctx
from ..trips import Trip
from .commitments import taken_by
from .plans import Day, Plan, Stop


@dataclass(frozen=True)
class Line:
    time: str
    text: str
    stop: Stop | None = None


@dataclass(frozen=True)
class DayInWords:
    heading: str
    lines: list[Line]


def distance(ctx: Ctx, metres: float) -> str:
    if ctx.settings.units == "imperial":
        return f"{max(metres / 1609.344, 0.1):.1f} mi"
    return f"{metres / 1000:.1f} km" if metres >= 950 else f"{max(round(metres / 50), 1) * 50} m"


def way_to(ctx: Ctx, stop: Stop) -> str:
    if stop.metres is None:
        return ""
    length = f"{'about ' if stop.is_estimate else ''}{distance(ctx, stop.metres)}"
    return f"{length} away, so take transport" if stop.is_ride else f"{length} on foot"


def _stop_line(ctx: Ctx, stop: Stop) -> Line:
    facts = "; ".join(filter(None, (stop.hours_in_words, way_to(ctx, stop))))
    return Line(f"{stop.start:%H:%M}", f"{stop.title} ({facts})" if stop.sight.name else stop.title, stop)


def _booking_line(booking: Booking) -> Line:
    clock = "" if booking.timing == DAY_ONLY else f"{booking.start:%H:%M}"
    if booking.kind == "hotel":
        return Line(clock, f"{'Check-in opens' if clock else 'Check in'} at {booking.place or 'the hotel'}")
    until = f", until {booking.end:%H:%M}" if booking.has_end_time else ""
    return Line(clock, booking.title + until)


def _day(ctx: Ctx, trip: Trip, plan: Plan, day: Day) -> DayInWords:
    lines = [_stop_line(ctx, stop) for stop in day.stops]
    lines += [_booking_line(each) for each in trip.bookings if each.start.date() == day.day]
    lines += [Line(each[:5], f"{each[6:]} (from your calendar)") for each in day.appointments]
    weather = day.weather.in_words(ctx.settings.units) if day.weather else ""
    heading = ": ".join(filter(None, (f"{spoken_day(day.day, ctx.today())}, {plan.town}", weather)))
    return DayInWords(heading, sorted(lines, key=lambda line: line.time or "24") or [Line("", "Nothing is planned.")])


def days_of(ctx: Ctx, trip: Trip) -> list[DayInWords]:
    return [_day(ctx, trip, plan, day) for plan in trip.plans for day in plan.content.days]


def _is_overtaken(trip: Trip, plan: Plan) -> bool:
    taken = taken_by(trip.bookings, plan.content.town, plan.first_day, plan.last_day)
    return any(
        since < stop.end.hour * 60 + stop.end.minute and stop.start.hour * 60 + stop.start.minute < until
        for day in plan.content.days
        for since, until in taken.taken_on(day.day)
        for stop in day.stops
    )


def notes_on(trip: Trip) -> list[str]:
    notes = []
    for plan in trip.plans:
        content = plan.content
        if _is_overtaken(trip, plan):
            notes.append(f"A booking now overlaps the plan. To fit it again: pulse travel change --trip {plan.id}")
        if fitted := [*content.reasons, *filter(None, [content.wishes])]:
            notes.append(f"Fitted to what you said: {'; '.join(each.rstrip('.') for each in fitted)}.")
        notes += [f"The plan lacks {lack}" for lack in content.lacks]
    return list(dict.fromkeys(notes))


def credits_of(trip: Trip) -> list[str]:
    return list(dict.fromkeys(credit for plan in trip.plans for credit in plan.content.credits))


def heading_of(trip: Trip, this_day: date) -> str:
    return f"Trip {trip.id}: {trip.name}, {trip.when(this_day)}"


def booking_in_full(ctx: Ctx, booking: Booking) -> str:
    details = "; ".join(f"{name}: {value}" for name, value in booking.details().items())
    return "\n   ".join(filter(None, (booking.in_words(ctx), details)))


def sections_of(ctx: Ctx, trip: Trip) -> dict[str, str]:
    sections = {"Booked": "\n".join(f"{each.id}. {booking_in_full(ctx, each)}" for each in trip.bookings)}
    for day in days_of(ctx, trip):
        sections[day.heading] = "\n".join(f"{line.time:5} {line.text}" for line in day.lines)
    sections |= {"Notes": "\n".join(notes_on(trip)), "Sources": "\n".join(credits_of(trip))}
    return {heading: text for heading, text in sections.items() if text}


def as_text(ctx: Ctx, trip: Trip) -> str:
    sections = (f"{heading}\n{text}" for heading, text in sections_of(ctx, trip).items())
    return "\n\n".join([heading_of(trip, ctx.today()), *sections])
