"""The dashboard's own commands. With the shared ones, they feed the input, the palette, the keys and the help."""

from __future__ import annotations

from pathlib import Path

from pulse_tui.actions.records import Action
from pulse_tui.agent.agent import allowed_folder
from pulse_tui.app.session import Session
from pulse_tui.app.slash_commands import SHARED, SlashCommand, SlashCommands
from pulse_tui.app.undoing import last_change
from pulse_tui.config import config_file
from pulse_tui.core.errors import BadInput, NotFound, did_you_mean
from pulse_tui.core.messages import Role
from pulse_tui.core.text import one_line
from pulse_tui.patrol.away import parting_warning
from pulse_tui.tui.chat.approvals import BY
from pulse_tui.tui.chat.entries import Receipt
from pulse_tui.tui.chat.view import ChatView
from pulse_tui.tui.dialogs import Confirm, Picker, Reader, among
from pulse_tui.tui.help import help_fields
from pulse_tui.tui.keys import COMMAND_KEYS
from pulse_tui.tui.rows import Row
from pulse_tui.tui.search import search_and_read
from pulse_tui.tui.setup.model import Download, choose_model
from pulse_tui.tui.setup.steps import open_step, optional_steps
from pulse_tui.tui.shell import Shell
from pulse_tui.tui.text import DIM, literal
from pulse_tui.tui.today.acting import open_notification

MOST_NOTIFICATIONS = 500
_ONLY_IN_THE_PANE = ("approve", "deny")
"""Nothing that is typed in the input decides an approval."""


class DashboardSession(Session):
    def __init__(self, app: Shell, chat: ChatView) -> None:
        super().__init__(app.pulse, BY)
        self.app = app
        self.chat = chat

    @property
    def conversation(self) -> int | None:
        return self.chat.transcript.conversation

    async def open(self, conversation: int | None) -> None:
        await self.chat.open(conversation)
        self.app.go("chat")

    async def offer(self, action: Action) -> None:
        self.chat.focus_approvals()


def described(command: SlashCommand[DashboardSession]) -> str:
    return f"{command.help} ({COMMAND_KEYS[command.name]})" if command.name in COMMAND_KEYS else command.help


async def _new(session: DashboardSession, _: str) -> None:
    """Start a new conversation."""
    await session.open(None)


async def _today(session: DashboardSession, _: str) -> None:
    """Show your day. So does F2."""
    session.chat.show_today()
    session.app.go("chat")


async def _week(session: DashboardSession, _: str) -> None:
    """Review the past seven days, and the next."""
    session.chat.show_today(weekly=True)
    session.app.go("chat")


async def _open(session: DashboardSession, _: str) -> None:
    """Search for an earlier conversation."""

    async def search(text: str) -> dict[int, Row]:
        found = await session.pulse.conversations.latest(100, text)
        return {
            each.id: (literal(session.app.times.short(each.updated_at), DIM), one_line(each.title)) for each in found
        }

    if chosen := await session.app.ask(Picker("Conversations", search, "No conversation matches.")):
        await session.open(chosen)


async def _search(session: DashboardSession, words: str) -> None:
    """Search memory and everything that packs hold."""
    await search_and_read(session.app, words)


async def _undo(session: DashboardSession, words: str) -> str | None:
    """Take back the last change, or that of the receipt that has the focus."""
    if not words:
        if isinstance(receipt := session.app.focused, Receipt):
            action = await session.pulse.actions.get(receipt.action)
        else:
            action = await last_change(session.pulse, session.conversation, or_in_desk=True)
        if action.can_be_undone and not await session.app.ask(Confirm("Undo this?", action.summary, "undo")):
            return None
        words = str(action.id)
    return await SHARED.by_name["undo"].run(session, words)


async def _approvals(session: DashboardSession, _: str) -> None:
    """Go to what is waiting for you, or back."""
    was_there = session.chat.approvals.has_focus_within
    session.app.go("chat")
    if not was_there:
        session.chat.focus_approvals()


async def _retry(session: DashboardSession, _: str) -> None:
    """Try the last message again."""
    await session.chat.retry()


async def _copy(session: DashboardSession, _: str) -> None:
    """Copy the last reply."""
    session.app.copy_to_clipboard((await session.chat.last(Role.ASSISTANT)).text)
    session.app.tell("Copied the last reply.")


async def _model(session: DashboardSession, name: str) -> None:
    """Switch model: from a list, or /model provider/name."""
    _refuse_in_demo(session.app)
    choice = session.pulse.model_choice
    if not name:
        rows = {each: (each,) for each in await choice.candidates()}
        name = await session.app.ask(Picker("Model", among(rows), "None is ready. /setup adds one.")) or ""
    if choice.download_for(name):
        await session.app.ask(Download(session.app, name))
    elif name:
        await choice.use(name)
        session.app.tell(f"Now using {name}.")
    await session.app.reload({"model"})


