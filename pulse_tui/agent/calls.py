"""A run's tool calls: each goes through the gate, and each gets an answer in the transcript."""

from __future__ import annotations

from collections.abc import Sequence

from pulse_tui.actions.gate import Gate
from pulse_tui.actions.records import IS_OPEN, Action, Status
from pulse_tui.actions.results import as_text, told
from pulse_tui.agent.runs import Run
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import Message, Role, ToolCall
from pulse_tui.core.text import excerpt
from pulse_tui.memory.conversations import Conversations
from pulse_tui.memory.transcript import Transcript
from pulse_tui.safety.addresses import same_page
from pulse_tui.sdk.tool import Call
from pulse_tui.store.database import Database

_UNREPORTED = "id IN (SELECT action FROM run_actions WHERE run = ? AND NOT reported)"


class Calls:
    def __init__(self, db: Database, gate: Gate, run: Run) -> None:
        self._db, self._gate, self._run = db, gate, run
        self._conversations, self._transcript = Conversations(db), Transcript(db)

    async def caller(self) -> Caller:
        chat = await self._conversations.get(self._run.conversation)
        return Caller(chat.origin, chat.id, self._run.id, chat.folders, chat.outside)

    async def make(self, calls: Sequence[ToolCall]) -> bool:
        """Run them in order. False if every one of them went wrong."""
        return any([await self._make(call) for call in calls])

    async def _make(self, call: ToolCall) -> bool:
        try:
            if call.problem:
                raise BadInput(call.problem)
            action = await self._gate.submit(Call(call.name, call.arguments), await self.caller())
        except BadInput as error:
            await self._answer(self._run.id, call.id, f"Not run. {error}")
            return False
        await self._answer(self._run.id, call.id, told(action), action)
        return action.status is Status.DONE or action.status.is_open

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
        unanswered = (
            f"WHERE {_UNREPORTED} AND id NOT IN (SELECT action FROM messages WHERE run = ? AND action) ORDER BY id"
        )
        for action in (await self._gate.log.select(unanswered, asking.run, asking.run))[-1:]:
            await self._answer(asking.run, left.pop(0).id, told(action), action)
        for call in left:
            await self._answer(asking.run, call.id, "Not attempted: the run was interrupted first.")

    async def report_outcomes(self) -> None:
        """Tell the model how the actions that it waited for have ended."""
        ended = await self._gate.log.select(f"WHERE {_UNREPORTED} AND NOT {IS_OPEN} ORDER BY id", self._run.id)
        for action in ended:
            call = f"{action.tool} {excerpt(as_text(action.arguments), 400)}"
            # One that was edited or asked again was not refused, and the model must not be told that it was.
            outcome = (
                f"was replaced by action {action.replaced_by}."
                if action.replaced_by
                else f"is {action.status}.\n{told(action)}"
            )
            note = Message(Role.NOTE, f"Action {action.id} ({call}) {outcome}")
            async with self._db.transaction():
                await self._transcript.append(self._run.conversation, self._run.id, note, action=action.id)
                await self._absorb(self._run.id, action)

    async def _answer(self, run: int | None, call: str, text: str, action: Action | None = None) -> None:
        message = Message(Role.TOOL, text, answers=call, failed=not action or action.status is Status.FAILED)
        async with self._db.transaction():
            await self._transcript.append(self._run.conversation, run, message, action=action.id if action else None)
            if action and not action.status.is_open:
                await self._absorb(run, action)

    async def _absorb(self, run: int | None, action: Action) -> None:
        """The mark is stored with the text that it is for: neither can be there without the other."""
        await self._conversations.mark(self._run.conversation, [action.source])
        await self._conversations.add_links(self._run.conversation, map(same_page, action.links))
        same = "SELECT ? UNION SELECT id FROM actions WHERE replaced_by = ?"
        await self._db.write(
            f"UPDATE run_actions SET reported = 1 WHERE run = ? AND action IN ({same})", run, action.id, action.id
        )
