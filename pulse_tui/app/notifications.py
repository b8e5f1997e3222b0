"""What the keys on a notification do."""

from __future__ import annotations

from pulse_tui.actions.records import Status
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.core.origin import TODAY, Origin
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk.records import Ref
from pulse_tui.store.notifications import Notification
from pulse_tui.tools import notifications, reminders

DONE_KEY = "d"


async def record_behind(pulse: Pulse, notification: Notification) -> Ref | None:
    """The one record that it is about: its only subject, or the task whose reminder it is."""
    if len(notification.about) == 1 and notification.about[0].ref:
        return Ref.parse(notification.about[0].ref)
    context = pulse.gate.context(notifications.pack, Caller(TODAY))
    return (await reminders.records_behind(context, [notification.source])).get(notification.source)


async def finish_notification(pulse: Pulse, id: int | None, origin: Origin) -> str:
    """With no `id`, the latest. A record behind it gets what the same key does on its line in Today.

    Raises unless all of that is done.
    """
    caller = Caller(origin, typed=True)
    closing = await pulse.gate.submit(notifications.done(id=id), caller)
    if closing.status is not Status.DONE:
        raise BadInput(closing.outcome)
    if ref := await record_behind(pulse, await pulse.outbox.get(closing.result["id"])):
        cards = [card for pack in await pulse.registry.packs_in_use() if pack.name == ref.pack for card in pack.cards]
        for action in (each for card in cards for each in card.actions if each.key == DONE_KEY):
            if f"{ref.pack}_done" == action.tool.name:
                finishing = await pulse.gate.submit(action.tool(ref.id), caller)
                if finishing.status is not Status.DONE:
                    raise PulseError(
                        f"The notification is put away, but its {ref.kind} is not done.", finishing.outcome
                    )
                return finishing.summary
    return "Put away."
