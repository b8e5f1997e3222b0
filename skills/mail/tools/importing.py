"""Mail from files."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, Effect, Intent, NotFound, Pack, Result, count, in_worker

from .. import attachments, store
from ..filing import file_new
from ..formats.archives import Skipped, Unparsed, messages_in
from ..formats.mime import Unreadable
from ..formats.parsing import Received, parse
from ..settings import MOST_NAMED, Ctx

_BATCH = 100
_BATCH_BYTES = 20_000_000
_FORMATS = "Pulse reads .eml files, mbox files and Maildir folders."

part = Pack()


# An imported message can pose as an organiser, and so move or cancel an event.
@part.tool(effect=Effect.STORE, silences=True, name="import", title="Import {file}", time_limit=None, shows=())
async def import_file(
    ctx: Ctx, file: Path, sent: Annotated[bool, Field(description="It is mail that you sent.")] = False
) -> Result:
    """Import an .eml file, an mbox or a Maildir; a second import adds nothing. Not for an account: use mail_sync."""
    if not (file.is_file() or file.is_dir()):
        raise NotFound(f"There is no file or folder {file}.", _FORMATS)
    found = messages_in(file, ctx.settings.max_bytes)
    keep = store.add_sent if sent else store.add
    added = 0
    known = 0
    skipped: list[Skipped] = []
    async with attachments.attachment_reader(ctx) as reader:
        while unparsed := await asyncio.to_thread(_next_batch, found):
            batch = await in_worker(_parse_batch, unparsed)
            skipped += [each for each in batch if isinstance(each, Skipped)]
            messages = [each for each in batch if isinstance(each, Received)]
            texts = [[] if sent else await reader.read(each) for each in messages]
            async with ctx.db.transaction():
                for message, of_its_files in zip(messages, texts, strict=True):
                    if await keep(ctx, message):
                        added += 1
                    else:
                        known += 1
                    await attachments.keep(ctx, message, of_its_files)
    if not (added or known):
        reason = f"{skipped[0].name}: {skipped[0].reason}." if skipped else f"There is no mail in {file}."
        raise BadInput(f"Nothing was imported. {reason}", _FORMATS)
    problems = [*(f"Skipped {each.name}: {each.reason}." for each in skipped[:MOST_NAMED]), *await file_new(ctx)]
    rest = [f"{number:,} {what}" for number, what in ((known, "already here"), (len(skipped), "skipped")) if number]
    value = {"added": added, "known": known, "skipped": len(skipped), "problems": problems}
    receipt = ", ".join([f"Added {count(added, 'message')}", *rest])
    return Result(value, f"{receipt}.", outside="mail" if skipped else "")


def _parse_batch(batch: list[Unparsed | Skipped]) -> list[Received | Skipped]:
    parsed: list[Received | Skipped] = []
    for each in batch:
        try:
            parsed.append(parse(each.data) if isinstance(each, Unparsed) else each)
        except Unreadable as error:
            parsed.append(Skipped(each.name, str(error)))
    return parsed


def _next_batch(found: Iterator[Unparsed | Skipped]) -> list[Unparsed | Skipped]:
    batch: list[Unparsed | Skipped] = []
    size = 0
    for each in islice(found, _BATCH):
        batch.append(each)
        size += len(each.data) if isinstance(each, Unparsed) else 0
        if size > _BATCH_BYTES:
            break
    return batch


@import_file.inspect
async def _whose(ctx: Ctx, sent: bool) -> Intent:
    return Intent(must_ask="it takes the file's words for your own" if sent and not ctx.typed else "")
