"""Taking an address book in without doubling the people who are here already."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from . import store
from .formats import vcard
from .formats.entries import Entry
from .naming import may_be_one, words_of
from .settings import Ctx
from .store import Person

CARD_FIELDS = ("name", "nicknames", "emails", "phones", "addresses", "organization", "birthday", "notes")


@dataclass
class Merge:
    """Of one file. Two different entries in it stay two people, since their owner keeps them apart."""

    ctx: Ctx
    source: str
    added: int = 0
    updated: int = 0
    known: int = 0
    redirections: list[str] = field(default_factory=list)
    _unclaimed: dict[int, Person] = field(default_factory=dict)
    _by_key: dict[Hashable, list[int]] = field(default_factory=lambda: defaultdict(list))

    async def take(self, entries: list[Entry]) -> None:
        """Call it in a transaction."""
        by_fingerprint: dict[str, int] = {}
        for person in await store.everybody(self.ctx):
            self._unclaimed[person.id] = person
            by_fingerprint |= dict.fromkeys(person.fingerprints, person.id)
            keys: list[Hashable] = [("uid", person.uid), words_of(person.name), *person.ways_to_reach]
            for key in keys:
                self._by_key[key].append(person.id)
        distinct = {entry.fingerprint: entry for entry in entries}
        for fingerprint in distinct.keys() & by_fingerprint.keys():
            self._unclaimed.pop(by_fingerprint[fingerprint], None)
        for fingerprint, entry in distinct.items():
            if fingerprint not in by_fingerprint:
                await self._take_new(entry)
        self.known = len(entries) - self.added - self.updated

    async def _take_new(self, entry: Entry) -> None:
        ctx = self.ctx
        old = self._claim(entry.person)
        if old and await ctx.db.one("SELECT 1 FROM contacts_links WHERE row = ?", old.id):
            return  # a file is an older copy of what is synced
        person = entry.person if old is None else await self._merged(old, entry.person)
        if person != old:
            person = replace(person, source=self.source, outside=person.outside or ctx.outside)
            self.added += old is None
            self.updated += old is not None
        if old and person.emails and person.emails[:1] != old.emails[:1]:
            self.redirections.append(f"Mail to {person.name} now goes to {person.emails[0]}.")
        person = replace(person, fingerprints=(*person.fingerprints, entry.fingerprint))
        person = replace(person, uid=person.uid or entry.person.uid)
        await store.save(ctx, person, entry.card if person.uid == entry.person.uid else "")

    def _claim(self, person: Person) -> Person | None:
        """The same UID; or a like name and an address or number in common; or the same name and nothing against it."""
        fitting = self._unclaimed_with(("uid", person.uid)) if person.uid else []
        for key in person.ways_to_reach:
            fitting += [each for each in self._unclaimed_with(key) if may_be_one(each, person)]
        namesakes = self._unclaimed_with(words_of(person.name))
        if len(namesakes) == 1 and not differ(namesakes[0], person):
            fitting += namesakes
        return self._unclaimed.pop(fitting[0].id) if fitting else None

    def _unclaimed_with(self, key: Hashable) -> list[Person]:
        return [self._unclaimed[id] for id in self._by_key.get(key, ()) if id in self._unclaimed]

    async def _merged(self, old: Person, new: Person) -> Person:
        """A later version of a card replaces what the earlier one said, unless the person has changed that here."""
        merged = store.completed(old, new)
        if not (old.uid and old.uid == new.uid):
            return merged
        earlier = vcard.read(await store.card_of(self.ctx, old), self.ctx.today()).entries
        untouched = [name for name in CARD_FIELDS if earlier and vars(earlier[0].person)[name] == vars(old)[name]]
        return replace(merged, **{name: vars(new)[name] for name in untouched})


def differ(one: Person, other: Person) -> bool:
    """Of two with the same name and nothing else in common. A first name alone is too little to join them by."""
    if (one.emails and other.emails) or (one.phones and other.phones):
        return True
    if one.birthday and other.birthday and one.birthday[-5:] != other.birthday[-5:]:
        return True
    is_first_name = len(words_of(one.name)) == 1 and one.name.isascii()
    return is_first_name and bool(one.emails or one.phones) and bool(other.emails or other.phones)
