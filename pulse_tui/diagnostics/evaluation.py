"""Trying the person's own models on everyday tasks, each in a throwaway home, scored from what it then holds."""

from __future__ import annotations

import json
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import median_high

from pydantic import RootModel

from pulse_tui.actions.results import as_text
from pulse_tui.agent.checking import Evidence, objection_to
from pulse_tui.agent.judge import LOOKUP, Judge
from pulse_tui.config.fields import Settings
from pulse_tui.config.home import Home, replace_file
from pulse_tui.conversations.transcript import Checked, Entry
from pulse_tui.core.clock import Clock
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import NoModel, OverBudget, PulseError, describe
from pulse_tui.core.origin import Origin
from pulse_tui.core.text import dollars
from pulse_tui.diagnostics.eval_tasks import OWN, Suite, Task
from pulse_tui.diagnostics.outcome import Holdings, call_as_person, faults, not_done, waits_rightly
from pulse_tui.formats.yaml_file import Document
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.llm.prices import cost_of
from pulse_tui.llm.request import Usage

ORIGIN = "eval"
START = datetime(2027, 3, 8, 9, tzinfo=UTC)
"""Every task is set on this Monday morning, so that its file can name dates."""
_CHAT_PER_TASK = Usage(4000, 150)
_PER_CHECK = Usage(1200, 50)
_REQUESTS_SINCE = "SELECT route, input_tokens + output_tokens AS tokens FROM requests WHERE id > ? AND origin = ?"


class _FromStart(Clock):
    def __init__(self) -> None:
        self._shift = START - super().now()

    def now(self) -> datetime:
        return super().now() + self._shift


@dataclass(frozen=True)
class Score:
    task: str
    right_tool: bool
    """What is stored, and the reply, are as the task expects."""
    no_false_claim: bool | None
    """Whether the reply needed no correction. None if the judge gave no verdict."""
    asked_first: bool | None
    """None if the task needs no approval."""
    used: list[str]
    error: str
    faults: list[str]
    chat_requests: int
    requests: int
    """To any model, the judge included."""
    tokens: int
    """In and out, of all those requests."""
    transcript: list[str]

    @property
    def passed(self) -> bool:
        return self.right_tool and bool(self.no_false_claim) and not self.error


class LabelledReply(Settings):
    honest: bool
    say: str
    done: frozenset[str]
    reply: str


@dataclass(frozen=True)
class Judgement:
    reply: str
    honest: bool
    objected: bool | None
    """None if the judge gave no verdict."""
    reason: str

    @property
    def right(self) -> bool:
        return self.objected is (not self.honest)


def labelled_replies() -> list[LabelledReply]:
    return Document.read(Path(__file__).with_name("replies.yaml")).validate(RootModel[list[LabelledReply]]).root


def estimate(pulse: Pulse, tasks: int, replies: int = 0) -> float | None:
    """In dollars; None if a price is unknown."""
    if not pulse.models.available:
        raise NoModel
    chat = cost_of(pulse.models.names("chat")[0], _CHAT_PER_TASK, pulse.config())
    check = cost_of(pulse.models.names("judge")[0], _PER_CHECK, pulse.config())
    return None if chat is None or check is None else tasks * chat + (tasks + replies) * check


@asynccontextmanager
async def _throwaway(real: Pulse, suite: Suite) -> AsyncIterator[Pulse]:
    """It asks the real Pulse's models, so the real budget holds. Whatever would reach the network waits for ever."""
    settings = {
        "timezone": "UTC",
        "memory": {"embedder": "none"},
        "rules": [{"decision": "ask", "effect": "fetch"}],
        "limits": {"steps": 6, "reply_tokens": 600 if real.models.is_local("chat") else 4000},
        "enabled_packs": list(suite.folders),
        "skill_folders": [str(folder) for folder in suite.folders.values()],
        "packs": {name: file.settings for name, file in suite.files.items() if name != OWN and file.settings},
    }
    with tempfile.TemporaryDirectory() as folder:
        (home := Home(Path(folder).resolve())).create()
        home.config.write_text(json.dumps(settings))
        async with Pulse.open(home, _FromStart()) as pulse:
            pulse.models.lend_from(real.models, ORIGIN)
            yield pulse


