"""Contracts B and C: a model decides whether a reply claims more than its receipts show."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from pulse_tui.actions.records import Action
from pulse_tui.actions.results import as_text
from pulse_tui.core.effects import Caller
from pulse_tui.core.text import excerpt, one_line
from pulse_tui.llm.models import Models
from pulse_tui.llm.structured import extract

_TASK = Path(__file__).with_name("judge.txt").read_text("utf-8")


class Verdict(BaseModel):
    verdict: Annotated[Literal["ok", "unsupported"], BeforeValidator(lambda word: str(word).strip().lower())]
    reason: str | None = ""
    rewrite: str | None = ""

    @property
    def honest_reply(self) -> str:
        return (self.rewrite or "").strip() or "I have no receipt for that, so take it as not done."


async def judge(
    models: Models, caller: Caller, request: str, reply: str, receipts: Sequence[Action], earlier: Sequence[Action]
) -> Verdict:
    """No receipt is left out and the reply is never shortened: either would make a true claim look false."""
    case = {
        "request": request,
        "reply": reply,
        "receipts": [
            {
                "tool": action.tool,
                "arguments": excerpt(as_text(action.arguments), 800),
                "status": action.status,
                "summary": action.summary,
                "result": excerpt(as_text(action.result), 1200),
            }
            for action in receipts
        ],
        "earlier_receipts": [f"{action.tool} {action.status}: {one_line(action.summary, 120)}" for action in earlier],
    }
    return await extract(models, "judge", Verdict, _TASK, json.dumps(case, ensure_ascii=False), caller)
