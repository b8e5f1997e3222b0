"""Undoing an action at the person's word."""

from __future__ import annotations

from pulse_tui.actions.changes import UNDO
from pulse_tui.actions.records import Action, Status
from pulse_tui.config.home import require_person
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput, NotFound, PulseError
from pulse_tui.core.origin import CHAT, DESK, Origin
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk.tool import Call


async def last_change(pulse: Pulse, conversation: int | None, *, or_in_desk: bool = False) -> Action:
    places: list[tuple[Origin, int | None]] = [(CHAT, conversation)] if conversation else []
    if or_in_desk:
        places.append((DESK, None))
    found = [action for place in places if (action := await pulse.actions.last_change(*place))]
    if not found:
        raise NotFound(
            "There is nothing to undo here.", "For a change that was made elsewhere, give its action's number: /undo ID"
        )
    return max(found, key=lambda action: action.id)


async def undo_action(pulse: Pulse, action: int, origin: Origin) -> Action:
    """Through the gate, like any change. Returns the action that undid it, which a rule may have left waiting."""
    require_person("undo")
    await pulse.actions.get(action)
    undoing = await pulse.gate.submit(Call(UNDO, {"action": action}), Caller(origin, typed=True))
    if undoing.status is not Status.DONE and not undoing.status.is_open:
        raise (BadInput if undoing.bad_input else PulseError)(undoing.summary)
    return undoing
