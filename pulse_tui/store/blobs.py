"""Large content, such as pictures. It is kept in the one file, once however many messages refer to it."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from pulse_tui.store.database import Database

_IN_USE = """SELECT value FROM actions, json_each(pictures) WHERE pictures != '[]'
             UNION SELECT value ->> 'ref' FROM messages, json_each(context)
                   WHERE instr(context, '"picture"') AND value ->> 'kind' = 'picture'"""


@dataclass(frozen=True)
class Blob:
    media_type: str
    content: bytes


class Blobs:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def put(self, blob: Blob) -> str:
        """Returns its digest. Call it in the transaction that stores the reference."""
        digest = hashlib.sha256(blob.content).hexdigest()
        await self._db.write("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)", digest, blob.media_type, blob.content)
        return digest

    async def get(self, digest: str) -> Blob | None:
        row = await self._db.one("SELECT media_type, content FROM blobs WHERE digest = ?", digest)
        return Blob(**row) if row else None

    async def drop_unused(self) -> None:
        await self._db.write(f"DELETE FROM blobs WHERE digest NOT IN ({_IN_USE})")
