"""A time that was quoted from a sentence, with the words of it that the quotation left out."""

from __future__ import annotations

import re
from datetime import datetime, tzinfo

from pulse_tui.core.errors import BadInput
from pulse_tui.core.when import Timing, parse_timing

MOST_LEFT_OUT = 5
"""Words or Chinese characters, on each side."""
_NOT_TAKEN = r"(?:and|or|to|sun|sat|wed|may|march)\b"
"""These join two times, or are more often ordinary words than days and months."""
_WORD = rf"[\u3400-\u9fff]|(?<![a-z0-9:'’])(?!{_NOT_TAKEN})[a-z0-9][a-z0-9:'’]*"
_WORD_BEFORE = re.compile(rf"(?:{_WORD}) ?\Z", re.IGNORECASE)
_WORD_AFTER = re.compile(rf" ?(?:{_WORD})", re.IGNORECASE)


def whole_time(quoted: str, sentence: str, now: datetime, zone: tzinfo) -> str:
    """'7pm' out of 'tomorrow at 7pm' is 'tomorrow at 7pm'. Only neighbouring words are added, and no punctuation."""
    places = list(re.finditer(rf"(?<![A-Za-z0-9]){re.escape(quoted)}(?![A-Za-z0-9])", sentence, re.IGNORECASE))
    if not quoted.strip() or len(places) != 1:
        return quoted
    starts, ends = [places[0].start()], [places[0].end()]
    for _ in range(MOST_LEFT_OUT):
        if before := _WORD_BEFORE.search(sentence, max(0, starts[-1] - 40), starts[-1]):
            starts.append(before.start())
        if after := _WORD_AFTER.match(sentence, ends[-1]):
            ends.append(after.end())
    # The shortest wording of each time that the neighbouring words can name, and of those the longest.
    wordings: dict[Timing, str] = {}
    for text in sorted((sentence[start:end] for start in starts for end in ends), key=len):
        try:
            wordings.setdefault(parse_timing(text, now, zone), text)
        except BadInput:
            continue
    return max(wordings.values(), key=len, default=quoted)
