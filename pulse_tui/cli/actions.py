"""pulse run, and pulse actions"""

from __future__ import annotations

import json
from typing import Annotated

import typer

from pulse_tui.actions.approvals import CLI
from pulse_tui.actions.describing import fields_with_title
from pulse_tui.actions.records import Action, Status
from pulse_tui.actions.results import receipt_for_model
from pulse_tui.agent.reporting import action_json
from pulse_tui.cli.commands import WAITING, Json, Limit, group, with_pulse
from pulse_tui.cli.output import note, print_fields, print_json, print_rows, print_value, say
from pulse_tui.config.home import started_by_pulse
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.origin import Origin
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk.tool import Call

_ARGS_HINT = """Write it like '{"path": "notes.txt"}'."""

app = group("Read the log of tool calls.")


def parse_arguments(text: str) -> JsonObject:
    try:
        arguments = json.loads(text)
    except ValueError as error:
        raise BadInput(f"--args is not valid JSON: {error}.", _ARGS_HINT) from error
    if not isinstance(arguments, dict):
        raise BadInput("--args must be a JSON object.", _ARGS_HINT)
    return arguments


async def submit(pulse: Pulse, call: Call, *, typed: bool) -> Action:
    """A command that Pulse started may be a model's doing, so it is trusted like outside content."""
    caller = (
        Caller(Origin(CLI), outside=("a command that Pulse ran",))
        if started_by_pulse()
        else Caller(Origin(CLI), typed=typed)
    )
    return await pulse.approvals.outcome(await pulse.gate.submit(call, caller))


def receipt_line(action: Action) -> str:
    if action.status is Status.PENDING:
        return f"Waiting for approval {action.id}: {action.title} ({action.reason})"
    if action.status is Status.APPROVED:
        return f"Action {action.id} is approved, and waits for an unpaused dashboard or daemon: {action.title}"
    way_back = f" (pulse undo --action {action.id})" if action.can_be_undone and not action.caller.by_pack else ""
    return f"{action.state}: {action.tool}: {action.summary}{way_back}"


def exit_code_of(action: Action) -> int:
    if action.status.is_open or action.left_waiting:
        return WAITING
    return 0 if action.status is Status.DONE else 1


def print_next_step(action: Action) -> None:
    for number in [action.id] if action.status is Status.PENDING else action.left_waiting:
        note(f"See it with `pulse approvals show {number}`, and run it with `pulse approvals approve {number}`.")


def print_outcome(pulse: Pulse, action: Action, *, brief: bool = False) -> None:
    """`brief` prefers the tool's own line to its whole result."""
    receipt_says_all = not action.result or action.result == action.receipt
    only_failed = action.status is not Status.DONE and action.result == receipt_for_model(action)
    if action.status is Status.DONE and action.receipt and (brief or receipt_says_all):
        say(action.receipt)
    elif action.result != action.receipt and not only_failed:
        print_value(action.result, pulse.config().zone)
        if action.hint and not isinstance(action.result, list):  # a list's whole receipt is told with it
            note(action.hint)
    if action.status is not Status.DONE:
        note(action.receipt if action.status is Status.FAILED else receipt_line(action))
    print_next_step(action)


@with_pulse
async def run(
    pulse: Pulse,
    tool: str,
    args: Annotated[str, typer.Option(metavar="JSON", help="The tool's arguments.")] = "{}",
    as_json: Json = False,
) -> int:
    """Call one tool as a model would, through the gate."""
    action = await submit(pulse, Call(tool, parse_arguments(args)), typed=False)
    if as_json:
        print_json(action_json(action), pulse.config().zone)
    else:
        print_outcome(pulse, action)
    return exit_code_of(action)


@app.command("list")
@with_pulse
async def list_actions(pulse: Pulse, limit: Limit = 50, status: Status | None = None, as_json: Json = False) -> None:
    """List the newest actions, oldest first."""
    await pulse.approvals.sweep()
    rows = [action_json(each) | {"summary": each.summary} for each in await pulse.actions.latest(limit, status)]
    columns = ("id", "created_at", "origin", "tool", "state", "summary")
    print_rows(rows, columns, pulse.config().zone, as_json=as_json, empty="No tool has been called yet.")


@app.command()
@with_pulse
async def show(pulse: Pulse, id: int, as_json: Json = False) -> None:
    """Show one action whole."""
    await pulse.approvals.sweep()
    action = await pulse.actions.get(id)
    if as_json:
        return print_json(action_json(action), pulse.config().zone)
    print_fields([("Action", f"{action.id}, {action.state}"), *fields_with_title(action, pulse.clock.now())])
    return print_value(action.result or action.receipt, pulse.config().zone)
