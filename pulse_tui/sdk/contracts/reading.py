"""What packs ask of research and the news."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pulse_tui.sdk.contracts.contract import Contract, result_of
from pulse_tui.sdk.tool import Call


@dataclass(frozen=True, kw_only=True)
class WrittenReport:
    path: str
    """In the workspace."""
    findings: list[str]
    """The main ones, of those that passed the check."""
    pages: int
    unverified: int
    """How many passages are marked."""


class Research(Contract):
    NAME = "research"
    TOOLS = ("report",)

    async def report(self, question: str, *, searches: Mapping[str, str] | None = None) -> WrittenReport | None:
        """`searches` has a query under each section's heading; without it, a model plans them.

        None means that a step waits for approval. The same question then goes on from there.
        """
        shape: Any = WrittenReport | None
        written: WrittenReport | None = await self._call(shape, "report", question=question, searches=searches)
        return written


@dataclass(frozen=True, kw_only=True)
class NewsItem:
    """All of its words are outside content."""

    position: int
    """What to give as `after`, for the items that follow it."""
    title: str
    url: str
    text: str


class News(Contract):
    NAME = "news"
    TOOLS = ("follow",)

    async def follow(self, topic: str, source: str, *, about: str = "") -> str | None:
        """Returns what was done, for the person. None means that it waits for their approval."""
        call = Call(f"{self._provider}_follow", {"topic": topic, "sources": [source], "about": about})
        receipt = await self._ctx.submit(call)
        return None if receipt.status == "pending" else str(result_of(receipt)["note"])

    async def items(self, topic: str, *, after: int, only_chosen: bool) -> list[NewsItem]:
        """What a topic has fetched or, with `only_chosen`, what made its digests. A lookup."""
        return await self._look_up("items", topic=topic, after=after, only_chosen=only_chosen)
