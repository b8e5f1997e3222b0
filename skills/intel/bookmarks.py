"""Where each of a topic's sources was left, and how it fared."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import astuple, dataclass

from pulse_tui.sdk import Context


@dataclass(frozen=True)
class Bookmark:
    feed: str = ""
    """Empty until the source has been read once."""
    etag: str = ""
    modified: str = ""
    title: str = ""
    problem: str = ""


async def load(ctx: Context, topic: str) -> dict[str, Bookmark]:
    sql = "SELECT address, feed, etag, modified, title, problem FROM intel_sources WHERE topic = ?"
    return {row.pop("address"): Bookmark(**row) for row in await ctx.db.all(sql, topic)}


async def save(ctx: Context, topic: str, bookmarks: Mapping[str, Bookmark]) -> None:
    """Call it in the transaction that stores the entries: a validator kept without them would hide them for good."""
    await ctx.db.write("DELETE FROM intel_sources WHERE topic = ?", topic)
    rows = [(topic, address, *astuple(bookmark)) for address, bookmark in bookmarks.items()]
    await ctx.db.write_many("INSERT INTO intel_sources VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
