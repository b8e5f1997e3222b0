"""What is measured: each measure's names, its units, and how a day's samples make one figure."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from pulse_tui.sdk import BadInput, did_you_mean, folded


class Kind(Enum):
    TOTAL = "a day's samples add up"
    NIGHT = "the time that a night's samples cover"
    MEAN = "a day's samples are averaged"
    READING = "each is kept"


@dataclass(frozen=True, eq=False)
class Measure:
    name: str
    kind: Kind
    unit: str
    """The one that it is stored in."""
    names: str
    """A pattern for what people and files call it, in lower case and without accents."""
    factors: Mapping[str, float]
    """By which a value in each unit is multiplied."""
    least: float
    most: float
    """A value beyond these is a mistake of typing or of unit. They say nothing about health."""
    decimals: int = 0

    @property
    def label(self) -> str:
        return self.name[0].upper() + self.name[1:]

    def unit_named(self, written: str) -> str:
        unit = plain_unit(written)
        if unit not in self.factors:
            raise BadInput(f"'{written}' is not a unit of {self.name}.", did_you_mean(unit, filter(None, self.factors)))
        return unit

    def converted(self, value: float, unit: str) -> float:
        """To the measure's own unit, from one that `unit_named` gave."""
        own = (value - 32 if unit == "°f" else value) * self.factors[unit]
        if not self.least <= own <= self.most:
            written = f"{value:g} {unit}".strip()
            limits = f"{self.least:,g} to {self.most:,g} {self.unit}"
            message = f"{written} is outside what Pulse takes for {self.name}, which is {limits}."
            raise BadInput(message, "Check the number and its unit.")
        return own


_SPELLINGS = {
    "kg": "kgs kilo kilos kilogram kilograms 公斤 千克",
    "g": "gram grams",
    "lb": "lbs pound pounds 磅",
    "st": "stone stones",
    "jin": "斤",
    "h": "hr hrs hour hours std 小时 个小时",
    "min": "mins minute minutes 分钟",
    "s": "sec secs second seconds",
    "km": "kilometre kilometres kilometer kilometers 公里",
    "mi": "mile miles",
    "m": "metre metres meter meters 米",
    "kcal": "cal calorie calories 千卡",
    "bpm": "count/min /min 1/min beats/min 次/分",
    "count": "step steps 步",
    "°c": "c degc celsius ℃",
    "°f": "f degf fahrenheit ℉",
    "%": "percent",
    "ml/kg/min": "ml/min·kg ml/(kg·min) ml/(kg*min) ml/kg·min",
    "mmhg": "毫米汞柱",
}
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_BEATS = {"bpm": 1, "": 1}
_PERCENT = {"%": 1, "": 1}

SLEEP = Measure(
    "sleep",
    Kind.NIGHT,
    "h",
    r"(total |time )?(sleep|asleep|slept)( duration| time| analysis)?"
    r"|schlaf(dauer)?|sommeil|sueno|睡眠(时长|时间)?|睡了?",
    {"h": 1, "min": 1 / 60, "s": 1 / 3600},
    least=0,
    most=24,
)
RESTING_HEART_RATE = Measure(
    "resting heart rate",
    Kind.MEAN,
    "bpm",
    r"resting (heart ?rate|hr|pulse)|rhr|ruhepuls|静息心率",
    _BEATS,
    least=20,
    most=250,
)
STEPS = Measure(
    "steps",
    Kind.TOTAL,
    "steps",
    r"steps?( count)?|schritte|pasos|步数",
    {"count": 1, "": 1},
    least=0,
    most=200_000,
)
WEIGHT = Measure(
    "weight",
    Kind.READING,
    "kg",
    r"(body ?)?weight|body mass|weigh(ed|s)?|(korper)?gewicht|poids|peso|体重",
    {"kg": 1, "g": 0.001, "lb": 0.45359237, "st": 6.35029318, "jin": 0.5},
    least=10,
    most=400,
    decimals=1,
)
BLOOD_PRESSURE = Measure(
    "blood pressure",
    Kind.READING,
    "mmHg",
    r"blood pressure|bp|blutdruck|血压",
    {"mmhg": 1, "": 1, "kpa": 7.50062},
    least=20,
    most=300,
)
MOOD = Measure("mood", Kind.READING, "of 5", r"mood|stimmung|心情|情绪", {"": 1}, least=1, most=5, decimals=1)
HEART_RATE = Measure(
    "heart rate", Kind.MEAN, "bpm", r"heart ?rate|pulse?|herzfrequenz|心率|脉搏", _BEATS, least=20, most=260
)
VARIABILITY = Measure(
    "heart rate variability",
    Kind.MEAN,
    "ms",
    r"heart rate variability( sdnn)?|hrv|心率变异性",
    {"ms": 1, "": 1},
    least=0,
    most=1000,
)
DISTANCE = Measure(
    "distance",
    Kind.TOTAL,
    "km",
    r"(walking running )?distance( walking running)?|距离",
    {"km": 1, "m": 0.001, "mi": 1.609344, "yd": 0.0009144, "ft": 0.0003048},
    least=0,
    most=5000,
    decimals=1,
)
ENERGY = Measure(
    "active energy",
    Kind.TOTAL,
    "kcal",
    r"activ(e|ity) (energy|calories)( burned)?|活动能量",
    {"kcal": 1, "": 1, "kj": 1 / 4.184},
    least=0,
    most=50_000,
)
EXERCISE = Measure(
    "exercise",
    Kind.TOTAL,
    "min",
    r"(apple )?exercise time|锻炼时间",
    {"min": 1, "h": 60, "s": 1 / 60},
    least=0,
    most=1440,
)
VO2_MAX = Measure(
    "VO2 max", Kind.MEAN, "mL/kg/min", r"vo ?2 ?max|最大摄氧量", {"ml/kg/min": 1, "": 1}, least=5, most=100, decimals=1
)
BODY_FAT = Measure(
    "body fat", Kind.READING, "%", r"body ?fat( percentage)?|体脂率?", _PERCENT, least=1, most=80, decimals=1
)
BMI = Measure("BMI", Kind.MEAN, "", r"bmi|body mass index", {"count": 1, "": 1}, least=5, most=150, decimals=1)
OXYGEN = Measure(
    "blood oxygen", Kind.MEAN, "%", r"blood oxygen( saturation)?|oxygen saturation|spo ?2|血氧", _PERCENT, 40, 100
)
TEMPERATURE = Measure(
    "body temperature",
    Kind.READING,
    "°C",
    r"(body )?temperature|体温",
    {"°c": 1, "°f": 5 / 9},
    least=25,
    most=45,
    decimals=1,
)
GLUCOSE = Measure(
    "blood glucose",
    Kind.MEAN,
    "mmol/L",
    r"(blood )?glucose|blood sugar|blutzucker|血糖",
    {"mmol/l": 1, "mg/dl": 1 / 18.016},
    least=0.5,
    most=60,
    decimals=1,
)

