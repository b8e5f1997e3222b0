"""The English that Pulse understands. Each rule takes some words and notes what they say in a Phrase."""

from __future__ import annotations

import re
from collections.abc import Callable

from pulse_tui.timing.durations import LENGTH, UNIT, Length, amounts_in_digits
from pulse_tui.timing.numerals import numbered
from pulse_tui.timing.recurrence import LAST
from pulse_tui.timing.when.phrase import Phrase, Unclear
from pulse_tui.timing.zones import SHORT_NAMES

Found = re.Match[str]
Note = Callable[[Phrase, Found], None]
_RULES: list[tuple[re.Pattern[str], Note]] = []

WEEKDAYS = numbered(
    "monday|mon tuesday|tues|tue wednesday|weds|wed thursday|thurs|thur|thu friday|fri saturday|sat sunday|sun", first=0
)
MONTHS = numbered(
    "january|jan february|feb march|mar april|apr may june|jun july|jul august|aug september|sept|sep october|oct "
    "november|nov december|dec"
)
_WORKING_DAYS = [0, 1, 2, 3, 4]
_WEEKEND = [5, 6]
_DAYS_AHEAD = numbered("yesterday today|tdy tomorrow|tmr|tmrw|tmw|tomorow|tommorow|tommorrow|tomoz", first=-1)
_STEPS = {"last": -1, "previous": -1, "this": 0, "current": 0, "next": 1, "coming": 1, "following": 1}
_HOLIDAYS = {
    "christmas eve": (12, 24),
    "christmas day": (12, 25),
    "christmas": (12, 25),
    "new years eve": (12, 31),
    "new years day": (1, 1),
    "valentines day": (2, 14),
    "halloween": (10, 31),
}
_PARTS = {
    "early morning": "early morning",
    "1th thing in the morning": "early morning",
    "1th thing": "early morning",
    "small hours": "small hours",
    "morning": "morning",
    "noon": "noon",
    "midday": "noon",
    "lunchtime": "noon",
    "lunch time": "noon",
    "lunch": "noon",
    "afternoon": "afternoon",
    "end of the day": "end of day",
    "end of day": "end of day",
    "close of business": "end of day",
    "eod": "end of day",
    "cob": "end of day",
    "evening": "evening",
    "dinnertime": "evening",
    "dinner time": "evening",
    "night": "night",
    "midnight": "midnight",
}

WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
MONTH = f"(?:{'|'.join(MONTHS)})"
_WORKING_DAY = "(?:week ?day|work ?day|working day|business day)"
_STEP = f"(?:{'|'.join(_STEPS)})"
_TH = "(?:st|nd|rd|th)"
_YEAR = r"(?:19[7-9]\d|2\d{3})"
_AT = "(?:(?:at|around|about|by) )+"
_HALF = r"(?: ?(?P<half>[ap])m|(?P<letter>[ap]))"
_OF_A_MONTH = rf" (?:of|in) (?:the |every |each |{_STEP} )?(?:other |\d+ )?(?:months?|{MONTH})\b"
_NO_MONTH = rf"(?! (?:of )?{MONTH}\b)"


def tidied(text: str) -> str:
    """Lower-case English in the spelling that the rules expect."""
    text = re.sub(r"(?<![a-z])([ap])\. ?m\b\.?", r"\1m", text)
    text = re.sub(r"(?<=[a-z])[.'](?![a-z]\.)", lambda found: " " * (found[0] == "."), text)
    text = amounts_in_digits(" ".join(text.split()))
    text = re.sub(r"\b(at \d\d?), (?=\d\d?(?:,| and |$))", r"\1 and ", text)
    text = re.sub(r"(?<=\d)t(?=\d)|[,()!?\"]|(?<!\d\.\d)(?<!\d\.\d\d)\.$| [-–—] (?=\d+:|\d+ ?[ap]m)", " ", text)
    text = re.sub(r"(?:(?<=day)|(?<=tomorrow)) ?t(?=\d\d:)", " ", text)
    text = re.sub(r"\bearly (\w+) morning\b", r"\1 early morning", text)
    text = text.replace("@", " at ").replace("&", " and ").replace("~", " about ")
    text = re.sub(rf"\b({WEEKDAY}s?)/", r"\1 and ", text)
    text = re.sub(r"\b(from \d\S*(?: [ap]m)?) to |\b(between \d\S*(?: [ap]m)?) and ", r"\1\2 until ", text)
    text = re.sub(r"(?<=\d)-(?=\d\d ?[ap]m\b)(?=[1-5][05])(?!10)", ":", text)
    return " ".join(text.split())


