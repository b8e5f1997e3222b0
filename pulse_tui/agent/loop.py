"""The agent loop: ask the model, run its calls, check its reply."""

from __future__ import annotations

import asyncio

from pulse_tui.actions.gate import Gate
from pulse_tui.actions.services import Services
from pulse_tui.agent.calls import Calls
from pulse_tui.agent.judge import Verdict, judge
from pulse_tui.agent.runs import Run, Runs
from pulse_tui.agent.window import Window
from pulse_tui.core.errors import PulseError, describe
from pulse_tui.core.messages import Message, Role
from pulse_tui.llm.models import OnDraft
from pulse_tui.llm.request import Reply
from pulse_tui.memory.transcript import Checked, Entry, Transcript

CHALLENGE = (
    "Your reply was withheld, because no receipt supports it: {reason} "
    "Do it now with a tool, or say plainly that it is not done. Then give your whole answer again."
)


class Loop:
    """Works on one run until it is done or waits. All that it needs in order to go on is in the transcript."""

    def __init__(self, services: Services, gate: Gate, runs: Runs, run: Run, on_draft: OnDraft) -> None:
        self._services, self._gate, self._runs, self._run, self._on_draft = services, gate, runs, run, on_draft
        self._calls, self._transcript = Calls(services.db, gate, run), Transcript(services.db)
        self._limits, self._draft, self._tokens = services.config().limits, "", 0

    async def work(self) -> None:
        errors, challenged, must_act = 0, False, False
        for _ in range(self._limits.steps):
            await self._calls.report_outcomes()
            reply, must_act = await self._ask(must_act), False
            if reply.calls:
                errors = 0 if await self._calls.make(reply.calls) else errors + 1
                if errors == self._limits.consecutive_errors:
                    raise PulseError(f"Stopped after {errors} failed steps in a row.", "See limits.consecutive_errors.")
                if not await self._runs.is_blocked(self._run.id):
                    continue
            if objection := await self._check():
                if not challenged and not reply.calls:  # contract B: one more step, in which it must act
                    await self._store(Message(Role.NOTE, CHALLENGE.format(reason=objection.reason or "")))
                    challenged = must_act = True
                    continue
                honest = Message(Role.ASSISTANT, objection.honest_reply)  # contract C
                await self._store(honest, Checked.CORRECTED, objection.reason or "")
            if await self._runs.park(self._run.id):
                return
        raise PulseError(f"Stopped at the limit of {self._limits.steps} steps.", "Say 'go on', or raise limits.steps.")

    async def _ask(self, must_act: bool) -> Reply:
        if self._tokens >= self._limits.run_tokens:
            raise PulseError(f"Stopped at the limit of {self._limits.run_tokens:,} tokens.", "See limits.run_tokens.")
        try:
            reply = await Window(self._services, await self._calls.caller()).ask(must_act, self._drafting)
            self._tokens += reply.usage.input + reply.usage.output
            if reply.truncated:
                await self._store(Message(Role.ASSISTANT, reply.text), Checked.PARTIAL)
                raise PulseError("The reply was cut off at the model's length limit.", reply.limit_hint)
            if not (reply.text.strip() or reply.calls or await self._may_be_silent()):
                raise PulseError("The model gave an empty reply.", "Try again, or switch to another model.")
            await self._store(Message(Role.ASSISTANT, reply.text.strip(), calls=reply.calls, native=reply.native))
            return reply
        except asyncio.CancelledError:
            await self._store(Message(Role.ASSISTANT, self._draft.strip()), Checked.PARTIAL)
            raise
        finally:
            self._drafting(None)

    async def _check(self) -> Verdict | None:
        """Mark everything said since the last check. Returns the judge's objection, if it has one."""
        entries = await self._transcript.of_run(self._run.id)
        if not (said := unjudged(entries)):
            return None
        receipts = await self._gate.log.of_run(self._run.id)
        earlier = [
            each for each in await self._gate.log.of_conversation(self._run.conversation) if each not in receipts
        ]
        reply, caller = "\n\n".join(entry.text for entry in said), await self._calls.caller()
        try:
            verdict = await judge(self._services.models, caller, entries[0].text, reply, receipts, earlier)
        except PulseError as error:
            await self._transcript.set_checked(said, Checked.UNCHECKED, self._services.secrets.redact(describe(error)))
            return None
        supported = verdict.verdict == "ok"
        await self._transcript.set_checked(said, Checked.OK if supported else Checked.WITHDRAWN)
        return None if supported else verdict

    async def _may_be_silent(self) -> bool:
        return self._run.origin.startswith("patrol:") or bool(await self._gate.log.of_run(self._run.id))

    async def _store(self, message: Message, checked: Checked = Checked.NOT_YET, remark: str = "") -> None:
        self._draft = ""
        if message.text or message.calls:
            await self._transcript.append(self._run.conversation, self._run.id, message, checked=checked, remark=remark)

    def _drafting(self, piece: str | None) -> None:
        self._draft = "" if piece is None else self._draft + piece
        self._on_draft(piece)


def unjudged(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.role is Role.ASSISTANT and entry.text and not entry.checked]
