"""Saving a message's files, and forwarding it with them. They are fetched from the server for it."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace
from itertools import count as numbers
from pathlib import Path

from pulse_tui.sdk import (
    BadInput,
    Claim,
    Effect,
    Intent,
    NotFound,
    NumberOrWords,
    Pack,
    PulseError,
    Result,
    describe,
    replace_file,
)

from .. import letters, originals, recipients, searching
from ..letters import Letter
from ..settings import Ctx
from ..store import Message
from .attached import Name
from .sending import TIME_LIMIT, Addresses, From, post

_LONGEST_STEM = 180
"""Bytes."""

part = Pack()


def safe_name(name: str) -> str:
    """A stranger chose it, so it must not lead out of the folder, hide the file or disguise its ending."""
    last = re.split(r"[/\\]", name)[-1]
    plain = "".join(each if each.isprintable() and each not in '<>:"|?*' else "_" for each in last)
    file = Path(plain.strip(" .").lstrip("-") or "attachment")
    return file.stem.encode()[:_LONGEST_STEM].decode(errors="ignore") + file.suffix[:16]


def _write_new(folder: Path, name: str, data: bytes) -> Path:
    """Beside a file of that name, never over it. One with the same content is not saved again."""
    folder.mkdir(parents=True, exist_ok=True)
    wanted = folder / safe_name(name)
    file = wanted
    copies = numbers(2)
    while file.is_symlink() or file.exists():
        if not file.is_symlink() and file.is_file() and file.read_bytes() == data:
            return file
        file = wanted.with_stem(f"{wanted.stem} ({next(copies)})")
    replace_file(file, data)
    return file


def _wanted(ctx: Ctx, message: Message, names: list[str], name: str) -> list[int]:
    if not names:
        raise NotFound(f"Message {message.id} has no attachment that can be saved.", "Open it in your mail program.")
    if not name.strip():
        return list(range(len(names)))
    exact = [at for at, each in enumerate(names) if each.casefold() == name.strip().casefold()]
    if fitting := exact or ctx.named(name, dict(enumerate(names))):
        return fitting
    raise NotFound(f"Message {message.id} has no attachment of that name.", "Leave the name out to save them all.")


@part.tool(
    effect=Effect.STORE, silences=False, title="Save what is attached to message {id}", claims=Claim.FILE, shows=()
)
async def save_attachment(ctx: Ctx, id: NumberOrWords, name: Name = "", folder: Path | None = None) -> Result:
    """Save the files attached to a message, in `attachments` in the workspace. Not for reading: use mail_attachment."""
    message = await searching.named(ctx, id)
    files = await originals.fetch(ctx, message, originals.every_file)
    folder = folder or ctx.workspace / "attachments"
    saved = []
    for at in _wanted(ctx, message, [each for each, _ in files], name):
        try:
            saved.append(await asyncio.to_thread(_write_new, folder, *files[at]))
        except OSError as error:
            raise PulseError(f"Could not save in {folder}: {describe(error)}.", "Name another folder.") from error
    return Result({"files": saved}, f"Saved {', '.join(each.name for each in saved)} in {folder}.", outside="mail")


@save_attachment.inspect
async def _saving(ctx: Ctx, id: int | str, folder: Path | None) -> Intent:
    message = await searching.named(ctx, id)
    if not message.attachments:
        raise NotFound(
            f"Message {message.id} has no attachment.",
            "mail_read shows its text.",
            for_person=f"Read its text with: pulse mail read {message.id}",
        )
    await originals.require_server(ctx, message)
    if folder and folder.is_file():
        raise BadInput(f"{folder} is a file.", "Name a folder.")
    target = folder or ctx.workspace / "attachments"
    # In a folder that programs read, a file may take effect by its name alone, and the sender chose that.
    concern = "the sender chose the files' names" if folder and not ctx.typed else ""
    title = f"Save what is attached to message {message.id}: {', '.join(message.attachments)}"
    return Intent(title=title, writes=(str(target),), concern=concern)


async def _forwarding(ctx: Ctx, message: Message, to: str, note: str, account: str) -> Letter:
    heading = {
        "From": message.author,
        "Date": f"{message.time.astimezone(ctx.zone):%a, %d %b %Y %H:%M %z}",
        "Subject": message.subject,
        "To": ", ".join(message.recipients),
    }
    lines = [f"{name}: {value}" for name, value in heading.items() if value]
    body = "\n".join([note, "", "---------- Forwarded message ----------", *lines, "", message.body]).lstrip("\n")
    subject = " ".join(f"Fwd: {message.subject}".split())
    return await recipients.addressed(ctx, to, "", subject, body, letters.account_for(ctx, account, message))


@part.tool(
    effect=Effect.SEND, title="Forward message {id} to {to}", time_limit=TIME_LIMIT, claims=Claim.MESSAGE, shows=()
)
async def forward(
    ctx: Ctx, id: NumberOrWords, to: Addresses, note: str = "", files: bool = True, account: From = ""
) -> Result:
    """Pass a message on to somebody else, with its attachments, once the person approves. Not for answering it."""
    message = await searching.named(ctx, id)
    letter = await _forwarding(ctx, message, to, note, account)
    if files and message.attachments:
        letter = replace(letter, enclosed=await originals.fetch(ctx, message, originals.every_file))
    ctx.mark_outside("mail")
    return await post(ctx, letter)


@forward.inspect
async def _passing_on(ctx: Ctx, id: int | str, to: str, note: str, files: bool, account: str) -> Intent:
    message = await searching.named(ctx, id)
    letter = await _forwarding(ctx, message, to, note, account)
    if files and message.attachments:
        try:
            await originals.require_server(ctx, message)
        except NotFound as error:
            raise NotFound(error.message, "Set `files` to false to forward its text alone.") from None
        letter = replace(letter, enclosed=tuple((name, b"") for name in message.attachments))
    return await recipients.intent_of(ctx, letter, with_body=True)
