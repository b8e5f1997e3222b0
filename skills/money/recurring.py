"""Finding the charges of one payee that come round regularly."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from dateutil.relativedelta import relativedelta


class Charge(NamedTuple):
    day: date
    id: int
    units: int
    """Positive."""
    account: int
    category: str


@dataclass(frozen=True)
class Rhythm:
    name: str
    days: range
    least: int
    """How many charges make a habit of it."""
    step: relativedelta
    a_year: int


RHYTHMS = {
    rhythm.name: rhythm
    for rhythm in (
        Rhythm("week", range(6, 9), 4, relativedelta(weeks=1), 52),
        Rhythm("month", range(26, 36), 3, relativedelta(months=1), 12),
        Rhythm("quarter", range(84, 99), 3, relativedelta(months=3), 4),
        Rhythm("year", range(358, 373), 2, relativedelta(years=1), 1),
    )
}


@dataclass(frozen=True)
class Series:
    rhythm: Rhythm
    charges: Sequence[Charge]

    @property
    def due(self) -> date:
        return self.charges[-1].day + self.rhythm.step

    @property
    def keeps_its_day(self) -> bool:
        first = self.charges[0].day
        expected = (first + self.rhythm.step * number for number in range(len(self.charges)))
        return all(abs((charge.day - day).days) <= 3 for charge, day in zip(self.charges, expected, strict=True))

    def has_lapsed(self, last_known: date) -> bool:
        return last_known > self.due + timedelta(days=min(self.rhythm.days.start // 2, 30))

    def rises(self) -> list[tuple[Charge, Charge]]:
        """From a price that had been steady. A bill that is different each time has none."""
        triples = zip(self.charges, self.charges[1:], self.charges[2:], strict=False)
        return [(old, new) for older, old, new in triples if older.units == old.units < new.units]


def series_among(charges: Sequence[Charge]) -> list[Series]:
    """All of a payee's charges together or else, as for a shop with a membership, those of each amount."""
    if whole := _series(charges):
        return [whole]
    by_amount: dict[int, list[Charge]] = defaultdict(list)
    for charge in charges:
        by_amount[charge.units].append(charge)
    found = (_series(equal) for equal in by_amount.values() if len(equal) > 2)
    # Among many purchases, a few equal ones fall about a month apart by chance. A membership keeps to its day, and
    # has no others of its amount.
    punctual = (each for each in found if each and each.keeps_its_day)
    return [each for each in punctual if each.charges[0] == by_amount[each.charges[0].units][0]]


def _series(charges: Sequence[Charge]) -> Series | None:
    """The latest unbroken run, if its price is mostly steady. A charge that was taken twice does not break it."""
    once = [charges[0], *(later for earlier, later in pairwise(charges) if not is_twice(earlier, later))]
    for rhythm in RHYTHMS.values():
        start = len(once) - 1
        while start and (once[start].day - once[start - 1].day).days in rhythm.days:
            start -= 1
        run = once[start:]
        steady = sum(earlier.units == later.units for earlier, later in pairwise(run))
        if len(run) >= rhythm.least and 2 * steady >= len(run) - 1:
            return Series(rhythm, run)
    return None


def is_twice(earlier: Charge, later: Charge) -> bool:
    return (earlier.units, earlier.account) == (later.units, later.account) and (later.day - earlier.day).days <= 2
