"""The days of a trip, from words such as 'in May', '3 to 5 May' or 'next weekend'."""

from __future__ import annotations

import calendar
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from pulse_tui.sdk import BadInput, Calendar, parse_when

from ..bookings import DAY
from ..settings import Ctx

MOST_DAYS = 14
"""Of one plan."""
USUAL_DAYS = 3
_LAST_YEAR = 2199
_EXAMPLES = "Write it like 3 to 5 May, or 28 April to 2 May."
_ENGLISH = "january february march april may june july august september october november december"
_CHINESE = "一 二 三 四 五 六 七 八 九 十 十一 十二"
_MONTHS = {
    name: number
    for number, (english, chinese) in enumerate(zip(_ENGLISH.split(), _CHINESE.split(), strict=True), 1)
    for name in (english, english[:3], f"{chinese}月", f"{number}月")
}
_PARTS = {
    "early": (1, 10),
    "start of": (1, 10),
    "beginning of": (1, 10),
    "初": (1, 10),
    "mid": (11, 20),
    "中": (11, 20),
    "late": (21, 31),
    "end of": (21, 31),
    "底": (21, 31),
    "": (1, 31),
}
_MONTH = re.compile(
    r"(?:(?:sometime|in|during|next|this|the|for) )*(?:(?P<part>early|mid|late|(?:start|beginning|end) of)[ -])?"
    r"(?:(?P<year>\d{4})年)?(?P<month>[a-z]+|[^\W_]{1,2}月)份?(?P<half>[初中底])?\.?(?:,? (?P<later_year>\d{4}))?"
)
_NUMERIC_MONTH = re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)|(?P<early_month>\d\d?)/(?P<later_year>\d{4})")
_RANGE = re.compile(r" (?:to|until|till|through|-) |\s*[–到至]\s*|(?<![\d-])(\d\d?)-(?=\d\d?(?![\d-]))")


@dataclass(frozen=True)
class Wanted:
    earliest: date
    latest: date
    """The last day that it may end on."""
    days: int

    @property
    def is_fixed(self) -> bool:
        return (self.latest - self.earliest).days < self.days


def month_in(words: str, this_day: date) -> date | None:
    """The first day of the month that the words name, if they name no day."""
    words = words.strip().lower()
    if words in ("this month", "next month", "这个月", "下个月"):
        return this_day + relativedelta(day=1, months=1 if words.startswith(("next", "下")) else 0)
    if found := _NUMERIC_MONTH.fullmatch(words):
        month = int(found["month"] or found["early_month"])
    elif found := _MONTH.fullmatch(words):
        month = _MONTHS.get(found["month"], 0)
    else:
        return None
    year = int(found["year"] or found["later_year"] or this_day.year + (month < this_day.month))
    return date(year, month, 1) if 1 <= month <= 12 and 1970 < year <= _LAST_YEAR else None


def wanted(ctx: Ctx, words: str, days: int) -> Wanted:
    """`days` is 0 if the person named no length."""
    words = re.sub(r"^(?:from|on|starting|over|从) ?", "", " ".join(words.lower().split()))
    if not words:
        found = Wanted(ctx.today() + 7 * DAY, ctx.today() + 70 * DAY, days or USUAL_DAYS)
    elif month := month_in(words, ctx.today()):
        found = _within_month(ctx, words, month, days or USUAL_DAYS)
    else:
        first, last = _first_and_last(ctx, words)
        length = (last - first).days + 1 if last else days or (2 if re.search("weekend|周末", words) else USUAL_DAYS)
        found = Wanted(first, first + DAY * (length - 1), length)
    if found.days < 1:
        raise BadInput(f"'{words}' ends before it starts.", _EXAMPLES)
    if found.earliest < ctx.today() or found.latest < ctx.today():
        raise BadInput(f"'{words}' is in the past.", "Name days that are still to come.")
    if found.latest.year > _LAST_YEAR:
        raise BadInput(f"'{words}' is too far away.", "Check its year.")
    return found


def _within_month(ctx: Ctx, words: str, month: date, days: int) -> Wanted:
    named = _MONTH.fullmatch(words)
    first, last = _PARTS[(named["part"] or named["half"] or "") if named else ""]
    last = min(last, calendar.monthrange(month.year, month.month)[1])
    return Wanted(max(month.replace(day=first), ctx.today() + DAY), month.replace(day=last), days)


def _first_and_last(ctx: Ctx, words: str) -> tuple[date, date | None]:
    """In '3-5 May' and 'May 3-5', one end borrows the month of the other."""
    if not (found := _RANGE.search(words)):
        return _day(ctx, words, ctx.now()), None
    start = words[: found.start()] + (found[1] or "")
    end = words[found.end() :]
    bare = r"(?:the )?(\d\d?)(?:st|nd|rd|th|日|号)?"
    try:
        if number := re.fullmatch(bare, start):
            last = _day(ctx, end, ctx.now())
            return last.replace(day=int(number[1])), last
        first = _day(ctx, start, ctx.now())
        if number := re.fullmatch(rf"{bare}(?:,? (\d{{4}}))?", end):
            first = first.replace(year=int(number[2] or first.year))
            return first, first.replace(day=int(number[1]))
    except ValueError as error:
        raise BadInput(f"'{words}' names a day that its month does not have.", _EXAMPLES) from error
    return first, _day(ctx, end, datetime.combine(first, time(), ctx.zone))


def _day(ctx: Ctx, words: str, after: datetime) -> date:
    return parse_when(words, after, ctx.zone).astimezone(ctx.zone).date()


async def freest(ctx: Ctx, within: Wanted) -> date:
    """The first day of the stretch with the fewest appointments. Of equals, the first with the most of a weekend."""
    if within.is_fixed:
        return within.earliest
    provider = ctx.provider_of(Calendar)
    start, end = (datetime.combine(day, time(), ctx.zone) for day in (within.earliest, within.latest + DAY))
    taken = [
        (each.start.astimezone(ctx.zone).date(), (each.end - timedelta(seconds=1)).astimezone(ctx.zone).date())
        for each in (await provider.agenda(start, end) if provider else ())
        if each.busy or (each.all_day and each.end - each.start > 1.5 * DAY)  # such as another trip's hotel
    ]

    def trouble(first: date) -> tuple[int, int]:
        days = [first + DAY * number for number in range(within.days)]
        appointments = sum(begins <= day <= ends for begins, ends in taken for day in days)
        return appointments, sum(day.weekday() < 5 for day in days)

    possible = range((within.latest - within.earliest).days - within.days + 2)
    return min((within.earliest + DAY * number for number in possible), key=trouble)
