"""Forgetting from beginning to end, and what the person is told of it."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from pulse_tui.config.home import Home
from pulse_tui.privacy import erasures
from pulse_tui.privacy.cleaning_backups import Cleaned, clean_of
from pulse_tui.privacy.erasing import erase_rows, erasure_of
from pulse_tui.privacy.pack_rows import StorageOf
from pulse_tui.privacy.planning import Plan, Planner
from pulse_tui.privacy.remains import Remains, find_remains
from pulse_tui.privacy.scrubbing import IN_LOG, Scrubbing
from pulse_tui.privacy.unfinished import UNRECONCILED
from pulse_tui.sdk.records import FORGOTTEN
from pulse_tui.store import copies
from pulse_tui.store.database import Database
from pulse_tui.store.driver import StoreError
from pulse_tui.store.state import State

MOST_SHOWN = 10
Reconcile = Callable[[str], Awaitable[None]]
"""Given the name of a pack whose rows have changed."""


@dataclass(kw_only=True)
class Erased(Remains):
    summary: str
    unfinished: str
    """Why the old bytes are still in the file or its log. Pulse goes on trying."""
    in_log: bool
    """The reason is only that another process was reading."""

    @property
    def is_complete(self) -> bool:
        return not (self.unfinished or self.backups or self.tables or self.files or self.unsearched)

    def without_names(self, tells: Callable[[str], bool]) -> Erased:
        """For a report that is stored, and so must not bring the words back in a file's name."""

        def masked(paths: list[str]) -> list[str]:
            return ["/".join(FORGOTTEN if tells(part) else part for part in path.split("/")) for path in paths]

        return replace(self, backups=masked(self.backups), files=masked(self.files), unsearched=masked(self.unsearched))

    def __str__(self) -> str:
        lines = [f"Forgot {self.summary}."]
        if self.unfinished:
            lines.append(f"It is not finished: old bytes may remain in the file. {self.unfinished}")
            lines.append("Pulse finishes by itself as soon as it can, and tells you.")
        if self.backups:
            lines.append(f"These backups still hold it: {', '.join(self.backups)}.")
            lines.append("To erase it there too, run: pulse backup --clean")
        if self.tables:
            lines.append(f"These tables of the database still hold it: {', '.join(self.tables)}.")
        if self.files:
            lines.append(f"These files still hold it: {', '.join(self.files)}.")
        if self.unsearched:
            more = len(self.unsearched) - MOST_SHOWN
            shown = ", ".join(self.unsearched[:MOST_SHOWN])
            lines.append(f"These could not be searched: {shown}{f' and {more:,} more' if more > 0 else ''}.")
        return "\n".join(lines)


class Forgetting:
    def __init__(self, db: Database, home: Home, storage_of: StorageOf, reconcile: Reconcile) -> None:
        self._db = db
        self._storage_of = storage_of
        self._reconcile = reconcile
        self._failed: set[str] = set()
        self._home = home
        self.scrubbing = Scrubbing(db, home)

    async def plan(self, fact: int | None = None, conversation: int | None = None, topic: str = "") -> Plan:
        return await Planner(self._db, self._storage_of, self._home.backups).plan(fact, conversation, topic)

    async def erase(self, plan: Plan) -> Erased:
        db = self._db
        async with copies.locked_in_turn(self._home):
            written = [os.fsdecode(path) for path in await db.column("SELECT path FROM written_files")]
            try:
                async with db.transaction():
                    await erasures.record(db, await erasure_of(db, plan))
                    await erase_rows(db, plan)
                    await self.scrubbing.owe()
            except StoreError as error:
                raise StoreError(f"Nothing was erased. {error.message}", error.hint) from error
            self._failed.clear()
            await self._reconcile_packs()
            unfinished = await self.scrubbing.scrub()
            remains = await asyncio.to_thread(find_remains, self._home, plan, written)
        return Erased(**vars(remains), summary=plan.summary, unfinished=unfinished, in_log=unfinished == IN_LOG)

    async def clean_backups(self, plan: Plan, erased: Erased) -> Cleaned:
        return await clean_of(self._home, self._db.clock, self._storage_of, plan, erased.backups)

    async def resume(self) -> None:
        """Finish what a kill, a full disk or a restore has left. It costs nearly nothing if there is nothing."""
        await self._reconcile_packs()
        await self.scrubbing.resume()

    async def _reconcile_packs(self) -> None:
        """Have packs write their files again. One that fails is tried the next time that Pulse opens."""
        state = State(self._db)
        for pack in await state.get(UNRECONCILED, []):
            if pack in self._failed:
                continue
            try:
                await self._reconcile(pack)
                await state.set(UNRECONCILED, sorted(set(await state.get(UNRECONCILED, [])) - {pack}))
            except Exception:  # a pack's own code; the search for what is left names its files
                self._failed.add(pack)
