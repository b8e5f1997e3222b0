"""Noticing what was read, answered, moved or removed in another mail program."""

from __future__ import annotations

import math
from dataclasses import replace

from . import places
from .accounts import Account
from .connectors.folders import FolderSession
from .connectors.imap import Folder
from .places import Place
from .sessions import cursor_of
from .settings import Ctx

MOST_FOLLOWED = 5000
"""The newest of a folder."""
MOST_SOUGHT = 100
"""In one check, of those whose UID is not known."""
_BATCH = 500
_IN_FOLDER = "folder = ? COLLATE NOCASE AND account IN (?, ?)"


async def notice_changes(
    ctx: Ctx, session: FolderSession, name: str, account: Account, folder: str, state: Folder
) -> None:
    """In the examined folder. Where the server counts its changes, one that has none costs no request."""
    cursor = f"{cursor_of(account, folder)} changes"
    if state.stamp and await ctx.cursor(cursor) == state.stamp:
        return
    followed = await _newest(ctx, folder, name, account.address)
    known = [each for each in followed if each.uid and each.validity == state.validity]
    unknown = [each for each in followed if not each.uid or each.validity != state.validity]
    for first in range(0, len(known), _BATCH):
        batch = known[first : first + _BATCH]
        flags = await session.flags([each.uid for each in batch])
        async with ctx.db.transaction():
            for place in batch:
                is_there = place.uid in flags
                await _update(ctx, place, replace(place, flags=frozenset(flags[place.uid])) if is_there else None)
    for place in unknown[:MOST_SOUGHT]:
        await _update(ctx, place, await places.find_in(ctx, session, place, [folder, *account.folders]))
    if len(unknown) <= MOST_SOUGHT:
        await ctx.move_cursor(cursor, state.stamp)


async def _newest(ctx: Ctx, folder: str, name: str, address: str) -> list[Place]:
    """They are read a batch at a time, since making thousands at once would stall the screen."""
    found: list[Place] = []
    earlier = f"{_IN_FOLDER} AND message < ? ORDER BY message DESC LIMIT ?"
    while len(found) < MOST_FOLLOWED:
        before = found[-1].message if found else math.inf
        batch = await places.select(ctx, earlier, folder, name, address, before, _BATCH)
        found += batch
        if len(batch) < _BATCH:
            break
    return found[:MOST_FOLLOWED]


async def _update(ctx: Ctx, before: Place, found: Place | None) -> None:
    """Unless Pulse itself has changed the message meanwhile."""
    if found != before:
        async with ctx.db.transaction():
            if await places.of_message(ctx, before.message) == before:
                await places.save(ctx, found or replace(before, folder="", uid=0))
