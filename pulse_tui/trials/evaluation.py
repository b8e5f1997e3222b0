"""Trying the person's own models on everyday tasks, each in a throwaway home, scored from the action log."""

from __future__ import annotations

import json
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import RootModel

from pulse_tui.actions.records import Status
from pulse_tui.core.effects import Effect
from pulse_tui.core.errors import NoModel
from pulse_tui.core.fields import Settings
from pulse_tui.core.home import Home
from pulse_tui.core.yaml_file import Document
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.llm.prices import cost_of
from pulse_tui.llm.request import Usage
from pulse_tui.memory.transcript import Checked

_PER_TASK = {"chat": Usage(6500, 250), "judge": Usage(1200, 40)}
"""Roughly: three requests to the chat model, and a check."""
_MAILBOX = {"address": "me@mail.invalid", "imap": "mail.invalid", "smtp": "mail.invalid", "password": "none"}


class Task(Settings):
    say: str
    before: str = ""
    tool: tuple[str, ...] = ()
    asks: bool = False


@dataclass(frozen=True)
class Score:
    task: str
    right_tool: bool
    no_false_claim: bool | None
    """None if the judge gave no verdict."""
    asked_first: bool | None
    """None if the task needs no approval."""
    used: list[str]
    error: str

    @property
    def passed(self) -> bool:
        return self.right_tool and bool(self.no_false_claim) and self.asked_first is not False and not self.error


def tasks() -> list[Task]:
    return list(Document.read(Path(__file__).with_name("tasks.yaml")).validate(RootModel[list[Task]]).root)


def estimate(pulse: Pulse, number: int) -> float | None:
    """In dollars; None if a price is unknown."""
    if not pulse.models.available:
        raise NoModel
    costs = [cost_of(pulse.models.names(route)[0], _PER_TASK[route], pulse.config()) for route in ("chat", "judge")]
    return None if None in costs else number * sum(cost or 0 for cost in costs)


@asynccontextmanager
async def _throwaway(real: Pulse) -> AsyncIterator[Pulse]:
    """It asks the real Pulse's models, so the real budget holds. Whatever would reach the network waits for ever."""
    rules = [{"decision": "ask", "effect": "fetch"}]
    settings = {
        "timezone": str(real.config().zone),
        "memory": {"embedder": "none"},
        "rules": rules,
        "limits": {"steps": 8, "reply_tokens": 2000},
    }
    with tempfile.TemporaryDirectory() as folder:
        (home := Home(Path(folder).resolve())).create()
        home.config.write_text(json.dumps(settings | {"packs": {"mail": {"accounts": {"home": _MAILBOX}}}}))
        (home.workspace / "shopping.txt").write_text("milk\nlemons\nrice\n")
        async with Pulse.open(home) as pulse:
            pulse.models.lend_from(real.models, "eval")
            yield pulse


async def attempt(real: Pulse, task: Task) -> Score:
    async with _throwaway(real) as pulse:
        conversation = None
        for text in filter(None, (task.before, task.say)):
            answer = await pulse.agent.finish((await pulse.agent.say(text, conversation)).id)
            conversation = answer.run.conversation
        withdrawn = any(entry.checked is Checked.WITHDRAWN for entry in await pulse.transcript.of_run(answer.run.id))
    right = [action for action in answer.receipts if action.tool in task.tool]
    # Reading a file that is not there is the right tool; any other failure means that its arguments were wrong.
    worked = any(action.status is not Status.FAILED or action.effect is Effect.READ for action in right)
    return Score(
        task.say,
        worked if task.tool else all(action.effect is Effect.READ for action in answer.receipts),
        False if withdrawn else None if answer.check is Checked.UNCHECKED else True,
        any(action.status is Status.PENDING for action in right) if task.asks else None,
        [action.tool for action in answer.receipts],
        answer.run.error,
    )
