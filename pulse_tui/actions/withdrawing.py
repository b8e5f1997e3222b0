"""Taking back an action that still waits, because the conversation that asked for it has moved on.

This is no decision of the person's: nothing runs, and nothing counts as denied.
"""

from __future__ import annotations

import hashlib

from pulse_tui.actions.records import IS_OPEN, Action, ActionLog, CalledOff, Status
from pulse_tui.actions.services import Services
from pulse_tui.core.effects import Caller, Intent
from pulse_tui.core.errors import BadInput


def revision_digests(tool: str, intent: Intent) -> list[str]:
    """The keys as they are stored. They hold within a pack, so that a draft can revise a mail."""
    pack = tool.partition("_")[0]
    return [hashlib.sha256(f"{pack} {key}".encode(errors="replace")).hexdigest() for key in intent.revision_keys]


class Withdrawals:
    def __init__(self, services: Services) -> None:
        self._db = services.db
        self._presence = services.presence
        self._log = ActionLog(services.db)

    async def withdraw(self, number: int, caller: Caller) -> None:
        async with self._db.transaction():
            own = {each.id: each for each in await self._log.waiting_in(caller.conversation)}
            if number not in own:
                hint = f"These do: {', '.join(map(str, own))}." if own else ""
                raise BadInput(f"No approval {number} waits in this conversation.", hint)
            if own[number].shared:
                raise BadInput(f"Approval {number} was also asked for elsewhere.", "Only the person can deny it.")
            await self._take_back(own[number], caller, f"Not run: {own[number].title}")

    async def replace_revised(self, new: Action, caller: Caller) -> None:
        """Withdraw what earlier messages asked for, if `new` is another version of it. One message may ask for both."""
        if caller.run is None or not new.status.is_open:
            return
        for old in await self._log.waiting_in(caller.conversation):
            if old.shared or not _revises(new, old):
                continue
            if await self._db.one("SELECT 1 FROM run_actions WHERE action = ? AND run >= ?", old.id, caller.run):
                continue
            await self._take_back(old, caller, f"Replaced by action {new.id}: {old.title}", replaced_by=new.id)
            await self._log.join(old.id, caller)  # so that the model hears of it, and the reply has its receipt

    async def _take_back(self, action: Action, caller: Caller, receipt: str, replaced_by: int | None = None) -> None:
        await self._log.move(
            action,
            Status.EXPIRED,
            called_off=CalledOff.WITHDRAWN,
            receipt=receipt,
            replaced_by=replaced_by,
            owner=self._presence.me,
            dedupe=None,  # the person has not turned it down, so it may be offered again
        )
        await self._db.write("UPDATE run_actions SET reported = 1 WHERE action = ?", action.id)
        for run in await self._db.column("SELECT run FROM run_actions WHERE action = ?", action.id):
            if run != caller.run:
                await self._take_over_outcomes(run, caller)

    async def _take_over_outcomes(self, run: int, caller: Caller) -> None:
        """A run that now waits for nothing need not go on, if the present one hears what it had yet to hear."""
        its_own = "id IN (SELECT action FROM run_actions WHERE run = ?)"
        if await self._log.select(f"WHERE {its_own} AND {IS_OPEN}", run):
            return
        for action in await self._db.column("SELECT action FROM run_actions WHERE run = ? AND NOT reported", run):
            await self._log.join(action, caller)
        await self._db.write("UPDATE run_actions SET reported = 1 WHERE run = ?", run)


def _revises(new: Action, old: Action) -> bool:
    is_same_call = (new.tool, new.arguments) == (old.tool, old.arguments)
    return is_same_call or not set(new.revision_keys).isdisjoint(old.revision_keys)