def scan(words: str) -> list[tuple[Note, Found]] | str:
    """The rules that cover `words`, each the longest at its place; or else the first word that none takes."""
    steps = []
    position = 0
    while position < len(words):
        fitting = [(note, found) for pattern, note in _RULES if (found := pattern.match(words, position))]
        if not fitting:
            return words[position:].split()[0]
        steps.append(max(fitting, key=lambda step: step[1].end()))
        position = steps[-1][1].end()
    return steps


def noted(steps: list[tuple[Note, Found]], day_first: bool) -> Phrase:
    """What follows 'starting' or 'until' is a phrase of its own, up to the next word that speaks of repeating."""
    whole = Phrase(day_first=day_first)
    current = whole
    for note, found in steps:
        if note in (_begins, _ends, _lasts, _count, _except, *_REPEATING):
            current = whole
        note(current, found)
        if note is _begins and whole.begins:
            current = whole.begins
        elif note is _ends and whole.ends:
            current = whole.ends
    if whole.begins and whole == Phrase(day_first=day_first, begins=whole.begins):
        return whole.begins
    return whole


def rule(*patterns: str) -> Callable[[Note], Note]:
    def register(note: Note) -> Note:
        _RULES.extend((re.compile(rf"(?:{pattern})(?: |$|(?=[+]))"), note) for pattern in patterns)
        return note

    return register


@rule(
    "at|on|the|of|and|by|around|about|sharp|exactly|ish|please|due|for|oclock|then(?= every)|repeat(?:ing|s)?(?= )|^to"
)
def _filler(phrase: Phrase, found: Found) -> None:
    """These join the words that matter, and change no time."""


# Lengths of time


@rule("(?:right )?now|right away|immediately|asap")
def _now(phrase: Phrase, found: Found) -> None:
    phrase.state(from_now=Length())


@rule(
    rf"(?:in|after|within) (?:about |around |exactly )?(?P<length>{LENGTH})(?: time| from now)?",
    rf"now ?\+ ?(?P<length>{LENGTH})",
    rf"(?P<length>{LENGTH}) (?:from now|hence)",
    rf"^(?P<length>{LENGTH})$",
)
def _ahead(phrase: Phrase, found: Found) -> None:
    phrase.state(from_now=Length.read(found["length"]))


@rule(
    rf"({LENGTH}) later",
    rf"(?:\+ ?|later by |(?:postponed?|delay(?:ed)?|push(?:ed)?(?: it)? back) (?:it )?(?:by )?)({LENGTH})",
)
def _later(phrase: Phrase, found: Found) -> None:
    phrase.state(from_now=Length.read(found[1]))
    phrase.from_itself = True


@rule(rf"({LENGTH}) (?:earlier|sooner)", rf"(?:^- ?|(?:earlier|sooner) by )({LENGTH})")
def _earlier(phrase: Phrase, found: Found) -> None:
    phrase.state(earlier=Length.read(found[1]))


@rule(r"in (\d+) ?(?:h|hrs?|hours?) ?([0-5]\d)$")
def _hours_and_minutes_ahead(phrase: Phrase, found: Found) -> None:
    phrase.state(from_now=Length.read(f"{found[1]}h{found[2]}m"))


@rule(rf"({LENGTH}) ago")
def _ago(phrase: Phrase, found: Found) -> None:
    phrase.state(from_now=-Length.read(found[1]))


@rule(rf"(?:in )?({LENGTH}|day|week) (before|after|from|on(?= {WEEKDAY})|(?=today|tomorrow))(?! now)(?=.)")
def _shifted(phrase: Phrase, found: Found) -> None:
    length = Length.read(found[1] if found[1][0].isdigit() else f"1 {found[1]}")
    if found[0].startswith("in ") and found[2] == "on":
        phrase.state(from_now=length)
    else:
        phrase.state(shift=-length if found[2] == "before" else length)


