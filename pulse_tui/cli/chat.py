"""pulse chat: plain lines, for screen readers and simple terminals."""

from __future__ import annotations

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pulse_tui.actions.approvals import CLI
from pulse_tui.actions.describing import fields_of
from pulse_tui.actions.records import Action, Status
from pulse_tui.agent.agent import Answer
from pulse_tui.cli.answers import print_answer, receipt_line
from pulse_tui.cli.ask import Folders, GoOn, Which, chosen_conversation
from pulse_tui.cli.commands import with_pulse
from pulse_tui.cli.output import note, print_fields, say
from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import BadInput, PulseError, describe
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.patrol import away
from pulse_tui.remote import resident_for

HELP = """/approvals shows what is waiting. /approve ID runs it, and /deny ID NOTE refuses it.
/continue ID and /dismiss ID answer an interrupted run. /new starts a conversation. /quit leaves.
Ctrl+C stops a reply or a command."""


@with_pulse
async def chat(pulse: Pulse, go_on: GoOn = False, conversation: Which = None, folders: Folders = None) -> int:
    """Talk in plain lines. In a terminal it also runs your patrols, unless a dashboard or daemon does."""
    talk = _Talk(pulse, await chosen_conversation(pulse, go_on, conversation), folders or ())
    background = (
        [asyncio.create_task(work) for work in (resident_for(pulse, note).run(), talk.announce())]
        if talk.is_live
        else []
    )
    try:
        return await talk.run()
    finally:
        await cancel_all(background)


class _Talk:
    def __init__(self, pulse: Pulse, conversation: int | None, folders: Sequence[Path]) -> None:
        self._pulse = pulse
        self._conversation = conversation
        self._folders = folders
        self._lines: asyncio.Queue[str | None] = asyncio.Queue()
        self.is_live = sys.stdin.isatty()
        self._failed = False

    async def run(self) -> int:
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._read, args=(loop,), daemon=True).start()
        with suppress(NotImplementedError):
            loop.add_signal_handler(signal.SIGINT, self._interrupt)
        if self.is_live:
            await self._greet()
        while (line := await self._next_line()) not in (None, "/quit", "/exit"):
            try:
                await self._handle(line or "")
            except PulseError as error:
                self._failed = True
                note(str(error))
        if self.is_live:
            await away.mark_seen(self._pulse.db)
            if warning := await away.parting_warning(
                self._pulse.patrols, self._pulse.presence, self._pulse.clock.now()
            ):
                note(warning)
        return int(self._failed and not self.is_live)

    async def announce(self) -> None:
        async for _ in self._pulse.events.follow(max(0, await self._pulse.events.last_id() - 1)):
            unseen = await self._pulse.outbox.latest(20, unseen=True)
            for notification in reversed(unseen):
                say(notification.text)
            await self._pulse.outbox.mark_seen(unseen)

    async def _greet(self) -> None:
        note("\n".join(filter(None, ["Pulse. /help lists the commands.", str(await away.while_away(self._pulse.db))])))
        for run in await self._pulse.agent.runs.interrupted():
            note(f"Interrupted: {run.title}. /continue {run.id} or /dismiss {run.id}")

    async def _next_line(self) -> str | None:
        if self.is_live:
            print("you: ", end="", file=sys.stderr, flush=True)
        return await self._lines.get()

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        # Unbuffered, because a thread blocked in the buffered stream would stop the interpreter from exiting.
        with suppress(RuntimeError, OSError), open(os.dup(0), "rb", buffering=0) as source:
            for line in iter(source.readline, b""):
                loop.call_soon_threadsafe(self._lines.put_nowait, line.decode("utf-8-sig", "replace").strip())
            loop.call_soon_threadsafe(self._lines.put_nowait, None)

    def _interrupt(self) -> None:
        if not self._pulse.agent.interrupt(self._conversation or 0, CLI):
            self._lines.put_nowait(None)

    async def _handle(self, line: str) -> None:
        agent = self._pulse.agent
        approvals = self._pulse.approvals
        match line.split(maxsplit=2):
            case []:
                pass
            case ["/help"]:
                note(HELP)
            case ["/new"]:
                self._conversation = None
                note("New conversation.")
            case ["/approvals"]:
                for action in (pending := await approvals.pending()):
                    self._offer(action)
                note(f"{len(pending)} waiting.")
            case ["/approve", number] if number.isdecimal():
                await self._go_on(await approvals.approve(int(number), CLI))
            case ["/deny", number, *reason] if number.isdecimal():
                await self._go_on(await approvals.deny(int(number), CLI, "".join(reason)))
            case ["/continue", number] if number.isdecimal():
                self._conversation = (await agent.runs.get(int(number))).conversation
                self._show(await agent.resume(int(number)))
            case ["/dismiss", number] if number.isdecimal():
                await agent.dismiss(int(number))
            case [word, *_] if word.startswith("/") and word[1:].isalpha():
                raise BadInput(f"'{line}' is not a command.", "/help lists them.")
            case _:
                run = await agent.say(line, self._conversation, folders=self._folders)
                self._conversation = run.conversation
                self._show(await agent.finish(run.id))

    async def _go_on(self, action: Action) -> None:
        note(receipt_line(action))
        if action.status is Status.PENDING:
            self._offer(action)
        for answer in await self._pulse.agent.continue_after(action):
            self._show(answer)

    def _show(self, answer: Answer) -> None:
        print_answer(answer, plain=True)
        for action in answer.receipts:
            if action.status is Status.PENDING:
                self._offer(action)
        if answer.error:
            self._failed = True
            note(f"{describe(answer.error)} /continue {answer.run.id} tries again.")

    def _offer(self, action: Action) -> None:
        print_fields(fields_of(action, self._pulse.clock.now()), to_person=True)
        note(f"/approve {action.id} or /deny {action.id}")
