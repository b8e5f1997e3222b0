"""Sending a channel's stored letters, and bringing those with buttons up to date."""

from __future__ import annotations

import asyncio
import hashlib
import json
from datetime import timedelta
from pathlib import Path

from pulse_tui.actions.records import Status
from pulse_tui.channels.channel import Button, Channel, File, Outgoing, Undeliverable
from pulse_tui.channels.from_markdown import from_markdown
from pulse_tui.channels.styled_text import Span, Style, StyledText
from pulse_tui.core.errors import BadInput
from pulse_tui.core.events import EventKind
from pulse_tui.core.text import file_size, one_line, visible
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.patrol.delivery import is_quiet
from pulse_tui.store.driver import Row
from pulse_tui.tools.sending import content_to_send

WATCHED = timedelta(days=7)
"""How long a reminder's message is kept up to date. Its buttons work after that too."""
_NEXT_LETTER = """
    SELECT letters.*, account, status, done AS is_answered
    FROM letters JOIN peers ON peers.id = peer
    LEFT JOIN actions ON actions.id = letters.action LEFT JOIN notifications ON notifications.id = notification
    WHERE channel = ?1 AND account = coalesce(?2, account) AND CASE
        WHEN sent_as IS NULL THEN letters.urgent OR NOT ?3
        WHEN notification THEN done IS NOT 0 OR notifications.time < ?4
        WHEN status IN ('approved', 'running') THEN NOT shows_approved
        ELSE status IS NOT 'pending'
    END
    ORDER BY failures, letters.id LIMIT 1"""


