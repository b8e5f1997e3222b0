"""The one automatic attempt that an action gets."""

from __future__ import annotations

import asyncio
import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from pulse_tui.actions.changes import SUBMITTED, Change
from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.inspection import Inspected
from pulse_tui.actions.records import Action, ActionLog, CalledOff, Status
from pulse_tui.actions.steering import lift_shown_marks
from pulse_tui.config.secrets import Secrets
from pulse_tui.core.effects import Effect
from pulse_tui.core.errors import BadInput, PulseError, Uncertain, cause_and_next_step
from pulse_tui.core.text import one_line
from pulse_tui.net.http import HttpError
from pulse_tui.sdk.claims import Claim
from pulse_tui.sdk.tool import Call, Result, Tool
from pulse_tui.store.blobs import Blob, Blobs
from pulse_tui.store.notifications import Outbox
from pulse_tui.timing.durations import exact

_NO_ANSWER = (None, 502, 504)
"""A gateway that gave up on the server behind it does not know what that server did."""
_LASTING = frozenset({Claim.REMINDER, Claim.CALENDAR, Claim.MEMORY})
"""What a fetch may set up besides, such as a watcher, and what asking again would set up a second time."""


class Instead(PulseError):
    """A tool found that it must do something else, which has to pass the gate in its own right."""

    def __init__(self, reason: str, call: Call) -> None:
        super().__init__(reason)
        self.call = call


