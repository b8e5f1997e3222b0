"""What waits for the person: approvals, notifications and unfinished work."""

from __future__ import annotations

from datetime import timedelta

from starlette.requests import Request

from pulse_tui.app.notifications import finish_notification
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.origin import Origin
from pulse_tui.core.text import one_line, visible
from pulse_tui.formats.markdown import without_markup
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.store.notifications import Notification
from pulse_tui.tools import notifications
from pulse_tui.web.chat_routes import receipt_json
from pulse_tui.web.devices import Devices
from pulse_tui.web.guard import bearer_token
from pulse_tui.web.markdown_tree import markdown_tree
from pulse_tui.web.routes import BY, approval_json
from pulse_tui.web.routing import Body, endpoint
from pulse_tui.web.server_state import LARGEST_UPLOAD
from pulse_tui.web.site_routes import sites

MOST_NOTIFICATIONS = 100
OPEN_FOR = timedelta(days=30)
FRESH_FOR = timedelta(hours=24)
"""A dashboard that was left open marks everything as seen, so a device announces these even then."""
_RECENT_DECISIONS = 5


class Seen(Body):
    ids: list[int]


class Snooze(Body):
    duration: str = "10m"


@endpoint("GET", "/overview")
async def overview(pulse: Pulse, request: Request) -> JsonObject:
    """What every screen of the web app needs: approvals, new notifications, unfinished work and sites."""
    devices = Devices(pulse)
    if device := devices.with_token(bearer_token(request)):
        devices.note_seen(device)
    now = pulse.clock.now()
    interrupted = [await pulse.agent.progress.of(run) for run in await pulse.agent.runs.interrupted()]
    work = {each.run.id: each for each in (*interrupted, *await pulse.agent.progress.in_background())}
    news = [each for each in await _open_notifications(pulse) if not each.seen or now - each.time < FRESH_FOR]
    decided = await pulse.actions.decided_since(now - timedelta(hours=1), _RECENT_DECISIONS)
    return {
        "approvals": [approval_json(pulse, each) for each in await pulse.approvals.pending()],
        "commands": [receipt_json(each) for each in pulse.approvals.commands_under_way()],
        "decided": [receipt_json(each) for each in decided],
        "work": [each.as_json() for each in work.values()],
        "news": [{"id": each.id, "text": _in_one_line(each)} for each in news],
        "sites": await sites(pulse, request),
        "largest_upload": LARGEST_UPLOAD,
    }


async def _open_notifications(pulse: Pulse) -> list[Notification]:
    return await pulse.outbox.open_since(pulse.clock.now() - OPEN_FOR, MOST_NOTIFICATIONS)


def _in_one_line(notification: Notification) -> str:
    return visible(one_line(without_markup(notification.text) if notification.markdown else notification.text))


def notification_json(notification: Notification) -> JsonObject:
    common = {"id": notification.id, "time": notification.time, "source": visible(notification.source)}
    blocks = markdown_tree(notification.text) if notification.markdown else None
    return common | {"text": visible(notification.text), "seen": notification.seen, "blocks": blocks}


@endpoint("GET", "/notifications")
async def open_notifications(pulse: Pulse, request: Request) -> list[JsonObject]:
    """List the notifications that are not done, the latest first."""
    return [notification_json(each) for each in await _open_notifications(pulse)]


@endpoint("POST", "/notifications/seen", Seen)
async def mark_seen(pulse: Pulse, request: Request, body: Seen) -> JsonObject:
    """Note that the person has been shown these."""
    shown = [each for each in await _open_notifications(pulse) if each.id in body.ids]
    await pulse.outbox.mark_seen(shown)
    return {"ids": [each.id for each in shown]}


@endpoint("POST", "/notifications/{id:int}/done")
async def done(pulse: Pulse, request: Request) -> JsonObject:
    """Put a notification away, and tick off what it was about."""
    notification = await pulse.outbox.get(request.path_params["id"])
    if notification.done:
        return {"summary": "It was put away already."}
    return {"summary": visible(await finish_notification(pulse, notification.id, Origin(BY)))}


@endpoint("POST", "/notifications/{id:int}/snooze", Snooze)
async def snooze(pulse: Pulse, request: Request, body: Snooze) -> JsonObject:
    """Show a notification again later."""
    notification = await pulse.outbox.get(request.path_params["id"])
    if notification.done:
        return {"summary": "It was put away already."}
    call = notifications.snooze(id=notification.id, duration=body.duration)
    action = await pulse.gate.submit(call, Caller(Origin(BY), typed=True))
    if action.bad_input:
        raise BadInput(action.summary)
    return {"summary": visible(action.outcome)}
