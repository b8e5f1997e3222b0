"""The first filter, which costs nothing. What a posting does not say never counts against it."""

from __future__ import annotations

import re
import unicodedata

from .pay import read_pay
from .postings import Listing
from .profile import Profile

_LEVELS = {
    "intern": r"\bintern(ship)?\b|实习",
    "junior": r"\b(junior|jr|graduate|entry.level)\b|初级|应届",
    "mid": r"\b(mid|intermediate)\b|中级",
    "senior": r"\b(senior|sr)\b|高级|资深",
    "lead": r"\b(lead(?! gen)|(?<!technical )staff|principal|head of|director)\b|总监|负责人",
}
_VAGUE = re.compile(r"multiple|various|anywhere|worldwide|global|flexible|^(hybrid|on-?site|n/a|tbd)$|全国")


def _plain(text: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))


def mentions(text: str, phrase: str) -> bool:
    """As whole words, in a script that has them."""
    return bool(phrase and re.search(rf"(?<![a-z0-9]){re.escape(_plain(phrase))}(?![a-z0-9])", _plain(text)))


def is_titled(listing: Listing, keywords: list[str]) -> bool:
    """The search that a board lacks. 'backend engineer' finds 'Back-End Engineering Lead'."""
    title = re.sub(r"[\s-]", "", _plain(listing.title))

    def holds(word: str) -> bool:
        return _plain(word) in title if len(word) > 3 else mentions(listing.title, word)

    return any(all(map(holds, keyword.replace("-", " ").split())) for keyword in keywords)


def objection(listing: Listing, profile: Profile) -> str:
    """Which hard limit it breaks, if any."""
    if profile.remote == "only" and listing.remote is False:
        return "It is not remote."
    placed = listing.place and not _VAGUE.search(listing.place.casefold())
    elsewhere = placed and profile.places and not any(mentions(listing.place, each) for each in profile.places)
    if profile.remote == "no" and listing.remote and (elsewhere or listing.place.casefold() in ("", "remote")):
        return "It is remote."
    if elsewhere and not listing.remote:
        return f"It is in {listing.place}."
    pay, floor = read_pay(listing.pay), read_pay(profile.salary)
    if pay and floor and pay.currency == floor.currency and pay.most_a_year < floor.most_a_year:
        return f"It pays {pay}, which is below {floor}."
    levels = {level for level, words in _LEVELS.items() if re.search(words, listing.title.casefold())}
    if levels and profile.levels and not levels & set(profile.levels):
        return f"Its level is {' or '.join(sorted(levels))}."
    return ""
