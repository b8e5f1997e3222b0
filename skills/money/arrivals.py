"""Statements and bills that arrive by themselves, in a watched folder or in the mail."""

from __future__ import annotations

import asyncio
import shlex
import time
from collections.abc import Sequence
from pathlib import Path

from pulse_tui.sdk import BadInput, Document, Mailbox, MailContents, describe, document_bytes

from . import bills
from .formats.tables import UnknownLayout
from .importing import import_content
from .settings import Ctx

ENDINGS = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods", ".ofx", ".qfx", ".qbo", ".xml", ".sta", ".mt940", ".940")
_SETTLING_SECONDS = 2
"""A file that changed this recently may still be being written."""


async def from_folders(ctx: Ctx) -> list[str]:
    """A line for each file that was new or had changed. Each is tried once."""
    told = []
    for folder in map(Path, await ctx.db.column("SELECT path FROM money_folders ORDER BY id")):
        try:
            stamps = await asyncio.to_thread(_stamps_in, folder)
        except OSError as error:
            ctx.degrade(f"A watched folder cannot be read. {describe(error)}")
            continue
        tried = {row["path"]: row["stamp"] for row in await ctx.db.all("SELECT * FROM money_files")}
        for file, stamp in stamps.items():
            if tried.get(str(file)) != stamp:
                told += await _from_file(ctx, file)
                await ctx.db.write("INSERT OR REPLACE INTO money_files VALUES (?, ?)", str(file), stamp)
    return told


def _stamps_in(folder: Path) -> dict[Path, str]:
    files = [file for file in sorted(folder.iterdir()) if file.suffix.lower() in ENDINGS and file.name[0] not in ".~"]
    states = {file: file.stat() for file in files if file.is_file() and not file.is_symlink()}
    if any(0 <= time.time() - state.st_mtime < _SETTLING_SECONDS for state in states.values()):
        time.sleep(_SETTLING_SECONDS)
        states = {file: state for file, state in states.items() if file.stat().st_mtime_ns == state.st_mtime_ns}
    return {file: f"{state.st_size} {state.st_mtime_ns}" for file, state in states.items()}


async def _from_file(ctx: Ctx, file: Path) -> list[str]:
    try:
        content = await asyncio.to_thread(document_bytes, file)
    except BadInput as error:
        return [str(error)]
    return await _imported(ctx, file.name, content, f"pulse money import {shlex.quote(str(file))}")


async def _imported(ctx: Ctx, name: str, content: bytes | Document, command: str) -> list[str]:
    try:
        imported = await import_content(ctx, name, content)
    except UnknownLayout as error:
        return [f"{name} was not imported. {error.message}"]
    except BadInput as error:
        return [f"{name} was not imported. {error} Run: {command}"]
    return [" ".join([f"{name}:", imported.receipt, *imported.problems[:3]])] if imported.added else []


def statements_attached(mail: MailContents) -> list[tuple[str, Document]]:
    return [(name, document) for name, document in mail.documents if name.lower().endswith(ENDINGS)]


async def from_mail(ctx: Ctx) -> list[str]:
    """Bills are noted from any sender. Statements are imported only from those that the person has named."""
    if not (mailbox := ctx.provider_of(Mailbox)):
        return []
    told = []
    async for event in ctx.events("mail.classified"):
        is_bill = event.data["category"] == "bill"
        if event.data["category"] == "sent" or not (is_bill or ctx.settings.statements_from or not ctx.has_model):
            continue
        if not (mail := await mailbox.contents(event.data["message"])):
            continue
        if is_bill or (not ctx.has_model and bills.looks_like_a_bill(mail)):
            await bills.note(ctx, mail)
            await bills.match(ctx)
        if _is_among(mail.message.sender, ctx.settings.statements_from):
            for name, document in statements_attached(mail):
                told += await _imported(ctx, name, document, f"pulse money import-mail {mail.message.id}")
    return told


def _is_among(address: str, senders: Sequence[str]) -> bool:
    named = {sender.lower().lstrip("@") for sender in senders}
    return not named.isdisjoint((address.lower(), address.lower().rpartition("@")[2]))