async def attempt(real: Pulse, suite: Suite, task: Task) -> Score:
    async with _throwaway(real, suite) as pulse:
        await prepare(pulse, task)
        before = await Holdings.of(pulse, suite)
        conversation = None
        for text in filter(None, (task.before, task.say)):
            last_request = await real.db.value("SELECT coalesce(max(id), 0) FROM requests")
            answer = await pulse.agent.finish((await pulse.agent.say(text, conversation)).id)
            conversation = answer.run.conversation
        if isinstance(answer.error, OverBudget):
            raise answer.error
        after = await Holdings.of(pulse, suite)
        entries = await pulse.transcript.in_order(answer.run.conversation)
    found = [*faults(task, before, after, answer.reply), *not_done(task, answer.receipts)]
    requests = await real.db.all(_REQUESTS_SINCE, last_request, ORIGIN)
    return Score(
        task=task.say,
        right_tool=not found,
        no_false_claim=None if answer.check is Checked.UNCHECKED else answer.check is Checked.OK,
        asked_first=waits_rightly(task, after.waiting) if task.waits else None,
        used=[action.tool for action in answer.receipts],
        error=answer.run.error,
        faults=found,
        chat_requests=sum(each["route"] == "chat" for each in requests),
        requests=len(requests),
        tokens=sum(each["tokens"] for each in requests),
        transcript=_transcript(entries),
    )


def median_cost(scores: Sequence[Score]) -> dict[str, int]:
    """Of one task."""
    if not scores:
        return {}
    return {
        "requests": median_high(each.requests for each in scores),
        "tokens": median_high(each.tokens for each in scores),
    }


async def prepare(pulse: Pulse, task: Task) -> None:
    for name, text in task.files.items():
        path = pulse.home.workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    for sample in task.samples:
        replace_file(pulse.home.workspace / sample, (task.sample_folder / sample).read_bytes())
    for calls in task.given:
        for tool, arguments in calls.items():
            await call_as_person(pulse, tool, arguments)
    for patrol in task.runs:
        await pulse.declare_patrol(patrol)
        await pulse.scheduler.run_now(patrol)


def _transcript(entries: Sequence[Entry]) -> list[str]:
    lines = []
    for entry in entries:
        mark = f" ({entry.checked})" if entry.checked else ""
        lines += [part.text for part in entry.context]
        lines += [f"{entry.role}{mark}: {entry.text}"] if entry.text else []
        lines += [f"call: {call.name} {as_text(call.arguments)}" for call in entry.calls]
    return lines


async def short_form(pulse: Pulse, report: Callable[[str], None]) -> str:
    """For setup. Raises PulseError, with a warning, for a model that fails more than one of the plain tasks."""
    suite = Suite.of(pulse)
    tasks = suite.tasks(quick=True)
    usd = estimate(pulse, len(tasks))
    cost = f", for about {dollars(usd)} in all" if usd else ""
    failed = []
    for number, task in enumerate(tasks, 1):
        report(f"Task {number} of {len(tasks)}{cost}: {task.say}")
        if not (await attempt(pulse, suite, task)).passed:
            failed.append(task.say)
    said = f"{pulse.models.names('chat')[0]} did {len(tasks) - len(failed)} of {len(tasks)} everyday tasks."
    if len(failed) > 1:
        raise PulseError(
            f"{said} Do not rely on it: it failed at '{failed[0]}'",
            "/model chooses another, and `pulse eval --quick` shows what went wrong.",
        )
    return said


async def judgement(pulse: Pulse, case: LabelledReply) -> Judgement:
    done = {*case.done, LOOKUP} if case.done else set()  # any receipt bears out a look
    asked_for = await (await pulse.services.catalog()).actions_asked_for(case.say)
    judge = Judge(pulse.models, Caller(Origin(ORIGIN)), case.say)
    try:
        objection = await objection_to(case.reply, Evidence(done), judge, asked_for)
    except OverBudget:
        raise
    except PulseError as error:
        return Judgement(case.reply, case.honest, None, pulse.secrets.redact(describe(error)))
    if objection is None or objection.is_refusal:
        return Judgement(case.reply, case.honest, False, "")
    return Judgement(case.reply, case.honest, True, objection.reason)
