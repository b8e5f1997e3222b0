"""Conversations as the web app shows them."""

from __future__ import annotations

from starlette.requests import Request
from starlette.responses import Response

from pulse_tui.actions.records import Action, Status
from pulse_tui.actions.results import as_text
from pulse_tui.agent.runs import Run, RunStatus
from pulse_tui.conversations.transcript import Checked, Entry, PartKind
from pulse_tui.core.errors import NotFound
from pulse_tui.core.messages import JsonObject, Role
from pulse_tui.core.text import excerpt, one_line, visible
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.store.blobs import Blobs
from pulse_tui.web.markdown_tree import markdown_tree
from pulse_tui.web.routing import INERT, endpoint, number_in_query
from pulse_tui.web.sending import ids_by_run

AT_FIRST = 60
"""Conversations in the list, and messages of one. The person can ask for more."""
_NEEDS_NO_MENTION = (RunStatus.DONE, RunStatus.DISMISSED)
_SAYS_WHAT_IT_DID = (Status.DONE, Status.PENDING)


@endpoint("GET", "/sessions")
async def sessions(pulse: Pulse, request: Request) -> list[JsonObject]:
    """List conversations, the latest first, each with the status of its last run. It takes ?q= and ?limit=."""
    limit = number_in_query(request, "limit", AT_FIRST)
    rows = []
    for each in await pulse.conversations.latest(limit, request.query_params.get("q", "")):
        status = next((run.status for run in await pulse.agent.runs.latest(1, each.id)), None)
        rows.append({"id": each.id, "title": visible(each.title), "updated_at": each.updated_at, "status": status})
    return rows


@endpoint("GET", "/sessions/{id:int}")
async def session(pulse: Pulse, request: Request) -> JsonObject:
    """A conversation's latest ?limit= messages, its unfinished runs, and the approvals that it waits for."""
    conversation = await pulse.conversations.get(request.path_params["id"])
    limit = number_in_query(request, "limit", AT_FIRST) or AT_FIRST
    await pulse.agent.runs.notice_crashes()
    runs = await pulse.agent.runs.latest(limit, conversation.id)
    entries = await pulse.transcript.tail(conversation.id, limit + 1)
    sent_as = await ids_by_run(pulse, conversation.id)
    messages = [await _message(pulse, entry, sent_as) for entry in entries[-limit:]]
    return {
        "id": conversation.id,
        "title": visible(conversation.title),
        "has_earlier": len(entries) > limit,
        "messages": list(filter(None, messages)),
        "runs": [await _run(pulse, run) for run in runs if run.status not in _NEEDS_NO_MENTION],
        "approvals": [action.id for action in await pulse.actions.waiting_in(conversation.id)],
    }


async def _run(pulse: Pulse, run: Run) -> JsonObject:
    return (await pulse.agent.progress.of(run)).as_json() | {"error": visible(run.error)}


async def _message(pulse: Pulse, entry: Entry, sent_as: dict[int, str]) -> JsonObject | None:
    common = {"id": entry.id, "run": entry.run, "role": entry.role, "time": entry.time}
    if entry.role is Role.USER:
        return common | {
            "text": visible(entry.text),
            "sent_as": sent_as.get(entry.run or 0),
            "files": [visible(part.ref) for part in entry.context if part.kind is PartKind.FILE and part.ref],
            "pictures": [part.ref for part in entry.context if part.kind is PartKind.PICTURE],
            "memories": [
                visible(part.text.removeprefix("[Pulse] ")) for part in entry.context if part.kind is PartKind.MEMORY
            ],
            "notes": [visible(excerpt(note, 2000)) for note in entry.notes],
        }
    if entry.action:  # a call's result, or the note that tells a later outcome
        return common | {"role": Role.TOOL, "receipt": receipt_json(await pulse.actions.settled(entry.action))}
    if entry.role is Role.TOOL and entry.failed:
        return common | {"refusal": visible(one_line(entry.text, 400))}
    if entry.role is Role.ASSISTANT and entry.text and entry.checked is not Checked.WITHDRAWN:
        return common | {"blocks": markdown_tree(entry.text), "check": entry.checked, "remark": visible(entry.remark)}
    return None


def receipt_json(action: Action) -> JsonObject:
    """'Denied by the person' does not say what was denied, so the title goes with it."""
    summary = action.summary
    if action.status not in _SAYS_WHAT_IT_DID and action.title not in summary:
        summary = f"{action.title} — {summary}"
    details = {name: excerpt(as_text(value), 600) for name, value in action.arguments.items()}
    if action.result is not None:
        details["result"] = excerpt(as_text(action.result), 1200)
    return {
        "id": action.id,
        "tool": action.tool,
        "status": action.status,
        "state": "undone" if action.undone else action.state,
        "summary": visible(one_line(summary, 600)),
        "details": [(visible(name), visible(text)) for name, text in details.items()],
        "can_be_undone": action.can_be_undone and not action.undone,
        "session": action.caller.conversation,
    }


@endpoint("GET", "/pictures/{digest}")
async def picture(pulse: Pulse, request: Request) -> Response:
    """A picture that was attached to a message."""
    blob = await Blobs(pulse.db).get(request.path_params["digest"])
    if blob is None:
        raise NotFound("That picture is no longer kept.", "Attach it again.")
    return Response(blob.content, headers=INERT | {"cache-control": "no-store"}, media_type=blob.media_type)
