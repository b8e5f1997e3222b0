"""People as they are stored."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from pulse_tui.sdk import Records, Table, folded, words_in

from .settings import Ctx

_EMAIL = re.compile(r"[^\s@<>,;]+@[^\s@<>,;]+")
_TELLING_DIGITS = 9
"""A number's last digits are the same with and without its country code."""


@dataclass(frozen=True, kw_only=True)
class Person:
    id: int = 0
    name: str = ""
    nicknames: tuple[str, ...] = ()
    relation: str = ""
    emails: tuple[str, ...] = ()
    phones: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    organization: str = ""
    birthday: str = ""
    notes: str = ""
    outside: str = ""
    source: str = ""
    fingerprints: tuple[str, ...] = ()
    uid: str = ""

    @property
    def outside_source(self) -> str:
        """For `Result.outside`, where the notes are shown: those on an imported card may be anybody's words."""
        return self.outside or (self.source if self.notes else "")

    @property
    def ways_to_reach(self) -> list[str]:
        """Their addresses and numbers, each in a form that can be compared."""
        return [*map(str.lower, self.emails), *map(phone_key, self.phones)]

    @property
    def role(self) -> str:
        """What tells them from others of their name."""
        return f"your {self.relation}" if self.relation else self.organization


PEOPLE = Records(
    "contacts_people",
    Person,
    kind="person",
    title="name",
    searched=("relation", "nicknames", "emails", "phones", "organization", "addresses", "notes"),
    personal=(
        *("name", "nicknames", "relation", "emails", "phones", "addresses", "organization", "birthday", "notes"),
        *("outside", "source", "uid", "card"),
    ),
    blanked={"notes": "", "card": "", "source": ""},
    source="source",
    outside="outside_source",
    shown_by="show",
    if_missing="Call contacts_list, or run: pulse contacts list",
    found_with="pulse contacts list",
    mentioned=True,
)
DECLINED = Table("contacts_declined", personal=("email",))


async def everybody(ctx: Ctx) -> list[Person]:
    return sorted(await PEOPLE.select(ctx), key=lambda person: folded(person.name))


def columns_of(person: Person) -> dict[str, object]:
    return {name: value for name, value in vars(person).items() if name != "id"}


async def save(ctx: Ctx, person: Person, card: str = "") -> Person:
    """Without `card`, the vCard that is kept stays as it is."""
    columns = columns_of(person) | ({"card": card} if card else {})
    if not person.id:
        return replace(person, id=await PEOPLE.insert(ctx, **columns))
    await PEOPLE.update(ctx, person.id, **columns)
    return person


async def card_of(ctx: Ctx, person: Person) -> str:
    return str(await ctx.db.value("SELECT card FROM contacts_people WHERE id = ?", person.id))


def completed(person: Person, more: Person) -> Person:
    """With what `more` adds. Nothing is lost, and mail still goes where it went."""
    notes = [person.notes] if more.notes in person.notes else [person.notes, more.notes]
    return replace(
        person,
        name=more.name if person.name in (*person.emails, *person.phones) and more.name else person.name,
        nicknames=distinct([*person.nicknames, *more.nicknames]),
        relation=person.relation or more.relation,
        emails=distinct([*person.emails, *more.emails]),
        phones=distinct([*person.phones, *more.phones], key=phone_key),
        addresses=_fullest([*person.addresses, *more.addresses]),
        organization=person.organization or more.organization,
        birthday=more.birthday if more.birthday.endswith(person.birthday.lstrip("-")) else person.birthday,
        notes="\n".join(filter(None, notes)),
    )


def _fullest(addresses: list[str]) -> tuple[str, ...]:
    """Programs write one postal address with more or fewer of its parts."""
    words = {address: set(words_in(folded(address))) for address in distinct(addresses)}
    return tuple(address for address, own in words.items() if not any(own < other for other in words.values()))


def distinct(texts: Iterable[str], key: Callable[[str], str] = str.casefold) -> tuple[str, ...]:
    """Each on one line, once, and in their order."""
    kept: dict[str, str] = {}
    for text in texts:
        if line := " ".join(text.split()):
            kept.setdefault(key(line), line)
    return tuple(kept.values())


def phone_key(phone: str) -> str:
    return re.sub(r"\D", "", phone)[-_TELLING_DIGITS:] or phone


def is_email(text: str) -> bool:
    return bool(_EMAIL.fullmatch(text))


def outside_among(people: Iterable[Person]) -> str:
    return next((person.outside for person in people if person.outside), "")
