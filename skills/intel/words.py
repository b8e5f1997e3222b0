"""The telling words of a text, for comparing stories and for searching."""

from __future__ import annotations

import re
import unicodedata

# Kana, Han, Hangul and Thai have no spaces to split at, so pairs of characters stand in for words.
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f]{2,}")
# Regular expressions do not count the vowel signs of Indic scripts as part of a word.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0970-\u0df3])+(?:\.\d+)*[+#]*")
_COMMON = frozenset(
    re.findall(
        r"\w+",
        """a about after an and are as at be by can do for from has have how i in into is it its my new news now of on
        or our s show hn so than that the their this to was we what when why will with you your""",
    )
)


def spaced(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0][at : at + 2] for at in range(len(run[0]) - 1))} ", plain)


def in_order(text: str) -> list[str]:
    return [word for word in _WORD.findall(spaced(text)) if word not in _COMMON]


def words(text: str) -> frozenset[str]:
    """A plural counts as its singular."""
    return frozenset(word.removesuffix("s") if len(word) > 3 else word for word in in_order(text))
