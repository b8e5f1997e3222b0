"""What of memory and the diary is kept from an MCP client.

A reply may quote whatever its conversation has read. So a client gets it only if the client is served every tool
through which that conversation read outside content. What the person typed, and what they imported, is not held back,
unless the conversation used a sensitive pack that the client is not served.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from pulse_tui.actions.context import LiveContext
from pulse_tui.conversations.transcript import Entry
from pulse_tui.core.effects import Caller
from pulse_tui.core.messages import Role
from pulse_tui.diary.cards import Card
from pulse_tui.diary.narration import source_of_day
from pulse_tui.memory.facts import Fact, Layer, Scope
from pulse_tui.memory.private_facts import conversations_using, without_unasked
from pulse_tui.memory.search import Hit
from pulse_tui.store.database import Database

_SECOND_HAND = ("memory_", "diary_", "reminders_", "files_", "read_file", "search", "undo", "system_")
"""What these return may have come from any source."""
_READINGS = """SELECT conversation, tool, source FROM actions WHERE source != '' AND conversation IS NOT NULL
               GROUP BY 1, 2, 3"""
_MARKS = """SELECT conversations.id, value AS source FROM conversations, json_each(outside)
            WHERE origin NOT LIKE 'import:%'"""
_DAYS = """SELECT DISTINCT day FROM narratives, json_each(turns) AS turn JOIN messages ON messages.id = turn.value
           WHERE role != 'user' AND conversation IN (SELECT value FROM json_each(?))
           OR conversation IN (SELECT value FROM json_each(?))"""


@dataclass(frozen=True)
class Withheld:
    """For any caller but an MCP client, nothing is."""

    ctx: LiveContext
    conversations: frozenset[int] = frozenset()
    days: frozenset[str] = frozenset()
    """Those whose story was written from a reply that is withheld."""
    sensitive: frozenset[int] = frozenset()
    """The conversations of which nothing is given, not even the person's own words."""

    @classmethod
    async def of(cls, ctx: LiveContext) -> Withheld:
        if ctx.caller.mcp_client is None:
            return cls(ctx)
        sensitive = await conversations_using(ctx.db, ctx.closed_packs())
        conversations = await _closed_conversations(ctx.db, ctx.caller)
        days = await ctx.db.column(_DAYS, list(conversations), list(sensitive))
        return cls(ctx, frozenset(conversations), frozenset(days), frozenset(sensitive))

    @property
    def reflective(self) -> bool:
        """What the person has confirmed about themselves, unless they share it with this client."""
        client = self.ctx.caller.mcp_client
        return client is not None and not self.ctx.config.client(client).reflective

    def turn(self, entry: Entry) -> bool:
        if entry.conversation in self.sensitive:
            return True
        return entry.role is not Role.USER and entry.conversation in self.conversations

    async def passed(self, hits: list[Hit], query: str) -> list[Hit]:
        """A private fact goes only to a search for it, and never to an MCP client."""
        asked = query if self.ctx.caller.mcp_client is None else None
        return [hit for hit in await without_unasked(self.ctx.db, hits, asked) if not await self._hit(hit)]

    async def _hit(self, hit: Hit) -> bool:
        if hit.kind == "turn":
            return hit.conversation in self.sensitive or (hit.outside and hit.conversation in self.conversations)
        return await self.fact(await self.ctx.services.memory.facts.get(hit.id))

    async def fact(self, fact: Fact) -> bool:
        caller = self.ctx.caller
        if caller.mcp_client is None:
            return False
        if fact.private or (fact.namespace == "reflective" and self.reflective):
            return True
        if fact.scope is Scope.CONVERSATION and int(fact.holder) in self.sensitive:
            return True
        if self.sensitive and fact.source in map(source_of_day, self.days):
            return True
        if not fact.outside or fact.source == caller.origin:
            return False
        if fact.layer is Layer.OPERATIONAL:  # a working note
            return True
        if fact.scope is Scope.CONVERSATION:  # a summary
            return int(fact.holder) in self.conversations
        if fact.holder:  # a pack's
            return not any(tool.startswith(f"{fact.holder}_") for tool in caller.served)
        if fact.source in map(source_of_day, self.days):
            return True
        conversation = await self.ctx.db.value("SELECT conversation FROM messages WHERE id = ?", fact.message)
        return conversation is None or conversation in self.conversations

    def from_card(self, card: Card) -> Card:
        return replace(card, story=None, written_by="") if str(card.day) in self.days else card


async def _closed_conversations(db: Database, caller: Caller) -> set[int]:
    """A mark that no tool accounts for, such as that of an attachment, closes a conversation too."""
    open_tools = {tool for tool in caller.served if not tool.startswith(_SECOND_HAND)}
    closed = set()
    accounted = set()
    for row in await db.all(_READINGS):
        accounted.add((row["conversation"], row["source"]))
        if row["tool"] not in open_tools:
            closed.add(row["conversation"])
    return closed | {row["id"] for row in await db.all(_MARKS) if (row["id"], row["source"]) not in accounted}
