"""The channels' outbox. What is to be said is stored first, so that an outage or a restart only delays it."""

from __future__ import annotations

import secrets
from collections.abc import Mapping

from pulse_tui.actions.describing import approval_text
from pulse_tui.actions.records import Action, Status
from pulse_tui.channels import notifiers
from pulse_tui.channels.channel import Channel
from pulse_tui.channels.peers import Peer, Peers
from pulse_tui.conversations.transcript import Checked
from pulse_tui.core.events import Event, EventKind
from pulse_tui.core.text import one_line, visible
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.store.state import State

_RUN_ENDINGS = (
    EventKind.RUN_DONE,
    EventKind.RUN_WAITING,
    EventKind.RUN_FAILED,
    EventKind.RUN_INTERRUPTED,
    EventKind.RUN_STOPPED,
)


class Markdown(str):
    """A part of a letter that is formatted. Every other part is literal."""


class ChannelOutbox:
    def __init__(self, pulse: Pulse, channels: Mapping[str, Channel]) -> None:
        self.channels = channels
        self._pulse = pulse
        self._db = pulse.db
        self._peers = Peers(pulse.db)

    async def add(
        self, peer: Peer, *parts: str, urgent: bool = True, action: int | None = None, reminder: int | None = None
    ) -> None:
        """Each part starts a line. An `action` or a `reminder` gets its buttons."""
        text = ""
        markdown = []
        for part in parts:
            shown = visible(part)
            if isinstance(part, Markdown):
                markdown.append((len(text), len(text) + len(shown)))
            text += f"{shown}\n"
        if text.strip():
            await self._db.insert(
                "letters",
                peer=peer.id,
                text=text[:-1],
                markdown=markdown,
                urgent=urgent,
                action=action,
                notification=reminder,
                last=True,
                nonce=secrets.randbits(62),
            )

    async def offer(self, peer: Peer, action: Action, *, urgent: bool = True) -> None:
        if peer.channel == notifiers.NAME:
            return await self.add(peer, action.outcome, urgent=urgent)
        text = f"{approval_text(action, self._pulse.clock.now())}\n/approve {action.id} or /deny {action.id}"
        return await self.add(peer, text, urgent=urgent, action=action.id)

    async def expect(self, peer: Peer, run: int) -> None:
        """The run's replies go to this peer, even after it has begun another conversation."""
        sql = "INSERT INTO channel_runs (run, peer) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET peer = ?2"
        await self._db.write(sql, run, peer.id)

    async def is_expected(self, run: int) -> bool:
        return bool(await self._db.one("SELECT 1 FROM channel_runs WHERE run = ?", run))

    async def cursor(self) -> int:
        """The event to go on from. The first time, the past is left alone."""
        if (last := await State(self._db).get("channels.cursor")) is None:
            last = await self._pulse.events.last_id()
            await State(self._db).set("channels.cursor", last)
        return int(last)

    async def collect(self) -> None:
        """Turn events into letters, each batch in one transaction with the cursor."""
        async for batch in self._pulse.events.follow(await self.cursor()):
            async with self._db.transaction():
                peers = [peer for peer in await self._peers.all() if peer.channel in self.channels]
                for event in batch:
                    for peer in peers:
                        if peer.paired_at <= event.time:
                            await self._tell(peer, event)
                await State(self._db).set("channels.cursor", batch[-1].id)

    async def _tell(self, peer: Peer, event: Event) -> None:
        if event.kind == EventKind.NOTIFICATION_ADDED:
            row = await self._db.one("SELECT * FROM notifications WHERE id = ?", event.data["notification"])
            if row and row["action"] is None:  # a peer gets an approval itself, and not its announcement
                text = Markdown(row["text"]) if row["markdown"] else row["text"]
                is_reminder = row["urgent"] and peer.channel != notifiers.NAME
                await self.add(peer, text, urgent=bool(row["urgent"]), reminder=row["id"] if is_reminder else None)
        elif event.kind == EventKind.ACTION_PENDING:
            action = await self._pulse.actions.get(event.data["action"])
            if action.status is Status.PENDING:
                await self.offer(peer, action, urgent=await self._talks_in(peer, action.caller.conversation))
        elif event.kind in _RUN_ENDINGS:
            await self._reply(peer, event)

    async def _talks_in(self, peer: Peer, conversation: int | None) -> bool:
        sql = "SELECT 1 FROM channel_runs JOIN runs ON runs.id = run WHERE peer = ? AND conversation = ? LIMIT 1"
        return bool(await self._db.one(sql, peer.id, conversation))

    async def _reply(self, peer: Peer, ending: Event) -> None:
        """A reply goes out only once it is checked, with its receipts."""
        number = ending.data["run"]
        told = await self._db.value("SELECT told FROM channel_runs WHERE run = ? AND peer = ?", number, peer.id)
        if told is None:
            return
        run = await self._pulse.agent.runs.get(number)
        if ending.verb != run.status and run.status != "dismissed":
            return  # it has gone on since, and its next ending tells all
        entries = [entry for entry in await self._pulse.transcript.of_run(number) if entry.id > told]
        lines = list(entries[0].notes) if entries and not told else []  # such as what was heard in a voice note
        receipted = set()
        for entry in entries:
            if entry.checked is Checked.OK:
                lines.append(Markdown(entry.text))
            elif entry.checked in (Checked.UNCHECKED, Checked.CORRECTED):
                lines += [Markdown(entry.text), f"({entry.checked})"]
            elif entry.action and entry.action not in receipted:
                receipted.add(entry.action)
                action = await self._pulse.actions.get(entry.action)
                if not action.status.is_open:
                    lines.append(f"[{action.state}] {one_line(action.summary)}")
        if run.status in ("failed", "interrupted"):
            lines.append(f"{run.error or 'Pulse was interrupted.'} /continue {run.id} tries again.")
        await self._db.update("channel_runs", number, told=max((entry.id for entry in entries), default=told))
        await self.add(peer, *lines)
