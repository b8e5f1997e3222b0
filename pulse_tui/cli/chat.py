"""pulse chat: plain lines, for screen readers and simple terminals."""

from __future__ import annotations

import asyncio
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pulse_tui.actions.approvals import CLI
from pulse_tui.actions.describing import fields_with_title
from pulse_tui.actions.records import Action, Status
from pulse_tui.agent.agent import Answer
from pulse_tui.app.clipboard import dropped_as_mentions
from pulse_tui.app.session import Session
from pulse_tui.app.slash_commands import SHARED, SlashCommand, SlashCommands
from pulse_tui.cli.actions import receipt_line
from pulse_tui.cli.answers import print_answer
from pulse_tui.cli.ask import Folders, GoOn, Which, chosen_conversation
from pulse_tui.cli.commands import with_pulse
from pulse_tui.cli.output import note, print_fields, say
from pulse_tui.cli.sign_in import lines_of_input
from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import PulseError, explain
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.patrol import away
from pulse_tui.remote import resident_for


async def _help(session: Session, _: str) -> str:
    """List the commands."""
    return f"{_COMMANDS}\n/quit: Leave.\nCtrl+C stops a reply or a command."


_COMMANDS = SlashCommands[Session]([*SHARED.by_name.values(), SlashCommand("help", _help)])


@with_pulse
async def chat(pulse: Pulse, go_on: GoOn = False, conversation: Which = None, folders: Folders = None) -> int:
    """Talk in plain lines. In a terminal it also runs your patrols, unless a dashboard or daemon does."""
    talk = _LineChat(pulse, await chosen_conversation(pulse, go_on, conversation), folders or ())
    background = []
    if talk.is_live:
        background = [asyncio.create_task(resident_for(pulse, note).run()), asyncio.create_task(talk.announce())]
    try:
        return await talk.run()
    finally:
        await cancel_all(background)


class _LineChat(Session):
    def __init__(self, pulse: Pulse, conversation: int | None, folders: Sequence[Path]) -> None:
        super().__init__(pulse, CLI)
        self._conversation = conversation
        self._folders = folders
        self._lines = lines_of_input()
        self.is_live = sys.stdin.isatty()
        self._failed = False

    async def run(self) -> int:
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(signal.SIGINT, self._interrupt)
        if self.is_live:
            await self._greet()
        while (line := await self._next_line()) not in (None, "/quit", "/exit"):
            try:
                await self._handle(line or "")
            except PulseError as error:
                self._failed = True
                note(explain(error))
        if self.is_live:
            await away.mark_seen(self.pulse.db)
            if warning := await away.parting_warning(self.pulse.patrols, self.pulse.presence, self.pulse.clock.now()):
                note(warning)
        return int(self._failed and not self.is_live)

    async def announce(self) -> None:
        async for _ in self.pulse.events.follow(max(0, await self.pulse.events.last_id() - 1)):
            unseen = await self.pulse.outbox.latest(20, unseen=True)
            for notification in reversed(unseen):
                say(notification.text)
            await self.pulse.outbox.mark_seen(unseen)

    async def _greet(self) -> None:
        note("\n".join(filter(None, ["Pulse. /help lists the commands.", str(await away.while_away(self.pulse.db))])))
        for run in await self.pulse.agent.runs.interrupted():
            note(f"Interrupted: {run.title}. /continue {run.id} or /dismiss {run.id}")

    async def _next_line(self) -> str | None:
        if self.is_live:
            print("you: ", end="", file=sys.stderr, flush=True)
        return await self._lines.get()

    def _interrupt(self) -> None:
        if not self.pulse.agent.interrupt(self._conversation or 0, CLI):
            self._lines.put_nowait(None)

    async def _handle(self, line: str) -> None:
        if found := _COMMANDS.find(line):
            command, words = found
            if said := await command.run(self, words):
                note(said)
        elif line:
            self.pulse.agent.report = note
            text = dropped_as_mentions(line) or line
            run = await self.pulse.agent.say(text, self._conversation, folders=self._folders)
            self._conversation = run.conversation
            await self.show_answer(await self.pulse.agent.finish(run.id))

    @property
    def conversation(self) -> int | None:
        return self._conversation

    async def open(self, conversation: int | None) -> None:
        self._conversation = conversation

    async def show_outcome(self, action: Action) -> None:
        note(receipt_line(action))
        if action.status is Status.PENDING:
            await self.offer(action)

    async def show_answer(self, answer: Answer) -> bool:
        print_answer(answer, plain=True)
        for action in answer.receipts:
            if action.status is Status.PENDING:
                await self.offer(action)
        if answer.error:
            self._failed = True
            note(f"{explain(answer.error)} /continue {answer.run.id} tries again.")
        return True

    async def offer(self, action: Action) -> None:
        print_fields(fields_with_title(action, self.pulse.clock.now()), to_person=True)
        note(f"/approve {action.id} or /deny {action.id}")
