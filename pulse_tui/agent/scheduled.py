"""Runs that nobody is watching: scheduled prompts, and runs that go on after an approval."""

from __future__ import annotations

from pulse_tui.actions.records import Status
from pulse_tui.agent.agent import Agent, Answer
from pulse_tui.agent.runs import RunStatus
from pulse_tui.conversations.records import Conversations
from pulse_tui.conversations.transcript import Checked
from pulse_tui.core.messages import Message, Role
from pulse_tui.core.text import excerpt
from pulse_tui.safety.addresses import links_in, same_page
from pulse_tui.store.database import Database
from pulse_tui.store.notifications import Outbox
from pulse_tui.timing.scheduled_work import Outcome, Report, Tick

SILENCE = "NOTHING_TO_SAY"
LONGEST_NOTE = 600
_TASK = """This is a scheduled task, already due: do it now, and do not schedule it again. Your reply reaches the \
person as a notification. If there is nothing worth telling them, reply with exactly {silence}.

Task: {text}"""


def worth_saying(answer: Answer) -> str:
    """The reply as a notification; empty if the model chose silence."""
    if answer.reply.rstrip("*`. \n").endswith(SILENCE):
        return ""
    return f"{answer.reply} (unchecked)" if answer.reply and answer.check is Checked.UNCHECKED else answer.reply


def _lost_changes(answer: Answer) -> list[str]:
    """A line for each change that it tried, unless the same tool then worked. The model may keep silent about them."""
    changes = [action for action in answer.receipts if not (action.only_reads or action.replaced_by)]
    working = {action.tool for action in changes if action.status is Status.DONE or action.status.is_open}
    return [f"{action.title}: {action.status}" for action in changes if action.tool not in working]


class Unattended:
    def __init__(self, db: Database, agent: Agent) -> None:
        self._db = db
        self._agent = agent
        self._conversations = Conversations(db)

    async def prompt(self, tick: Tick) -> Report:
        """Each tick gets a fresh conversation, so its cost does not grow with its age."""
        note = f"\n\nWhat you last told them: {tick.memo['note']}" if tick.memo.get("note") else ""
        async with self._db.transaction():
            conversation = await self._conversations.create(tick.caller.origin, tick.name)
            await self._conversations.mark(conversation, [*tick.caller.outside, *tick.memo.get("outside", ())])
            await self._conversations.allow_folders(conversation, tick.payload.get("folders", ()))
            await self._conversations.add_links(conversation, map(same_page, links_in(tick.text, bare=True)))
            task = Message(Role.NOTE, _TASK.format(silence=SILENCE, text=tick.text) + note)
            run = await self._agent.start(conversation, task)
        answer = await self._agent.finish(run.id)
        if answer.error and all(action.only_reads for action in answer.receipts):
            raise answer.error  # nothing was changed, so the scheduler may try again
        if answer.error:
            return Report(Outcome.FAILED, answer.run.error, run=run.id)
        said = worth_saying(answer)
        outside = (await self._conversations.get(conversation)).outside
        memo = {"note": excerpt(said, LONGEST_NOTE), "outside": outside[-3:]} if said else None
        awaits = tuple(action.id for action in answer.receipts if action.status.is_open)
        lost = _lost_changes(answer)
        outcome = Outcome.DONE if said else Outcome.QUIET
        if lost or answer.check is Checked.CORRECTED:
            outcome = Outcome.DEGRADED
        output = "\n".join(filter(None, [said, *lost]))
        return Report(
            outcome, output, memo, run.id, awaits, notice=said, notice_outside=bool(outside), notice_markdown=True
        )

    async def finish(self, run: int) -> None:
        await self.pass_on(await self._agent.finish(run))

    async def pass_on(self, answer: Answer) -> None:
        """Leave a continued run's reply, or its failure, where the person will find it."""
        if answer.run.background:  # its end has been announced
            return
        failure = f"{answer.run.title} failed: {answer.run.error}" if answer.run.status is RunStatus.FAILED else ""
        if text := failure or worth_saying(answer):
            outside = bool(failure or (await self._conversations.get(answer.run.conversation)).outside)
            await Outbox(self._db).add(text, answer.run.origin, outside=outside, markdown=not failure)
