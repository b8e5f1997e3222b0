"""From a text in any language that Pulse knows to a Phrase."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from pulse_tui.core.errors import BadInput
from pulse_tui.timing.when import chinese, grammar, languages, other_languages
from pulse_tui.timing.when.phrase import EXAMPLES, Phrase

_LONGEST = 200
_HAN = re.compile("[\u4e00-\u9fff]")


def plain(text: str) -> str:
    """Lower case, with ordinary digits, spaces and apostrophes."""
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    return " ".join("".join(each for each in text if unicodedata.category(each) != "Cf").split())


def read_phrase(text: str, hint: str = EXAMPLES) -> Phrase:
    """In the first language that has a meaning for every word."""
    words = plain(text)
    if not 0 < len(words) <= _LONGEST:
        raise BadInput(f"Could not read '{text[:_LONGEST]}' as a time.", hint)
    strange = []
    for english, day_first in _translations(words):
        steps = grammar.scan(grammar.tidied(english))
        if isinstance(steps, str):
            strange.append(steps)
            continue
        return grammar.noted(steps, day_first)
    # A word is named only if it is the person's own, and no language got past it.
    word = max((each for each in strange if each in words), key=words.find, default=words)
    cause = "" if word == words else f": '{word}' is not understood there"
    raise BadInput(f"Could not read '{text}' as a time{cause}.", hint)


def has_only_time_words(text: str) -> bool:
    """In English or Chinese. Nearly any short word means something in one of the other languages."""
    english, _ = next(_translations(plain(text)))
    return not isinstance(grammar.scan(grammar.tidied(english)), str)


def _translations(words: str) -> Iterator[tuple[str, bool]]:
    """Each with whether that language writes the day before the month."""
    if _HAN.search(words):
        yield chinese.to_english(words), False
        yield chinese.to_english(languages.japanese_to_chinese(words)), False
        return
    yield words, False
    for english in languages.european_to_english(words):
        yield english, True
    for english in other_languages.to_english(words):
        yield english, False
