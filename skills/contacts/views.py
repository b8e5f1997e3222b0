"""The pack's views in the Desk."""

from __future__ import annotations

from typing import Any

from pulse_tui.sdk import Pack, Page, ViewAction, ViewField

from . import birthdays, store
from .page import page_of
from .settings import Ctx
from .store import PEOPLE, Person
from .tools.editing import add, checked_emails, confirm, edit, remove
from .tools.importing import import_file
from .tools.reading import details_of, show
from .tools.suggesting import decline, not_yet_saved

MOST_SUGGESTED = 200
_DETAILS = ("email", "phone", "relation", "birthday", "nickname", "address", "organization", "notes")

part = Pack()


def _check_emails(ctx: Ctx, text: str) -> None:
    checked_emails(text)


def _check_birthday(ctx: Ctx, text: str) -> str:
    return birthdays.in_words(birthdays.parse(text, ctx.today()))


_FIELDS = {
    "email": ViewField("Email", "Mail goes to the first, if there are several", check=_check_emails),
    "relation": ViewField("They are your", "sister, boss, dentist"),
    "birthday": ViewField("Birthday", "14 March, or 14 March 1990", check=_check_birthday),
    "address": ViewField("Postal address"),
    "notes": ViewField("Notes", multiline=True),
}


async def _page(ctx: Ctx, row: dict[str, Any]) -> Page:
    person = await PEOPLE.get(ctx, row["id"])
    fields = {name.capitalize(): text for name, text in details_of(person).items() if name not in ("name", "notes")}
    if person.outside:
        fields["Warning"] = f"Saved after reading {person.outside}. If it is right, y confirms it."
    sections = (await page_of(ctx, person)).sections
    texts = {title.replace("_", " ").capitalize(): "\n".join(lines) for title, lines in sections.items()}
    return Page(person.name, fields, person.notes, texts)


@part.view(
    "People",
    empty="Nobody yet. a adds a person, and i imports a vCard or CSV file.",
    detail=show,
    page=_page,
    actions=[
        ViewAction(add, "a", asks=_DETAILS, on_row=False, fields=_FIELDS),
        ViewAction(edit, "e", asks=("name", *_DETAILS), fields=_FIELDS),
        ViewAction(remove, "x"),
        ViewAction(import_file, "i", "import", on_row=False),
        ViewAction(confirm, "y"),
    ],
)
async def people(ctx: Ctx) -> list[dict[str, object]]:
    return [_row(person) for person in await store.everybody(ctx)]


def _row(person: Person) -> dict[str, object]:
    return {
        "id": person.id,
        "name": person.name,
        "who": "not confirmed" if person.outside else person.relation or person.organization,
        "email": next(iter(person.emails), ""),
        "phone": next(iter(person.phones), ""),
        "_words": " ".join([*person.nicknames, *person.emails, *person.phones, person.organization, person.notes]),
        "_email": ", ".join(person.emails),
        "_phone": ", ".join(person.phones),
        "_relation": person.relation,
        "_birthday": birthdays.in_words(person.birthday),
        "_nickname": ", ".join(person.nicknames),
        "_address": "; ".join(person.addresses),
        "_organization": person.organization,
        "_notes": person.notes,
    }


@part.view(
    "Suggested",
    empty="Nobody to suggest. People whom you write to appear here, once a mailbox is set up.",
    actions=[
        ViewAction(
            add, "a", asks=("name", "relation"), takes={"email": "email"}, fields={"relation": _FIELDS["relation"]}
        ),
        ViewAction(decline, "x", "not a contact"),
    ],
)
async def suggested(ctx: Ctx) -> list[dict[str, object]]:
    return [
        {"id": each.address, "name": each.name, "email": each.address, "messages": each.messages, "last": each.last}
        for each in (await not_yet_saved(ctx))[:MOST_SUGGESTED]
    ]
