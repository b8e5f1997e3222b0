"""A clock that moves only when it is told to."""

from __future__ import annotations

import asyncio
from datetime import UTC, datetime, timedelta

from pulse_tui.core.clock import Clock
from pulse_tui.timing.durations import parse_duration


class ManualClock(Clock):
    def __init__(self, start: datetime = datetime(2027, 1, 4, 12, tzinfo=UTC)) -> None:
        self.time = start
        self.slept: list[float] = []

    def now(self) -> datetime:
        return self.time.astimezone(UTC)

    def advance(self, duration: str | timedelta) -> None:
        self.time = self.now() + (parse_duration(duration) if isinstance(duration, str) else duration)

    async def sleep(self, seconds: float) -> None:
        self.slept.append(seconds)
        self.advance(timedelta(seconds=seconds))
        await asyncio.sleep(0)