class Failed(PulseError):
    """A failure that still has a result worth reading, such as a command's output."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.receipt)
        self.result = result


async def attempt(action: Action, tool: Tool, seen: Inspected, context: LiveContext) -> Call | None:
    """Run a claimed action and store its outcome. Returns the call that must take its place, if there is one."""
    limit = tool.time_limit.total_seconds() if tool.time_limit else None
    instead = None
    context.action = action.id
    context.change_notes.undoable = None if tool.undo == SUBMITTED else tool.undo
    try:
        async with asyncio.timeout(limit) as deadline:
            await lift_shown_marks(action.fingerprint, context)
            async with context.file_marks.watching(await _changed_unseen(action, seen, context)):
                value = await tool.function(context, **seen.values)
        status = Status.DONE
        result = value if isinstance(value, Result) else Result(value)
    except asyncio.CancelledError as cancellation:
        result = Result(None, "Interrupted before it finished.")
        if CalledOff.STOPPED in cancellation.args:
            action = replace(action, called_off=CalledOff.STOPPED)
            result = Result(None, f"Stopped by the person before it finished: {action.title}")
        await context.db.insist(partial(_end, action, cut_short(action), result, tool, context))
        raise
    except Failed as error:
        status = Status.FAILED
        result = error.result
    except Exception as error:
        late = f"It did not finish within {exact(tool.time_limit)}." if tool.time_limit and deadline.expired() else ""
        status = _status_after(error, action)
        result = Result(None, late) if late else _failure(error, action)
        instead = error.call if isinstance(error, Instead) else None
        action = replace(action, bad_input=isinstance(error, BadInput))
    await asyncio.shield(context.db.insist(partial(_end, action, status, result, tool, context)))
    return instead


def _failure(error: Exception, action: Action) -> Result:
    """The system's own errors say nothing of what to do, and the person who approved a model's call reads them too."""
    words = action.caller.words_for(error)
    _, step = cause_and_next_step(error)
    is_bare = isinstance(error, OSError) and step not in words
    return Result(None, words, hint=f"({step})" if is_bare else "")


async def _changed_unseen(action: Action, seen: Inspected, context: LiveContext) -> tuple[Path, ...]:
    """Where the action may write what outside content has shaped, and the person has not seen."""
    if seen.intent.sandboxed:
        workspace = (context.workspace.resolve(),)
        # A confined command can copy a marked file, or obey one.
        return workspace if action.caller.outside or await context.file_marks.marked(workspace) else ()
    return seen.writes if action.caller.outside and not action.decided_by else ()


def cut_short(action: Action) -> Status:
    """`failed` says that it is safe to ask again."""
    only_fetches = action.effect is Effect.FETCH and not action.claims & _LASTING
    return Status.FAILED if action.effect is Effect.READ or only_fetches else Status.UNKNOWN


def _status_after(error: Exception, action: Action) -> Status:
    if isinstance(error, Uncertain):
        return Status.UNKNOWN
    unanswered = isinstance(error, HttpError) and error.status in _NO_ANSWER and not error.never_sent
    lost = unanswered or isinstance(error, TimeoutError | ConnectionResetError | BrokenPipeError)
    return Status.UNKNOWN if lost and action.effect.risky else Status.FAILED


async def _end(action: Action, status: Status, result: Result, tool: Tool, context: LiveContext) -> None:
    secrets = context.services.secrets
    value = redacted(to_jsonable_python(result.value, fallback=str, inf_nan_mode="null", bytes_mode="base64"), secrets)
    pictures, left_out = await _fitted_pictures(result)
    receipt = secrets.redact(" ".join(filter(None, [result.receipt, *left_out])))
    found_nothing = result.value == [] and not result.receipt
    declared = action.tool if tool.outside_content and not found_nothing else ""
    inherited = next((each.source for each in context.submitted if each.source), "")
    changes = await _changes(tool, context)
    async with context.db.transaction():
        stored = await ActionLog(context.db).get(action.id)  # forgetting may have blanked it meanwhile
        ended = await ActionLog(context.db).move(
            action,
            status,
            result=json.dumps(receipt if value is None and status is not Status.DONE else value, ensure_ascii=False),
            receipt=f"{one_line(receipt, 400)} {result.hint}".strip(),
            hint=result.hint,
            **({"claims": []} if result.without_effect else {}),
            source=one_line(result.outside or declared or inherited, 80),
            links=result.links,
            changes=[vars(each) for each in changes],
            pictures=[await Blobs(context.db).put(picture) for picture in pictures],
            bad_input=action.bad_input,
            called_off=action.called_off or "",
            left_waiting=_left_waiting(context),
            # The arguments had to stay whole until now, because they are what runs.
            **{
                name: redacted(getattr(stored, name), secrets)
                for name in ("arguments", "title", "destinations", "preview", "fields")
            },
        )
        if ended and status is Status.UNKNOWN and not ended.called_off:
            await report_unknown(ended, Outbox(context.db))


async def _fitted_pictures(result: Result) -> tuple[list[Blob], list[str]]:
    """Those that a model can be shown, and a sentence on each of the rest."""
    if not result.pictures:
        return [], []
    from pulse_tui.conversations.pictures import blob_of, fit_result_pictures

    pictures, left_out = await fit_result_pictures(result.pictures)
    return list(map(blob_of, pictures)), left_out


async def _changes(tool: Tool, context: LiveContext) -> list[Change]:
    if tool.undo == SUBMITTED:
        return [Change(SUBMITTED, each.id, None, "") for each in context.submitted if each.can_be_undone][:1]
    try:
        return await context.change_notes.finished(context)
    except Exception:  # a pack's own code, whose fault must not cost the action its receipt
        return []


def _left_waiting(context: LiveContext) -> list[int]:
    waiting: set[int] = set()
    for each in context.submitted:
        waiting.update([each.id] if each.status.is_open else each.left_waiting)
    return sorted(waiting)


async def report_unknown(action: Action, outbox: Outbox) -> None:
    text = f"Action {action.id} may or may not have happened: {action.title}. Check it; Pulse will not retry it."
    await outbox.add(text, "actions", once=f"unknown {action.id}")


def redacted(value: Any, secrets: Secrets) -> Any:
    redact = secrets.redactor()

    def walk(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: walk(inner) for key, inner in node.items()}
        if isinstance(node, list | tuple):
            return [walk(inner) for inner in node]
        return redact(node) if isinstance(node, str) else node

    return walk(value)
