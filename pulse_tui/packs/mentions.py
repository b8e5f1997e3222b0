"""What an @ in a message can be completed to: a record of a kind that can be mentioned, or a path."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pulse_tui.actions.gate import Gate
from pulse_tui.actions.registry import Skill
from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import DESK
from pulse_tui.core.text import one_line, visible
from pulse_tui.formats.words import folded
from pulse_tui.safety.paths import PathGuard

LONGEST_NAME = 80
_BEGUN = re.compile(r"""(?<![^\s(])@(?:"([^"\n]*)|((?:\\ |[^\s"])*))\Z""")


@dataclass(frozen=True)
class Begun:
    """An @ and what has been typed after it."""

    length: int
    typed: str


@dataclass(frozen=True)
class Offer:
    shown: str
    about: str
    inserted: str
    """It takes the place of all that was begun, the @ too."""


@dataclass(frozen=True)
class Mentionable:
    offer: Offer
    name: str
    other_words: str


def begun_in(before_cursor: str) -> Begun | None:
    found = _BEGUN.search(before_cursor)
    return Begun(len(found[0]), found[1] or (found[2] or "").replace("\\ ", " ")) if found else None


async def mentionable(skills: Iterable[Skill], gate: Gate) -> list[Mentionable]:
    """A name goes in with no @, so that it is never taken for a file."""
    found = []
    for skill in skills:
        for records in (each for each in skill.pack.records if each.mentioned):
            for row in await records.select(gate.reading_context(skill.pack, Caller(DESK))):
                summary = records.summary(row)
                name = visible(one_line(re.sub(r"(?<![^\s(])@+", "", summary.title), LONGEST_NAME))
                if name and not records.is_hidden(row):
                    offer = Offer(name, one_line(summary.text.partition("\n")[0], 60) or records.kind, f"{name} ")
                    found.append(Mentionable(offer, _searchable(name), _searchable(one_line(summary.text))))
    return sorted(found, key=lambda each: each.name)


def _searchable(text: str) -> str:
    """With a space before each word, so that a word's start can be looked for."""
    return " " + re.sub(r"[\s,-]+", " ", folded(text))


def records_for(typed: str, known: Sequence[Mentionable]) -> list[Offer]:
    """By the start of a word in the name, and then by one in its other text, such as a nickname."""
    start = _searchable(typed)
    if not start.isascii():  # some scripts put no spaces between words
        start = start.lstrip()
    by_name = [each.offer for each in known if start in each.name]
    return by_name + [each.offer for each in known if start not in each.name and start in each.other_words]


def paths_for(typed: str, guard: PathGuard, most: int) -> list[Offer]:
    """From the places in which an attachment is looked for, and without those that could not be attached."""
    folder, slash, start = typed.rpartition("/")
    offers: dict[str, Offer] = {}
    for base in (Path(), *guard.allowed):
        for entry in _entries(os.path.join(base, os.path.expanduser(folder + slash)), start):
            if len(offers) < most and not guard.refusal(Path(os.path.realpath(entry))):
                offer = _path_offer(folder + slash + entry.name, is_folder=os.path.isdir(entry))
                offers.setdefault(offer.shown, offer)
    return list(offers.values())


def _entries(folder: str, start: str) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        fitting = [each for each in entries if each.name.casefold().startswith(start.casefold())]
        for entry in sorted(fitting, key=lambda each: each.name.casefold()):
            can_be_typed = visible(entry.name) == entry.name and not re.search(r'["\n\t]', entry.name)
            if can_be_typed and (start or not entry.name.startswith(".")):
                yield entry


def _path_offer(path: str, *, is_folder: bool) -> Offer:
    """A folder is left open, so that completing goes on inside it."""
    if is_folder:
        return Offer(f"{path}/", "folder", "@" + path.replace(" ", "\\ ") + "/")
    return Offer(path, "file", f'@"{path}" ' if " " in path else f"@{path} ")
