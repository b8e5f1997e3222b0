"""The channels' outbox. What is to be said is stored first, so that an outage or a restart only delays it."""

from __future__ import annotations

from collections.abc import Mapping

from pulse_tui.actions.describing import fields_of
from pulse_tui.actions.records import IS_OPEN, Action, Status
from pulse_tui.channels import notifiers
from pulse_tui.channels.channel import Channel, Undeliverable, pieces
from pulse_tui.channels.peers import Peer, Peers
from pulse_tui.core.events import Event
from pulse_tui.core.text import one_line, visible
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.memory.transcript import Checked
from pulse_tui.patrol.delivery import is_quiet
from pulse_tui.store.state import State

_RUN_ENDINGS = ("run.done", "run.waiting", "run.failed", "run.interrupted")


class Post:
    def __init__(self, pulse: Pulse, channels: Mapping[str, Channel]) -> None:
        self._pulse, self._db, self._channels, self._peers = pulse, pulse.db, channels, Peers(pulse.db)

    async def add(self, peer: Peer, text: str, *, urgent: bool = True, action: int | None = None) -> None:
        """An approval's buttons go on its last piece, after the whole payload."""
        parts = [part for part in pieces(visible(text), self._channels[peer.channel].longest) if part.strip()]
        async with self._db.transaction():
            for number, part in enumerate(parts, 1):
                await self._db.insert(
                    "letters", peer=peer.id, text=part, urgent=urgent, action=action, last=number == len(parts)
                )

    async def offer(self, peer: Peer, action: Action, *, urgent: bool = True) -> None:
        if peer.channel == notifiers.NAME:
            return await self.add(peer, f"Approval {action.id} waits for you: {action.title}", urgent=urgent)
        fields = [
            f"{name}: " + value.replace("\n", "\n    ") for name, value in fields_of(action, self._pulse.clock.now())
        ]
        text = "\n".join([f"Approval {action.id}", *fields, f"/approve {action.id} or /deny {action.id}"])
        return await self.add(peer, text, urgent=urgent, action=action.id)

    async def start(self) -> int:
        """The event to go on from. The first time, the past is left alone."""
        if (last := await State(self._db).get("channels.cursor")) is None:
            await State(self._db).set("channels.cursor", last := await self._pulse.events.last_id())
        return int(last)

    async def collect(self, last: int) -> None:
        """Turn events into letters, each batch in one transaction with the cursor."""
        async for batch in self._pulse.events.follow(last):
            async with self._db.transaction():
                peers = [peer for peer in await self._peers.select() if peer.channel in self._channels]
                for event in batch:
                    for peer in (each for each in peers if each.paired_at <= event.time):
                        await self._tell(peer, event)
                await State(self._db).set("channels.cursor", batch[-1].id)

    async def _tell(self, peer: Peer, event: Event) -> None:
        if event.kind == "notification.added" and event.data["source"] != "approvals":
            for row in await self._db.all(
                "SELECT text, urgent FROM notifications WHERE id = ?", event.data["notification"]
            ):
                await self.add(peer, row["text"], urgent=bool(row["urgent"]))
        elif event.kind == "action.pending":
            if (action := await self._pulse.actions.get(event.data["action"])).status is Status.PENDING:
                await self.offer(
                    peer, action, urgent=bool(peer.conversation) and action.caller.conversation == peer.conversation
                )
        elif event.kind in _RUN_ENDINGS and event.data["conversation"] == peer.conversation:
            await self._reply(peer, event.data["run"])

    async def _reply(self, peer: Peer, number: int) -> None:
        """A reply goes out only once it is checked, with its receipts."""
        told, run = (
            await self._db.value("SELECT told FROM peers WHERE id = ?", peer.id),
            await self._pulse.agent.runs.get(number),
        )
        entries, lines = [entry for entry in await self._pulse.transcript.of_run(number) if entry.id > told], []
        for entry in entries:
            if entry.checked in (Checked.OK, Checked.UNCHECKED, Checked.CORRECTED):
                lines.append(entry.text if entry.checked is Checked.OK else f"{entry.text} ({entry.checked})")
            elif entry.action and not (action := await self._pulse.actions.get(entry.action)).status.is_open:
                lines.append(f"[{action.status}] {one_line(action.summary)}")
        if run.status in ("failed", "interrupted"):
            lines.append(f"{run.error or 'Pulse was interrupted.'} /continue {run.id} tries again.")
        await self._db.update("peers", peer.id, told=max([told, *(entry.id for entry in entries)]))
        await self.add(peer, "\n".join(lines))

    async def deliver(self, channel: Channel) -> None:
        """Send in order. A letter is removed only after the platform has taken it, so a crash may repeat one."""
        decided = f"EXISTS (SELECT 1 FROM actions WHERE actions.id = action AND NOT {IS_OPEN})"
        sql = f"""SELECT letters.*, account, {decided} AS decided FROM letters JOIN peers ON peers.id = peer
                  WHERE channel = ? AND ({decided} OR sent_as IS NULL AND urgent >= ?)
                  ORDER BY failures, letters.id LIMIT 1"""
        while True:
            commit = self._db.next_commit()
            if not (
                letter := await self._db.one(sql, channel.name, is_quiet(self._pulse.config(), self._pulse.clock.now()))
            ):
                await self._db.pause(commit)
                continue
            sent_as, asks = None, letter["action"] if letter["last"] else None
            try:
                if not letter["decided"]:
                    sent_as = await channel.send(letter["account"], letter["text"], asks)
                elif letter["sent_as"]:
                    action = await self._pulse.actions.get(letter["action"])
                    outcome = visible(
                        f"Approval {action.id} is {action.status}. {one_line(action.receipt, 90)}".strip()
                    )
                    await channel.settle(letter["account"], letter["sent_as"], letter["text"], outcome)
            except Undeliverable as error:
                # An approval must never be offered with a part of its payload missing.
                await self._db.write(
                    "DELETE FROM letters WHERE peer = ? AND action = ?", letter["peer"], letter["action"]
                )
                await self._db.emit("channel.undeliverable", channel=channel.name, reason=error.message)
            except Exception:
                await self._db.write(
                    "UPDATE peers SET failures = failures + 1 WHERE id = ?", letter["peer"]
                )  # others go first
                raise
            await (
                self._db.update("letters", letter["id"], sent_as=sent_as)
                if asks and sent_as
                else self._drop(letter["id"])
            )
            await self._db.clock.sleep(channel.gap if sent_as else 0)

    async def _drop(self, letter: int) -> None:
        await self._db.write("DELETE FROM letters WHERE id = ?", letter)
