"""Reading, listing, entering and removing bookings."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from pulse_tui.sdk import (
    BadInput,
    Claim,
    Effect,
    Intent,
    Mailbox,
    NotFound,
    NumberOrWords,
    Pack,
    Result,
    count,
    document_bytes,
    parse_timing,
)

from .. import bookings, events, filing, passports, trips, watching
from ..bookings import BOOKINGS, DAY_ONLY, EXACT, Booking, columns_of
from ..filing import Filed, Source
from ..formats import confirmations
from ..formats.confirmations import Confirmation
from ..formats.reservation import JOURNEYS, Kind, Location, Reservation, as_field, clock_in, flight_number, readings_of
from ..settings import Ctx

MOST_TOLD = 8
"""Of the bookings that one receipt or notification names."""
LONGEST_AGO = timedelta(days=365)
"""Older mail is not given to a model, since its journey is over."""
CLAIMS = (Claim.OTHER, Claim.CALENDAR, Claim.MEMORY)
_BARE_TIME = re.compile(r"\d\d?:\d\d")
_FORMATS = "Pulse reads .eml, HTML or JSON-LD with schema.org markup, .pkpass, and a boarding pass as a PDF or picture."
When = Annotated[str, Field(description="The day and time at the place, in the person's words.")]

part = Pack()


def as_row(booking: Booking) -> dict[str, Any]:
    """Times are text without seconds, which front ends show as it is, and not in the person's own zone."""

    def written(moment: datetime, *, has_time: bool) -> str:
        return moment.isoformat(timespec="minutes") if has_time else moment.date().isoformat()

    return {
        "id": booking.id,
        "kind": booking.kind,
        "start": written(booking.start, has_time=booking.timing != DAY_ONLY),
        "end": written(booking.end, has_time=booking.has_end_time) if booking.ends_at else None,
        "flight": booking.number or None if booking.kind == "flight" else None,
        "place": booking.place or booking.address or booking.name,
        "to": booking.to_place or None,
        "name": booking.name or None,
        "reference": booking.reference or None,
        "status": "cancelled" if booking.is_cancelled else None,
    }


@part.tool(effect=Effect.READ, name="bookings", title="List the bookings", shows=())
async def list_bookings(
    ctx: Ctx,
    all: Annotated[bool, Field(description="Past ones too.")] = False,
    limit: Annotated[int, Field(ge=0, description="0 means all.")] = 0,
) -> Result:
    """List the booked flights, trains, hotels and tickets, in each place's own time. Not for a trip's plan."""
    found = await (BOOKINGS.select(ctx, "true ORDER BY starts_at, id") if all else bookings.coming(ctx))
    found = found[: limit or None]
    rows = [as_row(each) for each in found]
    if ctx.by_model:
        rows = [{name: value for name, value in row.items() if value} for row in rows]
    return Result(rows, outside="a booking" if any(each.source for each in found) else "")


async def _follow(ctx: Ctx, filed: Filed, *, calendar: bool = True) -> list[str]:
    """Brings the calendar in line, and returns what the person is told."""
    changes = [each for each in filed.changes.values() if each.verb]
    changes.sort(key=lambda each: each.after.starts_at)
    news = []
    for change in changes[:MOST_TOLD]:
        before, after = change.before, change.after
        was = f" It was {before.when(ctx.today())}." if before and before.starts_at != after.starts_at else ""
        assumed = " It names no time zone, so yours was taken." if after.is_zone_assumed else ""
        news.append(f"{change.verb} booking {after.id}: {after.in_words(ctx)}.{was}{assumed}")
    if len(changes) > MOST_TOLD:
        news.append(f"And {len(changes) - MOST_TOLD} more.")
    if any(change.after.source for change in filed.changes.values()):
        ctx.mark_outside("a booking")
    news += await events.align(ctx, list(filed.changes), adding=calendar and ctx.settings.calendar)
    if any([await events.has_events(ctx, change.after.id) for change in changes]):
        news.append("The calendar has it." if len(changes) == 1 else "The calendar has them.")
    changed = {change.after.id for change in changes}
    for trip in await trips.coming(ctx):
        if changed.intersection(trip.numbers):
            news += await passports.warnings(ctx, trip)
    return list(dict.fromkeys(news))


