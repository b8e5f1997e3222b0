"""Actions and answers as JSON, the same from the command line and the API. These keys are public."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pulse_tui.actions.records import Action
from pulse_tui.core.messages import JsonObject

if TYPE_CHECKING:
    from pulse_tui.agent.agent import Answer


def action_json(action: Action) -> JsonObject:
    names = ("id", "tool", "status", "result", "arguments", "effect", "title", "receipt", "reason", "rule")
    more = (
        "destinations",
        "preview",
        "created_at",
        "expires_at",
        "replaced_by",
        "state",
        "left_waiting",
        "can_be_undone",
        "undone",
    )
    return {name: getattr(action, name) for name in (*names, *more)} | {"origin": action.caller.origin}


def answer_json(answer: Answer) -> JsonObject:
    status = answer.run.status if answer.run.status in ("done", "waiting") else "failed"
    receipts = [
        {"id": each.id, "tool": each.tool, "status": each.status, "state": each.state, "summary": each.summary}
        for each in answer.receipts
    ]
    found = {
        "reply": answer.reply,
        "status": status,
        "check": answer.check,
        "receipts": receipts,
        "compacted": answer.compacted,
        "notes": list(answer.notes),
        "checklist": answer.checklist.as_json() if answer.checklist else [],
    }
    return found | {"conversation": answer.run.conversation, "run": answer.run.id, "error": answer.run.error or None}
