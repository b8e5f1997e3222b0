"""Whose birthday is coming: on Today, and in the review of the week."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, timedelta

from pulse_tui.sdk import CardLine, Pack

from . import birthdays
from .settings import Ctx
from .store import PEOPLE, Person

part = Pack()


@dataclass(frozen=True)
class Celebration:
    person: Person
    day: date

    @property
    def age(self) -> int | None:
        return birthdays.age_in(self.day.year, self.person.birthday)


async def coming(ctx: Ctx, days_ahead: int) -> list[Celebration]:
    """From today on, the soonest first."""
    today = ctx.today()
    days: dict[str, date] = {}
    for ahead in range(days_ahead + 1):
        day = today + timedelta(days=ahead)
        for month_and_day in birthdays.celebrated_on(day):
            days.setdefault(month_and_day, day)
    people = await PEOPLE.select(ctx, "substr(birthday, -5) IN (SELECT value FROM json_each(?))", list(days))
    celebrations = [Celebration(person, days[person.birthday[-5:]]) for person in people]
    return sorted(celebrations, key=lambda each: (each.day, each.person.name))


@part.card("Birthdays", order=35)
async def birthdays_soon(ctx: Ctx) -> list[CardLine]:
    return [_line(ctx, each) for each in await coming(ctx, ctx.settings.birthday_notice)]


@part.card("Birthdays in the week ahead", order=35, weekly=True)
async def birthdays_of_the_week(ctx: Ctx) -> list[CardLine]:
    return [_line(ctx, each) for each in await coming(ctx, 7)]


def _line(ctx: Ctx, celebration: Celebration) -> CardLine:
    person = celebration.person
    days_left = (celebration.day - ctx.today()).days
    when = f"{celebration.day:%a}" if days_left < 7 else f"{celebration.day.day} {celebration.day:%b}"
    notes = [f"your {person.relation}" if person.relation else "", f"turns {age}" if (age := celebration.age) else ""]
    return CardLine(
        person.name,
        PEOPLE.ref(person.id),
        bool(person.outside),
        when=when if days_left else "Today",
        note=", ".join(filter(None, notes)),
    )
