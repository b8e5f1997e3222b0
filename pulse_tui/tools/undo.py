"""Taking back what an action changed, unless it has changed again since."""

from __future__ import annotations

from typing import Any

from pulse_tui.actions.changes import SUBMITTED, digest_of_state
from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.records import Action, ActionLog
from pulse_tui.config.home import require_person
from pulse_tui.core.errors import BadInput, NotFound, PulseError
from pulse_tui.core.origin import SHELL
from pulse_tui.sdk import Claim, Effect, Intent, Pack, Result, Sync, Table, Undoable
from pulse_tui.sdk.tool import Tool

pack = Pack()
_UNDOABLE = (Claim.OTHER, Claim.REMINDER, Claim.CALENDAR, Claim.MEMORY, Claim.FILE)


@pack.tool(effect=Effect.STORE, silences=True, title="Undo", shows=(), claims=_UNDOABLE)
async def undo(ctx: LiveContext, action: int | None = None) -> Result:
    """Take back the last change that you made in this conversation. Not for what still waits for approval."""
    log = ActionLog(ctx.db)
    earlier = await _meant(ctx, action)
    maker, tool = await _maker_of_change(ctx, earlier)
    own = ctx.for_pack(tool.pack)
    own.approved_recipients = ctx.approved_recipients
    sync = _sync_of(tool)
    async with ctx.db.transaction():
        thing, states = await _earlier_states(own, await log.get(maker.id), tool)
        rows = {key: await sync.row_or_none(own, key) for key, _ in states} if sync else {}
        for key, state in reversed(states):
            await thing.put_back(own, key, state)
        for each in {earlier.id: earlier, maker.id: maker}.values():
            await log.mark_undone(each)
    remarks = [await sync.after_undo(own, rows)] if sync else []
    for reconcile in tool.pack.reconcilers:
        if isinstance(remark := await reconcile(own), str):
            remarks.append(remark)
    # Its receipt may repeat what it read, or what the caller had read before.
    source = earlier.source or next(iter(earlier.caller.outside), "")
    unread = "" if source in ctx.caller.outside else source
    undid = f"Undid action {earlier.id}: {earlier.title}"
    return Result({"undone": earlier.id}, ". ".join(filter(None, (undid, *remarks))), unread)


@undo.inspect
async def _undoing(ctx: LiveContext, action: int | None) -> Intent:
    require_person("undo")
    earlier = await _meant(ctx, action)
    maker, tool = await _maker_of_change(ctx, earlier)
    own = ctx.for_pack(tool.pack)
    _, states = await _earlier_states(own, maker, tool)
    recipients = await sync.recipients_of_undoing(own, states) if (sync := _sync_of(tool)) else ()
    was_approved = (earlier.decided_by or maker.decided_by) and not ctx.typed
    return Intent(
        effect=Effect.SEND if recipients else None,
        title=f"Undo action {earlier.id}: {earlier.title}",
        destinations=recipients or (f"action {earlier.id}",),
        fields=(("Undo", earlier.title), ("Told", ", ".join(recipients))) if recipients else (),
        must_ask="it takes back what you approved" if was_approved else "",
    )


def _sync_of(tool: Tool) -> Sync[Any] | None:
    return tool.undo.sync if isinstance(tool.undo, Table) else None


async def _meant(ctx: LiveContext, action: int | None) -> Action:
    """A model reaches only its own conversation's actions, and another program only its own."""
    log = ActionLog(ctx.db)
    caller = ctx.caller
    found = await log.last_change(caller.origin, caller.conversation) if action is None else await log.get(action)
    if found is None:
        raise NotFound(
            "There is nothing to undo here.",
            for_person="To undo something done elsewhere, find its number with: pulse actions list",
        )
    is_own = found.caller.origin == caller.origin and found.caller.conversation == caller.conversation
    if not (is_own or ctx.typed or caller.origin == SHELL):
        raise BadInput(f"Action {found.id} was not made here.", f"The person can run: pulse undo --action {found.id}")
    return found


async def _maker_of_change(ctx: LiveContext, action: Action) -> tuple[Action, Tool]:
    """The action itself, or the one that it submitted."""
    if action.changes and action.changes[0].kind == SUBMITTED:
        return await _maker_of_change(ctx, await ActionLog(ctx.db).get(action.changes[0].key))
    return action, await ctx.services.registry.tool(action.tool)


async def _earlier_states(ctx: LiveContext, action: Action, tool: Tool) -> tuple[Undoable, list[tuple[Any, Any]]]:
    """Each key with the state to put back."""
    if action.undone:
        raise PulseError(f"Action {action.id} has been undone already.")
    thing = tool.undo
    if thing is None or thing == SUBMITTED or not action.changes:
        raise BadInput(
            f"Action {action.id} ({action.tool}, {action.state}) left nothing that Pulse can take back.",
            "If it changed something, put that right by hand.",
        )
    states = []
    for change in action.changes:
        present = await thing.state(ctx, change.key)
        if digest_of_state(present) != change.after:
            raise PulseError(
                f"Action {action.id} was not undone: what it changed has changed again since.",
                "Undo the later change first, or put it right by hand.",
            )
        is_partial = isinstance(present, dict) and isinstance(change.before, dict)
        states.append((change.key, present | change.before if is_partial else change.before))
    return thing, states
