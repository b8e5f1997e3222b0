"""Finding the thing that a model names by its words, as in 'the parcel reminder'."""

from __future__ import annotations

import re
from collections.abc import Mapping

from pulse_tui.sdk.context import Key
from pulse_tui.search.keywords import terms_of

_HAN_PAIR = r"[\u3400-\u9fff]{2}"


def named(words: str, texts: Mapping[Key, str], generic: str = "") -> list[Key]:
    """Every telling word must be in the text: 'call Bob' never names 'call Anna'."""
    wanted = _words_of(words) - _words_of(generic)
    if not wanted:
        return []
    own_words = {key: _words_of(text) for key, text in texts.items()}
    exact = [key for key, own in own_words.items() if own == wanted]
    return exact or [key for key, own in own_words.items() if wanted <= own]


def _words_of(text: str) -> set[str]:
    """Chinese is compared by single characters, since a pair may span two words."""
    terms = terms_of(text.replace("_", " "), strict=True)
    return {term.removesuffix("s") for term in terms if not re.fullmatch(_HAN_PAIR, term)}
