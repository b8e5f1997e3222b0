"""What packs ask of the task list, and about loose ends."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pulse_tui.sdk.contracts.contract import Contract
from pulse_tui.sdk.records import Ref


@dataclass(frozen=True)
class AddedTask:
    id: int
    text: str


@dataclass(frozen=True, kw_only=True)
class ListedTask:
    ref: Ref
    text: str
    list: str
    due: datetime | None
    is_done: bool
    outside: bool


class TaskList(Contract):
    NAME = "task-list"
    TOOLS = ("add",)

    async def add(self, text: str, *, due: str = "", link: Ref | None = None, list_name: str = "") -> AddedTask:
        """`due` is a day or a time, in words. `link` is what the task came from."""
        on_list = {"list": list_name} if list_name else {}
        return await self._call(AddedTask, "add", text=text, due=due, link=str(link or ""), **on_list)

    async def listed(self, link: Ref | None = None) -> list[ListedTask]:
        """The open tasks or, with a `link`, all from that record. A lookup, which a provider may leave out."""
        return await self._look_up("listed", link=link)

    async def finished_among(self, refs: Sequence[Ref]) -> list[Ref]:
        """A lookup, which a provider may leave out."""
        return await self._look_up("finished_among", refs=refs)


class LooseEnds(Contract):
    NAME = "loose-ends"
    TOOLS = ("review",)

    async def review_if_due(self) -> list[str]:
        """Have what the person asked and promised looked through, and return what went wrong.

        The provider's lookup `has_work` spares the call when nothing is new. A dormant provider is woken.
        """
        if await self._ctx.consult(self._provider, "has_work") is False:
            return []
        return list((await self._call(dict[str, Any], "review"))["problems"])
