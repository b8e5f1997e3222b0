"""Salaries. One that cannot be read is unknown, and never zero."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from pulse_tui.sdk import BadInput

_PER_YEAR = {"hour": 2088, "day": 261, "week": 52, "month": 12, "year": 1}
_PERIODS = {
    "hour": r"hour|\bhr?\b|时",
    "day": r"\bday\b|daily|天|日",
    "week": r"week|周",
    "month": r"month|\bmo\b|月",
    "year": r"year|annu|\byr\b|\bp\.?a\b|年",
}
_SIGNS = {"€": "EUR", "£": "GBP", "$": "USD", "¥": "CNY", "元": "CNY", "₹": "INR"}
_CODE = r"(?<![A-Za-z])((?!DAY|PER)[A-Z]{3}|usd|eur|gbp|cny|rmb|chf|cad|aud|jpy|inr|sgd|hkd)(?![A-Za-z])"
_SCALES = {"": 1, "k": 1000, "千": 1000, "万": 10_000}
_AMOUNT = r"(\d{1,3}(?:[,. ]\d{3})+(?!\d)|\d+(?:\.\d+)?) ?(k(?![a-z])|千|万)?"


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
        return f"{amounts} {self.currency}/{self.period}{f' x{self.payments}' if self.payments != 12 else ''}"


def period_in(text: str) -> str:
    if re.search(r"semi|\bbi-?[wm]|\b[2-9] (week|month|year)", text.lower()):
        return ""
    return next((name for name, words in _PERIODS.items() if re.search(words, text.lower())), "")


def read_pay(text: str, currency: str = "", period: str = "") -> Pay | None:
    """`currency` and `period` are what the source means when it names none."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if re.search("[\ue000-\uf8ff]", text):  # digits that only the site's own font can draw
        return None
    payments = re.search(r"(\d\d)薪|\bx(\d\d)$", text)
    text = text.replace(payments[0], "") if payments else text
    amounts = re.findall(_AMOUNT, text.lower())
    code = re.search(_CODE, text)
    sign = next((name for sign, name in _SIGNS.items() if sign in text), currency)
    currency, period = code[0].upper().replace("RMB", "CNY") if code else sign, period_in(text) or period
    if not (0 < len(amounts) <= 2 and currency and period):
        return None
    last = _number(amounts[-1][0])  # in 15-25K the scale is for both, and in 8000-12K it is not
    values = [_number(it) * _SCALES[scale or (amounts[-1][1] if _number(it) <= last else "")] for it, scale in amounts]
    count = int(payments[1] or payments[2]) if payments else 12
    return Pay(min(values), max(values), currency, period, count) if max(values) else None


def _number(digits: str) -> float:
    return float(re.sub(r"[,. ](?=\d{3}(?!\d))", "", digits))


def read_floor(text: str) -> Pay:
    if (pay := read_pay(text)) and pay.low == pay.high:
        return pay
    raise BadInput(f"'{text}' is not a salary floor.", "Give one amount, currency and period, such as 70k EUR/year.")
