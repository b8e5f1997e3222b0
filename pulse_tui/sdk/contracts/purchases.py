"""What packs ask of spending and bookings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from pulse_tui.sdk.contracts.contract import Contract


@dataclass(frozen=True, kw_only=True)
class Spent:
    """What was spent in one currency, less what was refunded. Transfers between the person's accounts are left out."""

    currency: str | None
    """An ISO 4217 code. None if no statement says."""
    total: Decimal
    """Positive for spending."""
    by_category: Mapping[str, Decimal]
    """The largest first. They add up to `total`."""
    transactions: int


class Spending(Contract):
    NAME = "spending"
    TOOLS = ()

    async def between(self, first: date, last: date, *, without_recurring: bool = False) -> list[Spent]:
        """One for each currency, with both days included. A lookup, which is empty if nothing is known.

        `without_recurring` leaves out what is paid wherever the person is, such as rent and subscriptions.
        """
        return await self._look_up("spent_between", first=first, last=last, without_recurring=without_recurring)


@dataclass(frozen=True)
class FiledBookings:
    bookings: list[int]
    """Empty if the message holds none."""
    news: list[str]
    """What changed, for the person."""


class Bookings(Contract):
    """A mailbox hands over its confirmations, and its checks for mail give the provider a turn to keep watch."""

    NAME = "bookings"
    TOOLS = ("receive", "keep_watch")

    async def receive(self, message: int, *, calendar: bool = True) -> FiledBookings:
        """File what a message books, changes or cancels. A dormant provider is woken."""
        return await self._call(FiledBookings, "receive", message=message, calendar=calendar)

    async def keep_watch_if_due(self) -> list[str]:
        """Returns what went wrong. The provider's lookup `has_work` spares the call, and a dormant one sleeps on."""
        if not await self._ctx.consult(self._provider, "has_work"):
            return []
        return list((await self._call(dict[str, Any], "keep_watch"))["problems"])
