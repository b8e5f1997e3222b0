"""What the person thought of a reply."""

from __future__ import annotations

from dataclasses import dataclass

from pulse_tui.core.errors import NotFound
from pulse_tui.memory.soul import Change, Soul
from pulse_tui.search.keywords import IS_TURN
from pulse_tui.store.database import Database

_PROMPT = "(SELECT text FROM messages AS asked WHERE asked.run = {}.run AND asked.role = 'user')"


@dataclass(frozen=True)
class Pair:
    prompt: str
    chosen: str
    rejected: str
    note: str


class Feedback:
    def __init__(self, db: Database, soul: Soul) -> None:
        self._db = db
        self._soul = soul

    async def last_reply(self, conversation: int | None, before_run: int | None = None) -> int | None:
        sql = f"""SELECT max(id) FROM messages WHERE conversation = coalesce(?, conversation) AND run IS NOT NULL
                  AND run IS NOT ? AND role = 'assistant' AND {IS_TURN}"""
        reply: int | None = await self._db.value(sql, conversation, before_run)
        return reply

    async def record(self, reply: int | None, *, good: bool, note: str = "", better: str = "") -> None:
        if not await self._db.one("SELECT 1 FROM messages WHERE id = ? AND role = 'assistant'", reply):
            raise NotFound("There is no such reply to rate.", "`pulse history --json` shows the ids.")
        await self._db.write(
            "INSERT OR REPLACE INTO feedback VALUES (?, ?, ?, ?, ?)", reply, self._db.clock.now(), good, note, better
        )

    async def give(self, reply: int | None, *, good: bool, note: str = "", better: str = "") -> Change | None:
        """A note becomes a preference, as far as the governance allows."""
        async with self._db.transaction():
            await self.record(reply, good=good, note=note.strip(), better=better.strip())
            if not note.strip():
                return None
            return await self._soul.propose("preference", "preferences", note, f"Feedback on reply {reply}.")

    async def pairs(self) -> list[Pair]:
        """Each reply rated bad, against the person's better one, or another reply to the same words that was not."""
        other = f"""SELECT text FROM messages LEFT JOIN feedback AS its ON its.message = id
                    WHERE role = 'assistant' AND run != bad.run AND {IS_TURN}
                    AND {_PROMPT.format("messages")} = {_PROMPT.format("bad")}
                    AND text != bad.text AND coalesce(its.good, id > bad.id) ORDER BY its.good DESC, id DESC"""
        sql = f"""SELECT {_PROMPT.format("bad")} AS prompt, coalesce(nullif(better, ''), ({other})) AS chosen,
                         text AS rejected, note
                  FROM feedback JOIN messages AS bad ON bad.id = message WHERE NOT good ORDER BY message"""
        return [Pair(**row) for row in await self._db.all(sql) if row["prompt"] and row["chosen"]]
