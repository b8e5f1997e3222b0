"""What a trip cost. Every figure is the money pack's or a confirmation's, and currencies are never added together."""

from __future__ import annotations

from dataclasses import dataclass

from pulse_tui.sdk import Spending, Spent

from .settings import Ctx
from .trips import Trip

MOST_CATEGORIES = 4


@dataclass(frozen=True)
class Cost:
    spent: list[Spent]
    """On the trip's days, without rent, subscriptions and the like."""
    booked: list[str]
    """Each price that a confirmation states, with what it is for."""
    is_whole: bool
    """The statements reach the trip's last day."""

    def in_words(self) -> str:
        sentences = []
        if self.spent:
            sentences.append(f"Spent on those days: {'; '.join(map(_amount, self.spent))}.")
            if not self.is_whole:
                sentences.append("The statements end before the trip does.")
        else:
            sentences.append("No statement covers those days.")
        if self.booked:
            overlap = " What you paid for while away is in both." if self.spent else ""
            sentences.append(f"By the confirmations: {'; '.join(self.booked)}.{overlap}")
        return " ".join(sentences)


def _amount(spent: Spent) -> str:
    parts = [f"{name} {amount:,}" for name, amount in list(spent.by_category.items())[:MOST_CATEGORIES]]
    more = ", …" if len(spent.by_category) > MOST_CATEGORIES else ""
    categories = f"({', '.join(parts)}{more})" if parts else ""
    return " ".join(filter(None, (f"{spent.total:,}", spent.currency, categories)))


async def of_trip(ctx: Ctx, trip: Trip) -> Cost:
    spending = ctx.provider_of(Spending)
    spent = await spending.between(trip.first_day, trip.last_day, without_recurring=True) if spending else []
    is_whole = bool(spending and spent and await spending.between(trip.last_day, max(trip.last_day, ctx.today())))
    # Each leg of a journey tends to repeat the price of the whole.
    priced = {(each.reference or each.id, each.price): each for each in reversed(trip.bookings) if each.price}
    return Cost(spent, [f"{each.price} for {each.title}" for each in reversed(priced.values())], is_whole)
