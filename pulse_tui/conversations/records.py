"""Conversations, and what each has been allowed and exposed to."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from pulse_tui.core.errors import NotFound
from pulse_tui.core.messages import ToolSpec
from pulse_tui.core.origin import CHAT, Origin
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row, moment

COMPACTED_NOTICE = "Earlier messages now reach the model as a summary. They are still stored and searchable."
WITH_SUB_RUNS = "SELECT id FROM conversations WHERE id = ?1 OR parent = ?1"
"""SQL for the conversation that is the first argument, and those of its sub-runs."""


@dataclass(frozen=True)
class Conversation:
    id: int
    origin: Origin
    title: str
    updated_at: datetime
    folders: tuple[str, ...]
    outside: tuple[str, ...]
    """The sources of the outside content that it has read."""
    standing: dict[str, str]
    """The parts of the system prompt, as the model was last told them."""
    parent: int | None = None
    """The one that handed a part of its work to this one."""


@dataclass(frozen=True)
class Prompt:
    system: str
    tools: Sequence[ToolSpec]


def _conversation(row: Row) -> Conversation:
    folders, outside, standing = (json.loads(row[name]) for name in ("folders", "outside", "standing"))
    updated = moment(row["updated_at"])
    return Conversation(
        row["id"], Origin(row["origin"]), row["title"], updated, tuple(folders), tuple(outside), standing, row["parent"]
    )


def _in_any_case(word: str) -> str:
    """A GLOB pattern for text that holds the word. SQLite's own lower() knows only ASCII."""
    pattern = ""
    for letter in word[:200]:
        forms = {each for each in (letter, letter.lower(), letter.upper()) if len(each) == 1}
        pattern += f"[{''.join(sorted(forms))}]" if len(forms) > 1 or letter in "*?[" else letter
    return f"*{pattern}*"


class Conversations:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def create(self, origin: Origin = CHAT, title: str = "", parent: int | None = None) -> int:
        now = self._db.clock.now()
        return await self._db.insert("conversations", origin=origin, title=title, updated_at=now, parent=parent)

    async def get(self, conversation: int) -> Conversation:
        if row := await self._db.one("SELECT * FROM conversations WHERE id = ?", conversation):
            return _conversation(row)
        raise NotFound(f"There is no conversation {conversation}.", "List them with: pulse history --conversations")

    async def latest(self, limit: int, containing: str = "") -> list[Conversation]:
        """Chats, newest first, whose title or messages hold every word of `containing`."""
        words = [_in_any_case(word) for word in containing.split()[:8]]
        holds = """AND (title GLOB ? OR EXISTS (SELECT 1 FROM messages WHERE conversation = conversations.id
                   AND role IN ('user', 'assistant') AND text GLOB ?))"""
        chats = "SELECT * FROM conversations WHERE origin = ? AND parent IS NULL"
        sql = f"{chats} {holds * len(words)} ORDER BY updated_at DESC LIMIT ?"
        rows = await self._db.all(sql, CHAT, *(word for word in words for _ in range(2)), limit or -1)
        return [_conversation(row) for row in rows]

    async def allow_folders(self, conversation: int, folders: Iterable[str]) -> None:
        await self._extend(conversation, "folders", folders)

    async def mark(self, conversation: int, sources: Iterable[str]) -> None:
        """Record that it has read outside content. The mark is never taken off."""
        await self._extend(conversation, "outside", sources)

    async def pass_on(self, source: int, target: int) -> None:
        """For when text goes from one to the other: its marks go with it, and so do its folders and addresses."""
        async with self._db.transaction():
            giver = await self.get(source)
            await self.mark(target, giver.outside)
            await self.allow_folders(target, giver.folders)
            sql = "INSERT OR IGNORE INTO links SELECT ?, url FROM links WHERE conversation = ?"
            await self._db.write(sql, target, source)

    async def _extend(self, conversation: int, column: str, values: Iterable[str]) -> None:
        if added := list(filter(None, values)):
            async with self._db.transaction():
                known = getattr(await self.get(conversation), column)
                await self._db.update("conversations", conversation, **{column: list(dict.fromkeys([*known, *added]))})

    async def add_links(self, conversation: int, urls: Iterable[str]) -> None:
        if rows := [(conversation, url) for url in urls]:
            await self._db.write_many("INSERT OR IGNORE INTO links VALUES (?, ?)", rows)

    async def has_link(self, conversation: int | None, url: str) -> bool:
        return bool(await self._db.one("SELECT 1 FROM links WHERE conversation = ? AND url = ?", conversation, url))

    async def prompt(self, conversation: int) -> Prompt | None:
        sql = "SELECT system, tools FROM prompts WHERE id = (SELECT prompt FROM conversations WHERE id = ?)"
        row = await self._db.one(sql, conversation)
        return Prompt(row["system"], [ToolSpec(**tool) for tool in json.loads(row["tools"])]) if row else None

    async def pin_prompt(self, conversation: int, prompt: Prompt) -> None:
        """Keep the prompt as it is now, so that every later request starts with the same bytes."""
        tools = json.dumps([vars(tool) for tool in prompt.tools])
        digest = hashlib.sha256(json.dumps([prompt.system, tools]).encode()).hexdigest()
        async with self._db.transaction():
            await self._db.write("INSERT OR IGNORE INTO prompts VALUES (NULL, ?, ?, ?)", digest, prompt.system, tools)
            pinned = await self._db.value("SELECT id FROM prompts WHERE digest = ?", digest)
            await self._db.update("conversations", conversation, prompt=pinned)

    async def change_prompt(self, conversation: int, prompt: Prompt) -> None:
        """Thinking that was done under the old prompt is not sent back under the new one."""
        last = "SELECT coalesce(max(position), 0) FROM messages WHERE conversation = ?"
        async with self._db.transaction():
            old = await self._db.value("SELECT prompt FROM conversations WHERE id = ?", conversation)
            await self.pin_prompt(conversation, prompt)
            await self._db.update("conversations", conversation, rewritten=await self._db.value(last, conversation))
            unused = "NOT EXISTS (SELECT 1 FROM conversations WHERE prompt = ?1)"
            await self._db.write(f"DELETE FROM prompts WHERE id = ?1 AND {unused}", old)

    async def summarised(self, conversation: int) -> int:
        """The position up to which the model gets a summary in place of messages."""
        return int(await self._db.value("SELECT summarised FROM conversations WHERE id = ?", conversation) or 0)

    async def prune_unattended(self, before: datetime) -> None:
        """Scheduled prompts leave a conversation behind at every run."""
        await self._db.write("DELETE FROM conversations WHERE origin GLOB 'patrol:*' AND updated_at < ?", before)

    async def set_standing(self, conversation: int, standing: dict[str, str]) -> None:
        await self._db.update("conversations", conversation, standing=standing)
