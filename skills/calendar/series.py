"""An event with its exceptions: how it is revised, and when it occurs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo

from . import rules
from .entry import DAY, NEVER, YEARS, Entry, When, day_of, instant, matching, on_day
from .formats.properties import entry_of
from .formats.writing import component
from .formats.zones import Zones


@dataclass(frozen=True)
class Series:
    entries: tuple[Entry, ...] = ()
    id: int = 0
    source: str = ""
    """The sender, file or subscription that it came from. Empty if it is the person's own."""
    subscription: int = 0
    remind: timedelta | None = None
    marked: bool = False
    """Its text was written or changed by a file, or after outside content was read."""
    calendar: int = 0
    """The synced one that it is in, if any."""
    me: str = ""
    """The address by which it knows the person, if it is a meeting."""

    @property
    def is_outside(self) -> bool:
        return self.marked or bool(self.source)

    @property
    def is_own_meeting(self) -> bool:
        """The person organises it. What came by mail or in a file may only say so."""
        return bool(self.me) and self.main.organizer == self.me and not self.source

    def own_answer(self, entry: Entry) -> str:
        """Empty unless somebody has invited the person."""
        return "" if entry.organizer == self.me else entry.answer_of(self.me)

    @property
    def main(self) -> Entry:
        """An invitation to one occurrence of somebody's series comes without the rest, and stands for it."""
        return next((each for each in self.entries if each.replaces is None), self.entries[0])

    @property
    def repeats(self) -> bool:
        return bool(self.main.rule or self.main.added or self.entries[1:])

    @property
    def cancelled(self) -> bool:
        return self.main.cancelled if self.main.replaces is None else all(each.cancelled for each in self.entries)

    @property
    def bounds(self) -> tuple[datetime, datetime | None]:
        """No occurrence lies outside these, in any zone."""
        moments = [instant(when, UTC) for each in self.entries for when in (each.start, *each.added)]
        first = min(moments) - DAY
        longest = max(each.length for each in self.entries)
        final = rules.final_day(self.main.rule, self.main.start) if self.main.rule else first.date()
        if final is None or final.year >= YEARS[-1] or longest > 366 * DAY or any(each.onward for each in self.entries):
            return first, None
        return first, max(*moments, instant(final, UTC)) + longest + 2 * DAY

    def with_entry(self, entry: Entry) -> Series:
        """In place of the one for the same occurrence."""
        return self.holding([entry, *(each for each in self.entries if not self._same_slot(each, entry))])

    def holding(self, entries: list[Entry]) -> Series:
        if main := next((each for each in entries if each.replaces is None), None):
            entries = [replace(each, replaces=_slot(each, main.start)) for each in entries]
        entries.sort(key=lambda each: (each.replaces is not None, instant(each.replaces or NEVER, UTC)))
        return replace(self, entries=tuple(entries))

    def parted(self, occurrence: Entry) -> Series:
        """With a change that holds from this occurrence on handed to the next, so that this one can change alone."""
        start = next((each for each in self.entries if each.onward and self._same_slot(each, occurrence)), None)
        if start is None:
            return self
        for following in self.upcoming(instant(start.start, UTC), UTC, 2):
            if not self._same_slot(following, start):
                return self.with_entry(replace(following, onward=True))
        return self

    def revised(self, news: Iterable[Entry]) -> Series:
        """With the organiser's newer versions, whatever order they come in."""
        news = sorted(news, key=lambda each: (each.replaces is not None, each.sequence, each.stamp))
        form = (self.main if self.entries else news[0]).start
        slots = {_slot(each, form): each for each in self.entries}
        for entry in news:
            old = slots.get(_slot(entry, form))
            if old and not _supersedes(entry, old):
                continue
            if old and entry.cancelled:
                entry = replace(old, cancelled=True, sequence=max(old.sequence, entry.sequence), stamp=entry.stamp)
            elif old and entry.replaces is None and entry.start != old.start:
                slots = {}  # the exceptions were to times that it no longer has
            if entry.replaces is None:
                form = entry.start
                slots = {_slot(each, form): each for each in slots.values()}
            slots[_slot(entry, form)] = entry
        return self.holding(list(slots.values()))

    def between(self, start: datetime, end: datetime, zone: tzinfo, *, cancelled: bool = False) -> list[Entry]:
        """Occurrences that overlap the span, soonest first."""
        found = self._expanded(start - DAY, end + DAY) if self.repeats else [self.main]
        spans = ((instant(each.start, zone), instant(each.end, zone), each) for each in found)
        inside = [(first, each) for first, last, each in spans if first < end and (last > start or first >= start)]
        wanted = (each for _, each in sorted(inside, key=lambda pair: pair[0]))
        return [each for each in wanted if cancelled or not (each.cancelled or self.cancelled)]

    def upcoming(self, since: datetime, zone: tzinfo, number: int) -> list[Entry]:
        """The next occurrences, looking a year ahead only if the next weeks have too few."""
        first = max(since, self.bounds[0])
        for days in (3, 40, 400):
            if len(found := self.between(since, first + days * DAY, zone)) >= number:
                break
        return found[:number]

    def id_of(self, occurrence: Entry) -> str:
        if not self.repeats or (slot := occurrence.replaces) is None:
            return str(self.id)
        slot = matching(slot, self.main.start)
        usual = slot == on_day(day_of(slot), self.main.start)
        return f"{self.id}@{slot:%Y-%m-%d}" + ("" if usual else f"T{slot:%H:%M}")

    def at(self, slot: When) -> Entry | None:
        """The occurrence that the rule puts at `slot`, wherever it has been moved to."""
        near = self._expanded(instant(slot, UTC) - DAY, instant(slot, UTC) + 2 * DAY)
        exceptions = [each for each in self.entries if each.replaces is not None]
        return next((each for each in (*exceptions, *near) if _slot(each, slot) == slot), None)

    def _same_slot(self, one: Entry, other: Entry) -> bool:
        return _slot(one, self.main.start) == _slot(other, self.main.start)

    def _expanded(self, start: datetime, end: datetime) -> list[Entry]:
        import recurring_ical_events
        from icalendar import Calendar

        calendar = Calendar()
        for entry in self.entries:
            calendar.add_component(component(entry))
        return [entry_of(each, Zones({}, UTC)) for each in recurring_ical_events.of(calendar).between(start, end)]


def _slot(entry: Entry, form: When) -> When | None:
    """Which occurrence it stands for, as a day or a time like `form`. None for the series as a whole."""
    return entry.replaces and matching(entry.replaces, form)


def _supersedes(new: Entry, old: Entry) -> bool:
    # Some programs cancel without counting the sequence up.
    return (new.sequence, new.stamp) >= (old.sequence, old.stamp) or (new.cancelled and new.stamp > old.stamp)


def by_uid(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.uid, []).append(entry)
    return groups
