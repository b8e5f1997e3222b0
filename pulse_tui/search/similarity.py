"""How like a request is to groups of example texts, by the words that they share. It needs no model."""

from __future__ import annotations

import functools
import math
import operator
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

from Stemmer import Stemmer

from pulse_tui.search.keywords import STOP_WORDS

LONGEST_COMPARED = 2000
OWN_SHARE = 0.4
"""A group's words are taken to be this much its own, and for the rest like everybody's."""
PAIR_WEIGHT = 0.7
STOP_WORD_WEIGHT = 0.5
PRIOR_WEIGHT = 1.3
LEAST_SIZE = 8
"""A group of fewer texts, such as a description, is taken to be as common as one of this many."""

_STEMMER = Stemmer("english")
_HAN = "\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_HAN}]|[^\W_{_HAN}]+|\n")
_SHAPES = {
    "anaddress": re.compile(r"(?<![a-z0-9.+_-])[a-z0-9.+_-]+@[a-z0-9-]+\.[a-z0-9.-]+"),
    "alink": re.compile(
        r"(?:https?://|www\.)[!-~]+|(?<![a-z0-9-])[a-z0-9-]+\.(?:com|org|net|io|cn|dev)(?![a-z])[!-~]*"
    ),
    r"afile \1": re.compile(r"(?<![a-z0-9_~/-])[a-z0-9_~/-]+\.([a-z][a-z0-9]{1,3})(?![a-z0-9])"),
    "afolder": re.compile(r"(?<![a-z0-9])[~.]?/[a-z][!-~]*"),
    "atime": re.compile(r"\d{1,2}(?::\d\d)? ?[ap]m\b|\d{1,2}:\d\d|[\d一二两三四五六七八九十]+点半?"),
    "aday": re.compile(r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|(?:周|星期|礼拜)[一二三四五六日天]"),
    "mail": re.compile(r"\be-?mail(?:s|ed)?\b"),
    "anumber": re.compile(r"\d+"),
}
"""What is told by its form, and the word that stands for it."""
_NEVER_WITHOUT = {"anaddress": "@", "alink": ".", r"afile \1": ".", "afolder": "/", "mail": "mail"}
"""Most texts lack these, and every example is read at each start."""
_WEIGHTS = {
    **dict.fromkeys(_STEMMER.stemWords(filter(str.isascii, STOP_WORDS)), STOP_WORD_WEIGHT),
    **dict.fromkeys(_STEMMER.stemWords(["anaddress", "alink", "afile"]), 2.0),
}


class Features:
    """A text's stems, Chinese characters, and each pair of neighbours. A line's start counts as a neighbour.

    An inflected word counts as it is written too: 'reminders' asks for something else than 'remind'.
    """

    def __init__(self, text: str) -> None:
        text = unicodedata.normalize("NFKC", text).lower()
        for word, shape in _SHAPES.items():
            if _NEVER_WITHOUT.get(word, "") in text:
                text = shape.sub(f" {word} ", text)
        words = _TOKEN.findall(f"\n{text}")
        self._stems = _STEMMER.stemWords(words)
        changed = compress(words, map(operator.ne, words, self._stems))
        self._singles = Counter([*self._stems, *(f"={word}" for word in changed if word not in _SHAPES)])
        self.total = self._singles.total() - self._singles["\n"] + len(words) - 1

    def __iter__(self) -> Iterator[str]:
        yield from (single for single in self._singles if single != "\n")
        yield from self._pairs

    def count(self, feature: str) -> int:
        if " " not in feature:
            return self._singles.get(feature, 0)
        first, second = feature.split(" ")
        return self._pairs[feature] if first in self._singles and second in self._singles else 0

    @functools.cached_property
    def _pairs(self) -> Counter[str]:
        """Most groups share no pair with a request, and never need these."""
        return Counter(map(" ".join, pairwise(self._stems)))


@functools.lru_cache(maxsize=1024)
def _features_of(group: tuple[str, ...]) -> Features:
    return Features("\n".join(group))


class Similarity:
    """Naive Bayes, with each group's counts smoothed by those of all groups."""

    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        self._groups = [_features_of(tuple(group)) for group in groups]
        sizes = [max(len(group), LEAST_SIZE) for group in groups]
        self._priors = [PRIOR_WEIGHT * math.log(size / max(sizes)) for size in sizes]
        self._recent_scores = functools.lru_cache(maxsize=32)(self._scores)  # a run asks about its message many times

    def scores(self, request: str) -> list[float]:
        """For each group, the logarithm of how much likelier it is than a group that shares no word with it."""
        return list(self._recent_scores(request[:LONGEST_COMPARED]))

    def _scores(self, request: str) -> list[float]:
        scores = list(self._priors)
        everything = sum(group.total for group in self._groups)
        for feature in Features(" ".join(request.split())):
            having = {index: times for index, group in enumerate(self._groups) if (times := group.count(feature))}
            usual = sum(having.values()) / everything
            weight = PAIR_WEIGHT if " " in feature else _WEIGHTS.get(feature, 1)
            for index, times in having.items():
                own = times / self._groups[index].total
                scores[index] += weight * math.log1p(OWN_SHARE * own / ((1 - OWN_SHARE) * usual))
        return scores
