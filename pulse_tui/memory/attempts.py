"""Nightly work that fails is tried again, but not for ever: an idle Pulse must not pay for it each night."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from pulse_tui.core.errors import OverBudget, PulseError
from pulse_tui.core.messages import JsonObject
from pulse_tui.timing.scheduled_work import Outcome, Report, Tick

MOST = 3


class Attempts:
    """A key names some work in its present state, so anything new starts the count again, as a run on request does."""

    def __init__(self, tick: Tick) -> None:
        self._before: dict[str, int] = tick.memo.get("failed", {}) if tick.due else {}
        self._failed: dict[str, int] = {}
        self._done: list[str] = []
        self._problems: list[str] = []

    async def make(self, key: str, work: Callable[[], Awaitable[str]]) -> bool:
        """`work` returns a line on what it did. Returns whether it succeeded."""
        if (failures := self._before.get(key, 0)) < MOST:
            try:
                self._done.append(await work())
                return True
            except OverBudget:
                raise
            except PulseError as error:
                failures += 1
                then = "the next night" if failures < MOST else "something new, or a run on request"
                self._problems.append(f"{key} waits for {then}: {error}")
        self._failed[key] = failures
        return False

    def report(self, memo: JsonObject, *more: str) -> Report:
        lines = list(filter(None, (*self._done, *more)))
        outcome = Outcome.DEGRADED if self._problems else Outcome.DONE if lines else Outcome.QUIET
        return Report(outcome, "\n".join([*lines, *self._problems]), memo | {"failed": self._failed})
