"""The readings in a sentence such as "72.4 kg this morning, blood pressure 120/80". No model is needed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from pulse_tui.sdk import BadInput

from .measures import (
    BLOOD_PRESSURE,
    MEASURES,
    MOOD,
    MOOD_WORDS,
    SLEEP,
    STEPS,
    WEIGHT,
    Measure,
    likely_unit,
    mood_called,
    plain_unit,
    whole_word,
)

EXAMPLES = "Write it like 'weight 72.4 kg', 'blood pressure 120/80', 'mood 4' or 'slept 7h 30'."
_NUMBER = r"(?<![\d.])\d+(?:[.,]\d+)*"
_BETWEEN = r"(?:[\s:=,]|\b(?:is|was|of|at|as|for|in|about|around|only|just|myself|it|and|reading)\b|[是为了有]|大概)*"
_UNIT = r"(?:[a-z°%/]+|公斤|千克|斤|磅|个?小时|分钟|步|公里|千卡|毫米汞柱|次/分)"
_NOT_UNITS = re.compile(r"and|with|after|before|on|in|at|this|today|but|so|when|again|then|from|or|for|it|i|out|the|/")
_SPELT = {
    word: number
    for words in (
        "one two three four five six seven eight nine ten eleven twelve",
        "一 两 三 四 五 六 七 八 九 十 十一 十二",
    )
    for number, word in enumerate(words.split(), 1)
}
_WEIGHT = rf"(?<!-)({_NUMBER}) ?(kgs?|kilos?|kilograms?|lbs?|pounds|st|stone|公斤|千克|斤|磅)(?![a-z])"
_CHANGE = r"\b(lost|gained|put on|lose|gain|up|down|lifted|benched|squatted)\b|[瘦胖减涨增]了"
_NEGATED = r"(?P<negated>(?:not|n't|不太|不是很|不怎么|不)\s*(?:feel(?:ing)? )?)?"
_DEGREE = r"(?:(?:a bit|a little|pretty|quite|rather|so|too|very|really|that|is|was|as|today)\s+"
_DEGREE += r"|[:=\s]|有点|有些|比较|挺|很|非常)*?"


@dataclass(frozen=True)
class Stated:
    measure: Measure
    value: float
    """In the measure's own unit."""
    unit: str = ""
    """The one that it was stated in."""
    lower: float | None = None


def plain_sentence(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().replace("’", "'").split())
    spelt = rf"(?<![a-z十])({'|'.join(_SPELT)})(?= (?:and a half )?hours?| out of|个?半?小时)"
    return re.sub(spelt, lambda found: str(_SPELT[found[1]]), plain)


def is_about_sleep(text: str) -> bool:
    return bool(re.search(whole_word(SLEEP.names), text))


def stated_in(text: str, unit_of_weight: Callable[[float], str | None]) -> list[Stated]:
    """`text` is plain, and without its day. If any reading in it is wrong, none is returned."""
    sentence = _Sentence(text, unit_of_weight)
    if re.search(r"\b(goal|target|want to|aim)\b|目标", text):
        raise BadInput("Only what has been measured is logged, and not a goal.", EXAMPLES)
    sentence.read()
    if not sentence.stated:
        raise BadInput("There is no reading in that.", EXAMPLES)
    return sentence.stated


