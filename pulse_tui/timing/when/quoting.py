"""A time that was quoted from a sentence, with the words of it that the quotation left out."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime, time, tzinfo

from pulse_tui.core.errors import BadInput
from pulse_tui.timing.when import Timing, parse_timing
from pulse_tui.timing.when.reading import has_only_time_words

MOST_LEFT_OUT = 5
"""Words or Chinese characters, on each side."""
_NOT_TAKEN = r"(?:and|or|to|sun|sat|wed|may|march)\b"
"""These join two times, or are more often ordinary words than days and months."""
_WORD = rf"[\u3400-\u9fff]|(?<![a-z0-9:'’])(?!{_NOT_TAKEN})[a-z0-9][a-z0-9:'’]*"
_WORD_BEFORE = re.compile(rf"(?:{_WORD}) ?\Z", re.IGNORECASE)
_WORD_AFTER = re.compile(rf" ?(?:{_WORD})", re.IGNORECASE)
_EVERY = re.compile(r"\b(?:every|each)\b|每", re.IGNORECASE)
_FIGURES = re.compile(r"(?<![a-z0-9:])\d+(?::\d\d)?(?: ?[ap]m\b)?", re.IGNORECASE)


def whole_time(quoted: str, sentence: str, now: datetime, zone: tzinfo) -> str:
    """'7pm' out of 'tomorrow at 7pm' is 'tomorrow at 7pm'. Only neighbouring words are added, and no punctuation."""
    places = list(re.finditer(rf"(?<![A-Za-z0-9]){re.escape(quoted)}(?![A-Za-z0-9])", sentence, re.IGNORECASE))
    if not quoted.strip() or len(places) != 1:
        return quoted
    starts = [places[0].start()]
    ends = [places[0].end()]
    for _ in range(MOST_LEFT_OUT):
        if before := _WORD_BEFORE.search(sentence, max(0, starts[-1] - 40), starts[-1]):
            starts.append(before.start())
        if after := _WORD_AFTER.match(sentence, ends[-1]):
            ends.append(after.end())

    def timing(start: int, end: int) -> Timing | None:
        with suppress(BadInput):
            return parse_timing(sentence[start:end], now, zone) if has_only_time_words(sentence[start:end]) else None
        return None

    # The shortest wording of each time that the neighbouring words can name, and of those the longest.
    wordings: dict[Timing, str] = {}
    for start in starts:
        up_to_its_end = timing(start, ends[0])
        for end in ends:
            found = timing(start, end)
            # What follows may add a day, but not change the hour: 'at 8 night shift starts'.
            if found and up_to_its_end and _clock(found, zone) == _clock(up_to_its_end, zone):
                wordings[found] = min(wordings.get(found, sentence), sentence[start:end], key=len)
    is_changed = set(wordings) - {timing(starts[0], ends[0])}
    return max(wordings.values(), key=len) if is_changed else quoted


def repeat_as_said(reworded: str, sentence: str, now: datetime, zone: tzinfo) -> str:
    """'Every Monday at 7:30' for 'every weekday at 7:30' is put right, if the sentence has only that one repeat."""
    if len(_EVERY.findall(sentence)) != 1 or not _EVERY.match(reworded):
        return reworded
    try:
        its = parse_timing(reworded, now, zone)
    except BadInput:
        return reworded
    for figures in _FIGURES.findall(sentence):
        said = whole_time(figures, sentence, now, zone)
        with suppress(BadInput):
            theirs = parse_timing(said, now, zone)
            is_whole = _EVERY.search(said) and not its.until
            if is_whole and theirs.rule and _clock(theirs, zone) == _clock(its, zone):
                return said
    return reworded


def _clock(timing: Timing, zone: tzinfo) -> time:
    return timing.start.astimezone(zone).time()
