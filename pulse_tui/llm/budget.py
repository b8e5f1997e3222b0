"""Limits on spending, counted from the database so that they hold across processes and restarts."""

from __future__ import annotations

from dataclasses import dataclass, replace

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import require_person
from pulse_tui.core.clock import start_of_day, start_of_month
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import OverBudget
from pulse_tui.core.events import EventKind
from pulse_tui.core.origin import Origin
from pulse_tui.core.text import dollars
from pulse_tui.llm.ledger import Ledger
from pulse_tui.llm.prices import Quote
from pulse_tui.store.database import Database
from pulse_tui.store.notifications import Outbox
from pulse_tui.store.state import State

WARN_AT = 0.8
SHORTEST_REPLY = 256
"""Tokens. A request is refused rather than given a shorter limit."""
RAISE_HINT = "Raise today's limit with F9 in the dashboard, or with: pulse cost raise"


@dataclass(frozen=True)
class Allowance:
    name: str
    period: str
    used: float
    limit: float
    in_tokens: bool = False
    hint: str = RAISE_HINT
    reserved: float = 0
    """What requests under way may yet add."""
    stopped: bool = False
    """It is nearly used up, and the rest did not cover a request."""

    @property
    def key(self) -> str:
        return f"{self.name} {self.period} {self.limit}"

    def longest_reply(self, quote: Quote, wanted: int) -> int | None:
        """How many of the wanted tokens what is left pays for. None if that is too few."""
        left = self.limit - self.used - self.reserved
        if self.in_tokens:
            if quote.input_usd is not None:
                return wanted
            affordable = left - quote.input_tokens
        elif left <= 0 or left < quote.usd(0):
            return None
        elif quote.usd(wanted) <= left:
            return wanted
        else:
            affordable = (left - quote.usd(0)) / quote.usd_per_output_token
        return min(wanted, int(affordable)) if affordable >= min(wanted, SHORTEST_REPLY) else None

    @property
    def share(self) -> float:
        return self.used / self.limit if self.limit else 1

    def __str__(self) -> str:
        if self.in_tokens:
            return f"{self.used:,.0f} of {self.limit:,.0f} tokens"
        return f"{dollars(self.used)} of {dollars(self.limit)}"


@dataclass(frozen=True)
class Room:
    """The longest reply that every limit allows. None where a request cannot be afforded at all."""

    now: int | None
    once_settled: int | None
    """If the requests under way cost no more than they have so far."""


class Budget:
    def __init__(self, db: Database, config: ConfigFile, ledger: Ledger, outbox: Outbox) -> None:
        self._db = db
        self._config = config
        self._ledger = ledger
        self._outbox = outbox
        self._state = State(db)

    async def allowances(self, patrol: str | None = None) -> list[Allowance]:
        """The day's dollars first, then the cap on unpriced tokens, then any other limit that applies."""
        config = self._config()
        now = self._db.clock.now()
        day = start_of_day(now, config.zone)
        limits = config.budget
        date = f"{day:%F}"
        today = await self._ledger.since(day)
        raised = await self._state.get("budget.raised", {})
        if raised.get("day") != date:
            raised = {}
        usd = raised.get("usd", 0)
        cap = limits.unpriced_daily_tokens + raised.get("tokens", 0)
        held = await self._ledger.reserved()
        unpriced = "daily cap for models of unknown price"
        found = [
            Allowance("daily budget", date, today.usd, limits.daily_usd + usd, reserved=held.usd),
            Allowance(unpriced, date, today.unpriced_tokens, cap, in_tokens=True, reserved=held.tokens),
        ]
        if limits.monthly_usd is not None:
            month = (await self._ledger.since(start_of_month(now, config.zone))).usd
            limit = max(limits.monthly_usd, month - today.usd) + usd if usd else limits.monthly_usd
            found.append(Allowance("monthly budget", date[:7], month, limit, reserved=held.usd))
        if patrol in config.patrols and (own := config.patrols[patrol].daily_usd) is not None:
            used = (await self._ledger.since(day, Origin.of_patrol(patrol))).usd
            held = await self._ledger.reserved(Origin.of_patrol(patrol))
            hint = f"Raise patrols.{patrol}.daily_usd."
            found.append(Allowance(f"budget of {patrol}", date, used, own, hint=hint, reserved=held.usd))
        stopped = await self._state.get("budget.spent", [])
        return [replace(each, stopped=each.key in stopped) for each in found]

    async def room(self, caller: Caller, quote: Quote, wanted: int) -> Room:
        if quote.is_free:
            return Room(wanted, wanted)
        allowances = await self.allowances(caller.patrol)
        now = [each.longest_reply(quote, wanted) for each in allowances]
        settled = [replace(each, reserved=0).longest_reply(quote, wanted) for each in allowances]
        return Room(_least(now), _least(settled))

    async def refusal(self, caller: Caller, quote: Quote, wanted: int) -> OverBudget:
        """The error for a request that there is no room for. A limit that is nearly reached now counts as spent."""
        allowances = await self.allowances(caller.patrol)
        tight = min(allowances, key=lambda each: _is_covered(each, quote, wanted))
        if tight.share >= WARN_AT and not _is_covered(replace(tight, reserved=0), quote, wanted):
            async with self._db.transaction():
                spent = [each.key for each in allowances if each.stopped or each is tight]
                await self._state.set("budget.spent", spent)
                await self._say_spent(tight)
            return OverBudget(f"The {tight.name} is spent ({tight}).", tight.hint)
        others = ", and requests under way have reserved more" if tight.reserved else ""
        message = f"This request could cost more than is left of the {tight.name} ({tight} used{others})."
        return OverBudget(message, tight.hint)

    async def is_tight(self, patrol: str | None = None) -> bool:
        return any(allowance.share >= WARN_AT for allowance in await self.allowances(patrol))

    async def warn(self, caller: Caller, model: str, *, priced: bool) -> None:
        """Tell the person, once each, of a limit that is near or reached and of a price that is unknown."""
        if not priced:
            text = f"The price of {model} is unknown, so a daily token cap applies. Set it under 'prices'."
            await self._outbox.add(text, "budget", once=f"unpriced {model}")
        for each in await self.allowances(caller.patrol):
            if each.share >= 1:
                await self._say_spent(each)
            elif each.share >= WARN_AT:
                text = f"{each.share:.0%} of the {each.name} is used ({each}). Patrols now use the cheap route."
                await self._outbox.add(text, "budget", once=f"near {each.key}")

    async def raise_today(self, usd: float | None = None) -> Allowance:
        """Allow `usd` more until midnight: by default, another day's worth."""
        require_person("raise the budget")
        limits = self._config().budget
        async with self._db.transaction():
            day, tokens, *_ = await self.allowances()
            extra = max(day.limit, day.used) - limits.daily_usd + (usd or limits.daily_usd or 1)
            await self._state.set("budget.raised", {"day": day.period, "usd": extra, "tokens": tokens.used})
            await self._db.emit(EventKind.BUDGET_RAISED, usd=extra)
        return (await self.allowances())[0]

    async def _say_spent(self, allowance: Allowance) -> None:
        text = f"The {allowance.name} is spent ({allowance}); paid requests have stopped. {allowance.hint}"
        await self._outbox.add(text, "budget", once=f"spent {allowance.key}")


def _is_covered(allowance: Allowance, quote: Quote, wanted: int) -> bool:
    return allowance.longest_reply(quote, wanted) is not None


def _least(replies: list[int | None]) -> int | None:
    return None if None in replies else min(each or 0 for each in replies)