async def _setup(session: DashboardSession, _: str) -> None:
    """Add a key, Ollama, a server or a downloaded model."""
    _refuse_in_demo(session.app)
    if said := await choose_model(session.app, "Choose a model"):
        session.app.tell(said)


async def _start(session: DashboardSession, words: str) -> None:
    """Connect accounts, set up packs or the daemon, and say who you are."""
    _refuse_in_demo(session.app)
    if not await open_step(session.app, words):
        await optional_steps(session.app, "First steps")


def _refuse_in_demo(app: Shell) -> None:
    """A key in the keyring, or an installed daemon, would outlive the demo's home."""
    if app.sample:
        raise BadInput("The demo keeps nothing.", "Quit with ctrl+q, and run `pulse` to set up your own.")


async def _theme(session: DashboardSession, name: str) -> None:
    """Change the colours: from a list, or /theme NAME."""
    names = sorted(session.app.available_themes, key=lambda each: (not each.startswith("pulse"), each))
    rows = {each: (each,) for each in names}
    if not (name := name or await session.app.ask(Picker("Theme", among(rows), "No theme matches.")) or ""):
        return
    if name not in names:
        raise NotFound(f"There is no theme '{name}'.", did_you_mean(name, names))
    session.app.theme = name
    config_file.change(session.pulse.config.path, {("theme",): name})


async def _dir(session: DashboardSession, folder: str) -> None:
    """Let tools use a folder: /dir PATH."""
    if not folder:
        raise BadInput("Name the folder: /dir PATH")
    session.chat.folders.append(Path(allowed_folder(Path(folder))))
    session.app.tell(f"Tools may use {session.chat.folders[-1]}.")


async def _notifications(session: DashboardSession, _: str) -> None:
    """Search and read what reminders and patrols have told you."""
    told = await session.pulse.outbox.latest(MOST_NOTIFICATIONS)
    rows = {each: (session.app.times.short(each.time), " ".join(each.text.split())) for each in told}
    if chosen := await session.app.ask(Picker("Notifications", among(rows), "There are none.")):
        await open_notification(session.app, chosen)


async def _permissions(session: DashboardSession, _: str) -> None:
    """List and revoke standing permissions."""
    rows = {each.id: (one_line(each.scope),) for each in await session.pulse.permissions.all()}
    chosen = await session.app.ask(Picker("Standing permissions", among(rows), "There are none."))
    if chosen and await session.app.ask(Confirm("Revoke this permission?", rows[chosen][0], "revoke")):
        await session.pulse.permissions.revoke(chosen)


async def _pause(session: DashboardSession, _: str) -> None:
    """Pause or resume all unattended work."""
    paused = not await session.pulse.patrols.paused()
    await session.pulse.patrols.set_paused(paused)
    session.app.tell("Paused. Reminders still fire; F8 resumes." if paused else "Resumed.")


async def _raise(session: DashboardSession, _: str) -> None:
    """Raise today's spending limit."""
    session.app.tell(f"Today: {await session.pulse.budget.raise_today()}.")


async def _help(session: DashboardSession, _: str) -> None:
    """List the keys and commands."""
    commands = {f"/{each.name}": described(each) for each in COMMANDS.by_name.values()}
    await session.app.push_screen(
        Reader("Help", help_fields(session.app.hints, commands), {"↓": "scroll", "esc": "close"})
    )


async def _quit(session: DashboardSession, _: str) -> None:
    """Leave Pulse."""
    warning = await parting_warning(session.pulse.patrols, session.pulse.presence, session.pulse.clock.now())
    if session.app.sample or not warning or await session.app.ask(Confirm("Quit?", warning, "quit")):
        session.app.exit()


_OWN = [
    SlashCommand("today", _today),
    SlashCommand("week", _week),
    SlashCommand("new", _new),
    SlashCommand("open", _open),
    SlashCommand("search", _search),
    SlashCommand("undo", _undo),
    SlashCommand("approvals", _approvals),
    SlashCommand("retry", _retry),
    SlashCommand("copy", _copy),
    SlashCommand("model", _model),
    SlashCommand("setup", _setup),
    SlashCommand("start", _start),
    SlashCommand("theme", _theme),
    SlashCommand("dir", _dir),
    SlashCommand("notifications", _notifications),
    SlashCommand("permissions", _permissions),
    SlashCommand("pause", _pause),
    SlashCommand("raise", _raise),
    SlashCommand("help", _help),
    SlashCommand("quit", _quit),
]
_FROM_SHARED = [each for name, each in SHARED.by_name.items() if name not in _ONLY_IN_THE_PANE]
COMMANDS = SlashCommands[DashboardSession]([*_OWN, *_FROM_SHARED, *_OWN])
"""The dashboard's own are listed first, and replace shared ones of their names."""
