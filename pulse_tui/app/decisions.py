"""Deciding an approval, and going on with the runs that waited for it."""

from __future__ import annotations

from dataclasses import dataclass

from pulse_tui.actions.permissions import Permission
from pulse_tui.actions.records import Action
from pulse_tui.agent.agent import Answer
from pulse_tui.agent.reporting import action_json, answer_json
from pulse_tui.core.messages import JsonObject
from pulse_tui.kernel.pulse import Pulse


@dataclass(frozen=True)
class Decided:
    action: Action
    answers: list[Answer]

    def as_json(self) -> JsonObject:
        return action_json(self.action) | {"continued": [answer_json(each) for each in self.answers]}


class Decisions:
    """A front end overrides the last two methods to say what it shows."""

    def __init__(self, pulse: Pulse, by: str) -> None:
        self.pulse = pulse
        self.by = by
        """The front end's name, as it is stored with a decision."""

    async def approve(self, action: int, standing: Permission | None = None) -> Decided:
        return await self._go_on(await self.pulse.approvals.approve(action, self.by, standing))

    async def deny(self, action: int, note: str = "") -> Decided:
        return await self._go_on(await self.pulse.approvals.deny(action, self.by, note))

    async def _go_on(self, action: Action) -> Decided:
        await self.show_outcome(action)
        answers = await self.pulse.agent.continue_after(action)
        for answer in answers:
            if not await self.show_answer(answer):
                await self.pulse.unattended.pass_on(answer)
        return Decided(action, answers)

    async def show_outcome(self, action: Action) -> None:
        """Called before any model is asked: the outcome stands, whatever becomes of the runs."""

    async def show_answer(self, answer: Answer) -> bool:
        """False if the person does not get to see it here. It then becomes a notification."""
        return True
