"""Numbers that are spelled out, in English or Chinese, as digits."""

from __future__ import annotations

import re


def numbered(words: str, first: int = 1, step: int = 1) -> dict[str, int]:
    """Counts through `words`. Spellings of one number are joined by '|'."""
    return {spelling: first + step * place for place, word in enumerate(words.split()) for spelling in word.split("|")}


_CARDINALS = numbered(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_ORDINALS = numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
) | {"thirtieth": 30}
_TENS = numbered("twenty thirty forty fifty sixty seventy eighty ninety", first=20, step=10)
_ONES = "|".join(word for word, number in _CARDINALS.items() if number < 10)
_CHINESE_DIGITS = numbered("零|〇 一 二|两 三 四 五 六 七 八 九", first=0)
_CHINESE_POWERS = {"十": 10, "百": 100}


def english_in_digits(text: str) -> str:
    """'twenty-five' is 25 and 'twenty-first' is 21th. 'second' stays where it may be a length of time."""
    text = re.sub(r"\btwenty[ -]second\b", "22nd", text)
    text = re.sub(rf"\b({'|'.join(_TENS)})(?:[ -]({_ONES}))?\b", _tens, text)
    text = re.sub(rf"\b(?:oh|o)[ -]({_ONES})\b", lambda found: f"0{_CARDINALS[found[1]]}", text)
    text = re.sub(rf"\b({'|'.join(_CARDINALS)})\b", lambda found: str(_CARDINALS[found[1]]), text)
    text = re.sub(r"(?<!\d )(?<!\ba )\bsecond\b(?= [a-z])|(?<=the )second\b", "2nd", text)
    ordinals = "|".join(word for word in _ORDINALS if word != "second")
    return re.sub(rf"\b(?:([23]0)[ -])?({ordinals})\b", _ordinal, text)


def _tens(found: re.Match[str]) -> str:
    return str(_TENS[found[1]] + _CARDINALS.get(found[2], 0))


def _ordinal(found: re.Match[str]) -> str:
    return f"{int(found[1] or 0) + _ORDINALS[found[2]]}th"


def chinese_in_digits(text: str) -> str:
    """二十五 is 25 and 二〇二七 is 2027. A run that is no number, such as 两三 ('two or three'), stays."""
    return re.sub(f"[{''.join(_CHINESE_DIGITS | _CHINESE_POWERS)}]+", lambda found: _chinese_number(found[0]), text)


def _chinese_number(run: str) -> str:
    digits = "".join(str(_CHINESE_DIGITS.get(each, each)) for each in run)
    if re.fullmatch(r"0?\d|\d{4}", digits):
        return digits
    found = re.fullmatch(r"(?:(\d)百0?)?(?:(\d?)(十))?(\d)?", digits)
    if not found or re.search(r"百\d$", digits):
        return run
    tens = int(found[2] or 1) if found[3] else 0
    return str(100 * int(found[1] or 0) + 10 * tens + int(found[4] or 0))
