"""A person's place in a front end, which is all that a slash command needs of it."""

from __future__ import annotations

from abc import ABC, abstractmethod

from pulse_tui.actions.records import Action
from pulse_tui.agent.runs import Run
from pulse_tui.app.decisions import Decisions


class Session(Decisions, ABC):
    @property
    @abstractmethod
    def conversation(self) -> int | None:
        """None until the first message."""

    @abstractmethod
    async def open(self, conversation: int | None) -> None: ...

    @abstractmethod
    async def offer(self, action: Action) -> None:
        """Show an approval whole, with the way to decide it."""

    async def resume(self, run: Run) -> None:
        await self.open(run.conversation)
        await self.show_answer(await self.pulse.agent.resume(run.id))
