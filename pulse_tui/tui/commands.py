"""What the dashboard can be told to do. One list feeds the slash commands, the palette, the keys and the help."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pulse_tui.agent.agent import allowed_folder
from pulse_tui.agent.runs import Run
from pulse_tui.core.cells import cell
from pulse_tui.core.errors import BadInput, did_you_mean
from pulse_tui.core.messages import Role
from pulse_tui.core.text import one_line
from pulse_tui.patrol.away import parting_warning
from pulse_tui.tui.dialogs import Confirm, Picker, Reader, among, field_table
from pulse_tui.tui.first_steps import first_steps
from pulse_tui.tui.setup import Setup, use_model

if TYPE_CHECKING:
    from pulse_tui.tui.app import Dashboard

Runner = Callable[["Dashboard", str], Awaitable[None]]
_TYPING = (
    ("enter", "Send. What you type during a reply is queued."),
    ("ctrl+j", "New line; so does a \\ before Enter."),
    ("up, down", "Earlier messages."),
    ("@path", "Attach a file."),
    ("esc", "Interrupt the reply."),
    ("page up", "Scroll the conversation. Click a receipt, or Tab to it, to open it."),
    ("f2 to f7", "Chat, Memory, Patrols, Desk, Activity, Skills."),
    ("ctrl+p", "The command palette."),
)


@dataclass(frozen=True)
class Command:
    name: str
    key: str
    help: str
    run: Runner


COMMANDS: dict[str, Command] = {}


def command(name: str, key: str = "") -> Callable[[Runner], Runner]:
    def register(run: Runner) -> Runner:
        COMMANDS[name] = Command(name, key, run.__doc__ or "", run)
        return run

    return register


def completions(text: str) -> list[Command]:
    return [each for each in COMMANDS.values() if f"/{each.name}".startswith(text)] if text.startswith("/") else []


def slash_command(text: str) -> tuple[Command, str] | None:
    """None for a message, even one that starts with a path such as /etc/hosts."""
    if not (found := re.fullmatch(r"/([a-z]+)(?:\s+(.*))?", text, re.DOTALL)):
        return None
    matches = [COMMANDS[found[1]]] if found[1] in COMMANDS else completions(f"/{found[1]}")
    if len(matches) != 1:
        raise BadInput(f"/{found[1]} is not a command.", did_you_mean(found[1], COMMANDS))
    return matches[0], found[2] or ""


@command("new", "ctrl+n")
async def _new(app: Dashboard, _: str) -> None:
    """Start a new conversation."""
    await app.chat.open(None)
    app.action_go("chat")


@command("open", "ctrl+o")
async def _open(app: Dashboard, _: str) -> None:
    """Search for an earlier conversation."""

    async def search(text: str) -> dict[int, tuple[str, str]]:
        found, zone = await app.pulse.conversations.latest(100, text), app.pulse.config().zone
        return {each.id: (cell(each.updated_at, zone), one_line(each.title)) for each in found}

    if chosen := await app.push_screen_wait(Picker("Conversations", search, "No conversation matches.")):
        await app.chat.open(chosen)
        app.action_go("chat")


@command("approvals", "ctrl+g")
async def _approvals(app: Dashboard, _: str) -> None:
    """Go to what is waiting for you, or back."""
    was_there = app.chat.approvals.has_focus_within
    app.action_go("chat")
    if not was_there:
        app.chat.focus_approvals()


@command("retry", "ctrl+r")
async def _retry(app: Dashboard, _: str) -> None:
    """Try the last message again."""
    await app.chat.retry()


@command("copy", "ctrl+y")
async def _copy(app: Dashboard, _: str) -> None:
    """Copy the last reply."""
    app.copy_to_clipboard((await app.chat.last(Role.ASSISTANT)).text)
    app.tell("Copied the last reply.")


@command("model")
async def _model(app: Dashboard, name: str) -> None:
    """Switch model: from a list, or /model provider/name."""
    if not name:
        rows = {each: (each,) for each in await app.pulse.model_choice.candidates()}
        chosen = await app.push_screen_wait(Picker("Model", among(rows), "None is ready. /setup adds one."))
        name = chosen or ""
    if name:
        await use_model(app, name)


@command("setup")
async def _setup(app: Dashboard, _: str) -> None:
    """Add a key, Ollama or a downloaded model."""
    await app.push_screen(Setup(app))


@command("start")
async def _start(app: Dashboard, _: str) -> None:
    """Set the time zone and budget; add transcripts, news, mail or the daemon."""
    await first_steps(app)


@command("dir")
async def _dir(app: Dashboard, folder: str) -> None:
    """Let tools use a folder: /dir PATH."""
    if not folder:
        raise BadInput("Name the folder: /dir PATH")
    app.chat.folders.append(Path(allowed_folder(Path(folder))))
    app.tell(f"Tools may use {app.chat.folders[-1]}.")


@command("continue")
async def _continue(app: Dashboard, _: str) -> None:
    """Take up an interrupted run."""
    run = await _interrupted(app)
    await app.chat.open(run.conversation)
    await app.pulse.agent.resume(run.id)


@command("dismiss")
async def _dismiss(app: Dashboard, _: str) -> None:
    """Leave an interrupted run as it is."""
    await app.pulse.agent.dismiss((await _interrupted(app)).id)


async def _interrupted(app: Dashboard) -> Run:
    if not (runs := await app.pulse.agent.runs.interrupted()):
        raise BadInput("Nothing was interrupted.")
    return next((run for run in runs if run.conversation == app.chat.transcript.conversation), runs[-1])


@command("keep", "ctrl+t")
async def _keep(app: Dashboard, _: str) -> None:
    """Keep the memory that this conversation last suggested."""
    fact = await app.pulse.memory.last_suggested(app.chat.transcript.conversation)
    app.tell(f"Kept: {(await app.pulse.memory.keep(fact.id)).text}")


@command("good")
async def _good(app: Dashboard, rule: str) -> None:
    """Rate the last reply good. Words after it become a preference."""
    await _rate(app, rule, good=True)


@command("bad")
async def _bad(app: Dashboard, rule: str) -> None:
    """Rate the last reply bad: /bad what to do instead."""
    await _rate(app, rule, good=False)


async def _rate(app: Dashboard, rule: str, *, good: bool) -> None:
    change = await app.pulse.memory.feedback.give((await app.chat.last(Role.ASSISTANT)).id, good=good, note=rule)
    app.tell(f"The preference is {change.status}; Memory (F3) shows it." if change else "Noted.")


@command("notifications")
async def _notifications(app: Dashboard, _: str) -> None:
    """Read what reminders and patrols have told you."""
    fields = [(cell(each.time, app.pulse.config().zone), each.text) for each in await app.pulse.outbox.latest(200)]
    await app.push_screen(Reader("Notifications", field_table(fields) if fields else "There are none yet."))


@command("permissions")
async def _permissions(app: Dashboard, _: str) -> None:
    """List and revoke standing permissions."""
    rows = {each.id: (one_line(each.scope),) for each in await app.pulse.permissions.all()}
    chosen = await app.push_screen_wait(Picker("Standing permissions", among(rows), "There are none."))
    if chosen and await app.push_screen_wait(Confirm("Revoke this permission?", rows[chosen][0], "revoke")):
        await app.pulse.permissions.revoke(chosen)


@command("pause", "f8")
async def _pause(app: Dashboard, _: str) -> None:
    """Pause or resume all unattended work."""
    paused = not await app.pulse.patrols.paused()
    await app.pulse.patrols.set_paused(paused)
    app.tell("Paused. Reminders still fire; F8 resumes." if paused else "Resumed.")


@command("raise", "f9")
async def _raise(app: Dashboard, _: str) -> None:
    """Raise today's spending limit."""
    app.tell(f"Today: {await app.pulse.budget.raise_today()}.")


@command("help", "f1")
async def _help(app: Dashboard, _: str) -> None:
    """List the keys and commands."""
    commands = [(f"/{each.name} {each.key}", each.help) for each in COMMANDS.values()]
    await app.push_screen(Reader("Help", field_table([*_TYPING, ("", ""), *commands])))


@command("quit", "ctrl+q")
async def _quit(app: Dashboard, _: str) -> None:
    """Leave Pulse."""
    warning = await parting_warning(app.pulse.patrols, app.pulse.presence, app.pulse.clock.now())
    confirmed = await app.push_screen_wait(Confirm("Quit?", warning, "quit")) if warning and not app.sample else True
    if confirmed:
        app.exit()
