"""A person's decisions on actions. None of these is a tool, so no model can call them."""

from __future__ import annotations

import asyncio

from pulse_tui.actions.execution import cut_short, report_unknown
from pulse_tui.actions.gate import Gate
from pulse_tui.actions.permissions import Permission, Permissions
from pulse_tui.actions.records import Action, CalledOff, Status
from pulse_tui.actions.services import Services
from pulse_tui.config.home import require_person
from pulse_tui.core.effects import Effect
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.core.messages import JsonObject
from pulse_tui.sdk.tool import Call
from pulse_tui.store.notifications import Outbox
from pulse_tui.store.state import State

CLI = "cli"


class Approvals:
    """`by` names the front end through which the person decided."""

    def __init__(self, services: Services, gate: Gate) -> None:
        self._services = services
        self._db = services.db
        self._gate = gate
        self._log = gate.log
        self._presence = services.presence
        self._outbox = Outbox(services.db)
        self._commands: dict[asyncio.Task[Action], Action] = {}
        """The approved commands that this process is running."""

    async def pending(self) -> list[Action]:
        await self.expire()
        return await self._log.select("WHERE status = 'pending' ORDER BY id")

    async def most_recent(self, conversation: int | None) -> int | None:
        """The first approval of this conversation's latest run that has any. Failing that, the newest of all."""
        sql = """SELECT action FROM run_actions
                 JOIN runs ON runs.id = run_actions.run JOIN actions ON actions.id = action
                 WHERE runs.conversation = ? AND actions.status = 'pending' ORDER BY runs.id DESC, action LIMIT 1"""
        newest = "SELECT max(id) FROM actions WHERE status = 'pending'"
        found: int | None = await self._db.value(sql, conversation) or await self._db.value(newest)
        return found

    async def approve(self, action: int, by: str, standing: Permission | None = None) -> Action:
        """Run the stored arguments. What comes back is a new pending action if Pulse has to ask again."""
        self._require_approver(by)
        await self.expire()
        async with self._db.transaction():
            waiting = await self._waiting(action)
            await self._log.move(waiting, Status.APPROVED, decided_by=by, owner=self._presence.me)
            if standing:
                await Permissions(self._db).grant(standing)
            approved = await self._log.get(action)
        if approved.effect is Effect.EXECUTE:
            return await self.outcome(await self._execute_stoppably(approved))
        return await self.outcome(await self._gate.execute(approved))

    def can_stop(self, by: str) -> bool:
        return any(action.decided_by == by for action in self._commands.values())

    def stop(self, by: str, conversation: int | None = None) -> bool:
        """Stop the commands that this front end approved, or this conversation asked for. False if there are none.

        A send is left to finish: cutting it short would only hide whether it went out.
        """
        chosen = [
            task
            for task, action in self._commands.items()
            if action.decided_by == by or (conversation and action.caller.conversation == conversation)
        ]
        for task in chosen:
            if not task.cancelling():
                task.cancel(CalledOff.STOPPED)
        return bool(chosen)

    def commands_under_way(self) -> list[Action]:
        """Those that this process is running, and so can stop."""
        return list(self._commands.values())

    def stop_command(self, action: int) -> None:
        tasks = [task for task, command in self._commands.items() if command.id == action]
        if not tasks:
            raise BadInput(
                f"Action {action} is not a command that is running here.", "It may have ended. See: pulse actions list"
            )
        if not tasks[0].cancelling():
            tasks[0].cancel(CalledOff.STOPPED)

    async def _execute_stoppably(self, action: Action) -> Action:
        task = asyncio.create_task(self._gate.execute(action))
        self._commands[task] = action
        try:
            return await task
        except asyncio.CancelledError:
            if (current := asyncio.current_task()) and current.cancelling():  # Pulse is quitting
                raise
        finally:
            del self._commands[task]
        found = await self._log.settled(action.id)
        if found.status in (Status.APPROVED, Status.RUNNING):  # the stop came before the tool was called
            receipt = f"Stopped by the person before it began: {found.title}"
            await self._log.move(found, Status.DENIED, called_off=CalledOff.STOPPED, receipt=receipt)
        return await self._log.get(found.id)

    async def outcome(self, action: Action) -> Action:
        """Wait while another process runs it."""
        while action.status is Status.RUNNING or (action.status is Status.APPROVED and await self._resident_works()):
            await self._db.pause()
            await self.sweep()
            action = await self._log.settled(action.id)
        return action

    async def deny(self, action: int, by: str, note: str = "") -> Action:
        receipt = f"Denied by the person: {note.strip()}" if note.strip() else "Denied by the person."
        async with self._db.transaction():
            found = await self._log.get(action)
            if found.status is not Status.APPROVED:  # one that waits for a resident can still be called off
                found = await self._waiting(action)
            await self._log.move(found, Status.DENIED, decided_by=by, owner=self._presence.me, receipt=receipt)
            return await self._log.get(action)

    async def edit(self, action: int, arguments: JsonObject, by: str) -> Action:
        """Replace a pending action by one with other arguments, which waits for approval in its turn."""
        self._require_approver(by)
        old = await self._waiting(action)
        call = Call(old.tool, arguments)
        seen = await self._gate.inspect(call, old.caller)
        if problem := seen.failure or seen.intent.refusal:
            raise BadInput(
                f"The edit was not made: {problem.rstrip('.')}.",
                "The action still waits as it was: edit it again, or decide it.",
            )
        async with self._db.transaction():
            await self._log.move(
                await self._waiting(action), Status.DENIED, decided_by=by, receipt="Replaced by an edit."
            )
            new = await self._gate.record(call, old.caller, seen, old.dedupe, ask=f"edited from action {action}")
            await self._log.hand_on(old, new)
            return new

    async def expire(self) -> None:
        overdue = "WHERE status IN ('pending', 'approved') AND expires_at <= ?"
        for action in await self._log.select(overdue, self._db.clock.now()):
            async with self._db.transaction():
                if await self._log.move(action, Status.EXPIRED, receipt="Expired without running.", owner=None):
                    await self._outbox.add(
                        f"Approval {action.id} expired, and did not run: {action.title}", "approvals"
                    )

    async def sweep(self) -> None:
        """Close what can no longer end by itself: overdue approvals, and attempts whose process has died."""
        await self.expire()
        for action in await self._log.select("WHERE status = 'running'"):
            if not self._presence.alive(action.owner):
                async with self._db.transaction():
                    ended = await self._log.move(action, cut_short(action), receipt="Pulse stopped while it ran.")
                    if ended and ended.status is Status.UNKNOWN:
                        await report_unknown(ended, self._outbox)

    async def unattended(self) -> list[Action]:
        """Approved actions that no living process is about to run."""
        return [
            each for each in await self._log.select("WHERE status = 'approved'") if not self._presence.alive(each.owner)
        ]

    async def _resident_works(self) -> bool:
        return self._presence.resident_runs() and not await State(self._db).get("paused")

    async def _waiting(self, action: int) -> Action:
        found = await self._log.get(action)
        if found.status is not Status.PENDING:
            hint = f"Action {found.replaced_by} took its place." if found.replaced_by else ""
            raise PulseError(f"Action {action} is not waiting for approval: it is {found.state}.", hint)
        return found

    def _require_approver(self, by: str) -> None:
        require_person("approve or edit an action")
        if by == CLI and not self._services.config().approvals.cli:
            raise BadInput("Approving from the command line is off (approvals.cli).", "Use the dashboard.")
