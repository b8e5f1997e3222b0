"""What the dashboard can be told to do. One list feeds the slash commands, the palette, the keys and the help."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pulse_tui.agent.agent import allowed_folder
from pulse_tui.agent.runs import Run
from pulse_tui.config import config_file
from pulse_tui.core.errors import BadInput, NotFound, did_you_mean
from pulse_tui.core.messages import Role
from pulse_tui.core.text import one_line
from pulse_tui.patrol.away import parting_warning
from pulse_tui.tui.dialogs import Confirm, Picker, Reader, among
from pulse_tui.tui.help import help_fields
from pulse_tui.tui.rows import Row
from pulse_tui.tui.setup.model import Download, choose_model
from pulse_tui.tui.setup.steps import optional_steps
from pulse_tui.tui.text import DIM, literal

if TYPE_CHECKING:
    from pulse_tui.tui.app import Dashboard

Runner = Callable[["Dashboard", str], Awaitable[None]]


@dataclass(frozen=True)
class Command:
    name: str
    key: str
    help: str
    run: Runner

    @property
    def described(self) -> str:
        return f"{self.help} ({self.key})" if self.key else self.help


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
    app.go("chat")


@command("open", "ctrl+o")
async def _open(app: Dashboard, _: str) -> None:
    """Search for an earlier conversation."""

    async def search(text: str) -> dict[int, Row]:
        found = await app.pulse.conversations.latest(100, text)
        return {each.id: (literal(app.times.short(each.updated_at), DIM), one_line(each.title)) for each in found}

    if chosen := await app.ask(Picker("Conversations", search, "No conversation matches.")):
        await app.chat.open(chosen)
        app.go("chat")


@command("approvals", "ctrl+g")
async def _approvals(app: Dashboard, _: str) -> None:
    """Go to what is waiting for you, or back."""
    was_there = app.chat.approvals.has_focus_within
    app.go("chat")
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
    _refuse_in_demo(app)
    choice = app.pulse.model_choice
    if not name:
        rows = {each: (each,) for each in await choice.candidates()}
        name = await app.ask(Picker("Model", among(rows), "None is ready. /setup adds one.")) or ""
    if choice.download_for(name):
        await app.ask(Download(app, name))
    elif name:
        await choice.use(name)
        app.tell(f"Now using {name}.")
    await app.reload({"model"})


@command("setup")
async def _setup(app: Dashboard, _: str) -> None:
    """Add a key, Ollama, a server or a downloaded model."""
    _refuse_in_demo(app)
    if said := await choose_model(app, "Choose a model"):
        app.tell(said)


@command("start")
async def _start(app: Dashboard, _: str) -> None:
    """Add transcripts, news, mail or the daemon; set the time zone and budget."""
    _refuse_in_demo(app)
    await optional_steps(app, "First steps")


def _refuse_in_demo(app: Dashboard) -> None:
    """A key in the keyring, or an installed daemon, would outlive the demo's home."""
    if app.sample:
        raise BadInput("The demo keeps nothing.", "Quit with ctrl+q, and run `pulse` to set up your own.")


@command("theme")
async def _theme(app: Dashboard, name: str) -> None:
    """Change the colours: from a list, or /theme NAME."""
    names = sorted(app.available_themes, key=lambda each: (not each.startswith("pulse"), each))
    rows = {each: (each,) for each in names}
    if not (name := name or await app.ask(Picker("Theme", among(rows), "No theme matches.")) or ""):
        return
    if name not in names:
        raise NotFound(f"There is no theme '{name}'.", did_you_mean(name, names))
    app.theme = name
    config_file.change(app.pulse.config.path, {("theme",): name})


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
    fields = [(app.times.whole(each.time), each.text) for each in await app.pulse.outbox.latest(200)]
    await app.push_screen(Reader("Notifications", fields or "There are none yet."))


@command("permissions")
async def _permissions(app: Dashboard, _: str) -> None:
    """List and revoke standing permissions."""
    rows = {each.id: (one_line(each.scope),) for each in await app.pulse.permissions.all()}
    chosen = await app.ask(Picker("Standing permissions", among(rows), "There are none."))
    if chosen and await app.ask(Confirm("Revoke this permission?", rows[chosen][0], "revoke")):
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
    commands = {f"/{each.name}": each.described for each in COMMANDS.values()}
    await app.push_screen(Reader("Help", help_fields(app.hints, commands), {"↓": "scroll", "esc": "close"}))


@command("quit", "ctrl+q")
async def _quit(app: Dashboard, _: str) -> None:
    """Leave Pulse."""
    warning = await parting_warning(app.pulse.patrols, app.pulse.presence, app.pulse.clock.now())
    if app.sample or not warning or await app.ask(Confirm("Quit?", warning, "quit")):
        app.exit()
