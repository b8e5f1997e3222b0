"""Subscriptions, price rises, double charges and unusual spending. Each is kept with its reason."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from pulse_tui.sdk import one_line

from .amounts import UNIT, shown
from .categories import EVERYDAY
from .periods import short_day
from .recurring import Charge, Series, is_twice, series_among
from .settings import Ctx
from .store import AMONG, FINDINGS, IS_SPENT, Finding, covered

HISTORY = timedelta(days=800)
"""It holds two charges of a yearly subscription."""
REPORTED = timedelta(days=366)
_SMALL = 10 * UNIT
_PAYEES = """
    SELECT currency, payee, max(day), json_group_array(json_array(day, id, -units, account, category)) AS charges
    FROM money_transactions
    WHERE day >= ?1 AND kind = 'spending' AND payee_key != '' AND id NOT IN (
        SELECT link FROM money_transactions AS refund WHERE day >= ?1 AND kind = 'refund'
            AND units = -(SELECT units FROM money_transactions WHERE id = refund.link))
    GROUP BY +payee_key, currency HAVING count(*) > 1 OR -min(units) >= ?2"""
_MONTHS = f"""
    SELECT currency, category, substr(day, 1, 7) AS month, -sum(units) AS units, count(*) AS charges, max(day) AS day,
        max(id) AS charge
    FROM money_transactions WHERE day >= ? AND {IS_SPENT} AND category != '' GROUP BY 1, 2, 3 ORDER BY 3"""
_LAST_DAYS = """SELECT id, (SELECT max(day) FROM money_transactions WHERE account = own.id) AS day
                FROM money_accounts AS own"""
_USUAL = """SELECT -units FROM money_transactions WHERE kind = 'spending' AND currency IS ? AND day >= ?
            ORDER BY day DESC LIMIT 1000"""


class Found(NamedTuple):
    key: str
    charge: int
    kind: str
    day: str
    reason: str


def _found(kind: str, charge: Charge, reason: str) -> Found:
    return Found(f"{kind} {charge.id}", charge.id, kind, charge.day.isoformat(), reason)


@dataclass(frozen=True)
class _Payee:
    name: str
    currency: str | None
    charges: Sequence[Charge]
    usual: int
    """The middle one of the person's recent charges in this currency, from any payee."""
    known_since: date | None
    """From when a payee that has not been seen is really new. None while there is too little history."""

    def money(self, units: int) -> str:
        return shown(units, self.currency)

    def about_series(self, series: Series) -> Iterator[Found]:
        rhythm = series.rhythm
        told = series.charges[rhythm.least - 1]
        reason = f"{self.name} is a regular payment: {self.money(told.units)} every {rhythm.name}"
        yield _found("subscription", told, f"{reason}, {rhythm.least} times since {series.charges[0].day}.")
        for old, new in series.rises():
            more = self.money((new.units - old.units) * rhythm.a_year)
            prices = f"from {self.money(old.units)} to {self.money(new.units)}"
            reason = f"{self.name} rose {prices} on {short_day(new.day)}, which is {more} more a year."
            yield _found("price rise", new, reason)

    def doubles(self, *, is_subscription: bool) -> Iterator[Found]:
        """Two coffees are no mistake, and nor is an amount that is often paid twice."""
        in_order = sorted(self.charges, key=lambda charge: charge.units)
        pairs = [(first, second) for first, second in pairwise(in_order) if is_twice(first, second)]
        if len(pairs) >= 3 and not is_subscription:
            return
        for first, second in pairs:
            is_small = second.units < _SMALL or (second.category in EVERYDAY and second.units <= self.usual)
            if is_subscription or not (is_small or second.category == "cash"):
                days = " and ".join(dict.fromkeys((short_day(first.day), short_day(second.day))))
                reason = f"{self.name} charged {self.money(second.units)} twice, on {days}."
                yield _found("double charge", second, reason)

    def outliers(self) -> Iterator[Found]:
        first = self.charges[0]
        if self.known_since and first.day > self.known_since and first.units >= 10 * self.usual:
            reason = f"{self.money(first.units)} went to {self.name} on {short_day(first.day)}. It is a new payee"
            yield _found("unusual", first, f"{reason}, and your usual payment is {self.money(self.usual)}.")
        highest = 0
        for at, charge in enumerate(self.charges):
            if at >= 4 and charge.units > max(1.5 * highest, self.usual):
                typical = median_low(earlier.units for earlier in self.charges[:at])
                if charge.units >= 3 * typical:
                    reason = f"{self.money(charge.units)} went to {self.name} on {short_day(charge.day)}"
                    yield _found("unusual", charge, f"{reason}, where you usually pay {self.money(typical)}.")
            highest = max(highest, charge.units)