async def _watch_over(ctx: Ctx, filed: Filed) -> list[str]:
    is_ahead = any(each.after.starts_at > ctx.now() and not each.after.is_cancelled for each in filed.changes.values())
    return await watching.start(ctx) if is_ahead else []


@part.tool(
    effect=Effect.STORE, silences=True, name="import", title="Read the bookings in {file}", claims=CLAIMS, undo=BOOKINGS
)
async def import_file(ctx: Ctx, file: Path) -> Result:
    """Read the bookings in a confirmation, ticket or boarding pass that is a file. Mail is read by itself."""
    data = await asyncio.to_thread(document_bytes, file)
    confirmation = await asyncio.to_thread(confirmations.of_file, file.name, data)
    reading = await confirmations.read(ctx, confirmation)
    if not reading.reservations:
        reason = " ".join(reading.problems[:1]) if ctx.typed else ""
        other = "" if ctx.has_model else " Any other confirmation needs a model, or: pulse travel add"
        raise BadInput(f"No booking was found in {file.name}. {reason}".strip(), _FORMATS + other)
    filed = await filing.file(ctx, reading.reservations, Source(file.name, confirmation.sent))
    watch = await _watch_over(ctx, filed)
    news = [*await _follow(ctx, filed), *watch]
    verbs = [change.verb for change in filed.changes.values()]
    value = {
        "added": verbs.count("Added"),
        "changed": verbs.count("Changed"),
        "cancelled": verbs.count("Cancelled"),
        "known": verbs.count(""),
        "problems": [*reading.problems[:MOST_TOLD], *filed.problems],
    }
    known = f"Nothing is new in {file.name}, which has {count(len(verbs), 'known booking')}."
    return Result(value, " ".join(news if any(verbs) else [known, *news]), file.name)


@part.tool(
    effect=Effect.STORE,
    silences=True,
    title="Read the bookings in message {message}",
    claims=CLAIMS,
    shows=(),
    undo=BOOKINGS,
)
async def receive(ctx: Ctx, message: int, calendar: bool = True) -> Result:
    """Read the bookings in one mail message, by its id, if that has not happened by itself."""
    mailbox = ctx.provider_of(Mailbox)
    if not (contents := await mailbox.contents(message) if mailbox else None):
        raise NotFound(f"There is no message {message}.", "List or search the mail to see the ids.")
    mail = contents.message
    ctx.mark_outside("mail")
    text = "\n\n".join([mail.subject, mail.body, *contents.attached_texts])
    confirmation = Confirmation(sent=mail.time, text=text, parts=list(contents.markup), is_mail=True)
    reading = await confirmations.read(ctx, confirmation, with_model=mail.time > ctx.now() - LONGEST_AGO)
    filed = await filing.file(ctx, reading.reservations, Source(mail.sender or "mail", mail.time, is_sender=True))
    news = await _follow(ctx, filed, calendar=calendar)
    problems = [*reading.problems[:MOST_TOLD], *filed.problems]
    receipt = " ".join([*news, *problems]) or f"Message {message} has no new booking."
    # An archive of old mail is filed in silence.
    is_news = any(each.after.end > ctx.now() for each in filed.changes.values()) or mail.time > ctx.now() - timedelta(
        days=7
    )
    return Result({"bookings": list(filed.changes), "news": [*news, *problems] if is_news else []}, receipt, "mail")


def _local_time(ctx: Ctx, words: str, after: datetime) -> date:
    """On the clock of the place, whose zone is found later."""
    if len(readings := readings_of(words)) == 1:
        return readings[0]
    timing = parse_timing(words, after, ctx.zone)
    local = timing.start.astimezone(ctx.zone)
    return local.date() if timing.is_day else local.replace(tzinfo=None)


def _start_and_end(ctx: Ctx, when: str, until: str) -> tuple[date, date | None]:
    start = _local_time(ctx, when, ctx.now())
    midnight = datetime.combine(start, time(), ctx.zone)
    if _BARE_TIME.fullmatch(until.strip()) and (clock := clock_in(until)):
        return start, datetime.combine(start, clock)
    end = _local_time(ctx, until, midnight) if until.strip() else None
    if end and end.toordinal() < start.toordinal() - 1:
        raise BadInput(f"It would end ({until}) before it starts.", "Give its end with the day.")
    return start, end


def _stop(words: str, town: str = "") -> Location:
    name = as_field(words)
    return Location(name=name, code=name if re.fullmatch("[A-Z]{3}", name) else "", town=as_field(town))


