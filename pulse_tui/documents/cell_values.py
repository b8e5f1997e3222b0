"""Numbers and dates as people and programs write them in a table's cells."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]

_CODES = "USD|EUR|GBP|CHF|JPY|CNY|RMB|CAD|AUD|NZD|HKD|SGD|INR|KRW|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|TRY|RUB"
_CURRENCY = rf"(?:[A-Z]{{0,2}}[$¢£¤¥\u20a0-\u20c0]|{_CODES}|kr\.?|zł|Kč|Fr\.|Rs\.?|元|円)"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{_CURRENCY})? ?(?P<inner>[-+(])? ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d{1,2})?(?:[.,]-+)?"
    rf"(?P<after>[-)])? ?(?P<unit>{_CURRENCY}|%)?\)?(?: ?(?P<side>CR|DR))?"
)
_PLAIN = str.maketrans({"−": "-", "–": "-", "’": "'", "٫": ".", "٬": "'"})
# Thousands come in threes, and in India in twos before that.
_GROUPED = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:[{other}' ]\d{{2,3}})*[{other}' ]\d{{3}})(?:[{mark}](\d*))?")
    for mark, other in (".,", ",.")
}
_MOST_DIGITS = 15
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_TIME = r"(?:[ T,]+\d\d?:\d\d[\d:.]* ?(?:[ap]m)?(?: ?(?:Z|UTC|[-+]\d\d:?\d\d))?)?"
_YEAR_FIRST = re.compile(rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?{_TIME}", re.IGNORECASE)
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(?:\d\d|\d{{4}}){_TIME}", re.IGNORECASE)
_IN_WORDS = re.compile(
    rf"(?:[a-z]+,? )?(?:\d\d?\w*[-. ]+{_MONTH}|{_MONTH}\.? \d\d?\w*)[-., ]+(?:\d\d|\d{{4}}){_TIME}", re.IGNORECASE
)


@dataclass(frozen=True)
class WrittenNumber:
    readings: dict[str, Decimal]
    """Its value under each decimal mark with which it makes sense. 1,234 has two values, and 1,5 has one."""
    unit: str
    """A currency as it was written, a per cent sign, or nothing."""


def written_number(text: str) -> WrittenNumber | None:
    """None for other text, and for a code such as 00123 or a card's number, which has no value."""
    if not (found := _NUMBER.fullmatch(_plain(text))):
        return None
    digits = found["digits"]
    if re.match(r"0\d", digits) or (digits.isdigit() and len(digits) > _MOST_DIGITS):
        return None
    signs = {found["open"], found["sign"], found["inner"], found["after"], found["side"]}
    sign = "-" if signs & {"(", "-", "DR"} else ""
    readings = {}
    for mark, pattern in _GROUPED.items():
        if parts := pattern.fullmatch(digits):
            whole = re.sub(r"\D", "", parts[1])
            readings[mark] = Decimal(f"{sign}{whole}.{parts[2] or ''}{found['exponent'] or ''}")
    return WrittenNumber(readings, found["before"] or found["unit"] or "") if readings else None


def written_date(text: str) -> dict[str, date]:
    """Its value under each order of day and month with which it makes sense. Empty for other text."""
    text = re.sub("[年月]", "-", _plain(text)).replace("日", "")
    if found := _YEAR_LAST.fullmatch(text):
        first, second = int(found[1]), int(found[3])
        # Nobody writes the month first with dots.
        orders = {"dmy": second <= 12, "mdy": first <= 12 and found[2] != "."}
        readings = {order: _parsed(text, dayfirst=order == "dmy") for order, fits in orders.items() if fits}
        return {order: value for order, value in readings.items() if value}
    if not (_YEAR_FIRST.fullmatch(text) or _IN_WORDS.fullmatch(text)):
        return {}
    day = _parsed(text, dayfirst=False)
    return {"dmy": day, "mdy": day} if day else {}


def _parsed(text: str, *, dayfirst: bool) -> date | None:
    from dateutil import parser

    try:
        moment = datetime.fromisoformat(text) if text[4:5] == "-" and len(text) == 10 else None
        moment = moment or parser.parse(text, dayfirst=dayfirst, ignoretz=True)
    except (ValueError, OverflowError):
        return None
    return moment if ":" in text else moment.date()


def _plain(text: str) -> str:
    """Spreadsheets mark text with a leading apostrophe, and exports with ="…"."""
    text = text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_PLAIN)
    return re.sub(r'^="(.*)"$|^\'', r"\1", text).strip()
