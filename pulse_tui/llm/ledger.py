"""The log of model requests, from which all spending is counted."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo
from typing import TYPE_CHECKING, Literal

from pulse_tui.core.effects import Caller
from pulse_tui.core.events import EventKind
from pulse_tui.core.origin import Origin
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row, moment

if TYPE_CHECKING:
    from pulse_tui.llm.request import Usage

Grouping = Literal["day", "route", "model", "patrol"]
LONGEST_REQUEST = timedelta(hours=1)
_SUMS = """count(*) AS requests, total(input_tokens) AS input, total(output_tokens) AS output, total(cost_usd) AS usd,
           total(iif(cost_usd IS NULL, input_tokens + output_tokens, 0)) AS unpriced"""
# Every zone's offset is a multiple of a quarter of an hour, so these buckets add up to local days.
_KEYS = {"day": "CAST(time / 900 AS INTEGER) * 900", "route": "route", "model": "model", "patrol": "origin"}


@dataclass(frozen=True)
class Spend:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float = 0
    unpriced_tokens: int = 0

    def __add__(self, other: Spend) -> Spend:
        return Spend(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))


@dataclass(frozen=True)
class Reserve:
    """What running requests may add to what is logged for them."""

    tokens: int = 0
    usd: float = 0


@dataclass(frozen=True)
class LoggedRequest:
    id: int
    time: datetime
    route: str
    model: str
    status: str
    input_tokens: int
    output_tokens: int
    latency_ms: int | None
    cost_usd: float | None
    error: str


def _spend(row: Row) -> Spend:
    return Spend(row["requests"], int(row["input"]), int(row["output"]), row["usd"], int(row["unpriced"]))


class Ledger:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def begin(
        self, route: str, model: str, caller: Caller, estimate: Usage, cost: float | None, reserve: Reserve
    ) -> int:
        return await self._db.insert(
            "requests",
            time=self._db.clock.now(),
            route=route,
            model=model,
            origin=caller.origin,
            run=caller.run,
            status="running",
            input_tokens=estimate.input,
            cost_usd=cost,
            reserved_tokens=reserve.tokens,
            reserved_usd=reserve.usd,
        )

    async def end(self, request: int, usage: Usage, cost: float | None, seconds: float, error: str) -> None:
        status = "failed" if error else "done"
        async with self._db.transaction():
            await self._db.update(
                "requests",
                request,
                status=status,
                input_tokens=usage.input,
                cached_tokens=usage.cache_read,
                output_tokens=usage.output,
                cost_usd=cost,
                latency_ms=round(seconds * 1000),
                error=error,
            )
            known = await self._db.one("SELECT run, route, model FROM requests WHERE id = ?", request) or {}
            await self._db.emit(
                EventKind(f"model.{status}"), request=request, **known, tokens=usage.input + usage.output
            )

    async def since(self, start: datetime, origin: str | None = None) -> Spend:
        sql = f"SELECT {_SUMS} FROM requests WHERE time >= ? AND origin = coalesce(?, origin)"
        return _spend((await self._db.all(sql, start, origin))[0])

    async def reserved(self, origin: str | None = None) -> Reserve:
        """Tokens count only where the price is unknown. What a killed process reserved lapses after a time."""
        sql = """SELECT total(iif(cost_usd IS NULL, reserved_tokens, 0)) AS tokens, total(reserved_usd) AS usd
                 FROM requests WHERE time >= ? AND status = 'running' AND origin = coalesce(?, origin)"""
        (row,) = await self._db.all(sql, self._db.clock.now() - LONGEST_REQUEST, origin)
        return Reserve(int(row["tokens"]), row["usd"])

    async def breakdown(self, by: Grouping, start: datetime, zone: tzinfo) -> dict[str, Spend]:
        sums: dict[str, Spend] = defaultdict(Spend)
        sql = f"SELECT {_KEYS[by]} AS key, {_SUMS} FROM requests WHERE time >= ? GROUP BY 1 ORDER BY 1"
        for row in await self._db.all(sql, start):
            if by == "day":
                sums[f"{moment(row['key']).astimezone(zone):%F}"] += _spend(row)
            elif by != "patrol":
                sums[row["key"]] += _spend(row)
            elif patrol := Origin(row["key"]).patrol:
                sums[patrol] += _spend(row)
        return dict(sums)

    async def of_run(self, run: int) -> list[LoggedRequest]:
        sql = f"SELECT {', '.join(LoggedRequest.__annotations__)} FROM requests WHERE run = ? ORDER BY id"
        return [replace(LoggedRequest(**row), time=moment(row["time"])) for row in await self._db.all(sql, run)]