MEASURES = {
    each.name: each
    for each in (
        *(SLEEP, RESTING_HEART_RATE, STEPS, WEIGHT, BLOOD_PRESSURE, MOOD, HEART_RATE, VARIABILITY, DISTANCE),
        *(ENERGY, EXERCISE, VO2_MAX, BODY_FAT, BMI, OXYGEN, TEMPERATURE, GLUCOSE),
    )
}
MOOD_WORDS = (
    "awful|terrible|horrible|miserable|dreadful|糟糕|很差|极差",
    "bad|low|sad|down|poor|anxious|stressed|unhappy|差|低落|难过|焦虑|不好",
    "okay|ok|meh|fine|neutral|so-so|alright|一般|还行|还好|还可以",
    "good|happy|well|calm|content|不错|开心|好",
    "great|rad|excellent|amazing|fantastic|wonderful|很好|非常好|很棒|特别好",
)
"""From 1 to 5."""


def plain_unit(written: str) -> str:
    """Apple Health writes a molar mass into a unit, as in mmol<180.16>/L."""
    unit = re.sub(r"<.*>|\s", "", written).lower()
    return _UNITS.get(unit, unit)


def plain_words(name: str) -> str:
    """'HKQuantityTypeIdentifierStepCount' and 'step_count' are both 'step count'."""
    name = re.sub(r"^HK\w+?TypeIdentifier", "", name)
    return " ".join(re.findall(r"[^\W_]+|%", folded(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name))))


def measure_called(name: str) -> Measure | None:
    words = plain_words(name)
    return next(
        (each for each in MEASURES.values() if words == folded(each.name) or re.fullmatch(each.names, words)), None
    )


def measure_in(words: str) -> Measure:
    """The one that a person or a model means, as by 'my weight'."""
    plain = plain_words(words)
    found = [(match, each) for each in MEASURES.values() if (match := re.search(whole_word(each.names), plain))]
    if measure := measure_called(words) or (found and max(found, key=lambda each: len(each[0][0]))[1]):
        return measure
    raise BadInput(f"Pulse keeps no measure called '{words}'.", did_you_mean(words, MEASURES))


def whole_word(pattern: str) -> str:
    """Unlike \\b, it also finds a word in Chinese, which has no spaces."""
    return rf"(?<![a-z])(?:{pattern})(?![a-z])"


def mood_called(word: str) -> int | None:
    return next((at for at, words in enumerate(MOOD_WORDS, 1) if re.fullmatch(words, word.strip().lower())), None)


def likely_unit(measure: Measure, value: float, weight_unit: str | None = None) -> str | None:
    """For a value that was written without one. None where two units are about as likely."""
    if measure is WEIGHT:
        return weight_unit or ("kg" if 35 <= value <= 90 else None)
    if measure is SLEEP:
        return "h" if value <= 24 else "min" if value <= 1440 else "s"
    if measure is TEMPERATURE:
        return "°c" if value < 60 else "°f"
    if measure is GLUCOSE:
        return "mmol/l" if value < 35 else "mg/dl"
    return "" if "" in measure.factors else None