class Delivery:
    def __init__(self, pulse: Pulse, channel: Channel) -> None:
        self._pulse = pulse
        self._db = pulse.db
        self._channel = channel
        self._last_cut: tuple[object, list[StyledText]] = (None, [])

    async def run(self, account: str | None = None) -> None:
        """Send in order. A piece counts as sent only once the platform has taken it, so a crash may repeat one."""
        while True:
            commit = self._db.next_commit()
            now = self._pulse.clock.now()
            quiet = is_quiet(self._pulse.config(), now)
            letter = await self._db.one(_NEXT_LETTER, self._channel.name, account, quiet, now - WATCHED)
            if not letter:
                await self._db.pause(commit)
            elif _is_overtaken(letter):
                await self._drop(letter)
            else:
                await self._attempt(letter)
                await self._db.clock.sleep(self._channel.gap)

    async def _attempt(self, letter: Row) -> None:
        try:
            if letter["file_digest"]:
                await self._send_file(letter)
            elif letter["sent_as"]:
                await self._settle(letter)
            else:
                await self._send_piece(letter)
        except Undeliverable as error:
            await self._give_up(letter, error)
        except Exception:
            # Other accounts now go first.
            await self._db.write("UPDATE peers SET failures = failures + 1 WHERE id = ?", letter["peer"])
            raise

    async def _send_piece(self, letter: Row) -> None:
        """Buttons go on the last, after an approval's whole payload."""
        rest = self._pieces(letter)[letter["pieces_sent"] :]
        if not rest:  # Markdown that shows nothing
            await self._drop(letter)
            return
        buttons = _buttons(letter) if len(rest) == 1 and letter["last"] else ()
        message = Outgoing(rest[0], _key(letter, letter["pieces_sent"]), buttons)
        sent_as = await self._channel.send(letter["account"], message)
        if rest[1:]:
            await self._db.update("letters", letter["id"], pieces_sent=letter["pieces_sent"] + 1)
        elif buttons and (letter["action"] or (self._channel.can_edit and self._channel.has_buttons)):
            await self._db.update("letters", letter["id"], sent_as=sent_as)
        else:
            await self._drop(letter)

    def _pieces(self, letter: Row) -> list[StyledText]:
        """A long letter is read for each of its pieces, and cut only once."""
        if self._last_cut[0] != (version := (letter["id"], hash(letter["text"]))):
            text = _styled(letter)
            if (number := letter["notification"]) and not self._channel.has_buttons:
                text += StyledText.of(f"\n!done #{number} or !snooze #{number} 1h")
            self._last_cut = (version, list(text.split(self._channel.longest, self._channel.fits)))
        return self._last_cut[1]

    async def _settle(self, letter: Row) -> None:
        """An approval shows at once that it was given, and later how its action ended."""
        if letter["notification"]:
            await self._show(letter, "✓ Answered", "end")
            await self._drop(letter)
            return
        action = await self._pulse.actions.get(letter["action"])
        outcome = f"Approval {action.id} is {action.state}. {one_line(action.receipt, 90)}"
        await self._show(letter, one_line(visible(outcome), 140), "yes" if action.status.is_open else "end")
        if action.status.is_open:
            await self._db.update("letters", letter["id"], shows_approved=True)
        else:
            await self._drop(letter)

    async def _show(self, letter: Row, outcome: str, step: str) -> None:
        key = _key(letter, step)
        if self._channel.can_edit:
            text = self._pieces(letter)[-1] + StyledText.of(f"\n\n{outcome}", _literal_style(letter))
            await self._channel.edit(letter["account"], letter["sent_as"], Outgoing(text, key))
        else:
            await self._channel.send(letter["account"], Outgoing(StyledText.of(outcome), key))

    async def _send_file(self, letter: Row) -> None:
        """If it cannot go, the letter becomes the reason, for the person who waits for it."""
        path = Path(letter["text"])
        limit = self._channel.largest_out
        try:
            data = await asyncio.to_thread(content_to_send, path)
            if hashlib.sha256(data).hexdigest() != letter["file_digest"]:
                raise BadInput("It has changed since it was asked for.", "Ask for it again.")
            if len(data) > limit:
                raise BadInput(
                    f"It is over {file_size(limit)}, the limit for a file that is sent here.", "Ask for a smaller one."
                )
            await self._channel.send_file(letter["account"], File(path.name, data), _key(letter, "f"))
        except (BadInput, Undeliverable) as error:
            told = visible(self._pulse.secrets.redact(f"{path.name} was not sent. {error}"))
            await self._db.update("letters", letter["id"], text=told, file_digest=None)
        else:
            async with self._db.transaction():
                await self._drop(letter)
                await self._db.emit(EventKind.CHANNEL_FILE_SENT, channel=self._channel.name, letter=letter["nonce"])

    async def _give_up(self, letter: Row, error: Undeliverable) -> None:
        name = self._channel.name
        reason = self._pulse.secrets.redact(error.message)
        async with self._db.transaction():
            await self._drop(letter)
            await self._db.emit(EventKind.CHANNEL_UNDELIVERABLE, channel=name, reason=reason)
            if letter["sent_as"]:  # only an old message could not be updated
                return
            # An approval must never be offered with a part of its payload missing.
            rest = "DELETE FROM letters WHERE peer = ? AND action = ? AND sent_as IS NULL"
            await self._db.write(rest, letter["peer"], letter["action"])
            today = f"{self._db.clock.now():%F} {name} refused"
            told = f"A message was not delivered. {reason} {error.hint}".strip()
            await self._pulse.outbox.add(told, "channels", once=today)

    async def _drop(self, letter: Row) -> None:
        await self._db.write("DELETE FROM letters WHERE id = ?", letter["id"])


def _is_overtaken(letter: Row) -> bool:
    """Its reminder is no longer watched, or its action is gone or was decided before the letter could be sent."""
    if letter["notification"]:
        return bool(letter["sent_as"] and not letter["is_answered"])
    if letter["action"] is None:
        return False
    return letter["status"] is None or (not letter["sent_as"] and letter["status"] != Status.PENDING)


def _key(letter: Row, step: object) -> str:
    return f"{letter['nonce'] or letter['id']:x}-{step}"


def _buttons(letter: Row) -> tuple[Button, ...]:
    if action := letter["action"]:
        return (Button("Approve", f"/approve {action}"), Button("Deny", f"/deny {action}"))
    if (number := letter["notification"]) and not letter["is_answered"]:
        return (
            Button("Done", f"/done #{number}"),
            Button("In 10 min", f"/snooze #{number} 10m"),
            Button("In 1 hour", f"/snooze #{number} 1h"),
        )
    return ()


def _literal_style(letter: Row) -> Style:
    return Style.EXACT if letter["action"] else Style.PLAIN


def _styled(letter: Row) -> StyledText:
    text = letter["text"]
    spans: list[Span] = []
    at = 0
    for start, end in json.loads(letter["markdown"]):
        spans += [Span(text[at:start]), *from_markdown(text[start:end]).spans]
        at = end
    return StyledText([*spans, Span(text[at:], _literal_style(letter))])
