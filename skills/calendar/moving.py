"""Moving a whole series, with its exceptions."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta, tzinfo

from pulse_tui.sdk import BadInput

from . import rules
from .entry import DAY, Entry, When, day_of, later, on_day
from .series import Series


def series_moved(series: Series, main: Entry, repeat: str, zone: tzinfo) -> tuple[Series, Entry]:
    """When it goes to another day of the week, its exceptions go along. Otherwise they keep their days."""
    shift = day_of(main.start) - day_of(series.main.start)
    if abs(shift) >= 7 * DAY or rules.parts_of(main.rule).get("FREQ") == "DAILY":
        shift = timedelta()

    def retimed(when: When) -> When:
        return on_day(day_of(when) + shift, main.start)

    def followed(entry: Entry) -> Entry:
        if entry.replaces is None:
            return entry
        slot = retimed(entry.replaces)
        if entry.start != entry.replaces:  # it was given a time of its own
            return replace(entry, replaces=slot)
        return replace(entry, replaces=slot, start=slot, end=later(slot, main.length))

    if repeat or main.rule:
        until = None if "UNTIL" in repeat.upper() else rules.last_day(main.rule, series.main.start)
        # A rule from another program is left as it is while its day stays.
        if repeat or day_of(main.start) != day_of(series.main.start):
            main = replace(main, rule=rules.from_words(repeat or main.rule, main.start, until, zone))
        else:
            ending = f";UNTIL={until:%Y%m%d}" if until else ""
            main = replace(main, rule=rules.checked(main.rule + ending, main.start))
        if rules.first_from(main.start, main.rule) != main.start:
            raise BadInput(f"{day_of(main.start):%A %d %B} does not fit {main.rule}.", "Give a new repeat as well.")
    main = replace(main, skipped=tuple(map(retimed, main.skipped)), added=tuple(map(retimed, main.added)))
    return replace(series, entries=tuple(map(followed, series.entries))), main
