"""The channels' outbox. What is to be said is stored first, so that an outage or a restart only delays it."""

from __future__ import annotations

from collections.abc import Mapping

from pulse_tui.actions.describing import fields_of
from pulse_tui.actions.records import Action, Status
from pulse_tui.channels import notifiers
from pulse_tui.channels.channel import Channel, Undeliverable, pieces
from pulse_tui.channels.peers import Peer, Peers
from pulse_tui.conversations.transcript import Checked
from pulse_tui.core.events import Event, EventKind
from pulse_tui.core.text import one_line, visible
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.patrol.delivery import is_quiet
from pulse_tui.store.driver import Row
from pulse_tui.store.state import State

_RUN_ENDINGS = (
    EventKind.RUN_DONE,
    EventKind.RUN_WAITING,
    EventKind.RUN_FAILED,
    EventKind.RUN_INTERRUPTED,
    EventKind.RUN_STOPPED,
)
_NEXT_LETTER = """
    SELECT letters.*, account, status
    FROM letters JOIN peers ON peers.id = peer LEFT JOIN actions ON actions.id = action
    WHERE channel = ?1 AND account = coalesce(?2, account) AND CASE
        WHEN sent_as IS NULL THEN urgent OR NOT ?3
        WHEN status IN ('approved', 'running') THEN NOT shows_approved
        ELSE status IS NOT 'pending'
    END
    ORDER BY failures, letters.id LIMIT 1"""


class ChannelOutbox:
    def __init__(self, pulse: Pulse, channels: Mapping[str, Channel]) -> None:
        self._pulse = pulse
        self._db = pulse.db
        self._channels = channels
        self._peers = Peers(pulse.db)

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
                peers = [peer for peer in await self._peers.all() if peer.channel in self._channels]
                for event in batch:
                    for peer in peers:
                        if peer.paired_at <= event.time:
                            await self._tell(peer, event)
                await State(self._db).set("channels.cursor", batch[-1].id)

    async def _tell(self, peer: Peer, event: Event) -> None:
        if event.kind == EventKind.NOTIFICATION_ADDED:
            row = await self._db.one("SELECT * FROM notifications WHERE id = ?", event.data["notification"])
            if row and row["action"] is None:  # a peer gets an approval itself, and not its announcement
                await self.add(peer, row["text"], urgent=bool(row["urgent"]))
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
        lines = []
        receipted = set()
        for entry in entries:
            if entry.checked is Checked.OK:
                lines.append(entry.text)
            elif entry.checked in (Checked.UNCHECKED, Checked.CORRECTED):
                lines.append(f"{entry.text} ({entry.checked})")
            elif entry.action and entry.action not in receipted:
                receipted.add(entry.action)
                action = await self._pulse.actions.get(entry.action)
                if not action.status.is_open:
                    lines.append(f"[{action.state}] {one_line(action.summary)}")
        if run.status in ("failed", "interrupted"):
            lines.append(f"{run.error or 'Pulse was interrupted.'} /continue {run.id} tries again.")
        await self._db.update("channel_runs", number, told=max((entry.id for entry in entries), default=told))
        await self.add(peer, "\n".join(lines))

    async def deliver(self, channel: Channel, account: str | None = None) -> None:
        """Send in order. A letter is removed only after the platform has taken it, so a crash may repeat one."""
        while True:
            commit = self._db.next_commit()
            quiet = is_quiet(self._pulse.config(), self._pulse.clock.now())
            letter = await self._db.one(_NEXT_LETTER, channel.name, account, quiet)
            if not letter:
                await self._db.pause(commit)
            elif _is_overtaken(letter):
                await self._drop(letter)
            else:
                await self._attempt(channel, letter)
                await self._db.clock.sleep(channel.gap)

    async def _attempt(self, channel: Channel, letter: Row) -> None:
        try:
            await (self._settle if letter["sent_as"] else self._send)(channel, letter)
        except Undeliverable as error:
            await self._give_up(channel, letter, error)
        except Exception:
            # Other accounts now go first.
            await self._db.write("UPDATE peers SET failures = failures + 1 WHERE id = ?", letter["peer"])
            raise

    async def _send(self, channel: Channel, letter: Row) -> None:
        asks = letter["action"] if letter["last"] else None
        sent_as = await channel.send(letter["account"], letter["text"], asks)
        if asks:
            await self._db.update("letters", letter["id"], sent_as=sent_as)
        else:
            await self._drop(letter)

    async def _settle(self, channel: Channel, letter: Row) -> None:
        """An approval shows at once that it was given, and later how its action ended."""
        action = await self._pulse.actions.get(letter["action"])
        outcome = f"Approval {action.id} is {action.state}. {one_line(action.receipt, 90)}"
        await channel.settle(letter["account"], letter["sent_as"], letter["text"], visible(outcome.strip()))
        if action.status.is_open:
            await self._db.update("letters", letter["id"], shows_approved=True)
        else:
            await self._drop(letter)

    async def _give_up(self, channel: Channel, letter: Row, error: Undeliverable) -> None:
        reason = self._pulse.secrets.redact(error.message)
        async with self._db.transaction():
            await self._drop(letter)
            await self._db.emit(EventKind.CHANNEL_UNDELIVERABLE, channel=channel.name, reason=reason)
            if letter["sent_as"]:  # only an old message could not be updated
                return
            # An approval must never be offered with a part of its payload missing.
            rest = "DELETE FROM letters WHERE peer = ? AND action = ? AND sent_as IS NULL"
            await self._db.write(rest, letter["peer"], letter["action"])
            today = f"{self._db.clock.now():%F} {channel.name} refused"
            await self._pulse.outbox.add(f"A message was not delivered. {reason}", "channels", once=today)

    async def _drop(self, letter: Row) -> None:
        await self._db.write("DELETE FROM letters WHERE id = ?", letter["id"])


def _is_overtaken(letter: Row) -> bool:
    """It offers an action that is gone, or that was decided before the letter could be sent."""
    if letter["action"] is None:
        return False
    return letter["status"] is None or (not letter["sent_as"] and letter["status"] != Status.PENDING)
