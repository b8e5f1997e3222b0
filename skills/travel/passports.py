"""When the person's passports expire. No number is kept, and no country's rule is claimed."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from dateutil.relativedelta import relativedelta

from pulse_tui.sdk import BadInput, Records, count, parse_when

from .formats.reservation import day_of, readings_of
from .places import country_name
from .planning.dates import month_in
from .settings import Ctx
from .trips import Trip

_REMEMBERED = re.compile(
    r"(?i)^(?:(?:my|the|their|his|her|(?:the )?user's) (?:\w+ )?|我的?|用户的?)?(?:passport|护照)\W*"
    r"(?:(?:is )?(?:expires?|expiry(?: date)?|runs out|valid (?:until|till))(?: is| on| in)?\W*(?P<after>[^;(]+?)\.?$"
    r"|(?:有效期[到至]|在|于)?(?P<within>\d[\d年月日号/.-]+))"
)


@dataclass(frozen=True)
class Passport:
    id: int
    holder: str
    country: str
    expires: date
    outside: str

    @property
    def title(self) -> str:
        whose = f"{self.holder}'s" if self.holder else "Your"
        return f"{whose} passport" + (f" ({country_name(self.country)})" if self.country else "")


PASSPORTS = Records(
    "travel_passports",
    Passport,
    kind="passport",
    title="title",
    searched=(),
    personal=("holder", "country", "expires", "outside"),
    outside="outside",
    shown_by="passports",
)


def expiry_in(ctx: Ctx, words: str) -> date:
    """A month alone is taken as its first day, which errs on the safe side."""
    if len(readings := readings_of(words)) == 1:
        return day_of(readings[0])
    return month_in(words, ctx.today()) or parse_when(words, ctx.now(), ctx.zone).astimezone(ctx.zone).date()


async def known(ctx: Ctx) -> list[Passport]:
    """Those that are saved or, if none is the person's own, also what they have had Pulse remember."""
    saved = await PASSPORTS.select(ctx, "true ORDER BY holder, id")
    if any(not each.holder for each in saved):
        return saved
    for fact in [*await ctx.memory.mentioning("passport"), *await ctx.memory.mentioning("护照")]:
        if found := _REMEMBERED.match(fact.text):
            with suppress(BadInput):
                return [Passport(0, "", "", expiry_in(ctx, found["after"] or found["within"]), ""), *saved]
    return saved


def official_page(ctx: Ctx, country: str) -> str:
    """For holders of that country's passport."""
    return ctx.settings.links.official_advice.get(country) or ctx.settings.links.entry_rules


async def warnings(ctx: Ctx, trip: Trip) -> list[str]:
    return [warning for passport in await known(ctx) if (warning := warning_about(ctx, passport, trip))]


def warning_about(ctx: Ctx, passport: Passport, trip: Trip) -> str:
    """Empty if it lasts long enough, or the trip crosses no border."""
    is_whole = bool(trip.journeys) and all(each.country and each.to_country for each in trip.journeys)
    is_at_home = len(trip.countries) == 1 and (is_whole or passport.country in trip.countries)
    may_be_abroad = bool(trip.countries) or any(each.kind == "flight" for each in trip.bookings)
    lasts = passport.expires >= trip.last_day + relativedelta(months=ctx.settings.passport_months)
    if is_at_home or lasts or not may_be_abroad:
        return ""
    day = f"{passport.expires.day} {passport.expires:%B %Y}"
    if passport.expires < trip.last_day:
        problem = f"{'expired' if passport.expires < ctx.today() else 'expires'} on {day}, before the trip is over."
    else:
        left = count((passport.expires - trip.last_day).days, "day")
        problem = f"expires on {day}, {left} after the trip, and some countries ask for more."
    return f"{passport.title} {problem} The rules: {official_page(ctx, passport.country)}"