# Days


@rule("|".join(_DAYS_AHEAD))
def _near_day(phrase: Phrase, found: Found) -> None:
    phrase.state(days_ahead=_DAYS_AHEAD[found[0].strip()])


@rule(r"day (after tomorrow|before yesterday)")
def _two_days_off(phrase: Phrase, found: Found) -> None:
    phrase.state(days_ahead=2 if found[1] == "after tomorrow" else -2)


@rule(r"day ([+-]\d)")
def _counted_day(phrase: Phrase, found: Found) -> None:
    """For languages with a word for 'three days from today'."""
    phrase.state(days_ahead=int(found[1]))


@rule(
    rf"(?:(?:this )?(this|coming|upcoming|next|(?<!every )last|past) )?({WEEKDAY})(?!{_OF_A_MONTH})(?: (after next))?"
)
def _weekday(phrase: Phrase, found: Found) -> None:
    phrase.weekdays.append(WEEKDAYS[found[2]])
    if found[1] in ("last", "past"):
        phrase.state(which="last")
    elif found[1] not in (None, "this") or found[3]:
        phrase.state(which="next")
    if found[3]:
        phrase.state(shift=Length(days=7))


@rule(rf"(?:(this|next|last) )?(weekend|{_WORKING_DAY})(?!{_OF_A_MONTH})")
def _weekend_or_working_day(phrase: Phrase, found: Found) -> None:
    phrase.weekdays += _WEEKEND if found[2] == "weekend" else _WORKING_DAYS
    phrase.any_of_weekdays = True
    if found[1] in ("next", "last") and found[2] == "weekend":
        phrase.state(weeks_ahead=_STEPS[found[1]])
    elif found[1] in ("next", "last"):
        phrase.state(which=found[1])


@rule(rf"({_STEP}) (week|month|year)", r"()(week|month|year) after next")
def _period(phrase: Phrase, found: Found) -> None:
    phrase.state(**{f"{found[2]}s_ahead": _STEPS.get(found[1], 2)})


@rule(r"(end|start|beginning) of (?:the )?(?:(this|next|last) )?week", r"(e)ow()")
def _edge_of_week(phrase: Phrase, found: Found) -> None:
    phrase.weekdays.append(WEEKDAYS["friday" if found[1] in ("end", "e") else "monday"])
    if found[2]:
        phrase.state(weeks_ahead=_STEPS[found[2]])


@rule(r"(end|last day|start|beginning) of (?:the )?(?:(this|next|last) )?year")
def _edge_of_year(phrase: Phrase, found: Found) -> None:
    is_end = found[1] in ("end", "last day")
    _note_date(phrase, None, 12 if is_end else 1, 31 if is_end else 1)
    if found[2]:
        phrase.state(years_ahead=_STEPS[found[2]])


@rule(
    rf"(?:end|last day)(?={_OF_A_MONTH})",
    r"(?:last day)(?! of)|end of (?:the )?month|month[ -]end|eom",
)
def _last_day(phrase: Phrase, found: Found) -> None:
    phrase.month_days.append(LAST)


@rule(rf"(?:start|beginning)(?={_OF_A_MONTH})", r"(?:start|beginning) of (?:the )?month")
def _first_day(phrase: Phrase, found: Found) -> None:
    phrase.month_days.append(1)


@rule(r"of (?:the )?month")
def _of_the_month(phrase: Phrase, found: Found) -> None:
    phrase.of_the_month = True


_PLACE = rf"(?:[1-5]{_TH}|last)"


@rule(
    rf"(?P<places>(?:{_PLACE} and (?:the )?)*{_PLACE}) (?P<day>{WEEKDAY}|{_WORKING_DAY})s?(?={_OF_A_MONTH})(?: in)?",
    rf"(?P<places>(?:{_PLACE} and (?:the )?)*[1-5]{_TH}) (?P<day>{WEEKDAY}|{_WORKING_DAY})s?",
    rf"(?:(?<=month on the )|(?<=monthly on the )|(?<=months on the )|(?<=every ))(?P<places>last) "
    rf"(?P<day>{WEEKDAY}|{_WORKING_DAY})",
)
def _placed_weekday(phrase: Phrase, found: Found) -> None:
    phrase.places += [LAST if place == "last" else int(place) for place in re.findall(r"\d|last", found["places"])]
    phrase.any_of_weekdays = found["day"] not in WEEKDAYS
    phrase.weekdays += _WORKING_DAYS if phrase.any_of_weekdays else [WEEKDAYS[found["day"]]]


