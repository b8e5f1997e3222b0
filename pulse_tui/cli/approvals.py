"""pulse approvals, and pulse permissions"""

from __future__ import annotations

import asyncio
import json
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Annotated

import typer

from pulse_tui.actions.approvals import CLI
from pulse_tui.actions.describing import fields_with_title
from pulse_tui.actions.permissions import Permission
from pulse_tui.actions.records import Action, CalledOff
from pulse_tui.agent.reporting import action_json
from pulse_tui.app.decisions import Decided, Decisions
from pulse_tui.cli import actions
from pulse_tui.cli.actions import exit_code_of, print_next_step
from pulse_tui.cli.answers import print_answer
from pulse_tui.cli.commands import WAITING, Json, Limit, Yes, group, with_pulse
from pulse_tui.cli.editor import edited_in_editor
from pulse_tui.cli.output import confirm, note, print_fields, print_json, print_rows, say
from pulse_tui.core.effects import Effect
from pulse_tui.core.errors import BadInput
from pulse_tui.kernel.pulse import Pulse

app = group("Approve, edit or deny what is waiting.")
permissions = group("List and revoke standing permissions.")
app.command()(actions.show)


@app.command("list")
@with_pulse
async def list_pending(pulse: Pulse, limit: Limit = 0, as_json: Json = False) -> None:
    """List the actions that wait for you."""
    rows = [action_json(each) for each in (await pulse.approvals.pending())[: limit or None]]
    columns = ("id", "title", "origin", "reason", "expires_at")
    print_rows(rows, columns, pulse.config().zone, as_json=as_json, empty="Nothing is waiting for approval.")


@app.command()
@with_pulse
async def approve(
    pulse: Pulse,
    id: int,
    always: Annotated[bool, typer.Option("--always", help="Also allow this very action from now on.")] = False,
    per_day: Annotated[int | None, typer.Option(min=1, help="With --always: at most this many a day.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Run an action exactly as it was shown, and wait for its outcome."""
    if per_day and not always:
        raise BadInput("--per-day limits a standing permission.", "Add --always.")
    standing = Permission.like(await pulse.actions.get(id), per_day) if always else None
    if standing:
        confirm(f"Always allow {standing.scope}?", given=yes)
    with _ctrl_c_stops_commands(pulse):
        decided = await _Printing(pulse, as_json).approve(id, standing)
    _print_decided(pulse, decided, as_json)
    action = decided.action
    return 128 + signal.SIGINT if action.called_off is CalledOff.STOPPED else exit_code_of(action)


@contextmanager
def _ctrl_c_stops_commands(pulse: Pulse) -> Iterator[None]:
    """Merely quitting would end the command too, but leave its run for a daemon to go on with."""
    if threading.current_thread() is not threading.main_thread():  # no other gets signals
        yield
        return
    loop = asyncio.get_running_loop()
    usual = signal.getsignal(signal.SIGINT)

    def interrupted(number: int, frame: FrameType | None) -> None:
        if pulse.approvals.can_stop(CLI):
            loop.call_soon_threadsafe(pulse.approvals.stop, CLI)
        elif callable(usual):
            usual(number, frame)

    signal.signal(signal.SIGINT, interrupted)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


@app.command()
@with_pulse
async def deny(
    pulse: Pulse,
    id: int,
    reason: Annotated[str, typer.Option("--note", help="Tell the assistant why.")] = "",
    as_json: Json = False,
) -> None:
    """Refuse an action."""
    _print_decided(pulse, await _Printing(pulse, as_json).deny(id, reason), as_json)


@app.command()
@with_pulse
async def edit(
    pulse: Pulse,
    id: int,
    args: Annotated[str, typer.Option(metavar="JSON", help="The arguments to change. Default: open an editor.")] = "",
    as_json: Json = False,
) -> int:
    """Change an action. The new one waits for approval in its place."""
    old = (await pulse.actions.get(id)).arguments
    changed = actions.parse_arguments(args or edited_in_editor(json.dumps(old, indent=2, ensure_ascii=False), ".json"))
    action = await pulse.approvals.edit(id, old | changed if args else changed, CLI)
    if as_json:
        print_json(action_json(action), pulse.config().zone)
    else:
        print_fields([("Action", f"{action.id}, {action.status}"), *fields_with_title(action, pulse.clock.now())])
        print_next_step(action)
    return WAITING if action.status.is_open else 1


class _Printing(Decisions):
    def __init__(self, pulse: Pulse, as_json: bool) -> None:
        super().__init__(pulse, CLI)
        self._as_json = as_json

    async def show_outcome(self, action: Action) -> None:
        if not self._as_json:
            actions.print_outcome(self.pulse, action, brief=action.effect is Effect.SEND)


def _print_decided(pulse: Pulse, decided: Decided, as_json: bool) -> None:
    if as_json:
        print_json(decided.as_json(), pulse.config().zone)
    for answer in decided.answers:
        if not as_json:
            print_answer(answer)
        if answer.error:
            note(f"No reply followed. {answer.run.error}\nTry again with: pulse runs continue {answer.run.id}")


@permissions.command("list")
@with_pulse
async def list_permissions(pulse: Pulse, limit: Limit = 0, as_json: Json = False) -> None:
    """List what runs without asking because you said 'always'."""
    rows = (await pulse.permissions.all())[: limit or None]
    columns = ("id", "tool", "origin", "destinations", "per_day")
    print_rows(rows, columns, pulse.config().zone, as_json=as_json, empty="There are no standing permissions.")


@permissions.command()
@with_pulse
async def revoke(pulse: Pulse, id: int) -> None:
    """Take a permission back."""
    await pulse.permissions.revoke(id)
    say(f"Revoked permission {id}.")
