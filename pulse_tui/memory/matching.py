"""Whether a stored text mentions something. What this finds is erased, so "Tim" must not match "times"."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable

from pulse_tui.memory.keywords import terms_of

Test = Callable[[str], bool]

# Digits, Latin, Greek and Cyrillic. In other scripts a word may touch its neighbours.
_LETTER = "[0-9a-z\u00df-\u052f]"
_INFLECTED = "[\u0370-\u052f]"
_ACCENTS = re.compile("[\u0300-\u036f]")
_JOINING = frozenset(
    ("a", "an", "the", "my", "our", "his", "her", "their", "of", "to", "in", "on", "at", "for", "with", "and", "about")
)
OPENING, SHORTEST_OPENING = 60, 12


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


def _as_whole_words(phrase: str) -> str:
    before = f"(?<!{_LETTER})" if re.match(_LETTER, phrase[0]) else ""
    after = f"{_endings(phrase)}(?!{_LETTER})" if re.match(_LETTER, phrase[-1]) else ""
    return before + re.escape(phrase) + after


def has_any(phrases: Iterable[str]) -> Test:
    """As whole words, so that 'art' is not found in 'start'. An ending may follow."""
    wanted = {plain(phrase).strip(" .!?。") for phrase in phrases} - {""}
    patterns = {phrase: re.compile(_as_whole_words(phrase)) for phrase in wanted}

    def test(text: str) -> bool:
        return any(
            phrase in reading and pattern.search(reading)
            for reading in _readings(text)
            for phrase, pattern in patterns.items()
        )

    return test


def has_all(words: Iterable[str]) -> Test:
    tests = [has_any([word]) for word in words]
    return lambda text: bool(tests) and all(test(text) for test in tests)


def quotes_any(texts: Iterable[str]) -> Test:
    """By their first words, since a quotation may be cut. A very short text must be a whole JSON string."""
    starts = {reading[:OPENING] for text in texts for reading in _readings(text)}
    openings = [start if len(start) >= SHORTEST_OPENING else f'"{start}"' for start in starts if start]
    return lambda text: any(opening in reading for reading in _readings(text) for opening in openings)


def topic_words(topic: str) -> list[str]:
    """The words that a text must hold to be on a topic; none if the topic is only common words.

    A common word still narrows one: 'Will Smith' is not every Smith, nor 'vitamin A' every vitamin.
    """
    written = re.findall(r"\w[\w'@.+#-]*(?<=[\w+#])", topic.replace("’", "'"))
    words = [
        plain(word).removesuffix("'s")
        for at, word in enumerate(written)
        if word.lower() not in _JOINING or (at > 0 and word.isupper())
    ]
    return words if any(terms_of(word, strict=True) for word in words) else []
