"""Every entry that a topic has met, and how far it got."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from pulse_tui.sdk import FORGOTTEN, Context, Records, Table, one_line, spellings, words_in

from .words import in_order, spaced

KEPT_FOR = timedelta(days=90)
MOST_RATINGS = 200
MOST_WORDS = 32
_STORED = ("key", "story", "topic", "address", "source", "title", "url", "text", "dated", "found", "state")


class State(StrEnum):
    NEW = "new"
    """It waits for its score."""
    OLD = "old"
    DUPLICATE = "duplicate"
    SCORED = "scored"
    """It waits for the next digest."""
    PASSED = "passed"
    """It was weighed for a digest and left out. Another topic may still borrow it."""
    PUBLISHED = "published"


@dataclass(frozen=True, kw_only=True)
class Item:
    id: int = 0
    key: str
    story: str
    topic: str
    address: str
    source: str
    title: str
    url: str
    text: str
    dated: datetime | None
    found: datetime
    state: State = State.NEW
    attempts: int = 0
    score: float | None = None
    reason: str = ""
    contrarian: bool = False
    summary: str = ""
    rating: int = 0
    """1 for more like this, -1 for less."""

    @property
    def time(self) -> datetime:
        """A date in the future would keep an item on top for good."""
        return min(self.dated or self.found, self.found)

    @property
    def is_hidden(self) -> bool:
        return self.state is State.DUPLICATE or self.title == FORGOTTEN

    @property
    def gist(self) -> str:
        return self.summary or ("" if self.text == self.title else one_line(self.text, 240))


def moment(seconds: float) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)


ITEMS = Records(
    "intel_items",
    Item,
    kind="item",
    title="title",
    searched=("text", "summary"),
    personal=("title", "text", "url", "source", "reason", "summary", "topic", "address"),
    # Its key stays, or the feed would bring it back as news.
    blanked={"title": FORGOTTEN, "text": "", "url": "", "reason": "", "summary": "", "state": State.OLD, "rating": 0},
    time="time",
    source="source",
    outside=True,
    hidden="is_hidden",
    shown_by="read",
    if_missing="An item's number stands before its title in a digest.",
)
TABLES = (
    ITEMS,
    Table("intel_index", personal=(), is_index=True),
    Table("intel_sources", personal=("topic", "address", "feed", "title", "problem")),
    Table("intel_digests", personal=("topic", "title", "notes"), blanked={"notes": "[]"}),
    Table("intel_picks", personal=("why",), blanked={"why": ""}),
)


@dataclass(frozen=True)
class PackedItems:
    """Items as one JSON text, for the worker to unpack. Making thousands of them, and pickling those, would stall the
    screen."""

    text: str

    def unpacked(self) -> list[Item]:
        return list(map(ITEMS.typed, json.loads(self.text)))


class Items:
    def __init__(self, ctx: Context) -> None:
        self._db = ctx.db
        self._now = ctx.now

    async def _select(self, rest: str, *arguments: object) -> list[Item]:
        return list(map(ITEMS.typed, await self._db.all(f"SELECT intel_items.* FROM intel_items {rest}", *arguments)))

    async def keys(self, topic: str) -> set[str]:
        return set(await self._db.column("SELECT key FROM intel_items WHERE topic = ?", topic))

    async def history(self, topic: str) -> PackedItems:
        """With what its digests borrowed from other topics."""
        borrowed = "SELECT item FROM intel_picks JOIN intel_digests ON digest = intel_digests.id WHERE topic = ?1"
        pairs = ", ".join(f"'{each.name}', {each.name}" for each in fields(Item))
        sql = f"SELECT json_group_array(json_object({pairs})) FROM intel_items WHERE topic = ?1 OR id IN ({borrowed})"
        return PackedItems(await self._db.value(sql, topic))

    async def in_state(self, topic: str, state: State) -> list[Item]:
        return await self._select("WHERE topic = ? AND state = ? ORDER BY id", topic, state)

    async def spare(self, topic: str, threshold: float, age: timedelta) -> list[Item]:
        """Good enough for their own topic's digest, which had no room."""
        shown = "SELECT url FROM intel_items WHERE state = 'published' AND url != ''"
        rest = f"WHERE topic = ? AND state = 'passed' AND score >= ? AND found > ? AND url NOT IN ({shown})"
        return await self._select(rest, topic, threshold, self._now() - age)

    async def rated(self) -> list[Item]:
        return await self._select("WHERE rating ORDER BY id DESC LIMIT ?", MOST_RATINGS)

    async def echoes(self, topic: str) -> dict[str, int]:
        """For each waiting story, how many other sources told it too."""
        sql = """SELECT first.story, count(DISTINCT other.address) AS sources FROM intel_items first
                 JOIN intel_items other ON other.story = first.story AND other.address != first.address
                 WHERE first.topic = ? AND first.state = 'scored' GROUP BY first.story"""
        return {row["story"]: row["sources"] for row in await self._db.all(sql, topic)}

    async def add(self, items: Sequence[Item]) -> None:
        sql = f"INSERT INTO intel_items ({', '.join(_STORED)}) VALUES ({', '.join('?' * len(_STORED))})"
        await self._db.write_many(sql, [[getattr(item, name) for name in _STORED] for item in items])
        sql = "INSERT INTO intel_index (rowid, title, text) SELECT id, ?, ? FROM intel_items WHERE key = ?"
        await self._db.write_many(sql, [(spaced(item.title), spaced(item.text), item.key) for item in items])

    async def save(self, items: Iterable[Item], *fields: str) -> None:
        sql = f"UPDATE intel_items SET {' = ?, '.join(fields)} = ? WHERE id = ?"
        await self._db.write_many(sql, [[getattr(item, name) for name in (*fields, "id")] for item in items])

    async def search(self, query: str, topic: str, limit: int) -> list[Item]:
        """Items with all of the words or, if there is none, with any. Each story comes once."""
        asked = in_order(query) or words_in(spaced(query))  # a query may hold only common words
        terms = [_in_any_spelling(word) for word in asked[:MOST_WORDS]]
        rest = """JOIN intel_index ON intel_index.rowid = id WHERE intel_index MATCH ?1 AND ?2 IN ('', topic)
                  ORDER BY state = 'duplicate', bm25(intel_index, 4, 1), id DESC LIMIT ?3"""
        for joint in (" AND ", " OR ") if terms else ():
            if found := await self._select(rest, joint.join(terms), topic, limit * 5 or -1):
                stories: dict[str, Item] = {}
                for item in found:
                    stories.setdefault(item.story, item)
                return list(stories.values())[: limit or None]
        return []

    async def prune(self, topic: str, max_age: timedelta) -> None:
        """Only a date can show that an entry which is still in its feed is not news, so those without one stay."""
        sql = """DELETE FROM intel_items WHERE topic = ?1 AND found < ?2 AND dated < ?2
                 AND state != 'published' AND NOT rating"""
        await self._db.write(sql, topic, self._now() - max(KEPT_FOR, max_age))


def _in_any_spelling(word: str) -> str:
    if word.isascii():
        return f'"{word}"'
    return "(" + " OR ".join(f'"{form}"*' for form in spellings(word)) + ")"
