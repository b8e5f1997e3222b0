"""One run, from its message through its model requests to its actions."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from pulse_tui.actions.records import ActionLog
from pulse_tui.conversations.transcript import PartKind, Transcript
from pulse_tui.core.messages import Role
from pulse_tui.core.text import dollars
from pulse_tui.llm.ledger import Ledger
from pulse_tui.store.database import Database


@dataclass(frozen=True)
class Step:
    time: datetime
    kind: str
    id: int
    status: str
    detail: str


async def trace(db: Database, run: int) -> list[Step]:
    steps = []
    for entry in await Transcript(db).of_run(run):
        if entry.text and entry.role is not Role.TOOL:
            steps.append(Step(entry.time, entry.role, entry.id, entry.checked, entry.text))
        steps += [
            Step(entry.time, "recalled", entry.id, "", part.text)
            for part in entry.context
            if part.kind == PartKind.MEMORY
        ]
    for each in await Ledger(db).of_run(run):
        cost = "price unknown" if each.cost_usd is None else dollars(each.cost_usd)
        used = f"{each.input_tokens:,} in, {each.output_tokens:,} out, {each.latency_ms or 0:,} ms, {cost}"
        steps.append(
            Step(each.time, "request", each.id, each.status, f"{each.route} {each.model}: {each.error or used}")
        )
    for action in await ActionLog(db).of_run(run):
        steps.append(Step(action.created_at, "action", action.id, action.status, f"{action.tool}: {action.summary}"))
    return sorted(steps, key=lambda step: step.time)