# Dates


@rule(rf"(\d\d?){_TH}(?: day)?", r"(?:day|the) (\d\d?)(?! oclock| [ap]m)" + _NO_MONTH)
def _day_of_month(phrase: Phrase, found: Found) -> None:
    _note_date(phrase, None, None, int(found[1]))


@rule(
    rf"(?P<day>\d\d?)(?:{_TH}|\.)?(?: of |[ /-])?(?P<month>{MONTH})(?:[ /-]?(?P<year>{_YEAR}))?",
    rf"(?P<month>{MONTH})(?: the |[ /-])?(?P<day>\d\d?){_TH}?(?! [ap]m\b)(?:[ /-](?P<year>{_YEAR}))?",
    rf"(?P<year>{_YEAR})[ /-](?P<month>{MONTH})[ /-](?P<day>\d\d?){_TH}?",
)
def _named_date(phrase: Phrase, found: Found) -> None:
    _note_date(phrase, found["year"], MONTHS[found["month"]], int(found["day"]))


@rule(rf"(?:in )?({MONTH})(?: ({_YEAR}))?(?! \d\d?{_TH}?(?: |$))")
def _month(phrase: Phrase, found: Found) -> None:
    phrase.state(month=MONTHS[found[1]])
    if found[2]:
        phrase.state(year=int(found[2]))


@rule(rf"(?:in|year) ({_YEAR})")
def _year(phrase: Phrase, found: Found) -> None:
    phrase.state(year=int(found[1]))


@rule(r"(\d{4})([/.-])(\d\d?)\2(\d\d?)")
def _year_first_date(phrase: Phrase, found: Found) -> None:
    _note_date(phrase, found[1], int(found[3]), int(found[4]))


@rule(
    r"(?P<one>\d\d?)(?P<mark>[/.-])(?P<other>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)",
    r"(?P<one>\d\d?)/(?P<other>\d\d?)(?P<year>)",
    r"(?P<one>\d\d?)\.(?P<other>\d\d?)\.(?P<year>)",
    r"(?P<one>2[5-9]|3[01])[.-](?P<other>\d\d?)(?P<year>)",
)
def _numeric_date(phrase: Phrase, found: Found) -> None:
    day = int(found["one"])
    month = int(found["other"])
    if day != month and max(day, month) <= 12 and not phrase.day_first:
        raise Unclear("could be day/month or month/day", "Name the month, as in '3 April', or write YYYY-MM-DD.")
    if month > 12:
        day, month = month, day
    _note_date(phrase, f"20{found['year']}" if len(found["year"]) == 2 else found["year"], month, day)


@rule(f"({'|'.join(_HOLIDAYS)})")
def _holiday(phrase: Phrase, found: Found) -> None:
    _note_date(phrase, None, *_HOLIDAYS[found[1]])


def _note_date(phrase: Phrase, year: str | None, month: int | None, day: int) -> None:
    if not 1 <= day <= 31 or month not in (None, *range(1, 13)):
        raise Unclear("names a day that no calendar has")
    phrase.month_days.append(day)
    if month:
        phrase.state(month=month)
    if year:
        phrase.state(year=int(year))


# Times of day


