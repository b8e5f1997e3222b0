"""Limits on spending, counted from the database so that they hold across processes and restarts."""

from __future__ import annotations

from dataclasses import dataclass

from pulse_tui.core.clock import start_of_day, start_of_month
from pulse_tui.core.config_file import ConfigFile
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import OverBudget
from pulse_tui.core.home import require_person
from pulse_tui.core.text import dollars
from pulse_tui.llm.ledger import Ledger
from pulse_tui.store.database import Database
from pulse_tui.store.notifications import Outbox
from pulse_tui.store.state import State

WARN_AT = 0.8
_RAISE = "Raise today's limit with F9 in the dashboard, or with: pulse cost raise"


@dataclass(frozen=True)
class Allowance:
    name: str
    period: str
    used: float
    limit: float
    in_tokens: bool = False
    hint: str = _RAISE

    @property
    def share(self) -> float:
        return self.used / self.limit if self.limit else 1

    def __str__(self) -> str:
        if self.in_tokens:
            return f"{self.used:,.0f} of {self.limit:,.0f} tokens"
        return f"{dollars(self.used)} of {dollars(self.limit)}"


class Budget:
    def __init__(self, db: Database, config: ConfigFile, ledger: Ledger, outbox: Outbox) -> None:
        self._db, self._config, self._ledger, self._outbox, self._state = db, config, ledger, outbox, State(db)

    async def allowances(self, patrol: str | None = None) -> list[Allowance]:
        """The day's dollars first, then the cap on unpriced tokens, then any other limit that applies."""
        config, now = self._config(), self._db.clock.now()
        day, limits = start_of_day(now, config.zone), config.budget
        date, today = f"{day:%F}", await self._ledger.since(day)
        raised = await self._state.get("budget.raised", {})
        usd, tokens = (raised.get(unit, 0) if raised.get("day") == date else 0 for unit in ("usd", "tokens"))
        cap = limits.unpriced_daily_tokens + tokens
        found = [
            Allowance("daily budget", date, today.usd, limits.daily_usd + usd),
            Allowance("daily cap for models of unknown price", date, today.unpriced_tokens, cap, in_tokens=True),
        ]
        if limits.monthly_usd is not None:
            month = (await self._ledger.since(start_of_month(now, config.zone))).usd
            limit = max(limits.monthly_usd, month - today.usd) + usd if usd else limits.monthly_usd
            found.append(Allowance("monthly budget", date[:7], month, limit))
        if patrol in config.patrols and (own := config.patrols[patrol].daily_usd) is not None:
            used = (await self._ledger.since(day, f"patrol:{patrol}")).usd
            found.append(Allowance(f"budget of {patrol}", date, used, own, hint=f"Raise patrols.{patrol}.daily_usd."))
        return found

    async def check(self, caller: Caller, *, priced: bool) -> None:
        """Refuse a paid request once a limit is reached. Requests under way count at their estimate."""
        for allowance in await self.allowances(caller.patrol):
            if allowance.share >= 1 and not (priced and allowance.in_tokens):
                raise OverBudget(f"The {allowance.name} is spent ({allowance}).", allowance.hint)

    async def is_tight(self, patrol: str | None = None) -> bool:
        return any(allowance.share >= WARN_AT for allowance in await self.allowances(patrol))

    async def warn(self, caller: Caller, model: str, *, priced: bool) -> None:
        """Tell the person, once each, of a limit that is near or reached and of a price that is unknown."""
        if not priced:
            text = f"The price of {model} is unknown, so a daily token cap applies. Set it under 'prices'."
            await self._outbox.add(text, "budget", once=f"unpriced {model}")
        for each in await self.allowances(caller.patrol):
            key = f"{each.name} {each.period} {each.limit}"
            if each.share >= 1:
                text = f"The {each.name} is spent ({each}); paid requests have stopped. {each.hint}"
                await self._outbox.add(text, "budget", once=f"spent {key}")
            elif each.share >= WARN_AT:
                text = f"{each.share:.0%} of the {each.name} is used ({each}). Patrols now use the cheap route."
                await self._outbox.add(text, "budget", once=f"near {key}")

    async def raise_today(self, usd: float | None = None) -> Allowance:
        """Allow `usd` more until midnight: by default, another day's worth."""
        require_person("raise the budget")
        limits = self._config().budget
        async with self._db.transaction():
            day, tokens, *_ = await self.allowances()
            extra = max(day.limit, day.used) - limits.daily_usd + (usd or limits.daily_usd or 1)
            await self._state.set("budget.raised", {"day": day.period, "usd": extra, "tokens": tokens.used})
            await self._db.emit("budget.raised", usd=extra)
        return (await self.allowances())[0]
