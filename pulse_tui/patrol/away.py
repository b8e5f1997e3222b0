"""What happened since the person last looked."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pulse_tui.core.text import count, dollars, one_line
from pulse_tui.llm.ledger import Ledger
from pulse_tui.patrol.history import History
from pulse_tui.patrol.records import Patrol, Patrols
from pulse_tui.store.database import Database
from pulse_tui.store.presence import Presence
from pulse_tui.store.state import State
from pulse_tui.timing.durations import rough
from pulse_tui.timing.scheduled_work import Outcome

SOON = timedelta(hours=24)
FIRST_LOOK = timedelta(days=7)
"""How far back it goes for somebody who has never looked."""
_WENT_WRONG = (Outcome.FAILED, Outcome.HANDED_OVER, Outcome.INTERRUPTED)


@dataclass(frozen=True)
class Away:
    since: datetime | None
    ran: int
    failed: int
    missed: int
    skipped: int
    waiting: int
    usd: float
    problems: dict[str, str]
    """Each failing patrol's last error."""

    @property
    def patrols_in_words(self) -> str:
        parts = [f"{count(self.ran, 'patrol')} ran"] if self.ran else []
        parts += [f"{number} {word}" for word in ("failed", "missed", "skipped") if (number := getattr(self, word))]
        return ", ".join(parts)

    def __str__(self) -> str:
        parts = [self.patrols_in_words] if self.patrols_in_words else []
        parts += [f"{count(self.waiting, 'approval')} waiting"] if self.waiting else []
        if not parts:
            return ""
        lines = [f"{name}: {one_line(problem, 160)}" for name, problem in self.problems.items()]
        return "\n".join([f"While you were away: {', '.join(parts)}, {dollars(self.usd)} spent.", *lines])


async def while_away(db: Database) -> Away:
    seen = await State(db).get("last_seen")
    since = datetime.fromtimestamp(seen, UTC) if seen else db.clock.now() - FIRST_LOOK
    outcomes = await History(db).outcomes_since(since)
    failed = sum(outcomes[each] for each in _WENT_WRONG)
    return Away(
        since=since if seen else None,
        ran=outcomes.total() - failed - outcomes[Outcome.MISSED] - outcomes[Outcome.SKIPPED],
        failed=failed,
        missed=outcomes[Outcome.MISSED],
        skipped=outcomes[Outcome.SKIPPED],
        waiting=await db.value("SELECT count(*) FROM actions WHERE status = 'pending'"),
        usd=(await Ledger(db).since(since)).usd,
        problems={run.patrol: run.output for run in await History(db).last_of_each(_WENT_WRONG, since)},
    )


async def mark_seen(db: Database) -> None:
    await State(db).set("last_seen", db.clock.now().timestamp())


def _would_be_missed(patrol: Patrol) -> bool:
    """Housekeeping can always wait, and a pack's polling catches up when Pulse is next opened."""
    return not patrol.is_declared or (patrol.kind == "pack" and not patrol.schedule.every)


async def parting_warning(patrols: Patrols, presence: Presence, now: datetime) -> str:
    """What would be late if this process, the last that can run patrols, left now."""
    if not presence.is_resident or presence.successor_waits():
        return ""
    soon = [each for each in await patrols.all() if each.next_run and each.next_run <= now + SOON]
    if not (due := list(filter(_would_be_missed, soon))):
        return ""
    first = due[0]
    more = f", and {len(due) - 1} more within a day" if due[1:] else ""
    what = f"{first.name} ({one_line(first.text, 50)}) is due in {rough((first.next_run or now) - now)}{more}"
    return f"{what}. Nothing runs while Pulse is closed; `pulse daemon install` keeps it up."