@rule(
    rf"(?:{_AT})?(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?(?:{_HALF}| ?h| ?hrs|(?P<utc>z))?",
    rf"(?:{_AT})?(?P<hour>\d\d?)(?:[. ]?(?P<minute>\d\d))?{_HALF}",
    rf"(?:{_AT})?(?P<hour>\d\d?)(?P<mark>[.h])(?P<minute>\d\d)",
    rf"(?:{_AT})?(?P<hour>\d\d?)(?:(?P<mark>h)| ?oclock|-?ish)?",
    rf"(?:{_AT})?(?P<hour>\d\d?) (?P<minute>[0-5]\d){_NO_MONTH}",
    rf"{_AT}(?P<hour>\d\d?)(?P<minute>\d\d)(?: ?(?:h|hrs|hours))?",
    rf"(?<= )(?!{_YEAR})(?P<hour>\d\d?)(?P<minute>\d\d)(?: ?(?:h|hrs|hours))?",
)
def _clock(phrase: Phrase, found: Found) -> None:
    said = found.groupdict()
    clock = phrase.time_without("hour")
    clock.hour = int(said["hour"])
    clock.minute = int(said.get("minute") or 0)
    clock.second = int(said.get("second") or 0)
    clock.half = said.get("half") or said.get("letter") or ""
    after_iso_date = re.search(r"\d{4}-\d\d-\d\d $", found.string[: found.start()])
    if said["hour"].startswith("0") or said.get("second") or said.get("mark") == "h" or after_iso_date:
        clock.form = "24-hour"
    elif said.get("minute"):
        clock.form = "hour and minute"
    if said.get("utc"):
        phrase.state(zone="utc")
    phrase.may_be_date = said.get("mark") == "." and 1 <= clock.minute <= 12 and found[0][0].isdigit()


@rule(
    rf"(?:{_AT})?(?:a )?(?P<minutes>half|quarter|\d\d?)(?: minutes?| mins?)? (?P<side>past|after) "
    rf"(?P<hour>\d\d?|noon|midnight){_HALF}?",
    # Other numbers before 'to' are more often a range, as in '9 to 5'.
    rf"(?:{_AT})?(?:a )?(?P<minutes>quarter|5|10|20|25|\d\d?(?= min))(?: minutes?| mins?)? (?P<side>to|till|til) "
    rf"(?P<hour>\d\d?|noon|midnight){_HALF}?",
    rf"(?:{_AT})?(?P<minutes>half)(?P<side>) (?P<hour>\d\d?){_HALF}?",
)
def _clock_in_words(phrase: Phrase, found: Found) -> None:
    minutes = {"half": 30, "quarter": 15}.get(found["minutes"]) or int(found["minutes"])
    clock = phrase.time_without("hour")
    clock.hour = int(found["hour"]) if found["hour"].isdigit() else 12
    clock.half = found["half"] or found["letter"] or ""
    if not found["hour"].isdigit():
        clock.part = found["hour"]
    if found["side"].startswith("t"):
        clock.minutes_before = minutes
    else:
        clock.minute = minutes


@rule(rf"(?:in the |(this) )?({'|'.join(_PARTS)})", r"(to)(night|nite)", "(last) (night)")
def _part_of_day(phrase: Phrase, found: Found) -> None:
    part = _PARTS.get(found[2], "night")
    if found[1]:
        phrase.state(days_ahead=-1 if found[1] == "last" else 0)
    named = phrase.times[-1] if phrase.times else None
    if named and {named.part, part} in ({"night", "midnight"}, {"evening", "midnight"}):
        named.hour = 12 if named.hour is None else named.hour
        named.part = "night"
    elif not named or named.part != part:
        phrase.time_without("part").part = part


@rule("(?:the )?same time|this time")
def _same_time(phrase: Phrase, found: Found) -> None:
    phrase.same_time = True


@rule("local time|my time")
def _own_zone(phrase: Phrase, found: Found) -> None:
    """That is what a time without a zone means."""


@rule(
    rf"(?:in )?((?:{'|'.join(SHORT_NAMES)})(?:(?: standard| daylight| summer)? time)?)",
    r"((?:utc|gmt) ?[+-]\d\d?(?::?\d\d)?|\+\d\d:?\d\d|-\d{4})",
    r"((?:africa|america|asia|atlantic|australia|europe|indian|pacific|us|etc)/[a-z\d_/+-]+)",
    r"(?:in )?((?:(?:new|los|hong|sao|mexico|buenos|kuala) )?[a-z]{4,}) time",
)
def _zone(phrase: Phrase, found: Found) -> None:
    phrase.state(zone=found[1])


# Repeats

