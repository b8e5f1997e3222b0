"""Sending a file to the person's own paired chat. The resident's channel delivers what is queued here."""

from __future__ import annotations

import asyncio
import hashlib
import secrets
from pathlib import Path

from pulse_tui.actions.context import LiveContext
from pulse_tui.core.errors import BadInput, NotFound, PulseError, describe
from pulse_tui.core.events import EventKind
from pulse_tui.core.text import file_size
from pulse_tui.safety.file_state import content_state
from pulse_tui.sdk import Claim, Effect, Intent, Pack, Result
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row
from pulse_tui.store.events import EventLog

LARGEST_SENT = 50_000_000
DELIVERY_SECONDS = 30.0
"""How long the tool waits for the platform to take a file. After that, the file stays in the queue."""
_NEAREST_FIRST = """
    SELECT peers.id, channel, account FROM peers
    LEFT JOIN channel_runs ON peer = peers.id LEFT JOIN runs ON runs.id = run
    WHERE channel IN (SELECT value FROM json_each(?))
    ORDER BY coalesce(runs.conversation = ?, 0) DESC, run DESC NULLS LAST, peers.id DESC LIMIT 1"""

part = Pack()


def content_to_send(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise NotFound(f"There is no file {path}.", "Check its path.")
        if path.stat().st_size > LARGEST_SENT:
            raise BadInput(
                f"{path.name} is over {file_size(LARGEST_SENT)}, the limit for sending a file.", "Send a smaller one."
            )
        data = path.read_bytes()
    except OSError as error:
        raise BadInput(
            f"{path.name} could not be read: {describe(error)}.", for_person="Check its permissions."
        ) from error
    if not data:
        raise BadInput(f"{path.name} is empty.", "Choose another file.")
    return data


async def queue_file(db: Database, peer: int, path: Path) -> int:
    """No copy is kept: it goes only if it is still as it is now. Returns its letter's nonce."""
    data = await asyncio.to_thread(content_to_send, path)
    digest = hashlib.sha256(data).hexdigest()
    nonce = secrets.randbits(62)
    await db.insert("letters", peer=peer, text=str(path), file_digest=digest, urgent=True, last=True, nonce=nonce)
    return nonce


async def _leaves_the_queue(db: Database, nonce: int) -> bool:
    """Waits a while for the channel to send the file, or to give up on it."""
    try:
        async with asyncio.timeout(DELIVERY_SECONDS):
            while True:
                commit = db.next_commit()
                if not await db.one("SELECT 1 FROM letters WHERE nonce = ? AND file_digest IS NOT NULL", nonce):
                    return True
                await db.pause(commit)
    except TimeoutError:
        return False


async def _chat_meant(ctx: LiveContext) -> Row:
    """The one that this conversation is held in, or else the one that was last written from."""
    channels = [name for name, settings in ctx.services.config().channels if settings and name != "notify"]
    if not (chat := await ctx.db.one(_NEAREST_FIRST, channels, ctx.caller.conversation)):
        raise BadInput(
            "No chat app is paired, so there is nowhere to send it.",
            "pulse_connect gives the steps.",
            for_person="Connect one with: pulse channels connect",
        )
    return chat


@part.tool(effect=Effect.SEND, title="Send {path} to your chat", claims=(Claim.MESSAGE, Claim.FILE))
async def send(ctx: LiveContext, path: Path) -> Result:
    """Send a file to the person's own phone or chat app. Not for other people, or for mail."""
    chat = await _chat_meant(ctx)
    where = f"your {chat['channel']} chat"
    events = EventLog(ctx.db)
    before = await events.last_id()
    nonce = await queue_file(ctx.db, chat["id"], path)
    if not (ctx.resident_runs and await _leaves_the_queue(ctx.db, nonce)):
        when = "the platform takes it" if ctx.resident_runs else "a dashboard or daemon is open"
        return Result({}, f"Not sent yet: {path.name} is queued, and goes to {where} once {when}.", without_effect=True)
    sent = await events.after(before, EventKind.CHANNEL_FILE_SENT)
    if not any(each.data["letter"] == nonce for each in sent):
        raise PulseError(f"Could not send {path.name} to {where}.", "Look in that chat for the reason.")
    return Result({}, f"Sent {path.name} to {where}.")


@send.inspect
async def _sending(ctx: LiveContext, path: Path) -> Intent:
    chat = await _chat_meant(ctx)
    destination = f"{chat['channel']} {chat['account']}"
    if ctx.guard.is_allowed(path):  # elsewhere, the error would tell a model about an unapproved file
        await asyncio.to_thread(content_to_send, path)
    return Intent(
        destinations=(destination,),
        fields=(("File", str(path)), ("To", f"your own chat, {destination}")),
        fingerprint=f"{chat['id']} {await asyncio.to_thread(content_state, path)}",
    )
