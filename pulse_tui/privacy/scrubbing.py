"""The second half of forgetting: getting the old bytes out of the file and its log.

The transaction that erases the rows also notes that this is owed. So after a kill or on a full disk, the next Pulse to
open the file, or the one that is running, finishes it.
"""

from __future__ import annotations

import asyncio
import shutil
import time

from pulse_tui.config.home import Home
from pulse_tui.core.errors import describe
from pulse_tui.privacy import erasures
from pulse_tui.privacy.unfinished import UNSCRUBBED
from pulse_tui.store import copies
from pulse_tui.store.database import Database
from pulse_tui.store.driver import StoreError
from pulse_tui.store.notifications import Outbox
from pulse_tui.store.state import State

IN_LOG = "Another program is reading the database."
FINISHED = "An interrupted forgetting is now finished. To clean your backups too, run: pulse backup --clean"
RETRY_SECONDS = 10.0


class Scrubbing:
    def __init__(self, db: Database, home: Home) -> None:
        self._db = db
        self._home = home
        self._state = State(db)
        self._retry_at = 0.0

    async def owe(self) -> None:
        """Call it in the transaction that erases."""
        await self._state.set(UNSCRUBBED, "file")

    async def is_owed(self) -> bool:
        return bool(await self._state.get(UNSCRUBBED))

    async def scrub(self, *, wait: bool = True) -> str:
        """Returns what kept it from finishing, or nothing. Hold the lock on copies."""
        try:
            # Deleted rows are overwritten, so emptying the log removes most at once. It also frees room to rewrite in.
            await self._db.empty_log(wait=False)
            if await self._state.get(UNSCRUBBED) == "file":
                await asyncio.to_thread(erasures.save_spare_copy, self._home)
                if shutil.disk_usage(self._db.path.parent).free < self._db.path.stat().st_size * 1.1:
                    return "The disk is too full to rewrite the database."
                await self._rewrite()
            if not await self._db.empty_log(wait=wait):
                return IN_LOG
            await self._state.set(UNSCRUBBED, None)
        except (StoreError, OSError) as error:
            return describe(error)
        return ""

    async def _rewrite(self) -> None:
        began = time.monotonic()
        try:
            await self._db.maintain("VACUUM")
        except StoreError:
            self._retry_at = time.monotonic() + RETRY_SECONDS + 10 * (time.monotonic() - began)
            await self._db.empty_log(wait=False)  # give back the room that the attempt took
            raise
        await self._state.set(UNSCRUBBED, "log")

    async def resume(self) -> None:
        """Finish what an interrupted forgetting, backup or restore left. It costs nearly nothing if none did."""
        if time.monotonic() < self._retry_at or not (await self.is_owed() or copies.drafts_in(self._home)):
            return
        try:
            with copies.locked_if_free(self._home) as is_ours:
                if is_ours and await self.is_owed() and not await self.scrub(wait=False):
                    await Outbox(self._db).add(FINISHED, "pulse")
        except (StoreError, OSError):  # the disk is still full, which must not keep Pulse from opening
            self._retry_at = time.monotonic() + RETRY_SECONDS
