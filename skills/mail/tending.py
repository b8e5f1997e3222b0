"""Moving and marking messages on their servers, and taking that back."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pulse_tui.sdk import NotFound, PulseError, did_you_mean

from . import places
from .connectors.folders import USUAL_NAMES, FolderSession, Role
from .connectors.imap import Declined
from .places import INBOX, Place
from .sessions import in_session
from .settings import Ctx

FOLDER = ""
"""In place of a flag, for a change of folder."""


@dataclass(frozen=True)
class Move:
    folder: str | Role
    may_create: bool = False


@dataclass(frozen=True)
class Mark:
    flag: str
    is_set: bool


@dataclass
class Outcome:
    done: list[int] = field(default_factory=list)
    imported: int = 0
    """How many of them are on no server."""
    errors: list[PulseError] = field(default_factory=list)


class _Tended:
    """What an undo puts back. A key is a message's id, a space, and a flag or FOLDER."""

    name = "mail_places"

    async def state(self, ctx: Ctx, key: str) -> Any:
        message, _, what = key.partition(" ")
        sql = "SELECT value FROM mail_changes WHERE message = ? AND what = ?"
        if waiting := await ctx.db.value(sql, int(message), what):
            return json.loads(waiting)
        place = await places.of_message(ctx, int(message))
        return place.folder if what == FOLDER else _has(place, what)

    async def put_back(self, ctx: Ctx, key: str, state: Any) -> None:
        message, _, what = key.partition(" ")
        await queue(ctx, int(message), what, state)


TENDED = _Tended()


async def queue(ctx: Ctx, message: int, what: str, value: str | bool) -> None:
    """For a change that is decided in a transaction. `send_queued` or the next check takes it to the server."""
    sql = "INSERT OR REPLACE INTO mail_changes SELECT id, ?, ? FROM mail_messages WHERE id = ?"
    await ctx.db.write(sql, what, json.dumps(value), message)


async def tend(ctx: Ctx, messages: Sequence[int], change: Move | Mark) -> Outcome:
    """A message or an account that fails does not hold up the others."""
    outcome = Outcome()
    by_account = defaultdict(list)
    for message in messages:
        place = await places.of_message(ctx, message)
        by_account[place.account].append(place)
    for place in by_account.pop("", []):
        await _change(ctx, None, place, _for_imported(change))
        outcome.done.append(place.message)
        outcome.imported += 1
    for account, its_places in by_account.items():
        try:
            await in_session(ctx, account, partial(_tend_account, ctx, its_places, change, outcome))
        except PulseError as error:
            outcome.errors.append(error)
    return outcome


async def _tend_account(
    ctx: Ctx, chosen: list[Place], change: Move | Mark, outcome: Outcome, session: FolderSession
) -> None:
    if isinstance(change, Move):
        change = Move(await _folder_meant(session, change))
    for place in chosen:
        try:
            await _change(ctx, session, await places.find(ctx, session, place), change)
            outcome.done.append(place.message)
        except (Declined, NotFound) as error:
            outcome.errors.append(error)


def _for_imported(change: Move | Mark) -> Move | Mark:
    if isinstance(change, Move) and isinstance(change.folder, Role):
        return Move(USUAL_NAMES[change.folder][0].title())
    return change


async def _folder_meant(session: FolderSession, move: Move) -> str:
    if isinstance(move.folder, Role):
        return await session.made_for(move.folder)
    wanted = move.folder.lower()
    folders = await session.folders()
    if named := [each.name for each in folders if wanted in (each.name.lower(), each.plain_name)]:
        return move.folder if move.folder in named else named[0]
    if role := next((role for role, names in USUAL_NAMES.items() if wanted in names), None):
        return await session.made_for(role)
    if move.may_create:
        return await session.create(move.folder)
    hint = did_you_mean(move.folder, [each.name for each in folders])
    raise NotFound(f"There is no folder '{move.folder}'.", f"{hint} Set `create` to make it.")


def _has(place: Place, flag: str) -> bool:
    """Servers ignore a flag's case."""
    return flag.lower() in map(str.lower, place.flags)


async def _change(ctx: Ctx, session: FolderSession | None, place: Place, change: Move | Mark) -> None:
    """`place` has just been found by `session`. Imported mail has no session."""
    what = FOLDER if isinstance(change, Move) else change.flag
    await places.save(ctx, place)
    await ctx.changing(TENDED, f"{place.message} {what}")
    if isinstance(change, Mark):
        if session:
            await session.set_flag(place.folder, place.uid, change.flag, change.is_set)
        others = frozenset(each for each in place.flags if each.lower() != change.flag.lower())
        place = replace(place, flags=others | {change.flag} if change.is_set else others)
    elif change.folder != place.folder:
        if session:
            await _move(ctx, session, place, change.folder)
        place = replace(place, folder=change.folder, uid=0)
    async with ctx.db.transaction():
        await places.save(ctx, place)
        await _drop_queued(ctx, place.message, what)


async def _move(ctx: Ctx, session: FolderSession, place: Place, target: str) -> None:
    is_copied = False
    if not await session.can("MOVE"):
        is_copied = await places.find_in(ctx, session, place, [target]) is not None
        await session.examine(place.folder)
    await session.move(place.folder, place.uid, target, is_copied=is_copied)


async def _drop_queued(ctx: Ctx, message: int, what: str) -> None:
    await ctx.db.write("DELETE FROM mail_changes WHERE message = ? AND what = ?", message, what)


async def _queued(ctx: Ctx) -> list[tuple[Place, Move | Mark]]:
    queued: list[tuple[Place, Move | Mark]] = []
    for row in await ctx.db.all("SELECT message, what, value FROM mail_changes ORDER BY rowid"):
        value = json.loads(row["value"])
        change = Move(value or INBOX) if row["what"] == FOLDER else Mark(row["what"], value)
        queued.append((await places.of_message(ctx, row["message"]), change))
    return queued


async def send_queued_in(ctx: Ctx, accounts: Sequence[str], session: FolderSession) -> list[str]:
    """Those of one account, under any of its names. One that the server declines is dropped, and returned."""
    problems = []
    for place, change in await _queued(ctx):
        if place.account not in accounts:
            continue
        try:
            await _change(ctx, session, await _still_there(ctx, session, place, change), change)
        except (Declined, NotFound) as error:
            await _drop_queued(ctx, place.message, FOLDER if isinstance(change, Move) else change.flag)
            problems.append(f"Message {place.message} was not changed on the server. {error}")
    return problems


async def _still_there(ctx: Ctx, session: FolderSession, place: Place, change: Move | Mark) -> Place:
    """A move is not taken back once the person has put the message somewhere else."""
    if isinstance(change, Mark):
        return await places.find(ctx, session, place)
    if found := await places.find_in(ctx, session, place, [place.folder, change.folder]):
        return found
    raise NotFound(
        f"It is no longer in {place.folder or 'its folder'}.",
        "Use mail_move, which looks everywhere.",
        for_person="Use `pulse mail move`, which looks everywhere.",
    )


async def send_queued(ctx: Ctx) -> list[str]:
    """Returns what went wrong."""
    problems = []
    accounts = set()
    for place, change in await _queued(ctx):
        if place.account:
            accounts.add(place.account)
        else:
            await _change(ctx, None, await places.of_message(ctx, place.message), change)
    for account in accounts:
        try:
            problems += await in_session(ctx, account, partial(send_queued_in, ctx, [account]))
        except PulseError as error:
            problems.append(f"The change is not yet on the server, and waits for the next sync. {error}")
    return problems
