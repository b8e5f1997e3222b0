"""Whom words such as 'Anna' or 'my sister' mean. It never guesses: words that fit two people fit both."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pulse_tui.sdk import BadInput, Contact, NotFound, Pack, folded, one_line, words_in

from . import store
from .settings import Ctx
from .store import PEOPLE, Person

MOST_LISTED = 8
_POSSESSIVE = re.compile(r"^(?:(?:my|our|your|the) +|我的?(?=.))", re.IGNORECASE)
_HAN = re.compile(r"[\u3400-\u9fff]{2,}")
_SAME_RELATION = (
    ("mother", "mum", "mom", "mummy", "mommy", "mama", "妈妈", "妈", "母亲", "老妈"),
    ("father", "dad", "daddy", "papa", "爸爸", "爸", "父亲", "老爸"),
    ("grandmother", "grandma", "granny", "gran"),
    ("grandfather", "grandpa", "grandad", "granddad"),
    ("sister", "sis"),
    ("wife", "老婆", "妻子", "太太"),
    ("husband", "老公", "丈夫"),
    ("boss", "manager", "老板"),
    ("neighbour", "neighbor", "邻居"),
    ("colleague", "coworker", "同事"),
    ("姐姐", "姐"),
    ("哥哥", "哥"),
    ("妹妹", "妹"),
    ("弟弟", "弟"),
)
_RELATION_OF = {word: words[0] for words in _SAME_RELATION for word in words}

part = Pack()


def without_possessive(words: str) -> str:
    return _POSSESSIVE.sub("", " ".join(words.split()))


def words_of(text: str) -> frozenset[str]:
    return frozenset(words_in(folded(text)))


def meant_by(words: str, people: Sequence[Person]) -> list[Person]:
    """A whole name of several words means that person, even if it is part of a longer name."""
    words = words.strip().removeprefix("@")  # as in "call @Anna"
    if "@" in words:
        return [person for person in people if words.lower() in map(str.lower, person.emails)]
    written = words_of(words)
    if len(written) > 1 and (exact := [person for person in people if words_of(person.name) == written]):
        return exact
    wanted = words_of(without_possessive(words))
    return [person for person in people if wanted and _fits(wanted, person)]


def may_be_one(one: Person, other: Person) -> bool:
    """Of two who share an address or a number, as a couple may. One name must be part of the other, or be missing."""
    shorter, longer = sorted((words_of(one.name), words_of(other.name)), key=len)
    return shorter <= longer or any(each.name in (*each.emails, *each.phones) for each in (one, other))


def _fits(wanted: frozenset[str], person: Person) -> bool:
    """Every word must be theirs. A relation counts only whole, so 'sister' is not the sister-in-law."""
    left = {_RELATION_OF.get(word, word) for word in wanted if not _is_part_of_name(word, person)}
    for label in (*person.relation.split(","), *person.nicknames):
        own = {_RELATION_OF.get(word, word) for word in words_of(label)}
        if own <= left | wanted:
            left -= own
    employer = words_of(person.organization) | {"at", "from"}
    return not left or (len(left) < len(wanted) and bool(person.organization) and left <= employer)


def _is_part_of_name(word: str, person: Person) -> bool:
    """A Chinese name has no spaces, or has its parts in either order."""
    if not _HAN.fullmatch(word):
        return word in words_of(person.name)
    parts = person.name.split()
    return word in "".join(parts) or word == "".join(reversed(parts))


async def named(ctx: Ctx, name: int | str) -> Person:
    """By their number, or by words that fit only them."""
    if isinstance(name, int):
        return await PEOPLE.get(ctx, name)
    fitting = meant_by(name, await store.everybody(ctx))
    if not fitting:
        raise NotFound(
            f"There is no contact '{one_line(name, 80)}'.",
            "To save a new one, call contacts_add.",
            for_person="Save a new one with: pulse contacts add",
        )
    if fitting[1:]:
        raise which_of(name, fitting)
    return fitting[0]


def which_of(name: str, people: Sequence[Person]) -> BadInput:
    """An error carries no mark, so it quotes nothing that was written after outside content."""
    choices = [
        f"contact {person.id}" if person.outside else f"{person.name} (contact {person.id})"
        for person in people[:MOST_LISTED]
    ]
    return BadInput(f"'{one_line(name, 80)}' may be {' or '.join(choices)}.", "Which one is meant?")


@part.lookup
async def find(ctx: Ctx, words: str) -> list[Contact]:
    return [
        Contact(ref=PEOPLE.ref(each.id), name=each.name, role=each.role, emails=each.emails, outside=each.outside)
        for each in meant_by(words, await _candidates(ctx, words))
    ]


async def _candidates(ctx: Ctx, words: str) -> list[Person]:
    if store.is_email(words) and words.isascii():
        return await PEOPLE.select(ctx, "instr(lower(emails), lower(?))", words)
    return await store.everybody(ctx)