@part.tool(
    effect=Effect.STORE,
    silences=True,
    title="Enter a {kind} booking",
    claims=CLAIMS,
    shows=("to", "until", "number"),
    undo=BOOKINGS,
)
async def add(
    ctx: Ctx,
    kind: Kind,
    place: Annotated[str, Field(description="Where it leaves from, or the name of the hotel or event.")],
    when: When,
    to: Annotated[str, Field(description="Where it goes, or the town of the hotel or event.")] = "",
    until: Annotated[str, Field(description="The arrival, or the day of checking out.")] = "",
    number: Annotated[str, Field(description="Of the flight or train.")] = "",
    reference: str = "",
) -> Result:
    """Enter a flight, train, hotel or ticket that the person has already booked. It books nothing."""
    if not place.strip():
        raise BadInput("The booking has no place.", "Name where it leaves from, or the hotel or event.")
    start, end = _start_and_end(ctx, when, until)
    is_journey = kind in JOURNEYS
    number = as_field(number) if is_journey else ""
    reservation = Reservation(
        kind=kind,
        reference=as_field(reference),
        number=flight_number("", number) if kind == "flight" else number,
        start=start,
        end=end,
        origin=_stop(place) if is_journey else replace(_stop(place, to), code=""),
        destination=_stop(to) if is_journey else Location(),
    )
    filed = await filing.file(ctx, [reservation], Source(ctx.outside))
    watch = await _watch_over(ctx, filed)
    news = [*await _follow(ctx, filed), *watch]
    (change,) = filed.changes.values()
    receipt = " ".join(news if change.verb else [f"Booking {change.after.id} has that already.", *news])
    return Result(as_row(change.after), receipt, "a booking" if change.before and change.before.source else "")


@part.tool(effect=Effect.STORE, silences=True, title="Correct the time of booking {id}", claims=CLAIMS, undo=BOOKINGS)
async def correct(ctx: Ctx, id: NumberOrWords, when: When, until: str = "") -> Result:
    """Note a booking's new time in Pulse and the calendar. It changes nothing with the airline or hotel."""
    old = await bookings.named(ctx, id)
    if _BARE_TIME.fullmatch(when.strip()):
        when = f"{old.start.date()} {when.strip()}"
    start, end = _start_and_end(ctx, when, until)

    def placed(when: date, like: datetime) -> datetime:
        stated = when if isinstance(when, datetime) else datetime.combine(when, like.time())
        return stated if stated.tzinfo else stated.replace(tzinfo=like.tzinfo)

    starts_at = placed(start, old.start)
    ends_at = placed(end, old.end) if end else old.ends_at and old.ends_at + (starts_at - old.start)
    if ends_at and ends_at <= starts_at:
        raise BadInput(f"It would end ({until}) before it starts.", "Give its end with the day.")
    timing = EXACT if isinstance(start, datetime) else old.timing
    has_end_time = isinstance(end, datetime) or old.has_end_time
    new = replace(old, starts_at=starts_at, ends_at=ends_at, timing=timing, has_end_time=has_end_time)
    await BOOKINGS.update(ctx, old.id, **columns_of(replace(new, stated_at=ctx.now())))
    filed = Filed()
    filed.note(old, new)
    receipt = " ".join(await _follow(ctx, filed)) or f"Booking {old.id} has that time already."
    return Result(as_row(new), receipt, "a booking" if old.source else "")


@part.tool(effect=Effect.STORE, silences=True, title="Remove booking {id} from Pulse", claims=CLAIMS, undo=BOOKINGS)
async def remove(ctx: Ctx, id: NumberOrWords) -> Result:
    """Take a booking out of Pulse and the calendar. It cancels nothing with the airline or hotel."""
    booking = await bookings.named(ctx, id)
    await BOOKINGS.delete(ctx, booking.id)
    removed = f"Removed booking {booking.id} from Pulse: {booking.in_words(ctx)}. Nothing was cancelled with anybody."
    receipt = " ".join([removed, *await events.align(ctx, [booking.id])])
    return Result(as_row(booking), receipt, "a booking" if booking.source else "")


@correct.inspect
@remove.inspect
async def _changing(ctx: Ctx, id: int | str) -> Intent:
    booking = await bookings.named(ctx, id)
    return Intent(destinations=(f"booking {booking.id}",), preview=booking.in_words(ctx))
