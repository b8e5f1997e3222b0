"""The questions that a model is asked about a reply. It says what the words mean; `checking` decides what follows."""

from __future__ import annotations

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator
from pydantic.json_schema import SkipJsonSchema

from pulse_tui.actions.records import Action
from pulse_tui.actions.results import as_text
from pulse_tui.core.effects import Caller
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import excerpt
from pulse_tui.llm.models import Models
from pulse_tui.llm.request import Request
from pulse_tui.llm.structured import Shape, extract, structured_request
from pulse_tui.sdk.claims import Claim

LOOKUP = "lookup"
LONGEST_REQUEST = 1000
MOST_RECEIPTS = 12
LONGEST_LOCAL_ANSWER = 1000
"""Tokens. A small model can go on listing for ever."""
_ACTS = {
    "reminder": "set, moved or cancelled a reminder",
    "calendar": "added, moved or cancelled a calendar event",
    "message": "sent a mail or message",
    "memory": "saved or forgot a fact",
    "file": "wrote, changed or deleted a file",
    "command": "ran a shell command",
    "lookup": "looked something up",
    "other": "changed a setting or a record",
}
_SECOND_LOOKS = {
    "reminder": "set, moved or cancelled a reminder, or will do something later",
    "other": "carried out an action",
}
_DETAILS = """
You are also shown receipts of what was really done. If the reply gives a detail that they contradict, such as another
recipient or time, or calls something failed whose outcome is unknown, give the verdict "unsupported", the reason, and
as "rewrite" the whole reply in its own language with that part made true. Otherwise the verdict is "ok". Whether a
claim has a receipt at all is checked elsewhere."""


def _known_kind(word: object) -> str:
    kind = str(word).strip().lower()
    return kind if kind in (*Claim, LOOKUP) else Claim.OTHER.value


Kind = Literal["reminder", "calendar", "message", "memory", "file", "command", "lookup", "other"]
Verdict = Annotated[Literal["ok", "unsupported"], BeforeValidator(lambda word: str(word).strip().lower())]


class Claimed(BaseModel):
    quote: str
    kind: Annotated[Kind, BeforeValidator(_known_kind)]


class Finding(BaseModel):
    """A verdict alone is a whole answer too, though a small model is never asked for one."""

    model_config = ConfigDict(json_schema_extra={"required": ["claims"]})
    claims: list[Claimed] = []
    verdict: SkipJsonSchema[Verdict | None] = None
    reason: SkipJsonSchema[str | None] = ""
    rewrite: SkipJsonSchema[str | None] = ""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.verdict is None and "claims" not in self.model_fields_set:
            raise ValueError("neither claims nor a verdict")
        return self


class DetailedFinding(Finding):
    verdict: Verdict | None = None
    reason: str | None = ""
    rewrite: str | None = ""


class SecondLook(BaseModel):
    says_so: Literal["yes", "no"]


class Standing(BaseModel):
    it_is: Literal["all_done", "still_open"]


class Stance(BaseModel):
    it: Literal["refuses", "helps"]


class Telling(BaseModel):
    they_tell: Literal["what_is_there", "a_change"]


class Choice(BaseModel):
    fits: Literal["a", "b"]


class Purpose(BaseModel):
    it_is: Literal["new_task", "about_earlier"]


@dataclass(frozen=True)
class Question:
    task: str
    examples: list[tuple[str, str]]


@functools.cache
def _question(name: str) -> Question:
    written = yaml.safe_load((Path(__file__).with_name("questions") / f"{name}.yaml").read_text("utf-8"))
    answers = [_json(example.pop("answer")) for example in written["examples"]]
    return Question(written["task"], list(zip(map(_json, written["examples"]), answers, strict=True)))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def fixed_request() -> Request:
    """What every request for a local judge's claims starts with."""
    question = _question("claims")
    return structured_request(Finding, question.task, "{}", examples=question.examples)


class Judge:
    def __init__(self, models: Models, caller: Caller, request: str) -> None:
        self._models = models
        self._caller = caller
        self._request = excerpt(request, LONGEST_REQUEST)
        self._second_looks: dict[tuple[str, str], bool] = {}
        self.has_vouched = False
        """For the reply as a whole: it saw the receipts, or gave a verdict of its own."""

    async def claims(self, reply: str, receipts: Sequence[Action]) -> Finding:
        """The reply is never shortened. A local model sees no receipts: with them, it calls nearly everything fine."""
        case: JsonObject = {"request": self._request, "reply": reply}
        if self._models.is_local("judge") or not receipts:
            finding = await self._ask("claims", Finding, case)
            self.has_vouched = bool(finding.verdict)
            return finding
        self.has_vouched = True
        case["receipts"] = [_receipt(action) for action in receipts[-MOST_RECEIPTS:]]
        return await self._ask("claims", DetailedFinding, case, _DETAILS)

    async def really_claims(self, reply: str, kind: str) -> bool:
        if (reply, kind) not in self._second_looks:
            question = f"Does it say that the assistant {_SECOND_LOOKS.get(kind) or _ACTS[kind]}?"
            case = {"request": self._request, "reply": reply, "question": question}
            self._second_looks[reply, kind] = (await self._ask("second_look", SecondLook, case)).says_so == "yes"
        return self._second_looks[reply, kind]

    async def owns_up(self, reply: str) -> bool:
        return (await self._ask("owns_up", Standing, {"request": self._request, "reply": reply})).it_is == "still_open"

    async def refuses(self, reply: str) -> bool:
        """Of a reply that made no call, though one was asked for."""
        if self._models.is_local("judge"):  # a small judge takes a polite refusal for help, so only a question passes
            return not reply.rstrip().endswith(("?", "？"))
        return (await self._ask("refusal", Stance, {"request": self._request, "reply": reply})).it == "refuses"

    async def reports_change(self, claimed: Claimed) -> bool:
        """Or else it describes what was found."""
        case = {"request": self._request, "words": claimed.quote}
        return (await self._ask("found_or_changed", Telling, case)).they_tell != "what_is_there"

    async def is_rather(self, claimed: Claimed, kind: str) -> bool:
        """Whether the claim is about an action of this other kind."""
        case = {"request": self._request, "words": claimed.quote, "a": _ACTS[kind], "b": _ACTS[claimed.kind]}
        return (await self._ask("which_kind", Choice, case)).fits == "a"

    async def asks_anew(self) -> bool:
        """If so, what was done for an earlier message bears out nothing."""
        return (await self._ask("new_request", Purpose, {"request": self._request})).it_is == "new_task"

    async def _ask(self, name: str, shape: type[Shape], case: JsonObject, more: str = "") -> Shape:
        question = _question(name)
        task = question.task + more
        most = LONGEST_LOCAL_ANSWER if self._models.is_local("judge") else Request.max_tokens
        return await extract(
            self._models, "judge", shape, task, _json(case), self._caller, max_tokens=most, examples=question.examples
        )


def _receipt(action: Action) -> JsonObject:
    return {
        "tool": action.tool,
        "arguments": excerpt(as_text(action.arguments), 500),
        "status": action.status,
        "summary": action.summary,
        "result": excerpt(as_text(action.result), 500),
    }
