"""Events from a file."""

from __future__ import annotations

import asyncio
from collections import Counter
from dataclasses import replace
from pathlib import Path

from pulse_tui.sdk import BadInput, Effect, NotFound, Pack, Result, count, file_size

from .. import reminders, store
from ..entry import Entry
from ..formats.reading import read
from ..formats.syntax import text_of
from ..series import Series, by_uid
from ..settings import Ctx
from . import exporting

LARGEST_FILE = 50_000_000
MOST_NAMED = 50
_BATCH = 100

part = Pack()


@part.tool(effect=Effect.STORE, silences=True, name="import", title="Import {file}", time_limit="30m")
async def import_file(ctx: Ctx, file: Path) -> Result:
    """Import an .ics file; a second import updates the same events. Not for an address: use calendar_subscribe."""
    zone = ctx.zone
    reading = await asyncio.to_thread(lambda: read(_text_in(file), file.name, zone))
    groups = list(by_uid(reading.entries).values())
    tally = Counter(added=0, updated=0, unchanged=0, skipped=reading.skipped)
    for first in range(0, len(groups), _BATCH):
        async with ctx.db.transaction():
            for entries in groups[first : first + _BATCH]:
                tally[await _merge(ctx, entries, file.name)] += 1
    await reminders.align_all(ctx)
    problems = [*reading.problems[:MOST_NAMED], *filter(None, [await exporting.keep_current(ctx)])]
    rest = [f"{number:,} {name}" for name, number in tally.items() if number and name != "added"]
    receipt = ", ".join([f"Added {count(tally['added'], 'event')}", *rest])
    return Result({**tally, "problems": problems}, f"{receipt}.", outside=file.name if reading.problems else "")


def _text_in(file: Path) -> str:
    if not file.is_file():
        raise NotFound(f"There is no file {file}.", "Name an .ics file. For an address, use: pulse calendar subscribe")
    if file.stat().st_size > LARGEST_FILE:
        raise BadInput(f"{file.name} is larger than the limit of {file_size(LARGEST_FILE)}.", "Export it in parts.")
    return text_of(file.read_bytes())


async def _merge(ctx: Ctx, entries: list[Entry], source: str) -> str:
    old = await store.with_uid(ctx, entries[0].uid)
    new = (old or Series(source=source)).revised(entries)
    # A file is an older copy of what is synced, and must not be written over it.
    if new == old or (old and old.calendar):
        return "unchanged"
    await store.save(ctx, replace(new, marked=True))
    return "updated" if old else "added"
