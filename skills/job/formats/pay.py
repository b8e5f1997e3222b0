"""Salaries. One that cannot be read whole is unknown, and never zero."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from pulse_tui.sdk import BadInput, one_line

LONGEST_SALARY = 80
_PER_YEAR = {"hour": 2088, "day": 261, "week": 52, "month": 12, "year": 1}
_PERIODS = {
    "hour": r"\b(hour(ly)?|hr?)\b|小?时薪?",
    "day": r"\b(day|daily)\b|[天日]薪?",
    "week": r"\bweek(ly)?\b|周薪?",
    "month": r"\b(month(ly)?|mo)\b|月薪?",
    "year": r"\b(year(ly)?|annual(ly)?|annum|yr|p\.?a)\b|年薪?",
}
_SEVERAL_PERIODS = re.compile(r"semi|\bbi-?[wm]|\b[2-9] (week|month|year)", re.IGNORECASE)
_SIGNS = {
    "USD": "$ US$ 美元",
    "EUR": "€ 欧元",
    "GBP": "£",
    "CNY": "¥ 元 人民币",
    "CAD": "C$ CA$",
    "AUD": "A$ AU$",
    "HKD": "HK$ 港元 港币",
    "SGD": "S$",
    "JPY": "日元",
    "INR": "₹",
}
_BY_SIGN = {sign: code for code, signs in _SIGNS.items() for sign in signs.split()}
_SIGN = re.compile("|".join(map(re.escape, _BY_SIGN)))
_CODE = re.compile(
    r"(?<![A-Za-z])((?!DAY|PER|NET|MIN|MAX|OTE|LPA)[A-Z]{3}|(?i:usd|eur|gbp|cny|rmb|chf|cad|aud|jpy|inr|sgd|hkd))"
    r"(?![A-Za-z])"
)
_PAYMENTS = re.compile(r"(?<!\d)(1[2-9]|2[0-4]) ?薪|[x×*] ?(1[2-9]|2[0-4])$")
_SCALES = {"": 1, "k": 1000, "千": 1000, "w": 10_000, "万": 10_000, "m": 1_000_000}
_AMOUNT = r"(\d+(?:[,.' ]\d+)*) ?([kwm](?![a-z])|千|万|)"
_RANGE = re.compile(rf"{_AMOUNT}(?: *(?:[-–—~至到]|to) *{_AMOUNT})?", re.IGNORECASE)
_PLAIN = re.compile(r"\d+([.,]\d\d?)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>[,.' ])(\d{2,3}(?P=mark))*\d{3}((?!(?P=mark))[.,]\d\d?)?")
_FILLING = re.compile(r"(\b(per|an?|gross)\b|[ /·.,:()每])*", re.IGNORECASE)


@dataclass(frozen=True)
class Pay:
    low: float
    high: float
    currency: str
    period: str
    payments: int = 12

    @property
    def most_a_year(self) -> float:
        return self.high * (self.payments if self.period == "month" else _PER_YEAR[self.period])

    def __str__(self) -> str:
        amounts = "-".join(dict.fromkeys(f"{each:,.2f}".removesuffix(".00") for each in (self.low, self.high)))
        payments = "" if self.payments == 12 else f" x{self.payments}"
        return f"{amounts} {self.currency}/{self.period}{payments}"


def period_in(text: str) -> str:
    """The one period that a label names, if it does."""
    named = [name for name, words in _PERIODS.items() if re.search(words, text, re.IGNORECASE)]
    return named[0] if len(named) == 1 and not _SEVERAL_PERIODS.search(text) else ""


def read_pay(text: str, currency: str = "", period: str = "") -> Pay | None:
    """`currency` and `period` are what the source means when it names none.

    Each part is taken out as it is understood. Anything left over may change the meaning, as 'from' or '以上' does, or
    be a digit that only the site's own font can draw.
    """
    if len(text) > LONGEST_SALARY:
        return None
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    payments = _PAYMENTS.search(text)
    text = _PAYMENTS.sub(" ", text)
    codes = {code.upper().replace("RMB", "CNY") for code in _CODE.findall(text)}
    currencies = codes or {_BY_SIGN[sign] for sign in _SIGN.findall(text)} or {currency}
    text = _SIGN.sub(" ", _CODE.sub(" ", text))
    if not (amounts := _RANGE.search(text)):
        return None
    rest = f"{text[: amounts.start()]} {text[amounts.end() :]}"
    if named := period_in(rest):
        period = named
        rest = re.sub(_PERIODS[named], " ", rest, flags=re.IGNORECASE)
    values = _values(*amounts.groups(""))
    if not (values and period and len(currencies) == 1 and all(currencies) and _FILLING.fullmatch(rest)):
        return None
    return Pay(*values, currencies.pop(), period, int(payments[1] or payments[2]) if payments else 12)


def read_floor(text: str) -> Pay:
    if (pay := read_pay(text)) and pay.low == pay.high:
        return pay
    hint = "Give one amount, currency and period, such as 70k EUR/year."
    raise BadInput(f"'{one_line(text, LONGEST_SALARY)}' is not a salary floor.", hint)


def _values(first: str, first_scale: str, last: str, last_scale: str) -> tuple[float, float] | None:
    if not last:
        last = first
        last_scale = first_scale
    low = _number(first, first_scale)
    high = _number(last, last_scale)
    if low is None or not high:
        return None
    if not first_scale and low <= high:  # in 15-25K the scale is for both, and in 8000-12K it is not
        first_scale = last_scale
    low = round(low * _SCALES[first_scale.lower()], 2)
    high = round(high * _SCALES[last_scale.lower()], 2)
    return (low, high) if low <= high else None


def _number(written: str, scale: str) -> float | None:
    """1.250 is in thousands, but 1.250万 could be either."""
    if _PLAIN.fullmatch(written):
        return float(written.replace(",", "."))
    if not scale and (grouped := _GROUPED.fullmatch(written)):
        return float(written.replace(grouped["mark"], "").replace(",", "."))
    return None