_ADVERBS = {
    "hourly": "1 hour",
    "daily": "1 day",
    "everyday": "1 day",
    "weekly": "1 week",
    "biweekly": "2 weeks",
    "bi-weekly": "2 weeks",
    "fortnightly": "2 weeks",
    "monthly": "1 month",
    "quarterly": "3 months",
    "every quarter": "3 months",
    "yearly": "1 year",
    "annually": "1 year",
}


@rule("every|each")
def _every(phrase: Phrase, found: Found) -> None:
    phrase.repeats = True


@rule("every other|(?:every )?alternate|alternating")
def _every_other(phrase: Phrase, found: Found) -> None:
    phrase.repeats = True
    phrase.every_other = True


@rule(f"({'|'.join(_ADVERBS)})")
def _adverb(phrase: Phrase, found: Found) -> None:
    _note_interval(phrase, _ADVERBS[found[1]])


@rule(rf"(?:once )?(?:every|each) ({LENGTH})", rf"once ({LENGTH})")
def _every_length(phrase: Phrase, found: Found) -> None:
    _note_interval(phrase, found[1])


@rule(rf"(?:(?:once )?every|each|once per) (?:single )?(?:(other)|(\d+){_TH})? ?({UNIT})", rf"(alternate)() ({UNIT})")
def _every_unit(phrase: Phrase, found: Found) -> None:
    _note_interval(phrase, f"{2 if found[1] else found[2] or 1} {found[3]}")


def _note_interval(phrase: Phrase, length: str) -> None:
    phrase.repeats = True
    phrase.state(every=Length.read(length))


@rule("nightly|(morning|afternoon|evening|night)s")
def _each_part_of_day(phrase: Phrase, found: Found) -> None:
    phrase.repeats = True
    phrase.time_without("part").part = found[1] or "night"


_RUN = rf"({WEEKDAY})s?(?: ?[-–] ?| (?:to|through|thru) )({WEEKDAY})s?"
_SEVERAL = rf"{_RUN}|{WEEKDAY}s|weekends|{_WORKING_DAY}s"


@rule(rf"(?:from )?(?:{_SEVERAL})")
def _several_weekdays(phrase: Phrase, found: Found) -> None:
    phrase.repeats = True
    phrase.weekdays += _weekdays_in(found[0])


@rule(rf"(?:except|but not|but|excluding)(?: (?:on |for |and |or |the )*(?:{_SEVERAL}|{WEEKDAY}|weekend))+")
def _except(phrase: Phrase, found: Found) -> None:
    phrase.except_weekdays += _weekdays_in(found[0])


@rule("(?:starting|beginning|starts)(?: from)?|from|between")
def _begins(phrase: Phrase, found: Found) -> None:
    if phrase.begins:
        raise Unclear("has two starts")
    phrase.begins = Phrase(day_first=phrase.day_first)


@rule("until|till|til|through|ending")
def _ends(phrase: Phrase, found: Found) -> None:
    if phrase.ends:
        raise Unclear("has two ends")
    phrase.ends = Phrase(day_first=phrase.day_first)


@rule(rf"for (?:the next )?({LENGTH})")
def _lasts(phrase: Phrase, found: Found) -> None:
    phrase.state(lasts=Length.read(found[1]))


# 'Daily 3 times' may well be three times a day.
@rule(r"(?<!ly )(?<!day )(?<!week )(?<!month )([1-9]\d{0,2}) times$")
def _count(phrase: Phrase, found: Found) -> None:
    phrase.state(count=int(found[1]))


_REPEATING = (_every, _every_other, _adverb, _every_length, _every_unit, _each_part_of_day, _several_weekdays)


def _weekdays_in(words: str) -> list[int]:
    days = [WEEKDAYS[name] for name in re.findall(rf"\b({WEEKDAY})s?\b", words)]
    for first, last in re.findall(_RUN, words):
        days += [(WEEKDAYS[first] + step) % 7 for step in range((WEEKDAYS[last] - WEEKDAYS[first]) % 7)]
    if "weekend" in words:
        days += _WEEKEND
    if re.search(_WORKING_DAY, words):
        days += _WORKING_DAYS
    return sorted(set(days))
