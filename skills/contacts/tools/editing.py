"""Adding, changing and removing people. Each of these can be undone."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, Claim, Effect, Intent, NumberOrWords, Pack, Result, one_line

from .. import birthdays, naming, store
from ..formats.entries import bare_email, tidied
from ..settings import Ctx
from ..store import PEOPLE, Person, distinct
from ..syncing import COMMANDS, SYNC
from .reading import as_row, details_of

LONGEST_NAME = 200
Relation = Annotated[str, Field(description="What they are to the person, such as sister.")]
Birthday = Annotated[str, Field(description="Such as 14 March, with the year if it is known.")]
_CLAIMS = (Claim.MEMORY, Claim.OTHER, Claim.FILE)
_NO_NAME = "The contact has no name.", "Give one, even if it is only a first name."
_LISTS = ("nicknames", "emails", "phones", "addresses")

part = Pack()


@part.tool(
    effect=Effect.STORE,
    silences=False,
    title="Add the contact {name}",
    claims=_CLAIMS,
    shows=("email", "phone", "relation", "birthday"),
    undo=PEOPLE,
)
async def add(
    ctx: Ctx,
    name: str,
    email: str = "",
    phone: str = "",
    relation: Relation = "",
    birthday: Birthday = "",
    nickname: str = "",
    address: str = "",
    organization: str = "",
    notes: str = "",
    another: Annotated[bool, Field(description="It is not the contact who already has this name.")] = False,
) -> Result:
    """Save somebody in the contacts, or a new detail about them. Give only the details that the person gave."""
    new = _written(ctx, name, email, phone, relation, birthday, nickname, address, organization, notes)
    if not new.name:
        raise BadInput(*_NO_NAME)
    old = None if another else await _here_already(ctx, name, email, phone)
    if old is None:
        await COMMANDS.prepare(ctx)
        saved = await store.save(ctx, replace(new, outside=ctx.outside))
        return await _delivered(ctx, saved, f"Added contact {saved.id}: {_in_words(saved)}.")
    person = store.completed(old, new)
    person = replace(person, relation=new.relation or old.relation, birthday=new.birthday or old.birthday)
    return await _changed(ctx, old, person)


@add.inspect
async def _adding(ctx: Ctx, name: str, email: str, phone: str, another: bool) -> Intent:
    old = None if another else await _here_already(ctx, name, email, phone)
    return await _changing(ctx, old.id) if old else Intent()


async def _here_already(ctx: Ctx, name: str, email: str, phone: str) -> Person | None:
    """'Anna', with a new address, may be a new Anna. With only a birthday, she is the one who is known."""
    fitting = naming.meant_by(name, await store.everybody(ctx))
    if email.strip() or phone.strip():
        with_address = naming.meant_by(email, fitting) if "@" in email else []
        fitting = with_address or [each for each in fitting if naming.words_of(each.name) == naming.words_of(name)]
    if fitting[1:]:
        raise naming.which_of(name, fitting)
    return fitting[0] if fitting else None


@part.tool(
    effect=Effect.STORE,
    silences=True,
    title="Change contact {id}",
    claims=_CLAIMS,
    shown_as={"id": "who"},
    shows=("email", "phone", "relation", "birthday", "nickname", "address", "notes", "drop"),
    undo=PEOPLE,
)
async def edit(
    ctx: Ctx,
    id: NumberOrWords,
    name: str | None = None,
    email: Annotated[str | None, Field(description="Mail goes to the first.")] = None,
    phone: str | None = None,
    relation: Annotated[str | None, Field(description="What they are to the person, such as sister.")] = None,
    birthday: Annotated[str | None, Field(description="Such as 14 March.")] = None,
    nickname: str | None = None,
    address: Annotated[str | None, Field(description="Where they live.")] = None,
    organization: str | None = None,
    notes: str | None = None,
    drop: Annotated[str, Field(description="An old address, number or nickname to take off.")] = "",
) -> Result:
    """Change a saved contact. Give only what is new; the rest stays."""
    old = await naming.named(ctx, id)
    given = {
        "name": name,
        "emails": email,
        "phones": phone,
        "relation": relation,
        "birthday": birthday,
        "nicknames": nickname,
        "addresses": address,
        "organization": organization,
        "notes": notes,
    }
    new = _written(ctx, *(text or "" for text in given.values()))
    if ctx.by_model:  # it sends empty text for what it means to leave, and has not seen what it would replace
        changes = {field: vars(new)[field] for field, text in given.items() if text and text.strip()}
        changes |= {field: distinct([*vars(new)[field], *vars(old)[field]]) for field in _LISTS}
        changes["notes"] = store.completed(old, new).notes
    else:
        changes = {field: vars(new)[field] for field, text in given.items() if text is not None}
    person = replace(old, **changes)
    if not person.name:
        raise BadInput(*_NO_NAME)
    return await _changed(ctx, old, _without(person, drop) if drop.strip() else person)


@part.tool(
    effect=Effect.STORE, silences=True, title="Remove contact {id}", claims=_CLAIMS, shown_as={"id": "who"}, undo=PEOPLE
)
async def remove(ctx: Ctx, id: NumberOrWords) -> Result:
    """Delete somebody from the contacts. Their mail, events and tasks stay."""
    person = await naming.named(ctx, id)
    await PEOPLE.delete(ctx, person.id)
    return await _delivered(ctx, person, f"Removed contact {person.id}: {person.name}.", person.outside)


@edit.inspect
@remove.inspect
async def _changing(ctx: Ctx, id: int | str) -> Intent:
    """Words may name somebody else by the time that the person approves. The destination then differs."""
    person = await naming.named(ctx, id)
    return Intent(destinations=(f"contact {person.id}",), preview=f"Now: {_in_words(person)}", silences=True)


@part.tool(effect=Effect.STORE, silences=False, title="Confirm contact {id}", claims=_CLAIMS, undo=PEOPLE)
async def confirm(ctx: Ctx, id: NumberOrWords) -> Result:
    """Have the person vouch for a contact that was saved after outside content, so that mail to it stops warning."""
    person = await store.save(ctx, replace(await naming.named(ctx, id), outside=""))
    return await _delivered(ctx, person, f"Confirmed contact {person.id}: {_in_words(person)}.")


@confirm.inspect
async def _vouching(ctx: Ctx, id: int | str) -> Intent:
    person = await naming.named(ctx, id)
    fields = tuple((name.capitalize(), text) for name, text in details_of(person).items())
    return Intent(
        title=f"Confirm the contact {person.name}",
        destinations=(f"contact {person.id}",),
        fields=fields,
        fingerprint=str(fields),
        must_ask="" if ctx.typed or not person.outside else "only you can say that these details are right",
    )


def _written(
    ctx: Ctx,
    name: str,
    email: str,
    phone: str,
    relation: str,
    birthday: str,
    nickname: str,
    address: str,
    organization: str,
    notes: str,
) -> Person:
    """Several addresses, numbers or nicknames are separated by commas, and postal addresses by semicolons."""
    if len(name) > LONGEST_NAME:
        raise BadInput(f"The name has {len(name):,} characters, and the limit is {LONGEST_NAME}.", "Shorten it.")
    person = Person(
        name=name,
        nicknames=_several(nickname),
        relation=one_line(naming.without_possessive(relation), LONGEST_NAME),
        emails=checked_emails(email),
        phones=_several(phone),
        addresses=tuple(address.split(";")),
        organization=organization,
        birthday=birthdays.parse(birthday, ctx.today()),
        notes=notes,
    )
    return tidied(person) if name.strip() else replace(tidied(person), name="")


def checked_emails(text: str) -> tuple[str, ...]:
    emails = tuple(map(bare_email, _several(text)))
    if wrong := next((each for each in emails if not store.is_email(each)), None):
        raise BadInput(f"'{one_line(wrong, 80)}' is not a mail address.", "Separate several with commas.")
    return emails


def _several(text: str) -> tuple[str, ...]:
    return distinct(re.split("[,;，；、]", text))


def _without(person: Person, unwanted: str) -> Person:
    unwanted = unwanted.strip().casefold()

    def kept(texts: tuple[str, ...], key: Callable[[str], str] = str.casefold) -> tuple[str, ...]:
        return tuple(each for each in texts if key(each) != key(unwanted))

    changed = replace(
        person,
        nicknames=kept(person.nicknames),
        emails=kept(person.emails),
        phones=kept(person.phones, store.phone_key),
        addresses=kept(person.addresses),
    )
    if changed == person:
        message = f"Contact {person.id} has no address, number or nickname '{one_line(unwanted, 80)}'."
        raise BadInput(
            message,
            "Write it as contacts_show gives it.",
            for_person=f"Write it as this gives it: pulse contacts show {person.id}",
        )
    return changed


async def _changed(ctx: Ctx, old: Person, person: Person) -> Result:
    if person == old:
        return Result(as_row(old), f"Contact {old.id} has that already: {_in_words(old)}.", old.outside)
    await store.save(ctx, replace(person, outside=old.outside or ctx.outside))
    return await _delivered(ctx, person, f"Changed contact {person.id}: {_in_words(person)}.", old.outside)


async def _delivered(ctx: Ctx, person: Person, receipt: str, outside: str = "") -> Result:
    return Result(as_row(person), f"{receipt} {await SYNC.deliver(ctx, person.id)}".strip(), outside)


def _in_words(person: Person) -> str:
    emails = ", ".join(person.emails)
    parts = [
        person.name,
        person.role,
        f"{emails} (mail goes to the first)" if person.emails[1:] else emails,
        *person.phones,
        f"birthday {birthdays.in_words(person.birthday)}" if person.birthday else "",
    ]
    return ", ".join(filter(None, parts))
