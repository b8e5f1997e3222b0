"""What becomes of an update. Only a command with an id decides an approval; any other text is chat."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial

from pulse_tui.actions.records import Action, Status
from pulse_tui.agent.attachments import attached_text
from pulse_tui.channels.channel import Update
from pulse_tui.channels.outbox import ChannelOutbox
from pulse_tui.channels.peers import Peer, Peers
from pulse_tui.conversations.transcript import Part, PartKind
from pulse_tui.core.errors import BadInput, describe
from pulse_tui.core.events import EventKind
from pulse_tui.formats.cells import cell
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.store.driver import StoreError

HELP = """Write to talk. /new starts a conversation, and /stop interrupts.
/approvals lists what waits; /approve ID and /deny ID NOTE decide.
/patrols lists them; /enable, /disable and /run take a name. /pause and /resume stop and restart all."""
REMEMBERED = timedelta(days=7)
"""Longer than any platform redelivers for."""
Work = Callable[[], Awaitable[object]]


class ChannelInbox:
    def __init__(self, pulse: Pulse, outbox: ChannelOutbox, tasks: asyncio.TaskGroup) -> None:
        self._pulse = pulse
        self._db = pulse.db
        self._outbox = outbox
        self._tasks = tasks
        self._peers = Peers(pulse.db)

    async def receive(self, channel: str, update: Update) -> None:
        """The update's id and the person's words are stored together, so a redelivery is neither lost nor doubled."""
        now = self._db.clock.now()
        work = None
        async with self._db.transaction():
            await self._db.write("DELETE FROM channel_updates WHERE time < ?", now - REMEMBERED)
            if not await self._db.write(
                "INSERT OR IGNORE INTO channel_updates VALUES (?, ?, ?) RETURNING id", channel, update.id, now
            ):
                return
            if not (peer := await self._peers.find(channel, update.account)):
                await self._pair(channel, update)
                return
            try:
                work = await self._accept(peer, update)
            except StoreError:
                raise  # the platform will deliver it again
            except Exception as error:  # it would fail each time, and hold up every later message
                await self._outbox.add(peer, self._pulse.secrets.redact(describe(error)))
        if work:
            self._tasks.create_task(self._guarded(peer, work))

    async def _accept(self, peer: Peer, update: Update) -> Work | None:
        """Store what must hold before the next update is read, and return the work that may take a while."""
        words = update.text.split()
        if update.forwarded or not words or not re.fullmatch(r"/[A-Za-z]+", words[0]):
            return await self._say(peer, update)
        if words != ["/new"]:
            return partial(self._command, peer, update.text)
        await self._db.update("peers", peer.id, conversation=None)
        await self._outbox.add(peer, "New conversation.")
        return None

    async def _pair(self, channel: str, update: Update) -> None:
        words = update.text.split()
        code = words[-1] if words else ""
        if not (peer := await self._peers.pair(channel, update.account, code)):
            await self._db.emit(EventKind.CHANNEL_REFUSED, channel=channel, account=update.account[:64])
            return
        await self._outbox.add(peer, f"Paired.\n{HELP}")
        for action in await self._pulse.approvals.pending():
            await self._outbox.offer(peer, action)

    async def _say(self, peer: Peer, update: Update) -> Work:
        if not update.text.strip():
            raise BadInput("Pulse reads only text here.")
        typed = "(forwarded)" if update.forwarded else update.text
        run = await self._pulse.agent.say(typed, peer.conversation, _attached_to(update))
        await self._db.update("peers", peer.id, conversation=run.conversation)
        await self._outbox.expect(peer, run.id)
        return partial(self._pulse.agent.finish, run.id)

    async def _guarded(self, peer: Peer, work: Work) -> None:
        try:
            said = await work()
        except Exception as error:
            said = self._pulse.secrets.redact(describe(error))
        with suppress(StoreError):  # one lost remark must not end every channel's work
            if isinstance(said, str) and await self._peers.find(peer.channel, peer.account):
                await self._outbox.add(peer, said)

    async def _command(self, peer: Peer, text: str) -> str:
        pulse = self._pulse
        match text.split(maxsplit=2):
            case ["/approve", number] if number.isdecimal():
                return await self._go_on(peer, await pulse.approvals.approve(int(number), peer.channel))
            case ["/deny", number, *note] if number.isdecimal():
                return await self._go_on(peer, await pulse.approvals.deny(int(number), peer.channel, "".join(note)))
            case ["/approvals"]:
                for action in (pending := await pulse.approvals.pending()):
                    await self._outbox.offer(peer, action)
                return "" if pending else "Nothing is waiting."
            case ["/continue", number] if number.isdecimal():
                run = await pulse.agent.runs.get(int(number))
                await self._outbox.expect(peer, run.id)
                await pulse.agent.resume(run.id)
                return ""
            case ["/stop"]:
                stopped = pulse.agent.interrupt(peer.conversation or 0, peer.channel)
                return "Stopped." if stopped else "Nothing is running."
            case ["/patrols"]:
                states = await pulse.patrols.states()
                zone = pulse.config().zone
                return "\n".join(f"{each.name}: {each.state} {cell(each.next_run, zone)}".strip() for each in states)
            case ["/enable" | "/disable" as verb, name]:
                return f"{name}: {(await pulse.patrols.switch(name, verb == '/enable')).state}"
            case ["/run", name]:
                return f"{name}: {(await pulse.scheduler.run_now(name)).status}"
            case ["/pause" | "/resume" as verb]:
                await pulse.patrols.set_paused(verb == "/pause")
                return "Paused. Reminders still fire." if verb == "/pause" else "Resumed."
        return HELP

    async def _go_on(self, peer: Peer, action: Action) -> str:
        for answer in await self._pulse.agent.continue_after(action):
            if not await self._outbox.is_expected(answer.run.id):
                await self._pulse.unattended.pass_on(answer)
        return f"Approval {action.id} runs once the pause is over." if action.status is Status.APPROVED else ""


def _attached_to(update: Update) -> list[Part]:
    parts = []
    if update.forwarded:
        parts.append(attached_text("a forwarded message", update.text))
    if update.quotation and update.quotation.is_own:
        parts.append(
            Part(PartKind.FILE, f"[Pulse] This replies to the person's earlier message:\n{update.quotation.text}")
        )
    elif update.quotation:
        parts.append(attached_text("the message that this replies to", update.quotation.text))
    return parts
