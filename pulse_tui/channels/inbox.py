"""What becomes of an update. Only a command with an id decides an approval; any other text is chat."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from pydantic import TypeAdapter

from pulse_tui.app.channel_registry import note_failure
from pulse_tui.app.slash_commands import SlashCommand
from pulse_tui.channels.channel import ChatChannel, Update
from pulse_tui.channels.commands import REPEATABLE, ChannelSession, command_in, help_for, laid_out
from pulse_tui.channels.outbox import ChannelOutbox
from pulse_tui.channels.peers import Peer, Peers
from pulse_tui.channels.reading import read_message
from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import explain
from pulse_tui.core.events import EventKind
from pulse_tui.core.text import well_formed
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.store.driver import StoreError

REMEMBERED = timedelta(days=7)
"""Longer than any platform redelivers for."""
ALBUM_SECONDS = 1.5
"""An album is taken for whole once nothing has been added for this long."""
TYPING_AFTER_SECONDS = 0.4
_STORED = TypeAdapter(Update)


@dataclass(frozen=True)
class _Waiting:
    rows: list[int]
    peer: Peer
    update: Update
    begun: bool


class ChannelInbox:
    """An update is stored before it is acknowledged, and removed together with the record of what became of it."""

    def __init__(self, pulse: Pulse, outbox: ChannelOutbox, tasks: asyncio.TaskGroup) -> None:
        self._pulse = pulse
        self._db = pulse.db
        self._outbox = outbox
        self._tasks = tasks
        self._peers = Peers(pulse.db)
        self._running: set[int] = set()
        """The rows of commands that are under way."""
        self._arrived: Mapping[str, asyncio.Event] = {name: asyncio.Event() for name in outbox.channels}

    async def receive(self, channel: ChatChannel, update: Update) -> None:
        """It takes no time to speak of, since a platform waits only three seconds."""
        now = self._db.clock.now()
        async with self._db.transaction():
            await self._db.write("DELETE FROM channel_updates WHERE time < ?", now - REMEMBERED)
            sql = "INSERT OR IGNORE INTO channel_updates VALUES (?, ?, ?) RETURNING id"
            if not await self._db.write(sql, channel.name, update.id, now):
                return
            if not (peer := await self._peers.find(channel.name, update.account)):
                await self._pair(channel, update)
                return
            await self._db.insert("channel_inbox", peer=peer.id, content=self._storable(update))
        self._arrived[channel.name].set()

    def _storable(self, update: Update) -> dict[str, object]:
        redact = self._pulse.secrets.redactor()
        quotation = update.quotation and replace(update.quotation, text=redact(update.quotation.text))
        return dict(_STORED.dump_python(replace(update, text=redact(update.text), quotation=quotation)))

    async def _pair(self, channel: ChatChannel, update: Update) -> None:
        words = well_formed(update.text).split()
        if not (peer := await self._peers.pair(channel.name, update.account, words[-1] if words else "")):
            await self._db.emit(EventKind.CHANNEL_REFUSED, channel=channel.name, account=update.account[:64])
            if update.problem:  # it may be why the person cannot pair
                await note_failure(self._pulse, channel.name, update.problem)
            return
        await self._outbox.add(peer, f"Paired.\n{help_for(channel)}")
        for action in await self._pulse.approvals.pending():
            await self._outbox.offer(peer, action)

    async def work(self, channel: ChatChannel) -> None:
        """Take a channel's updates in order, starting with any that the last process left."""
        arrived = self._arrived[channel.name]
        while True:
            arrived.clear()
            if not (waiting := await self._next(channel)):
                await arrived.wait()
                continue
            try:
                await self._take(channel, waiting)
            except StoreError:
                raise  # it is still stored, and is tried again
            except Exception as error:  # it would fail each time, and hold up every later message
                await self._close(waiting, self._told(error))

    async def _next(self, channel: ChatChannel) -> _Waiting | None:
        found = await self._stored(channel)
        while found and found[0].update.album:
            before = len(found)
            await asyncio.sleep(ALBUM_SECONDS)
            if len(found := await self._stored(channel)) == before:
                return _as_one_album(found)
        return found[0] if found else None

    async def _stored(self, channel: ChatChannel) -> list[_Waiting]:
        peers = {peer.id: peer for peer in await self._peers.on_channel(channel.name)}
        running = set(self._running)  # one may end while the rows are read
        return [
            _Waiting([row["id"]], peers[row["peer"]], _STORED.validate_json(row["content"]), bool(row["begun"]))
            for row in await self._db.all("SELECT * FROM channel_inbox ORDER BY id")
            if row["peer"] in peers and row["id"] not in running
        ]

    async def _take(self, channel: ChatChannel, waiting: _Waiting) -> None:
        if waiting.update.problem:
            await self._close(waiting, waiting.update.problem)
        elif found := command_in(waiting.update):
            await self._obey(channel, waiting, *found)
        else:
            await self._say(channel, waiting)

    async def _obey(
        self, channel: ChatChannel, waiting: _Waiting, command: SlashCommand[ChannelSession], words: str
    ) -> None:
        if waiting.begun and command.name not in REPEATABLE:
            typed = f"/{command.name} {words}".strip()
            await self._close(waiting, f"Pulse was interrupted during {typed}. If it had no effect, send it again.")
            return
        session = ChannelSession(self._pulse, self._outbox, waiting.peer)

        async def run() -> None:
            try:
                said = laid_out(command, await command.run(session, words) or "")
            except Exception as error:
                said = [self._told(error)]
            await self._db.insist(partial(self._close, waiting, *said))
            self._running.difference_update(waiting.rows)

        await self._db.update("channel_inbox", waiting.rows[0], begun=True)
        self._running.update(waiting.rows)
        if command.name == "new":  # the very next message belongs to the new conversation
            await run()
        else:
            self._tasks.create_task(self._in_background(channel, waiting, run))

    async def _say(self, channel: ChatChannel, waiting: _Waiting) -> None:
        peer = waiting.peer
        async with _typing(channel, waiting.update):
            message = await read_message(self._pulse, channel, waiting.update, peer.conversation)
        async with self._db.transaction():
            if not await self._close(waiting, "\n".join(message.refusals)) or not message.text:
                return
            run = await self._pulse.agent.say(message.text, peer.conversation, message.parts, mentioned=message.named)
            await self._db.update("peers", peer.id, conversation=run.conversation)
            await self._outbox.expect(peer, run.id)
        self._tasks.create_task(self._in_background(channel, waiting, partial(self._pulse.agent.finish, run.id)))

    async def _in_background(
        self, channel: ChatChannel, waiting: _Waiting, work: Callable[[], Awaitable[object]]
    ) -> None:
        try:
            async with _typing(channel, waiting.update):
                await work()
        except Exception as error:
            with suppress(StoreError):  # one lost remark must not end every channel's work
                if await self._peers.find(channel.name, waiting.peer.account):
                    await self._outbox.add(waiting.peer, self._told(error))

    async def _close(self, waiting: _Waiting, *said: str) -> bool:
        """False if the update is gone, as when its account was unpaired meanwhile."""
        async with self._db.transaction():
            sql = "DELETE FROM channel_inbox WHERE id IN (SELECT value FROM json_each(?)) RETURNING id"
            if removed := await self._db.write(sql, waiting.rows):
                await self._outbox.add(waiting.peer, *said)
        return bool(removed)

    def _told(self, error: Exception) -> str:
        return self._pulse.secrets.redact(explain(error))


def _as_one_album(found: list[_Waiting]) -> _Waiting:
    first = found[0]
    album = [each for each in found if each.peer == first.peer and each.update.album == first.update.album]
    update = replace(
        first.update,
        text="\n".join(each.update.text for each in album if each.update.text),
        forwarded=any(each.update.forwarded for each in album),
        uploads=tuple(upload for each in album for upload in each.update.uploads),
    )
    return replace(first, rows=[each.rows[0] for each in album], update=update)


@asynccontextmanager
async def _typing(channel: ChatChannel, update: Update) -> AsyncIterator[None]:
    """Only for work that takes a moment. The sign's own failures are of no concern."""

    async def show() -> None:
        await asyncio.sleep(TYPING_AFTER_SECONDS)
        await channel.show_typing(update)

    showing = asyncio.create_task(show())
    try:
        yield
    finally:
        await cancel_all([showing])
