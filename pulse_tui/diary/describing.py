"""The words in which cards, patterns and reviews are shown."""

from __future__ import annotations

import math
from datetime import date, timedelta, tzinfo
from itertools import groupby

from pulse_tui.core.text import count, dollars
from pulse_tui.diary.cards import Card
from pulse_tui.diary.patterns import Pattern
from pulse_tui.diary.review import Review

Fields = list[tuple[str, str]]
_SHADES = "·░▒▓█"


def card_fields(card: Card) -> Fields:
    own = card.pulse
    story = card.story
    did = [
        count(own.replies, "reply", "replies"),
        count(own.patrol_runs, "patrol run"),
        _listed(own.actions),
        dollars(own.usd),
    ]
    fields = [
        ("Turns", f"{card.turns:,}, of which you typed {card.typed:,}; {count(card.tokens, 'token')}"),
        ("Active", _hours(card.active_hours)),
        *((name.capitalize(), _listed(getattr(card, name))) for name in ("sources", "projects", "branches", "tools")),
        ("Pulse", "; ".join(filter(None, did)) if own.replies or own.patrol_runs or own.actions else ""),
    ]
    if story:
        label = f"(written by {card.written_by}{'' if card.story_is_current else ', before the last turns'})"
        fields += [
            ("Story", f"{story.narrative}\n{label}"),
            ("Highlights", _bullets(story.highlights)),
            ("Open", _bullets(story.open_threads)),
        ]
    return [("Day", f"{card.day:%A %F}"), *(field for field in fields if field[1])]


def pattern_fields(pattern: Pattern, zone: tzinfo) -> Fields:
    seen = [("Against" if each.against else "Seen", f"{each.day}: “{each.quote}”") for each in pattern.evidence]
    since = f"{pattern.status} of {pattern.time.astimezone(zone):%F}, from {pattern.source}"
    return [(f"Pattern {pattern.id}", f"{pattern.text}\n({since})"), *seen]


def review_fields(found: Review, zone: tzinfo) -> Fields:
    fields = [("Review", f"{found.first} to {found.last}" if found.first != found.last else str(found.last))]
    for card in found.cards:
        fields += [("", ""), *card_fields(card)]
    facts = [
        (name.capitalize(), _bullets([f"{each.text} ({each.id})" for each in getattr(found, name)]))
        for name in ("learned", "closed", "inbox")
    ]
    patterns = [field for each in found.patterns for field in pattern_fields(each, zone)]
    return [*fields, ("", ""), *((name, text or "nothing") for name, text in facts), *patterns]


def calendar_lines(activity: dict[date, int], last: date, weeks: int) -> list[str]:
    """A column for each week and a row for each weekday, darker for more turns."""
    mondays = [last - timedelta(last.weekday() + 7 * back) for back in reversed(range(weeks))]
    most = max(activity.values(), default=1)
    months = ""
    for column, monday in enumerate(mondays):
        if monday.day <= 7 and len(months) <= 2 * column:
            months = f"{months:{2 * column}}{monday:%b} "

    def shade(day: date) -> str:
        return " " if day > last else _SHADES[math.ceil(4 * activity.get(day, 0) / most)]

    rows = (
        f"{mondays[0] + timedelta(n):%a} " + " ".join(shade(monday + timedelta(n)) for monday in mondays)
        for n in range(7)
    )
    return [f"    {months}".rstrip(), *(row.rstrip() for row in rows)]


def _listed(counts: dict[str, int]) -> str:
    more = [f"{len(counts) - 8} more"] if len(counts) > 8 else []
    return ", ".join([*(f"{name} {number}" for name, number in list(counts.items())[:8]), *more])


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _hours(hours: list[int]) -> str:
    stretches = [[hour for _, hour in run] for _, run in groupby(enumerate(hours), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]:02}:00-{run[-1] + 1:02}:00" for run in stretches)
