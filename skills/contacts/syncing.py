"""People as the vCards of a CardDAV server."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC

from pulse_tui.sdk import Arrival, BadInput, Collection, Component, ItemMapping, Sync, SyncCommands, changed_fields

from . import birthdays, store
from .formats import patching, vcard
from .merging import CARD_FIELDS, differ
from .settings import Ctx
from .store import PEOPLE, Person


class PersonMapping(ItemMapping[Person, Person]):
    """What somebody is to the person stays in Pulse."""

    component = "VCARD"
    collection_kind = "address book"

    def read(self, ctx: Ctx, text: str) -> Person | None:
        card = Component.parse(text)
        if "group" in (card.text("KIND").lower(), card.text("X-ADDRESSBOOKSERVER-KIND").lower()):
            return None
        book = vcard.read(text.replace("\r\n", "\n"), ctx.today())
        if not book.entries:
            raise BadInput(next(iter(book.problems), "it holds no card"))
        return replace(book.entries[0].person, outside=card.text(self.OUTSIDE) and "a synced card")

    async def twin(self, ctx: Ctx, item: Person) -> int | None:
        """Such as one from a file that the same address book was exported to."""
        unsynced = "NOT EXISTS (SELECT 1 FROM contacts_links WHERE row = contacts_people.id)"
        alike = await PEOPLE.select(ctx, f"(uid = ?1 AND ?1 != '' OR name = ?2) AND {unsynced}", item.uid, item.name)
        return next((each.id for each in alike if _is_one(each, item)), None)

    async def columns(self, ctx: Ctx, arrival: Arrival[Person, Person]) -> Mapping[str, object]:
        """What the server has not changed stays, with all that only Pulse knows of."""
        new = arrival.item
        old = arrival.row
        if old is None:
            person = new
        elif arrival.earlier is None:
            person = replace(store.completed(new, old), id=old.id, uid=new.uid, source=old.source)
            person = replace(person, fingerprints=old.fingerprints, outside=old.outside)
        else:
            person = replace(old, **changed_fields(arrival.earlier, new, CARD_FIELDS))
        if person == old:
            return {}
        person = replace(person, outside=person.outside or new.outside or arrival.collection.outside)
        return store.columns_of(person)

    def patched(self, ctx: Ctx, row: Person, text: str, collection: Collection) -> str:
        card = Component.parse(text) if text else patching.new_card()
        old = (self.read(ctx, text) if text else None) or Person()
        changed = set(changed_fields(old, row, CARD_FIELDS))
        is_confirmed = old.outside and not row.outside and not collection.read_only
        if not (changed or is_confirmed):
            return text
        patching.patch(card, row, changed)
        card.put_value(self.OUTSIDE, "TRUE" if row.outside and not collection.outside else "")
        card.put_value("REV", f"{ctx.now().astimezone(UTC):%Y%m%dT%H%M%SZ}")
        return str(card)

    def home(
        self, ctx: Ctx, row: Person, collections: Sequence[Collection], present: Collection | None, *, is_new: bool
    ) -> Collection | None:
        """People from a file stay in Pulse: the file is most often a copy of an address book."""
        return SYNC.default_among(collections, ctx.settings.default) if is_new and not row.source else present

    def described(self, ctx: Ctx, item: Person) -> dict[str, str]:
        return {
            "name": item.name,
            "nicknames": ", ".join(item.nicknames),
            "mail": ", ".join(item.emails),
            "phones": ", ".join(item.phones),
            "addresses": "; ".join(item.addresses),
            "organisation": item.organization,
            "birthday": birthdays.in_words(item.birthday),
            "notes": item.notes,
        }


def _is_one(known: Person, new: Person) -> bool:
    """Of two with the same UID or the same name."""
    has_same_uid = bool(known.uid) and known.uid == new.uid
    return has_same_uid or not set(known.ways_to_reach).isdisjoint(new.ways_to_reach) or not differ(known, new)


SYNC = Sync(PEOPLE, "contacts", PersonMapping())
COMMANDS = SyncCommands(SYNC)
