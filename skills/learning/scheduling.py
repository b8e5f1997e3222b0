"""Which cards are due, and what an answer does to one. FSRS chooses the times."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from typing import Literal, get_args

from pulse_tui.sdk import count, spoken

from .settings import Ctx
from .store import CARDS, Card

Grade = Literal["again", "hard", "good", "easy"]
GRADES: tuple[Grade, ...] = get_args(Grade)
DAYS_TO_MAKE_GOOD = 2
_BETWEEN_PRACTICES = timedelta(minutes=10)
_KNOWN = 2
"""FSRS's state for a card whose intervals are whole days. It is due on its day, at any hour."""
_IN_DECKS = "(?1 IS NULL OR deck IN (SELECT value FROM json_each(?1)))"


@dataclass(frozen=True)
class Queue:
    ids: Sequence[int]
    """Those that are due, and then the new ones that the day still has room for."""
    new: int = 0

    def __str__(self) -> str:
        return f"{count(len(self.ids), 'card')} to review" + (f", {self.new:,} new" if self.new else "")


def midnight(ctx: Ctx, days_ahead: int = 0) -> datetime:
    return datetime.combine(ctx.today() + timedelta(days=days_ahead), time(), ctx.zone)


async def queue(ctx: Ctx, decks: Sequence[str] | None = None) -> Queue:
    is_due = f"due < ?3 AND (due <= ?2 OR state = {_KNOWN} AND last_review < ?4)"
    sql = f"SELECT id FROM learning_cards WHERE {_IN_DECKS} AND {is_due} ORDER BY due, id"
    due = await ctx.db.column(sql, decks, ctx.now(), midnight(ctx, 1), midnight(ctx))
    begun = await ctx.db.value("SELECT count(*) FROM learning_cards WHERE first_review >= ?", midnight(ctx))
    sql = f"SELECT id FROM learning_cards WHERE {_IN_DECKS} AND due IS NULL ORDER BY id LIMIT ?2"
    new = await ctx.db.column(sql, decks, max(ctx.settings.new_per_day - begun, 0))
    return Queue([*due, *new], len(new))


async def queue_of_mistakes(ctx: Ctx) -> Queue:
    """Due or not."""
    sql = "SELECT id FROM learning_cards WHERE to_make_good AND last_review <= ? ORDER BY misses DESC, id"
    return Queue(await ctx.db.column(sql, ctx.now() - _BETWEEN_PRACTICES))


async def what_comes_next(ctx: Ctx) -> str:
    """For when nothing is due."""
    if await ctx.db.value("SELECT count(*) FROM learning_cards") == 0:
        return "There are no cards yet."
    soonest = await CARDS.select(ctx, "due > ? ORDER BY due LIMIT 1", ctx.now())
    has_new = await ctx.db.value("SELECT count(*) FROM learning_cards WHERE due IS NULL") and ctx.settings.new_per_day
    if soonest and soonest[0].due and not (has_new and soonest[0].due >= midnight(ctx, 1)):
        return f"The next comes back {when_due(ctx, soonest[0])}."
    return "New cards follow tomorrow." if has_new else ""


def when_due(ctx: Ctx, card: Card) -> str:
    if card.due is None:
        return "new"
    days = (card.due.astimezone(ctx.zone).date() - ctx.today()).days
    if card.due <= ctx.now() or (card.state == _KNOWN and not days):
        return "now"
    if card.state == _KNOWN:
        return "tomorrow" if days == 1 else f"in {days:,} days"
    minutes = round((card.due - ctx.now()).total_seconds() / 60)
    return f"in {count(max(minutes, 1), 'minute')}" if minutes < 60 else spoken(card.due, ctx.now(), ctx.zone)


def graded(ctx: Ctx, card: Card, grade: Grade, said: str = "") -> Card:
    """Without FSRS's random spread, so that the interval that was shown for a key is the one that it gives."""
    import fsrs

    now = ctx.now().astimezone(UTC)
    before = fsrs.Card(
        card_id=card.id,
        state=fsrs.State(card.state or fsrs.State.Learning),
        step=card.step,
        stability=card.stability,
        difficulty=card.difficulty,
        due=card.due or now,
        last_review=card.last_review and min(card.last_review, now),
    )
    scheduler = fsrs.Scheduler(desired_retention=ctx.settings.retention, enable_fuzzing=False)
    after, _ = scheduler.review_card(before, fsrs.Rating(GRADES.index(grade) + 1), now)
    scheduled = replace(
        card,
        state=int(after.state),
        step=after.step,
        stability=after.stability,
        difficulty=after.difficulty,
        due=after.due,
        first_review=card.first_review or now,
        last_review=now,
    )
    if grade == "again":
        return replace(
            scheduled,
            misses=card.misses + 1,
            missed_at=now,
            wrong_answer=said or card.wrong_answer,
            to_make_good=DAYS_TO_MAKE_GOOD,
        )
    is_a_later_day = card.last_review is not None and card.last_review < midnight(ctx)
    return replace(scheduled, to_make_good=max(card.to_make_good - is_a_later_day, 0))