async def refresh(ctx: Ctx) -> None:
    """One that no longer holds goes, as a double charge does once it is refunded. One that was dismissed stays so."""
    found: list[Found] = []
    active: list[Series] = []
    if span := await covered(ctx):
        found, active = await _look(ctx, *span)
        found = [each for each in found if each.day >= (span[1] - REPORTED).isoformat()]
    await ctx.db.write(f"DELETE FROM money_findings WHERE key NOT {AMONG}", [each.key for each in found])
    sql = """INSERT INTO money_findings (key, charge, kind, day, reason) VALUES (?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET reason = excluded.reason WHERE reason != excluded.reason"""
    await ctx.db.write_many(sql, sorted(found, key=lambda each: each.day))
    await ctx.db.write("DELETE FROM money_subscriptions")
    rows = [
        (each.charges[-1].id, each.rhythm.name, len(each.charges), str(each.charges[0].day), str(each.due))
        for each in active
    ]
    await ctx.db.write_many("INSERT INTO money_subscriptions VALUES (?, ?, ?, ?, ?)", rows)


async def _look(ctx: Ctx, first: date, last: date) -> tuple[list[Found], list[Series]]:
    start = max(first, last - HISTORY)
    since = start.isoformat()
    currencies = await ctx.db.column("SELECT DISTINCT currency FROM money_transactions WHERE day >= ?", since)
    recent = {currency: await ctx.db.column(_USUAL, currency, since) for currency in currencies}
    usual = {currency: median_low(charges) for currency, charges in recent.items() if charges}
    last_known = {row["id"]: date.fromisoformat(row["day"]) for row in await ctx.db.all(_LAST_DAYS) if row["day"]}
    found: list[Found] = []
    active: list[Series] = []
    for row in await ctx.db.all(_PAYEES, since, 10 * min(usual.values(), default=0)):
        currency = row["currency"]
        charges = sorted(Charge(date.fromisoformat(day), *rest) for day, *rest in json.loads(row["charges"]))
        known_since = start + timedelta(days=60) if len(recent[currency]) >= 30 else None
        payee = _Payee(one_line(row["payee"], 40), currency, charges, usual[currency], known_since)
        series = [] if charges[-1].category in ("groceries", "eating out", "cash") else series_among(charges)
        for each in series:
            if not each.has_lapsed(last_known[each.charges[-1].account]):
                active.append(each)
                found += payee.about_series(each)
        found += payee.doubles(is_subscription=bool(series))
        if not series:
            found += payee.outliers()
    return [*found, *await _heavy_months(ctx, since, usual)], active


async def _heavy_months(ctx: Ctx, since: str, usual: dict[str | None, int]) -> list[Found]:
    """A category at twice its usual month, and above each of the six before it."""
    found = []
    earlier: dict[object, list[int]] = defaultdict(list)
    for row in await ctx.db.all(_MONTHS, since):
        currency = row["currency"]
        before = earlier[currency, row["category"]][-6:]
        earlier[currency, row["category"]].append(row["units"])
        if len(before) < 3 or row["charges"] < 3 or (typical := median_low(before)) <= 0:
            continue
        if row["units"] >= max(2 * typical, max(before) + 1, typical + 3 * usual.get(currency, 0)):
            spent = f"{shown(row['units'], currency)} went on {row['category']} in {date.fromisoformat(row['day']):%B}"
            reason = f"{spent}, against {shown(typical, currency)} in a usual month."
            key = f"month {row['month']} {row['category']} {currency}"
            found.append(Found(key, row["charge"], "unusual", row["day"], reason))
    return found


async def between(ctx: Ctx, first: date, last: date) -> list[Finding]:
    """The newest first, without those that were dismissed."""
    condition = "day BETWEEN ? AND ? AND NOT dismissed ORDER BY day DESC, id DESC"
    return await FINDINGS.select(ctx, condition, first.isoformat(), last.isoformat())


@dataclass(frozen=True)
class Subscription:
    id: int
    """Of its latest charge."""
    payee: str
    units: int
    currency: str | None
    every: str
    times: int
    since: str
    due: str


async def subscriptions(ctx: Ctx) -> list[Subscription]:
    sql = """SELECT id, payee, -units AS units, currency, every, times, since, due
             FROM money_subscriptions CROSS JOIN money_transactions USING (id) ORDER BY due"""
    return [Subscription(**row) for row in await ctx.db.all(sql)]
