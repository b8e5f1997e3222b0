"""Plain dates and times in further languages, by the vocabularies of the dateparser library.

Only its translation is used. Its own reading drops what it cannot place, and takes 'at 9' for a year.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

_LANGUAGES = "ru uk pl cs sk sv da nb fi tr el hu ro bg hr ca id vi th ko hi ar he fa"
_NEAR_DAYS = {"in 1 day": "tomorrow", "in 2 day": "day +2", "0 day ago": "today", "1 day ago": "yesterday"}


def to_english(text: str) -> Iterator[str]:
    from dateparser.conf import settings
    from dateparser.languages.loader import default_loader

    for language in default_loader.get_locales(languages=_LANGUAGES.split(), use_given_order=True):
        if not language.is_applicable(text, settings=settings):
            continue
        english = " ".join(language.translate(text, settings=settings).split())
        if not re.search(r"(?<![\d:])[12] ?[^\W\d]", text):
            for length, day in _NEAR_DAYS.items():
                english = re.sub(rf"\b{length}\b", day, english)
        # Many languages say 'nine hours' for nine o'clock, so a unit counts only in a plain 'in 2 hours'.
        has_unit = re.search(r"\d (?:second|minute|hour|day|week|month|year)", english)
        # The library drops an 'in' that no unit follows, which would turn 'in 20' into 20:00.
        if re.fullmatch(r"in \d+ [a-z]+", english) or not (has_unit or english.isdigit()):
            yield english