class _Sentence:
    """Words that have been read are taken out, so that no number is read twice."""

    def __init__(self, text: str, unit_of_weight: Callable[[float], str | None]) -> None:
        self._text = text
        self._unit_of_weight = unit_of_weight
        self._has_change = bool(self._take(rf"(?:{_CHANGE}) ?(?:about |by |another )?{_WEIGHT}"))
        self.stated: list[Stated] = []

    def read(self) -> None:
        self._mood()
        self._pressures()
        self._two_units()
        for measure in sorted(MEASURES.values(), key=lambda each: -len(each.name)):  # "resting heart rate" first
            if measure not in (MOOD, BLOOD_PRESSURE):
                self._named(measure)
        self._by_unit()
        self._refuse_what_is_left()

    def _refuse_what_is_left(self) -> None:
        """Half a sentence must not be logged as if it were all of it."""
        if re.search(_WEIGHT, self._text):
            raise BadInput("That has more than one weight.", "Log each in a sentence of its own.")
        if re.search(whole_word(MOOD.names), self._text) and not any(each.measure is MOOD for each in self.stated):
            raise BadInput("The mood in that could not be read.", "Give it from 1 to 5, as in 'mood 4'.")
        for measure in MEASURES.values():
            is_read = any(each.measure is measure or measure.name in each.measure.name for each in self.stated)
            if not is_read and re.search(rf"{whole_word(measure.names)}{_BETWEEN}[-+]?\d", self._text):
                raise BadInput(f"The {measure.name} in that could not be read.", EXAMPLES)

    def _take(self, pattern: str) -> re.Match[str] | None:
        if found := re.search(pattern, self._text):
            self._cut(found.start(), found.end())
        return found

    def _cut(self, start: int, end: int) -> None:
        self._text = f"{self._text[:start]} ; {self._text[end:]}"

    def _state(self, measure: Measure, number: float, unit: str) -> None:
        self.stated.append(Stated(measure, measure.converted(number, unit), unit))

    def _mood(self) -> None:
        about = r"(?:mood|feel(?:ing)?|felt|心情|情绪|感觉)"
        if found := self._take(rf"{about}{_BETWEEN}(?:a )?({_NUMBER})(?: ?(?:/|out of|of) ?(\d+)|分)?"):
            scale = int(found[2] or 5)
            if not 0 < (number := _value(found[1])) <= scale or (scale == 5 and number < 1):
                raise BadInput(f"A mood of {found[1]} is not from 1 to {scale}.", "For another scale, write 7/10.")
            self._state(MOOD, max(1, number * 5 / scale), "")
            return
        words = whole_word("|".join(sorted("|".join(MOOD_WORDS).split("|"), key=len, reverse=True)))
        found = self._take(rf"(?P<early>(?:not|n't) )?{about}{_DEGREE}{_NEGATED}?{_DEGREE}(?P<word>{words})")
        found = found or self._take(rf"(?P<early>not )?(?:in an? )?{_NEGATED}?(?P<word>{words}) mood")
        if found and (mood := mood_called(found["word"])):
            if found["early"] or found["negated"]:
                mood = 2 if mood >= 3 else 3
            self._state(MOOD, mood, "")

    def _pressures(self) -> None:
        figure = rf"{_BETWEEN}(\d{{2,3}})"
        apart = rf"(?:systolic|sys|高压|收缩压){figure}\D{{0,12}}?(?:diastolic|dia|低压|舒张压){figure}"
        together = r"(?<![\d/.])(\d{2,3}) ?(?:/|over) ?(\d{2,3})(?![\d/])"
        while found := self._take(apart) or self._take(together):
            upper, lower = (BLOOD_PRESSURE.converted(int(each), "") for each in found.groups())
            if upper <= lower:
                raise BadInput(f"In {upper:g}/{lower:g}, the first figure must be the higher.")
            self.stated.append(Stated(BLOOD_PRESSURE, upper, lower=lower))

    def _two_units(self) -> None:
        if found := self._take(
            r"(?<![\d.])(\d\d?) ?st(?:ones?)?,? ?(?:and )?(\d\d?(?:\.\d)?)(?!\d) ?(?:lbs?|pounds?)?"
        ):
            self._state(WEIGHT, int(found[1]) + float(found[2]) / 14, "st")
        if not is_about_sleep(self._text):
            return
        hours = r"(?:hours?|hrs?|h|个?小时)"
        if found := self._take(rf"(?<![\d.])(\d\d?) ?(?:and a half {hours}|{hours} and a half|个半小时)"):
            self._state(SLEEP, int(found[1]) + 0.5, "h")
        elif found := self._take(
            rf"(?<![\d.])(\d\d?)(?::| ?{hours} ?(?:and )?)([0-5]?\d)(?![\d.,:]\d|\d) ?(?:m[a-z]*|分钟?)?"
        ):
            self._state(SLEEP, int(found[1]) + int(found[2]) / 60, "h")

    def _named(self, measure: Measure) -> None:
        name = whole_word(measure.names)
        after = rf"{name}{_BETWEEN}(?P<number>{_NUMBER})(?P<k>k\b)? ?(?P<unit>{_UNIT})?"
        before = rf"(?P<number>{_NUMBER})(?P<k>k\b)? ?(?P<unit>{_UNIT})?? ?(?:of )?{name}"
        for pattern in (before, after) if measure is STEPS else (after, before):
            if not (found := re.search(pattern, self._text)):
                continue
            written = found["unit"] or ""
            is_unit = plain_unit(written) in measure.factors
            if pattern == before and measure is not STEPS and not (written and is_unit):
                continue
            if written and not is_unit and (_NOT_UNITS.fullmatch(written) or _starts_a_name(written)):
                written = ""
            self._cut(found.start(), found.end() if written or pattern == before else found.end("number"))
            number = _value(found["number"], whole=measure is STEPS and not found["k"]) * (1000 if found["k"] else 1)
            self._state(measure, number, measure.unit_named(written) if written else self._unit_for(measure, number))
            return

    def _by_unit(self) -> None:
        if found := self._take(rf"({_NUMBER}) ?步"):
            self._state(STEPS, _value(found[1], whole=True), "")
        if any(each.measure is WEIGHT for each in self.stated):
            return
        if found := self._take(_WEIGHT):
            self._state(WEIGHT, _value(found[1]), WEIGHT.unit_named(found[2]))
        elif self._has_change and not self.stated:
            raise BadInput("That is not what you weigh now.", "Give the weight itself, as in 'weight 72.4 kg'.")

    def _unit_for(self, measure: Measure, number: float) -> str:
        unit = self._unit_of_weight(number) if measure is WEIGHT else likely_unit(measure, number)
        if unit is None:
            units = "kg or lb" if measure is WEIGHT else " or ".join(list(measure.factors)[:2])
            raise BadInput(f"A {measure.name} of {number:g} needs its unit.", f"Add {units}.")
        return unit


def _starts_a_name(word: str) -> bool:
    """As 'blood' does in 'pulse 64 blood sugar 5.4'."""
    return any(re.fullmatch(each.names, word) or each.name.lower().split()[0] == word for each in MEASURES.values())


def _value(digits: str, *, whole: bool = False) -> float:
    if re.fullmatch(r"\d{1,3}([.,]\d{3})+" if whole else r"\d{1,3}(,\d{3})+", digits):
        return float(re.sub(r"\D", "", digits))
    try:
        return float(digits.replace(",", "."))
    except ValueError as error:
        raise BadInput(f"'{digits}' is not a number.", EXAMPLES) from error
