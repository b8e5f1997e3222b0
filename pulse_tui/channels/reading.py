"""An update as a message for the agent: its files fetched and read, and a voice note as words."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from pulse_tui.agent.attachments import attached_text
from pulse_tui.agent.listening import as_voice_note
from pulse_tui.channels.channel import ChatChannel, File, Undeliverable, Update, Upload
from pulse_tui.conversations.pictures import MOST_SENT
from pulse_tui.conversations.transcript import Part, PartKind
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.core.text import file_size, one_line, visible
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.store.driver import StoreError

WAITS_FOR_A_FILE = (1.0, 4.0)
"""Seconds before each further try."""
DOWNLOAD_SECONDS = 300
_NOT_ATTACHED = "[Pulse] A file came with this message and could not be read. The person has been told why."


@dataclass
class Message:
    text: str
    """Empty if nothing is left to answer."""
    parts: list[Part] = field(default_factory=list)
    named: list[Part] = field(default_factory=list)
    """The files that the text attaches with @path."""
    refusals: list[str] = field(default_factory=list)


async def read_message(pulse: Pulse, channel: ChatChannel, update: Update, conversation: int | None) -> Message:
    """It can take a while: never call it in a transaction. A file that is refused does not cost the text."""
    text = update.text.strip()
    if not (text or update.uploads):
        raise BadInput(
            "Pulse reads text, photos, documents and voice notes, and this was none of them.",
            "Send it as one of those.",
        )
    message = Message(text)
    if update.forwarded and text:
        message = Message("(forwarded)", [attached_text("a forwarded message", text)])
    elif update.heard_by:
        note = as_voice_note(text, update.heard_by)
        message = Message(note.text, [note.part])
    elif "@" in text:
        message.named = await pulse.agent.files_named_in(text, conversation)
    await _add_uploads(pulse, channel, update, message)
    if message.parts and not message.text:  # a file's name is not the person's words
        message.text = "(forwarded)" if update.forwarded else "(attached)"
    if message.refusals:
        message.parts.append(Part(PartKind.FILE, _NOT_ATTACHED))
    if update.quotation and update.quotation.is_own:
        own = f"[Pulse] This replies to the person's earlier message:\n{update.quotation.text}"
        message.parts.append(Part(PartKind.FILE, own))
    elif update.quotation:
        message.parts.append(attached_text("the message that this replies to", update.quotation.text))
    return message


async def _add_uploads(pulse: Pulse, channel: ChatChannel, update: Update, message: Message) -> None:
    for upload in update.uploads[:MOST_SENT]:
        try:
            file = await _downloaded(channel, upload)
            if upload.is_voice_note and not (update.forwarded or message.text):
                note = await pulse.agent.hear(file.name, file.data)
                message.text = note.text
                message.parts.append(note.part)
            else:
                message.parts.append(await pulse.agent.attachment(file.name, file.data))
        except StoreError:
            raise
        except PulseError as error:
            message.refusals.append(pulse.secrets.redact(str(error)))
    if len(update.uploads) > MOST_SENT:
        message.refusals.append(f"Only the first {MOST_SENT} files of a message are read. Send the rest separately.")


async def _downloaded(channel: ChatChannel, upload: Upload) -> File:
    name = _safe_name(upload.name)
    if upload.size > channel.largest_in:
        raise BadInput(
            f"{name} is over {file_size(channel.largest_in)}, the limit for a file that is sent here.",
            "Send a smaller one, or put it in the workspace and name it.",
        )
    waits = list(WAITS_FOR_A_FILE)
    while True:
        try:
            async with asyncio.timeout(DOWNLOAD_SECONDS):
                file = await channel.download(upload)
            return File(_safe_name(file.name), file.data)
        except TimeoutError:
            raise PulseError(f"{name} was not fetched in time.", "Send it again.") from None
        except PulseError as error:
            if isinstance(error, Undeliverable) or not waits:
                raise PulseError(f"{name} was not fetched. {error}") from None
        await asyncio.sleep(waits.pop(0))


def _safe_name(written: str) -> str:
    """The sender chose it. Its ending is kept, since that can tell the format."""
    path = PureWindowsPath(visible(written))  # which knows both kinds of slash
    return one_line(path.stem, 80) + one_line(path.suffix, 12) or "file"
