"""Whether a stored text mentions something. What this finds is erased, so "Tim" must not match "times"."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache

import ahocorasick

from pulse_tui.formats.words import MARKS
from pulse_tui.search.keywords import terms_of

Test = Callable[[str], bool]

# Digits, Latin, Greek and Cyrillic. In other scripts a word may touch its neighbours.
_LETTER = "[0-9a-z\u00df-\u052f]"
_INFLECTED = "[\u0370-\u052f]"
_ACCENTS = re.compile("[\u0300-\u036f]")
_JOINING = frozenset(
    ("a", "an", "the", "my", "our", "his", "her", "their", "of", "to", "in", "on", "at", "for", "with", "and", "about")
)
_WORD_START = re.compile(f"(?<!{_LETTER})|(?!{_LETTER})")
OPENING = 60
SHORTEST_OPENING = 12


def plain(text: str) -> str:
    """Without case or accents, as search sees it."""
    if not text.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", bare).replace("’", "'")
    return " ".join(text.casefold().split())


def _unescaped(stored: str) -> str:
    """Stored text may be JSON, and even JSON inside JSON."""
    stored = re.sub(r"\\+u([0-9a-fA-F]{4})", lambda found: chr(int(found[1], 16)), stored)
    return re.sub(r"\\+[nrt]", " ", stored).replace("\\", "")


def _readings(stored: str) -> list[str]:
    """A backslash starts an escape, or else it is only a backslash, as in a Windows path."""
    return [plain(stored), plain(_unescaped(stored))] if "\\" in stored else [plain(stored)]


def _endings(phrase: str) -> str:
    last_word = phrase.rpartition(" ")[2]
    if re.match(_INFLECTED, phrase[-1]):
        return f"{_INFLECTED}{{0,2}}"
    plural = "es" if phrase.endswith(("s", "x", "z", "ch", "sh")) else "s"
    past = "d" if phrase.endswith("e") else "ed"
    return f"(?:{plural}|{past}|ing)?" if len(last_word) > 4 else f"(?:{plural})?"


def _finder(wanted: Collection[str]) -> Callable[[str], Iterable[tuple[int, str]]]:
    """Gives each occurrence with the place of its last character, in one pass however many strings are wanted."""
    if not wanted:
        return lambda text: ()
    automaton = ahocorasick.Automaton()
    for each in wanted:
        automaton.add_word(each, each)
    automaton.make_automaton()
    find: Callable[[str], Iterable[tuple[int, str]]] = automaton.iter
    return find


@cache
def _word_end(endings: str) -> re.Pattern[str]:
    return re.compile(f"{endings}(?!{_LETTER})")


def _stands_whole(phrase: str, text: str, end: int) -> bool:
    if not _WORD_START.match(text, end - len(phrase)):
        return False
    return not re.match(_LETTER, phrase[-1]) or bool(_word_end(_endings(phrase)).match(text, end))


def phrase_of(text: str) -> str:
    return plain(text).strip(" .!?。")


def phrases_in(phrases: Iterable[str]) -> Callable[[str], Iterator[str]]:
    """Gives those that a text holds, as `phrase_of` spells them."""
    find = _finder({phrase_of(phrase) for phrase in phrases} - {""})

    def found(text: str) -> Iterator[str]:
        for reading in _readings(text):
            yield from (phrase for last, phrase in find(reading) if _stands_whole(phrase, reading, last + 1))

    return found


def has_any(phrases: Iterable[str]) -> Test:
    """As whole words, so that 'art' is not found in 'start'. An ending may follow."""
    found = phrases_in(phrases)
    return lambda text: any(found(text))


def contains_any(phrases: Iterable[str]) -> Test:
    """Also in the middle of a word."""
    find = _finder({phrase_of(phrase) for phrase in phrases} - {""})
    return lambda text: any(any(find(reading)) for reading in _readings(text))


def has_all(words: Iterable[str]) -> Test:
    wanted = {phrase_of(word) for word in words}
    found = phrases_in(wanted)
    return lambda text: bool(wanted) and wanted <= set(found(text))


def quotes_any(texts: Iterable[str]) -> Test:
    """By their first words, since a quotation may be cut. A very short text must be a whole JSON string."""
    starts = {reading[:OPENING] for text in texts for reading in _readings(text)}
    find = _finder({start if len(start) >= SHORTEST_OPENING else f'"{start}"' for start in starts if start})
    return lambda text: any(any(find(reading)) for reading in _readings(text))


def runs_of(text: str) -> set[str]:
    """What stands between its spaces."""
    return {run for reading in _readings(text) for run in reading.split()}


def words_within(run: str, lengths: Collection[int]) -> set[str]:
    """Every piece of one of these lengths that `has_any` could take for a word."""
    starts = [found.start() for found in _WORD_START.finditer(run)]
    return {run[at : at + length] for at in starts for length in lengths if at + length <= len(run)}


def topic_words(topic: str) -> list[str]:
    """The words that a text must hold to be on a topic; none if the topic is only common words.

    A common word still narrows one: 'Will Smith' is not every Smith, nor 'vitamin A' every vitamin.
    """
    written = re.findall(rf"\w[\w{MARKS}'@.+#-]*(?<=[\w{MARKS}+#])", topic.replace("’", "'"))
    words = [
        plain(word).removesuffix("'s")
        for at, word in enumerate(written)
        if word.lower() not in _JOINING or (at > 0 and word.isupper())
    ]
    return words if any(terms_of(word, strict=True) for word in words) else []
