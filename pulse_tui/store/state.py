"""Small named values that outlive a process, such as the pause switch and cursors."""

from __future__ import annotations

import json
from typing import Any

from pulse_tui.store.database import Database


class State:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def get(self, key: str, default: Any = None) -> Any:
        stored = await self._db.value("SELECT value FROM state WHERE key = ?", key)
        return default if stored is None else json.loads(stored)

    async def set(self, key: str, value: object) -> None:
        await self._db.write("INSERT OR REPLACE INTO state VALUES (?, ?)", key, json.dumps(value))
