"""The agent loop: ask the model, run its calls, check its reply."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from pulse_tui.actions.gate import Gate
from pulse_tui.actions.records import Action
from pulse_tui.actions.results import bookkeeping
from pulse_tui.actions.services import Services
from pulse_tui.agent.afterwords import Afterwords
from pulse_tui.agent.calls import Calls, Outcome
from pulse_tui.agent.checking import Evidence, Objection, objection_to, what_was_checked
from pulse_tui.agent.checklist import CHECKLIST
from pulse_tui.agent.forcing import Forcing, to_begin_with, to_call_it_itself, to_make_true, to_try_another
from pulse_tui.agent.judge import Judge
from pulse_tui.agent.limits import RunLimits
from pulse_tui.agent.markers import Draft, without_markers
from pulse_tui.agent.offering import DELEGATE, Offering
from pulse_tui.agent.open_question import is_all_there_is_to_say
from pulse_tui.agent.replies import unjudged
from pulse_tui.agent.runs import Run, Runs
from pulse_tui.agent.sub_runs import SubRuns
from pulse_tui.agent.window import Window
from pulse_tui.agent.written_calls import (
    copies_result,
    holds_call,
    passes_on_advice,
    without_announcement,
    written_calls,
)
from pulse_tui.conversations.transcript import Checked, Entry, PartKind, Transcript
from pulse_tui.core.errors import PulseError, describe
from pulse_tui.core.messages import Message, Role
from pulse_tui.core.text import count
from pulse_tui.llm.request import OnText, Reply

CHALLENGE = (
    "Your reply was withheld, because no receipt supports it: {reason} "
    "Do it now with a tool, or say plainly that it is not done. Then give your whole answer again."
)
CAN_DO = (
    "Your reply was withheld, because you do have tools for such things. "
    "If one of them does what the person asked, call it now. If none does, say so."
)
NOT_A_CALL = (
    "Your reply held a tool's call or result as text, and was not shown. "
    "If something is still to be done, call the tool. Otherwise answer the person in plain words, with no JSON."
)
WRAP_UP = (
    "This task is near {limit}. Make no more calls. "
    "Tell the person now what you have found and done, and what is still left."
)
LONG_TASK = "This is a long task. If much is left, plan it with the tool checklist. Otherwise just finish it."
LONG_FROM = 6
"""Steps. A task that has taken so many is offered the tools for long work."""


class Loop:
    """Works on one run until it is done or waits. All that it needs in order to go on is in the transcript."""

    def __init__(
        self, services: Services, gate: Gate, run: Run, spent: RunLimits, sub_runs: SubRuns, on_draft: OnText
    ) -> None:
        self._services = services
        self._gate = gate
        self._runs = Runs(services.db, services.presence)
        self._run = run
        self._spent = spent
        self._sub_runs = sub_runs
        self._on_draft = on_draft
        self._calls = Calls(services, gate, run)
        self._transcript = Transcript(services.db)
        self._limits = services.config().limits
        self._draft = Draft()
        self._near_limit = ""
        self._errors = 0
        self._challenged = False
        self._is_past_its_steps = False
        self._asked_for_words = False
        self._is_vouched_for = False
        self._forcing = Forcing()

    async def work(self) -> None:
        message, *since = await self._entries()
        if not since and self._services.models.is_local("chat"):
            earlier = await self._gate.log.of_conversation(self._run.conversation)
            self._forcing = await to_begin_with(await self._services.catalog(), message, earlier)
        for taken in range(self._limits.steps):
            await self._catch_up()
            await self._advise(taken)
            try:
                goes_on = await self._step()
            except PulseError:
                if not await self._is_blocked():
                    raise
                goes_on = False  # the approval still stands, and the model is asked again after it
            self._challenged |= taken + 1 == self._limits.steps  # there is no step left for it
            if not goes_on and await self._conclude():
                return
        await self._end_at_limit()

    async def _catch_up(self) -> None:
        """Bring the transcript up to date with what has happened outside it."""
        await self._calls.resume_tools()
        await self._calls.report_outcomes()
        await self._sub_runs.catch_up()

    async def _advise(self, steps_taken: int) -> None:
        if self._near_limit:
            return
        self._near_limit = await self._spent.near(self._run, steps_taken)
        if self._near_limit:
            await self._store(Message(Role.NOTE, WRAP_UP.format(limit=self._near_limit)))
        elif steps_taken == LONG_FROM and not self._errors:
            offering = Offering(self._services, self._run.conversation)
            if CHECKLIST not in await offering.names():
                await self._store(Message(Role.NOTE, LONG_TASK))
            await offering.add([CHECKLIST, DELEGATE])

    async def _end_at_limit(self) -> None:
        """The model went on calling tools. It is asked once more, with none in sight, for what it has found."""
        if await self._is_blocked() and await self._conclude():
            return
        stopped = await self._stopped(f"at {self._spent.of_steps}", "Say 'go on', or raise limits.steps.")
        await self._catch_up()
        self._near_limit = self._spent.of_steps
        await self._store(Message(Role.NOTE, WRAP_UP.format(limit=self._near_limit)))
        self._forcing = Forcing(in_words=True)
        self._is_past_its_steps = True
        try:
            reply = await self._ask()
        except PulseError as error:
            raise stopped from error
        if not (reply and reply.text and await self._conclude()):
            raise stopped

    async def _step(self) -> bool:
        """One reply and its calls. False once the model has had its say."""
        reply = await self._ask()
        if reply is None:
            await self._store(Message(Role.NOTE, NOT_A_CALL))
            outcomes = {Outcome.WENT_WRONG}
        elif reply.calls:
            outcomes = await self._calls.make(reply.calls)
        else:
            return False
        if outcomes == {Outcome.REPEATED} and await self._is_blocked():
            return False
        if outcomes == {Outcome.WORKED} and await self._puts_a_tools_question():
            return False
        self._errors = 0 if Outcome.WORKED in outcomes else self._errors + 1
        if self._errors < self._limits.consecutive_errors:
            return True
        if Outcome.REPEATED in outcomes:
            raise await self._stopped("because the model kept making the same call", "The receipts show what ran.")
        raise await self._stopped(f"after {self._errors} failed steps in a row", "See limits.consecutive_errors.")

    async def _puts_a_tools_question(self) -> bool:
        """In place of a local model, and in the receipt's own words."""
        if not self._services.models.is_local("chat"):
            return False
        made = await self._gate.log.of_run(self._run.id)
        message = (await self._entries())[0]
        if not await is_all_there_is_to_say(await self._services.catalog(), message.text, made):
            return False
        await self._add(made[-1].receipt, made)
        return True

    async def _stopped(self, why: str, hint: str) -> PulseError:
        """The error for a model that did not come to an end, whose stray copies are taken back first."""
        message = f"Stopped {why}."
        if undone := await self._calls.take_back_copies():
            message += f" Took back {count(undone, 'stray copy', 'stray copies')} of what it had made."
        return PulseError(message, hint)

    async def _conclude(self) -> bool:
        """Check what was said, and end the run as done or waiting. False if the model must take another step."""
        entries = await self._entries()
        said = "\n".join(entry.text for entry in unjudged(entries))
        if objection := await self._check(entries):
            if not self._challenged and not await self._is_blocked():  # one more step, in which to act
                await self._challenge(objection)
                return False
            await self._store(Message(Role.ASSISTANT, objection.honest_reply), Checked.CORRECTED, objection.reason)
        await self._add_afterwords(said)
        return await self._runs.park(self._run.id)

    async def _challenge(self, objection: Objection) -> None:
        self._challenged = True
        note = CAN_DO if objection.is_refusal else CHALLENGE.format(reason=objection.reason)
        await self._store(Message(Role.NOTE, note))
        message = (await self._entries())[0]
        made = await self._gate.log.of_run(self._run.id)
        self._forcing = await to_make_true(await self._services.catalog(), message, made, objection)

    async def _add(self, line: str, receipts: Sequence[Action]) -> None:
        """Pulse's own words, which need no judge."""
        await self._store(Message(Role.ASSISTANT, line), Checked.OK, what_was_checked(receipts))

    async def _add_afterwords(self, said: str) -> None:
        made = await self._gate.log.of_run(self._run.id)
        afterwords = Afterwords(self._services, self._run, await self._entries(), made)
        lines = [
            afterwords.what_waits(is_vouched_for=self._is_vouched_for),
            afterwords.open_question(said),
            afterwords.search_is_off(said),
            await afterwords.made_up_links(said),
        ]
        if self._near_limit and not await self._is_blocked():
            lines.append(afterwords.wrapped_up(self._near_limit))
        for line in filter(None, lines):
            await self._add(line, made)

    async def _ask(self) -> Reply | None:
        """None if the reply held a call as text, and could not be taken as one."""
        if self._spent.is_out_of_tokens:
            raise await self._stopped(f"at {self._spent.of_tokens}", "Say 'go on', or raise limits.run_tokens.")
        forcing = self._forcing
        self._forcing = Forcing()
        try:
            raw = await Window(self._services, await self._calls.caller()).ask(forcing, self._drafting)
            self._spent.count(raw.usage)
            if raw.truncated:
                await self._store(Message(Role.ASSISTANT, self._draft.shown.strip()), Checked.PARTIAL)
                raise PulseError("The reply was cut off at the model's length limit.", raw.limit_hint)
            if (reply := await self._tidied(raw, forcing)) is None:
                return None
            if self._is_past_its_steps:
                reply = replace(reply, calls=(), native=None)
            if not (reply.text or reply.calls or await self._may_be_silent()):
                raise PulseError("The model gave an empty reply.", "Try again, or switch to another model.")
            await self._store(Message(Role.ASSISTANT, reply.text, calls=reply.calls, native=reply.native))
            return reply
        except asyncio.CancelledError:
            await self._store(Message(Role.ASSISTANT, self._draft.shown.strip()), Checked.PARTIAL)
            raise
        finally:
            self._drafting(None)

    async def _tidied(self, reply: Reply, forcing: Forcing) -> Reply | None:
        """Without Pulse's markers, and with no call left in its text."""
        entries = await self._entries()
        offered = await Offering(self._services, self._run.conversation).names()
        tools = {*offered, *self._services.registry.core, *(await self._services.catalog()).names}
        made = await self._gate.log.of_run(self._run.id)
        asides = [NOT_A_CALL, *map(bookkeeping, made)]
        text = without_markers(reply.text, (entry.message.sent for entry in entries), asides)
        if reply.calls and self._services.models.is_local("chat"):
            text = without_announcement(text)
        if not reply.calls and (calls := written_calls(text, tools)):
            return replace(reply, text="", calls=tuple(calls), native=None)
        if not reply.calls and entries[-1].failed and passes_on_advice(text, entries[-1].text, tools):
            self._forcing = await to_try_another(await self._services.catalog(), entries[0], made, entries[-1].text)
            return None
        if not (reply.calls or made or forcing.tools) and self._services.models.is_local("chat"):
            self._forcing = await to_call_it_itself(await self._services.catalog(), entries[0], text)
            if self._forcing.tools:
                return None
        if not (reply.calls or self._asked_for_words) and copies_result(text, made, entries[0].text):
            self._asked_for_words = True
            return None
        # Somebody who names a tool may be asking what a call of it looks like.
        if not holds_call(text, {name for name in tools if "_" not in name or name not in entries[0].text}):
            return replace(reply, text=text)
        return replace(reply, text="") if reply.calls else None

    async def _check(self, entries: Sequence[Entry]) -> Objection | None:
        """Mark everything said since the last check."""
        if not (said := unjudged(entries)):
            return None
        evidence = await self._evidence()
        judge = Judge(self._services.models, await self._calls.caller(), entries[0].text)
        asked_for = await (await self._services.catalog()).actions_asked_for(entries[0].text)
        try:
            objection = await objection_to("\n\n".join(entry.text for entry in said), evidence, judge, asked_for)
        except PulseError as error:
            await self._transcript.set_checked(said, Checked.UNCHECKED, self._services.secrets.redact(describe(error)))
            return None
        self._is_vouched_for = judge.has_vouched
        if objection is None or (objection.is_refusal and self._challenged):
            await self._transcript.set_checked(said, Checked.OK, what_was_checked(evidence.receipts))
            return None
        await self._transcript.set_checked(said, Checked.WITHDRAWN)
        return objection

    async def _evidence(self) -> Evidence:
        receipts = await self._gate.log.of_run(self._run.id)
        earlier = [
            each for each in await self._gate.log.of_conversation(self._run.conversation) if each not in receipts
        ]
        recent = await self._transcript.tail(self._run.conversation, 50)
        was_told = any(
            part.kind in (PartKind.MEMORY, PartKind.FILE, PartKind.AT_HAND)
            for entry in recent
            for part in entry.context
        )
        return Evidence.of(receipts, earlier, was_told=was_told)

    async def _entries(self) -> list[Entry]:
        return await self._transcript.of_run(self._run.id)

    async def _is_blocked(self) -> bool:
        return await self._runs.is_blocked(self._run.id)

    async def _may_be_silent(self) -> bool:
        return self._run.origin.patrol is not None or bool(await self._gate.log.of_run(self._run.id))

    async def _store(self, message: Message, checked: Checked = Checked.NOT_YET, remark: str = "") -> None:
        self._draft = Draft()
        if message.text or message.calls:
            await self._transcript.append(self._run.conversation, self._run.id, message, checked=checked, remark=remark)

    def _drafting(self, piece: str | None) -> None:
        if piece is None:
            self._draft = Draft()
            self._on_draft(None)
        elif ready := self._draft.add(piece):
            self._on_draft(ready)
