"""The dates and amounts in a statement's cells."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache, lru_cache

from pulse_tui.sdk import folded, written_date, written_number

from ..amounts import currency_in, decimals_of, units_of

NO_YEAR = 1904
"""Stands in for a year that is not written. It is a leap year."""
_BLANKS = frozenset(("", "-", "--", "---", "–", "—", "/", "\\"))
_ENGLISH_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_TIME = re.compile(r"[ T,]*(?<!\d)(\d\d?):(\d\d)(?::\d\d(?:[.,]\d+)?)? ?([ap])?.*$", re.IGNORECASE)
_TEXT_MARK = re.compile(r'^="(.*)"$|^[\'`](?=[-+=@\d])')
_PLAIN_AMOUNT = re.compile(r"-?\d{1,12}([.,])\d\d")
_SIDE = re.compile(r"(?<=[\d\s])(?:(cr|c|h)|(dr|db|d|s))\.?$", re.IGNORECASE)
_CURRENCY_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]{3,5}(?![A-Za-z$])")


class SpreadsheetDate(str):
    """The ISO text of a cell that a workbook holds as a date."""


class SpreadsheetNumber(str):
    """The text of a cell that a workbook holds as a number, so that its point is a decimal point."""


def text_of(cell: object) -> str:
    """Empty for a cell that only has a dash or a slash."""
    if isinstance(cell, str):
        text = cell.strip()
        if text[:1] in "='`":
            text = _TEXT_MARK.sub(r"\1", text).strip()
        return "" if text in _BLANKS else text
    if isinstance(cell, Decimal):
        return SpreadsheetNumber(f"{cell:f}")
    if isinstance(cell, date):
        return SpreadsheetDate(cell.isoformat(" ") if isinstance(cell, datetime) else cell.isoformat())
    return "" if cell is None else str(cell)


@cache
def month_names() -> dict[str, int]:
    """Whole and shortened, folded, in the languages that statements are read in."""
    from babel.dates import get_month_names

    names = {"sept": 9, "mrz": 3, "maerz": 3, "fev": 2, "aou": 8}
    for locale in ("en", "de", "fr", "es", "zh"):
        for month_of in (get_month_names("wide", locale=locale), get_month_names("abbreviated", locale=locale)):
            names |= {folded(name).rstrip("."): number for number, name in month_of.items()}
    return names


def day_and_time(text: str) -> tuple[str, str]:
    """The time is to the minute, since a spreadsheet drops the seconds."""
    if ":" not in text or not (found := _TIME.search(text)):
        return text, ""
    hour = int(found[1])
    if found[3]:
        hour = hour % 12 + (12 if found[3].lower() == "p" else 0)
    time = f"{hour:02}:{found[2]}"
    return text[: found.start()], "" if time == "00:00" else time


@lru_cache(maxsize=16_384)
def day_readings(text: str) -> Mapping[str, date]:
    """A day without its time, under each order of day and month that fits it."""
    text = folded(text).strip()
    if re.fullmatch(r"[3-5]\d{4}([.,]\d+)?", text):  # a spreadsheet's count of days, where the format was lost
        return dict.fromkeys(("dmy", "mdy"), _SPREADSHEET_EPOCH + timedelta(days=int(text[:5])))
    if found := re.fullmatch(r"((?:19|20)\d\d)(0\d|1[0-2])(\d\d)(?: ?\d{6}|\.0)?", text):
        text = "-".join(found.groups())
    elif found := re.fullmatch(r"(\d\d?)(\d\d)((?:19|20)\d\d)", text):
        text = "/".join(found.groups())
    elif found := re.fullmatch(r"(\d\d?)月(\d\d?)日?", text):
        text = f"{NO_YEAR}-{found[1]}-{found[2]}"
    elif found := re.fullmatch(r"(\d\d?)([-/])(\d\d?)|(\d\d?)(\.)(\d\d?)\.", text):
        first, mark, second = filter(None, found.groups())
        text = mark.join((first, second, str(NO_YEAR)))
    elif re.search("[a-z]{3}", text):
        text = _in_english(text)
    readings = written_date(text) or written_date(text.replace(".", "/"))
    return {order: day for order, day in readings.items() if day.year == NO_YEAR or 1950 <= day.year < 2100}


def _in_english(text: str) -> str:
    words = re.findall(r"[a-z]+|\d+", text)
    months = [month_names()[word] for word in words if word in month_names()]
    numbers = [word for word in words if word.isdigit()]
    if not (months and 1 <= len(numbers) <= 2 and len(words) <= 6):
        return ""
    if len(numbers[0]) == 4:
        numbers.reverse()
    day, year = [*numbers, str(NO_YEAR)][:2]
    return f"{day} {_ENGLISH_MONTHS[months[-1] - 1]} {year}"


def is_day(text: str) -> bool:
    return 2 < len(text) < 50 and bool(day_readings(day_and_time(text)[0]))


@dataclass(frozen=True, slots=True)
class WrittenAmount:
    readings: Mapping[str, Decimal]
    """Its value under each decimal mark that fits it."""
    currency: str = ""
    """As it was written."""
    side: str = ""
    """'in' or 'out' if it is marked as a credit or a debit, and '+' if it has that sign."""

    def units(self, mark: str) -> int | None:
        value = self.readings.get(mark)
        return units_of(next(iter(self.readings.values())) if value is None else value)


def amount_in(text: str) -> WrittenAmount | None:
    if isinstance(text, SpreadsheetNumber):
        return WrittenAmount(dict.fromkeys(".,", Decimal(text)))
    if found := _PLAIN_AMOUNT.fullmatch(text):
        return WrittenAmount({found[1]: Decimal(text.replace(",", "."))})
    text = " ".join(text.split())
    side = "+" if text.startswith("+") else ""
    if found := _SIDE.search(text):
        side = "in" if found[1] else "out"
        text = text[: found.start()]
    currency = ""
    if (found := _CURRENCY_WORD.search(text)) and currency_in(found[0]):
        currency = found[0]
        text = text.replace(currency, "")
    text = re.sub(r"^([-+ ]*)0+(?=\d)", r"\1", " ".join(text.split())).removesuffix("+")
    if not (number := written_number(text)) or number.unit == "%":
        return None
    return WrittenAmount(number.readings, currency or number.unit, side)


def lone_amount(text: str) -> tuple[int | None, str | None]:
    """With its currency, where no table shows how decimals are marked. Three digits after a point are thousands."""
    if not (amount := amount_in(text)):
        return None, None
    currency = currency_in(amount.currency)
    is_grouped = re.search(r"\.\d{3}\D*$", text) and decimals_of(currency) < 3
    return amount.units("," if is_grouped else "."), currency
