"""When scheduled work falls due, in the person's time zone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo

from pulse_tui.core.errors import BadInput
from pulse_tui.timing.durations import exact, parse_duration
from pulse_tui.timing.hours import WHOLE_DAY, Window, instant, parse_windows
from pulse_tui.timing.recurrence import in_words, occurrences

SHORTEST_INTERVAL = timedelta(minutes=1)
_DAY = timedelta(days=1)
_EPOCH = datetime(2001, 1, 1, tzinfo=UTC)
_CRON_NAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


@dataclass(frozen=True)
class Schedule:
    """Once (`at` alone), at an interval (counted from `at` or from the start of each window), by cron or by rule."""

    at: datetime | None = None
    every: timedelta | None = None
    cron: str | None = None
    weekdays: tuple[Window, ...] = WHOLE_DAY
    weekends: tuple[Window, ...] = WHOLE_DAY
    rule: str | None = None
    """An iCalendar rule, counted from `at`."""
    until: datetime | None = None

    @classmethod
    def parse(
        cls,
        at: datetime | None = None,
        every: str | None = None,
        cron: str | None = None,
        hours: str | None = None,
        weekdays: str | None = None,
        weekends: str | None = None,
        *,
        rule: str | None = None,
        until: datetime | None = None,
    ) -> Schedule:
        """`hours` applies to every day, unless `weekdays` or `weekends` says otherwise."""
        on_weekdays, on_weekends = (parse_windows(text or hours or "00:00-24:00") for text in (weekdays, weekends))
        interval = parse_duration(every) if every else None
        schedule = cls(at, interval, _checked_cron(cron) if cron else None, on_weekdays, on_weekends, rule, until)
        schedule._check()
        return schedule

    def _check(self) -> None:
        windows = self.weekdays + self.weekends
        intervals = [every for every in (self.every, *(window.every for window in windows)) if every]
        if self.cron and intervals:
            raise BadInput("A schedule takes a cron line or an interval, not both.", "Remove one of them.")
        if self.rule and (self.cron or self._limited):
            raise BadInput("A repeat on named days takes no cron line or active hours.", "Say its times with it.")
        if intervals and min(intervals) < SHORTEST_INTERVAL:
            raise BadInput(f"An interval of {exact(min(intervals))} is too short.", "The minimum is 1 minute.")
        if not windows:
            raise BadInput(
                "The schedule is off on both weekdays and weekends, so it would never run.",
                "Give hours for one of them.",
            )
        if self._limited and not self.cron and not all(window.every or self.every for window in windows):
            raise BadInput("Active hours need an interval or a cron line.", "Add one, such as every: 30m.")
        if not (self.at or self.repeats):
            raise BadInput("The schedule names no time.", "Give a time, an interval or a cron line.")
        if self._limited and intervals and max(intervals) > _DAY:
            raise BadInput("With active hours, an interval can be a day at most.", "Use a cron line instead.")
        if self.cron and self._limited and not self.next_after(_EPOCH, UTC):
            raise BadInput(
                f"The cron line '{self.cron}' never falls inside the active hours.", "Change the line or the hours."
            )

    @property
    def repeats(self) -> bool:
        return bool(self.every or self.cron or self.rule or self._limited)

    @property
    def _limited(self) -> bool:
        return (self.weekdays, self.weekends) != (WHOLE_DAY, WHOLE_DAY)

    def next_after(self, moment: datetime, zone: tzinfo) -> datetime | None:
        """The first due time later than `moment`."""
        due = self._next_without_end(moment.astimezone(UTC), zone)
        return None if due and self.until and due > self.until else due

    def _next_without_end(self, moment: datetime, zone: tzinfo) -> datetime | None:
        if not self.repeats:
            return self.at if self.at and self.at > moment else None
        if self.at and self.at > moment:
            moment = self.at.astimezone(UTC) - timedelta(microseconds=1)
        if self.rule and self.at:
            return _next_by_rule(self.rule, self.at, moment, zone)
        if self.cron:
            return self._next_by_cron(self.cron, moment, zone)
        if self._limited or not self.every:
            return self._next_in_windows(moment, zone)
        return _next_by_interval(self.at or _EPOCH, self.every, moment, zone)

    def is_active(self, moment: datetime, zone: tzinfo) -> bool:
        """Whether `moment` is inside the active hours."""
        return not self._limited or any(start <= moment < end for start, end, _ in self._spans(moment, zone, days=1))

    def _spans(self, moment: datetime, zone: tzinfo, days: int) -> Iterator[tuple[datetime, datetime, Window]]:
        today: date = moment.astimezone(zone).date()
        for day in (today + timedelta(offset) for offset in range(-1, days)):
            for window in self.weekends if day.weekday() >= 5 else self.weekdays:
                yield *window.on(day, zone), window

    def _next_in_windows(self, moment: datetime, zone: tzinfo) -> datetime | None:
        best: datetime | None = None
        for start, end, window in self._spans(moment, zone, days=9):
            if best and start > best + _DAY:
                break
            every = window.every or self.every or _DAY
            due = start if start > moment else start + every * ((moment - start) // every + 1)
            if due < end and (due == start or every < _DAY) and (best is None or due < best):
                best = due
        return best

    def _next_by_cron(self, line: str, moment: datetime, zone: tzinfo) -> datetime | None:
        # Each miss jumps to the next window, so this many cover several years.
        for _ in range(2000):
            due = _next_cron_time(line, moment, zone)
            if self.is_active(due, zone):
                return due
            moment = min(start for start, _, _ in self._spans(due, zone, days=9) if start > due) - timedelta(seconds=1)
        return None

    def to_json(self) -> dict[str, str]:
        fields = {
            "at": self.at.astimezone(UTC).isoformat() if self.at else "",
            "every": exact(self.every) if self.every else "",
            "cron": self.cron or "",
            "rule": self.rule or "",
            "until": self.until.astimezone(UTC).isoformat() if self.until else "",
            "weekdays": _listed(self.weekdays) if self._limited else "",
            "weekends": _listed(self.weekends) if self._limited else "",
        }
        return {key: value for key, value in fields.items() if value}

    @classmethod
    def from_json(cls, fields: dict[str, str]) -> Schedule:
        return cls(
            datetime.fromisoformat(fields["at"]) if "at" in fields else None,
            parse_duration(fields["every"]) if "every" in fields else None,
            fields.get("cron"),
            parse_windows(fields["weekdays"]) if "weekdays" in fields else WHOLE_DAY,
            parse_windows(fields["weekends"]) if "weekends" in fields else WHOLE_DAY,
            fields.get("rule"),
            datetime.fromisoformat(fields["until"]) if "until" in fields else None,
        )

    def __str__(self) -> str:
        if self.rule:
            return in_words(self.rule)
        parts = []
        if self.cron:
            parts.append(f"cron {self.cron}")
        elif self.every:
            parts.append(f"every {exact(self.every)}")
        if self.weekdays != self.weekends:
            parts += [f"weekdays {_listed(self.weekdays)}", f"weekends {_listed(self.weekends)}"]
        elif self._limited:
            parts.append(_listed(self.weekdays))
        return ", ".join(parts) or "once"


def _listed(windows: tuple[Window, ...]) -> str:
    return ", ".join(map(str, windows)) or "off"


def _next_by_interval(anchor: datetime, every: timedelta, moment: datetime, zone: tzinfo) -> datetime:
    anchor = anchor.astimezone(UTC)
    steps = max(0, (moment - anchor) // every)
    if every % _DAY:
        return anchor if anchor > moment else anchor + every * (steps + 1)
    # Whole days keep their time of day when the clocks change.
    wall = anchor.astimezone(zone).replace(tzinfo=None)
    return next(due for step in range(steps, steps + 3) if (due := instant(wall + every * step, zone)) > moment)


def _next_by_rule(rule: str, anchor: datetime, moment: datetime, zone: tzinfo) -> datetime | None:
    near = moment.astimezone(zone).replace(tzinfo=None) - _DAY
    walls = occurrences(rule, anchor.astimezone(zone).replace(tzinfo=None))
    return next((due for wall in walls if wall > near and (due := instant(wall, zone)) > moment), None)


def _next_cron_time(line: str, moment: datetime, zone: tzinfo) -> datetime:
    from croniter import croniter

    local = moment.astimezone(zone).replace(microsecond=0)
    if line.split()[1] == "*":  # hourly or faster: it goes on through an hour that the clocks repeat
        return croniter(line, local).get_next(datetime).astimezone(UTC)
    times = croniter(line, local.replace(tzinfo=None))
    while (due := instant(times.get_next(datetime), zone)) <= moment:
        pass
    return due


def _checked_cron(text: str) -> str:
    from croniter import CroniterBadDateError, CroniterError, croniter

    line = _CRON_NAMES.get(text.strip().lower(), " ".join(text.split()))
    hint = "Write minute, hour, day, month and weekday, like '0 9 * * mon-fri'."
    if len(line.split()) != 5:
        raise BadInput(f"The cron line '{text}' has {len(line.split())} fields instead of 5.", hint)
    try:
        croniter(line, _EPOCH).get_next(datetime)
    except CroniterBadDateError as error:
        raise BadInput(
            f"The cron line '{text}' names a date that never comes.", "Check its day and its month."
        ) from error
    except (CroniterError, ValueError) as error:
        raise BadInput(f"The cron line '{text}' is not valid: {str(error).rstrip('.')}.", hint) from error
    return line
