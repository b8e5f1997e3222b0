"""The first filter, which costs nothing. What a posting does not say never counts against it."""

from __future__ import annotations

import re
import unicodedata

from .formats.pay import read_pay
from .profile import Profile
from .store import BOSS, Listing

_LEVELS = {
    "intern": r"\bintern(ship)?\b|实习",
    "junior": r"\b(junior|jr|graduate|entry.level)\b|初级|应届",
    "mid": r"\b(mid(?!.market)|intermediate)\b|中级",
    "senior": r"\b(senior|sr)\b|高级|资深",
    "lead": r"\b(lead(?! gen)|staff(?= .*(engineer|scientist|design))|principal|head of|director)\b|总监|负责人",
}
_VAGUE = re.compile(r"multiple|various|anywhere|worldwide|global|flexible|^(hybrid|on-?site|n/a|tbd)$|全国")


def _plain(text: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))


def mentions(text: str, phrase: str) -> bool:
    """As whole words, in a script that has them. A board called acme-labs is 'Acme Labs' in mail."""
    words = r"[\s-]*".join(map(re.escape, _plain(phrase).replace("-", " ").split()))
    return bool(words and re.search(rf"(?<![a-z0-9]){words}(?![a-z0-9])", _plain(text)))


def is_titled(listing: Listing, keywords: list[str]) -> bool:
    """The search that a board lacks. 'backend engineer' finds 'Back-End Engineering Lead'."""
    title = re.sub(r"[\s-]", "", _plain(listing.title))

    def holds(word: str) -> bool:
        return _plain(word) in title if len(word) > 3 else mentions(listing.title, word)

    return any(all(map(holds, keyword.replace("-", " ").split())) for keyword in keywords)


def objection(listing: Listing, profile: Profile) -> str:
    """Which hard limit it breaks, if any."""
    return _against_place(listing, profile) or _against_pay(listing, profile) or _against_level(listing, profile)


def _against_place(listing: Listing, profile: Profile) -> str:
    if profile.remote == "only" and listing.remote is False:
        return "It is not remote."
    elsewhere = _is_elsewhere(listing, profile.places)
    if not listing.remote:
        return f"It is in {listing.place}." if elsewhere else ""
    has_no_office = elsewhere or listing.place.casefold() in ("", "remote")
    return "It is remote." if profile.remote == "no" and has_no_office else ""


def _is_elsewhere(listing: Listing, places: tuple[str, ...]) -> bool:
    """'Berlin, Germany' is met by either name. The model, which knows what lies where, has the last word."""
    names = [name.strip().removesuffix("市") for place in places for name in place.split(",")]
    if not (listing.place and names) or any(_VAGUE.search(each.casefold()) for each in (listing.place, *names)):
        return False
    place = f"{listing.place} 中国 China" if listing.source == BOSS else listing.place
    return not any(mentions(place, name) for name in names)


def _against_pay(listing: Listing, profile: Profile) -> str:
    pay = read_pay(listing.pay)
    floor = read_pay(profile.salary)
    if pay and floor and pay.currency == floor.currency and pay.most_a_year < floor.most_a_year:
        return f"It pays {pay}, which is below {floor}."
    return ""


def _against_level(listing: Listing, profile: Profile) -> str:
    levels = {level for level, words in _LEVELS.items() if re.search(words, listing.title.casefold())}
    if levels and profile.levels and levels.isdisjoint(profile.levels):
        return f"Its level is {' or '.join(sorted(levels))}."
    return ""
