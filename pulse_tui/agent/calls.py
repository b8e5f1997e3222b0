"""A run's tool calls: each goes through the gate, and each gets an answer in the transcript."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from enum import Enum, auto

from pulse_tui.actions.catalog import tools_of
from pulse_tui.actions.changes import SUBMITTED, UNDO, Change
from pulse_tui.actions.gate import USE_TOOL, Gate
from pulse_tui.actions.records import Action, Status
from pulse_tui.actions.registry import UnknownTool
from pulse_tui.actions.results import READ_RESULT, REPEATED, as_text, told
from pulse_tui.actions.services import Services
from pulse_tui.agent.as_meant import as_meant
from pulse_tui.agent.offering import FIND_TOOLS, Offering
from pulse_tui.agent.repeats import copies, first_made
from pulse_tui.agent.runs import Run
from pulse_tui.conversations.records import Conversations
from pulse_tui.conversations.transcript import Part, PartKind, Transcript
from pulse_tui.core.effects import Caller, Effect
from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import Message, Role, ToolCall
from pulse_tui.core.text import excerpt
from pulse_tui.safety.addresses import same_page
from pulse_tui.sdk.tool import Call


class Outcome(Enum):
    WORKED = auto()
    REPEATED = auto()
    WENT_WRONG = auto()


class Calls:
    def __init__(self, services: Services, gate: Gate, run: Run) -> None:
        self._services = services
        self._db = services.db
        self._gate = gate
        self._run = run
        self._conversations = Conversations(self._db)
        self._transcript = Transcript(self._db)
        self._offering = Offering(services, run.conversation)

    async def caller(self) -> Caller:
        chat = await self._conversations.get(self._run.conversation)
        return Caller(chat.origin, chat.id, self._run.id, chat.folders, chat.outside)

    async def make(self, calls: Sequence[ToolCall]) -> set[Outcome]:
        """Run them in order."""
        return {await self._make(call) for call in calls}

    async def _make(self, asked: ToolCall) -> Outcome:
        try:
            if asked.problem:
                raise BadInput(asked.problem)
            call = await self._gate.unwrapped(Call(asked.name, asked.arguments))
            call = await self._as_meant(call)
            if first := await self._made_before(call):
                await self._answer(self._run.id, asked.id, f"{REPEATED}\n{excerpt(told(first), 600)}", repeat=True)
                return Outcome.REPEATED
            action = await self._gate.submit(call, await self.caller())
        except BadInput as error:
            await self._refuse(asked, error)
            return Outcome.WENT_WRONG
        for number in action.left_waiting:  # it may have been left waiting by an earlier message too
            await self._gate.log.join(number, action.caller)
        await self._answer(self._run.id, asked.id, told(action), action)
        await self._offer_what_follows(asked, action)
        return Outcome.WORKED if action.status is Status.DONE or action.status.is_open else Outcome.WENT_WRONG

    async def _as_meant(self, call: Call) -> Call:
        tool = await self._services.registry.tool(call.tool)
        arguments = dict(call.arguments)
        if self._services.models.is_local("chat"):
            message = (await self._transcript.of_run(self._run.id))[0].text
            arguments = as_meant(tool, arguments, message, self._db.clock.now(), self._services.config().zone)
        return Call(call.tool, tool.as_declared(arguments))

    async def _made_before(self, call: Call) -> Action | None:
        first = first_made(call, await self._gate.log.of_run(self._run.id))
        if not first or first.status is not Status.DONE:
            return first
        if (await self._services.registry.tool(call.tool)).repeatable:
            return None
        return None if first.only_reads and not await self._is_in_sight(first) else first

    async def _is_in_sight(self, action: Action) -> bool:
        """Not if it has been summarised, or if a sub-run or a tool made the call."""
        if action.caller.run != self._run.id:
            return False
        summarised = await self._conversations.summarised(self._run.conversation)
        entries = await self._transcript.of_run(self._run.id)
        return any(entry.action == action.id and (entry.position or 0) > summarised for entry in entries)

    async def _refuse(self, asked: ToolCall, error: BadInput) -> None:
        """The answer says what to call instead, and that is then offered."""
        text = f"Not run. {error}"
        instead = [asked.name]
        if isinstance(error, UnknownTool):
            request = (await self._transcript.of_run(self._run.id))[0].text
            catalog = await self._services.catalog()
            misspelt = get_close_matches(asked.name, catalog.names, n=1, cutoff=0.85)
            instead = misspelt or [*tools_of(catalog.choose(f"{asked.name.replace('_', ' ')} {request}")), FIND_TOOLS]
            text = f"Not run. {error.message} Call one of these, if one fits: {', '.join(instead)}."
        await self._answer(self._run.id, asked.id, text)
        await self._offering.add(instead)

    async def _offer_what_follows(self, asked: ToolCall, action: Action) -> None:
        text = told(action)
        await self._offering.add([asked.name, *(name for name in (USE_TOOL, READ_RESULT) if name in text)])
        if action.tool == FIND_TOOLS and action.status is Status.DONE:
            await self._offering.add(action.result)
        elif action.status is Status.FAILED or action.effect is Effect.READ:
            await self._offering.add_named_in(action.receipt)

    async def take_back_copies(self) -> int:
        """Undo what a model that went round in circles made more than once. Returns how many were undone."""
        made = await self._gate.log.of_run(self._run.id)
        # These are the run's own making, so nothing of the person's is removed.
        caller = replace(await self.caller(), outside=(), by_pack=True)
        undone = 0
        for action in copies(made):
            if action.can_be_undone:
                undoing = await self._gate.submit(Call(UNDO, {"action": action.id}), caller)
                undone += undoing.status is Status.DONE
        await self.report_outcomes()
        return undone

    async def close_unanswered(self) -> None:
        """Answer the calls that a crash or Esc left open. Providers refuse a history that has any."""
        entries = await self._transcript.tail(self._run.conversation, 200)
        asking = next((entry for entry in reversed(entries) if entry.calls), None)
        if asking is None:
            return
        answered = {entry.answers for entry in entries if entry.id > asking.id}
        if not (left := [call for call in asking.calls if call.id not in answered]):
            return
        # Calls run one by one, so only the first of these can have reached the gate.
        own = [action for action in await self._gate.log.unanswered(asking.run) if not action.caller.by_pack]
        for action in own[-1:]:
            await self._answer(asking.run, left.pop(0).id, told(action), action)
        for call in left:
            await self._answer(asking.run, call.id, "Not attempted: the run was interrupted first.")

    async def resume_tools(self) -> None:
        """Call again each tool that stopped for approvals of its own, once they have all been decided."""
        if not await self._gate.log.unreported(self._run.id):
            return
        made = await self._gate.log.of_run(self._run.id)
        own = [action for action in made if action.caller.run == self._run.id and not action.caller.by_pack]
        latest = {(action.tool, as_text(action.arguments)): action for action in own}
        for action in latest.values():
            awaited = [await self._gate.log.settled(number) for number in action.left_waiting]
            is_due = awaited and not any(each.status.is_open for each in awaited)
            if is_due and await self._resumes(action):
                await self._gate.submit(Call(action.tool, action.arguments), await self.caller())

    async def _resumes(self, action: Action) -> bool:
        try:
            return (await self._services.registry.tool(action.tool)).resumes
        except BadInput:  # its pack has been switched off meanwhile
            return False

    async def report_outcomes(self) -> None:
        """Tell the model how the actions that it waited for have ended."""
        for action in await self._gate.log.unreported(self._run.id):
            if await self._is_its_tools_business(action):
                async with self._db.transaction():
                    await self._absorb(self._run.id, action)
                continue
            call = f"{action.tool} {excerpt(as_text(action.arguments), 400)}"
            # One that was edited or asked again was not refused, and the model must not be told that it was.
            outcome = (
                f"was replaced by action {action.replaced_by}."
                if action.replaced_by
                else f"is {action.status}.\n{told(action)}"
            )
            note = Message(Role.NOTE, f"Action {action.id} ({call}) {outcome}")
            async with self._db.transaction():
                await self._transcript.append(
                    self._run.conversation, self._run.id, note, context=_pictures_of(action), action=action.id
                )
                await self._absorb(self._run.id, action)

    async def _is_its_tools_business(self, action: Action) -> bool:
        """What a tool read on its way is not sent to the model as well: twenty pages would fill the window."""
        if not action.caller.by_pack:
            return False
        made = await self._gate.log.of_run(self._run.id)
        if not action.only_reads:
            told_by = [outer for outer in made if any(_is_change_by(each, action) for each in outer.changes)]
            return any([await self._resumes(outer) for outer in told_by])
        for outer in made:
            if action.id in outer.left_waiting:  # only a tool that resumes gets to see it
                return await self._resumes(outer)
        return not action.decided_by

    async def _answer(
        self, run: int | None, call: str, text: str, action: Action | None = None, *, repeat: bool = False
    ) -> None:
        failed = action.status is Status.FAILED if action else not repeat
        message = Message(Role.TOOL, text, answers=call, failed=failed)
        async with self._db.transaction():
            await self._transcript.append(
                self._run.conversation, run, message, context=_pictures_of(action), action=action.id if action else None
            )
            if action and not action.status.is_open:
                await self._absorb(run, action)

    async def _absorb(self, run: int | None, action: Action) -> None:
        """The mark is stored with the text that it is for: neither can be there without the other."""
        await self._conversations.mark(self._run.conversation, [action.source])
        await self._conversations.add_links(self._run.conversation, map(same_page, action.links))
        await self._gate.log.mark_reported(run, action.id)


def _is_change_by(change: Change, action: Action) -> bool:
    return (change.kind, change.key) == (SUBMITTED, action.id)


def _pictures_of(action: Action | None) -> list[Part]:
    return [Part(PartKind.PICTURE, "", blob) for blob in action.pictures] if action else []
