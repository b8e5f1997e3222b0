"""Words as search compares them, in scripts that have vowel signs, optional accents or joined prefixes."""

from __future__ import annotations

import re
import unicodedata
from itertools import product

MARKS = "".join(each for each in map(chr, range(0x0300, 0x1800)) if unicodedata.category(each).startswith("M"))
"""Accents and vowel signs, which regular expressions do not count as part of a word."""
_WORD = re.compile(rf"[^\W_](?:[^\W_]|[{MARKS}])*")

# Accents, and the Hebrew and Arabic vowel points that most writing leaves out.
_OPTIONAL = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670]")
# Each letter, with those that people type in its place.
_ALIKE = {"ا": "أإآ", "ي": "ىی", "ه": "ة", "ك": "ک"}
_ONE_OF_ALIKE = {ord(other): letter for letter, others in _ALIKE.items() for other in others}
_GREEK_ACCENTED = dict(zip("αεηιουω", "άέήίόύώ", strict=True))

_ARABIC = re.compile("[\u0620-\u06d3]")
_HEBREW = re.compile("[\u05d0-\u05ea]")
# 'And', then a preposition, then 'the'.
_ARABIC_PREFIXES = tuple(map("".join, product(("", "و", "ف"), ("", "ب", "ل", "ك", "ال", "بال", "كال", "لل"))))
_HEBREW_PREFIXES = tuple(map("".join, product(("", "ו"), ("", "ש", "כש"), ("", "ב", "ל", "כ", "מ", "ה", "מה"))))
_SHORTEST_STEM = 3
_MOST_SPELLINGS = 16


def words_in(text: str) -> list[str]:
    return _WORD.findall(text)


def folded(text: str) -> str:
    """Without case, accents and vowel points. The vowel signs of Indic scripts stay, since they tell words apart."""
    if text.isascii():
        return text.lower()
    bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_ONE_OF_ALIKE)


def spellings(word: str, *, whole: bool = True) -> list[str]:
    """How a text may have written `word`: with its Greek accent, another form of an Arabic letter, or a prefix.

    For an index that has not been folded. One that finds parts of words needs no prefixes, so `whole` is then false.
    """
    bare = folded(word)
    if re.search("[α-ω]", bare):
        bare = re.sub("σ$", "ς", bare)
        vowels = [at for at, letter in enumerate(bare) if letter in _GREEK_ACCENTED]
        forms = [bare, *(bare[:at] + _GREEK_ACCENTED[bare[at]] + bare[at + 1 :] for at in vowels)]
    elif _ARABIC.match(bare):
        forms = [form for stem in _stems(bare) for form in _arabic_forms(stem)]
    elif _HEBREW.match(bare):
        forms = _stems(bare)
    else:
        return [word]
    if whole:
        forms = [prefix + form for form in forms[:_MOST_SPELLINGS] for prefix in _prefixes_of(form)]
    return list(dict.fromkeys([word, *forms]))


def with_any_prefix(word: str) -> list[str]:
    """A folded word, and what else it may be in Arabic or Hebrew, where 'in the hospital' is one word."""
    return list(dict.fromkeys([word, *(prefix + stem for stem in _stems(word) for prefix in _prefixes_of(stem))]))


def _prefixes_of(word: str) -> tuple[str, ...]:
    if len(word) < _SHORTEST_STEM:
        return ("",)
    return _ARABIC_PREFIXES if _ARABIC.match(word) else _HEBREW_PREFIXES if _HEBREW.match(word) else ("",)


def _stems(word: str) -> list[str]:
    """The word, and what is left without each prefix that it may have.

    Many words merely begin with such a letter, so more must be left where the prefix does not end in 'the'.
    """
    stems = []
    for prefix in _prefixes_of(word):
        is_likely = prefix.endswith(("ال", "لل", "ה"))
        shortest = _SHORTEST_STEM if is_likely else _SHORTEST_STEM + 1
        if not prefix or (word.startswith(prefix) and len(word) - len(prefix) >= shortest):
            stems.append(word.removeprefix(prefix))
    return stems


def _arabic_forms(stem: str) -> list[str]:
    """The letters that vary do so at the start and the end of a word."""
    if len(stem) < 2:
        return [stem]
    firsts = stem[0] + (_ALIKE["ا"] if stem[0] == "ا" else "")
    lasts = stem[-1] + _ALIKE.get(stem[-1], "")[:1]
    return [first + stem[1:-1] + last for first in firsts for last in lasts]
