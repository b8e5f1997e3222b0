"""Slash commands on a channel: the shared ones, and those that only make sense there."""

from __future__ import annotations

from pathlib import Path

from pulse_tui.actions.records import Action
from pulse_tui.agent.agent import Answer
from pulse_tui.agent.runs import Run
from pulse_tui.app.session import Session
from pulse_tui.app.slash_commands import SHARED, SlashCommand, SlashCommands
from pulse_tui.channels.channel import Channel, Update
from pulse_tui.channels.outbox import ChannelOutbox, Markdown
from pulse_tui.channels.peers import Peer
from pulse_tui.core.errors import BadInput
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.safety.paths import PathGuard
from pulse_tui.tools.sending import queue_file

REPEATABLE = frozenset(
    {"new", "today", "week", "work", "approvals", "approve", "deny", "search", "file", "help"}
    | {"patrols", "enable", "disable", "pause", "resume"}
)
"""These are simply run again if Pulse was interrupted in the middle. Any other could have its effect twice."""


class ChannelSession(Session):
    def __init__(self, pulse: Pulse, outbox: ChannelOutbox, peer: Peer) -> None:
        super().__init__(pulse, peer.channel)
        self.outbox = outbox
        self.peer = peer

    @property
    def conversation(self) -> int | None:
        return self.peer.conversation

    async def open(self, conversation: int | None) -> None:
        await self.pulse.db.update("peers", self.peer.id, conversation=conversation)

    async def offer(self, action: Action) -> None:
        await self.outbox.offer(self.peer, action)

    async def resume(self, run: Run) -> None:
        await self.outbox.expect(self.peer, run.id)
        await self.pulse.agent.resume(run.id)

    async def show_answer(self, answer: Answer) -> bool:
        """The outbox sends the replies that a peer waits for by itself."""
        return await self.outbox.is_expected(answer.run.id)


async def _file(session: ChannelSession, words: str) -> None:
    """Send a file here, from the workspace or an allowed folder."""
    pulse = session.pulse
    if not words.strip():
        raise BadInput("Write it as: /file PATH")
    known = (await pulse.conversations.get(session.conversation)).folders if session.conversation else ()
    guard = PathGuard.allowing(pulse.home, (*pulse.config().folders, *known))
    path = guard.resolve(Path(words.strip().strip("\"'“”‘’")))
    if refusal := guard.refusal(path):
        raise BadInput(f"{path.name} cannot be sent: {refusal}.", "Choose another file.")
    if not guard.is_allowed(path):
        raise BadInput(f"{path} is not in the workspace or an allowed folder.", "Ask for it in words, and approve.")
    await queue_file(pulse.db, session.peer.id, path)


async def _help(session: ChannelSession, _: str) -> str:
    """List the commands."""
    return help_for(session.outbox.channels[session.peer.channel])


_HELP = SlashCommand("help", _help)
COMMANDS = SlashCommands[ChannelSession]([*SHARED.by_name.values(), SlashCommand("file", _file, "PATH"), _HELP])


def help_for(channel: Channel) -> str:
    instead = "\nIf your app takes / for itself, write ! in its place: !today" if channel.keeps_slash else ""
    return f"Write to talk, or send a photo, a document or a voice note.{instead}\n{COMMANDS}"


def command_in(update: Update) -> tuple[SlashCommand[ChannelSession], str] | None:
    """Only in what the person typed by itself: never in speech, a caption or somebody else's words."""
    if update.forwarded or update.heard_by or update.uploads:
        return None
    text = update.text.strip()
    try:
        return COMMANDS.find(f"/{text[1:]}" if text.startswith("!") else text)
    except BadInput:  # such as /start, which a platform sends by itself
        return None if text.startswith("!") else (_HELP, "")


def laid_out(command: SlashCommand[ChannelSession], said: str) -> list[str]:
    """A day's headings are made bold. Its items are indented, and stay literal."""
    if command.name not in ("today", "week"):
        return [said]
    return [line if line[:1] in " " else Markdown(f"**{line.strip()}**") for line in said.split("\n")]
