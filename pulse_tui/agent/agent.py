"""Starting, continuing and stopping runs. Chat, approvals and crash recovery all end in `finish`."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pulse_tui.actions.approvals import Approvals
from pulse_tui.actions.gate import Gate
from pulse_tui.actions.records import Action, CalledOff, Status
from pulse_tui.actions.services import Services
from pulse_tui.agent.attachments import attached_document, fitted, mentioned_files, tools_for
from pulse_tui.agent.calls import Calls
from pulse_tui.agent.checklist import Checklist
from pulse_tui.agent.limits import RunLimits
from pulse_tui.agent.listening import VoiceNote, attached_recording, voice_note
from pulse_tui.agent.loop import Loop
from pulse_tui.agent.offering import Offering
from pulse_tui.agent.progress import Progresses
from pulse_tui.agent.prompt import PromptBuilder
from pulse_tui.agent.reading_ahead import ReadingAhead
from pulse_tui.agent.replies import SHOWN, unjudged
from pulse_tui.agent.runs import Run, Runs, RunStatus
from pulse_tui.agent.sub_runs import SubRuns
from pulse_tui.config.home import require_person, started_by_pulse
from pulse_tui.conversations.picture_files import is_picture
from pulse_tui.conversations.pictures import attached_picture, with_pictures_kept
from pulse_tui.conversations.records import Conversations
from pulse_tui.conversations.transcript import Checked, Entry, Part, PartKind, Transcript
from pulse_tui.core.errors import BadInput, describe
from pulse_tui.core.messages import Message, Role
from pulse_tui.core.text import one_line, well_formed
from pulse_tui.llm.budget import Budget
from pulse_tui.llm.ledger import Ledger
from pulse_tui.safety.addresses import links_in, same_page
from pulse_tui.safety.paths import PathGuard
from pulse_tui.speech.recordings import is_recording
from pulse_tui.speech.transcriber import Report, unreported

GO_ON = "Go on with the unfinished request ({request}). Do not repeat what is done or unknown."
STOP_SECONDS = 0.5
"""How often a run looks whether another process has asked it to stop."""
_OPEN = (RunStatus.QUEUED, RunStatus.RUNNING, RunStatus.WAITING)
_SEE_THE_RUNS = "See how the runs stand with: pulse runs list"


@dataclass(frozen=True)
class Answer:
    run: Run
    reply: str
    check: Checked
    remark: str
    """Why it was corrected, or is unchecked."""
    receipts: Sequence[Action]
    error: Exception | None
    compacted: bool
    """The older part of the conversation was summarised during this run."""
    notes: Sequence[str] = ()
    """How the message reached the model: a recording's transcript, or what stood in for a picture."""
    checklist: Checklist | None = None


class Agent:
    def __init__(self, services: Services, gate: Gate, approvals: Approvals, budget: Budget) -> None:
        self._services = services
        self._db = services.db
        self._gate = gate
        self._approvals = approvals
        self._budget = budget
        self._conversations = Conversations(self._db)
        self._transcript = Transcript(self._db)
        self._working: dict[int, asyncio.Task[None]] = {}
        self._reading_ahead = ReadingAhead(services)
        self.runs = Runs(self._db, services.presence)
        self.progress = Progresses(self._db, self.runs)
        self.watchers: set[Callable[[int, str | None], None]] = set()
        """Each is given a conversation's id with each piece of its reply, and None when what came so far is void."""
        self.report: Report = unreported
        """A front end sets it, to tell the person why their message is not stored yet."""
        self._held: dict[str, Part] = {}

    async def say(
        self,
        text: str,
        conversation: int | None,
        attached: Sequence[Part] = (),
        folders: Sequence[Path] = (),
        *,
        background: bool = False,
        mentioned: Sequence[Part] | None = None,
    ) -> Run:
        """Store what the person typed, before anything can fail for want of a model. `finish` answers it.

        In the `background`, the resident does. A caller that holds a transaction gives `mentioned`, from
        `files_named_in`, since reading a file takes time.
        """
        if not text.strip():
            raise BadInput("The message is empty.", "Write what you want done.")
        allowed = [allowed_folder(folder) for folder in folders]
        is_typed = all(part.kind is not PartKind.SPOKEN for part in attached)  # a misheard name must open nothing
        if mentioned is None:
            mentioned = await self.files_named_in(text, conversation, allowed) if is_typed else []
        held = sorted((mention for mention in self._held if mention in text), key=text.index)
        parts = [*attached, *(self._held[mention] for mention in held), *mentioned]
        text = self._services.secrets.redact(text)
        async with self._db.transaction():
            conversation = conversation or await self._conversations.create(title=one_line(text, 60))
            await self._conversations.allow_folders(conversation, allowed)
            if started_by_pulse():  # these words may be a model's
                await self._conversations.mark(conversation, ["a command that Pulse ran"])
            elif is_typed:
                await self._conversations.add_links(conversation, map(same_page, links_in(text, bare=True)))
            run = await self.start(conversation, Message(Role.USER, text), parts)
            if background:
                await self.runs.leave_to_resident(run.id)
            run = await self.runs.get(run.id)
        for mention in held:
            self._held.pop(mention, None)
        return run

    def hold(self, attachment: Part) -> str:
        """Keep what has no file, such as a pasted picture, in memory. Returns the words that attach it to a message."""
        mention = f"[{attachment.ref}]"
        self._held[mention] = attachment
        return mention

    async def files_named_in(self, text: str, conversation: int | None, allowed: Sequence[str] = ()) -> list[Part]:
        """Those that a message attaches with @path."""
        known = (await self._conversations.get(conversation)).folders if conversation else ()
        guard = PathGuard.allowing(self._services.home, (*self._services.config().folders, *known, *allowed))
        return await mentioned_files(text, guard, self.attachment)

    async def attachment(self, name: str, data: bytes) -> Part:
        """A document, picture or recording, ready for `say`. It can take a while: never call it in a transaction.

        Raises BadInput, with the name and the cause, for one that cannot be read.
        """
        name = well_formed(name)
        if is_picture(name, data):
            return await attached_picture(name, data)
        if is_recording(name, data):
            return await attached_recording(self._services, name, data, self.report)
        return await attached_document(name, data)

    async def hear(self, name: str, data: bytes) -> VoiceNote:
        """The person's own words in a recording. Never call it in a transaction.

        Give them straight to `say`, and to nothing that looks for a command or an approval.
        """
        return await voice_note(self._services, well_formed(name), data, self.report)

    async def expect_message(self, conversation: int | None) -> None:
        """The person has begun to type."""
        if not self._working:
            await self._reading_ahead.start(conversation)

    async def start(self, conversation: int, message: Message, attached: Sequence[Part] = ()) -> Run:
        redact = self._services.secrets.redact
        parts = [replace(part, text=redact(part.text), document=redact(part.document)) for part in attached]
        async with self._db.transaction():
            run = await self.runs.create(conversation)
            await self._conversations.mark(conversation, (part.ref for part in parts if part.kind == PartKind.FILE))
            stored = await with_pictures_kept(self._db, parts)
            await self._transcript.append(conversation, run, message, context=stored, queued=True)
            return await self.runs.get(run)

    async def finish(self, run_id: int) -> Answer:
        """Work on a queued run until it is done, waits, fails or is stopped."""
        run = await self.runs.get(run_id)
        error = None
        summarised = await self._conversations.summarised(run.conversation)
        told = max(entry.id for entry in await self._transcript.of_run(run.id))
        try:
            await self.runs.take_turn(run.id)
            await self._work_until_stopped(run)
        except asyncio.CancelledError:
            quitting = (task := asyncio.current_task()) and task.cancelling()
            await self._db.insist(partial(self._leave, run) if quitting else partial(self._end, run, RunStatus.STOPPED))
            if quitting:
                raise
        except Exception as failure:
            error = failure
            await self._fail(run, failure)
        await self.runs.end_overtaken()
        return await self._answer(run, told, summarised, error)

    def interrupt(self, conversation: int, by: str = "") -> bool:
        """Stop the conversation's reply or, if none is being made, its commands and those that `by` approved."""
        if conversation in self._working:
            return self._working[conversation].cancel()
        return self._approvals.stop(by, conversation)

    async def stop(self, number: int, by: str) -> Run:
        """Stop a run, whichever process has it, and deny what it still waits for. Returns the run that was meant."""
        await self.runs.notice_crashes()
        run = await self._whole(number)
        if run.status not in (*_OPEN, RunStatus.INTERRUPTED):
            raise BadInput(f"Run {run.id} is {run.status}, so there is nothing to stop.", _SEE_THE_RUNS)
        async with self._db.transaction():
            is_idle = await self.runs.take_over_idle(run.id)
            await self.runs.ask_to_stop(run.id)
            for action in await self._gate.log.of_run(run.id):
                if action.status is Status.PENDING and not action.shared:
                    await self._approvals.deny(action.id, by, "They stopped the task.")
        if is_idle:
            for each in (run, *await self.runs.sub_runs(run.id)):
                self._approvals.stop("", each.conversation)
            await self._stop_waiting(run)
        elif run.status is RunStatus.RUNNING and (work := self._working.get(run.conversation)):
            _cancel_once(work)
        await self.runs.wait_for_end(run.id, STOP_SECONDS * 10)
        return run

    async def continue_after(self, action: Action) -> list[Answer]:
        """Go on with every run that was waiting only for this action. If the person stopped it, they stop too."""
        runs = await self.runs.claim_continuations(action.id)
        if action.called_off is not CalledOff.STOPPED:
            return [await self.finish(run) for run in runs]
        for run in runs:
            await self._stop_waiting(await self.runs.get(run))
        return []

    async def _stop_waiting(self, run: Run) -> None:
        """The outcomes go into the transcript, where the model finds them with the next message."""
        try:
            await self.runs.take_turn(run.id)
            calls = Calls(self._services, self._gate, run)
            await calls.close_unanswered()
            await calls.report_outcomes()
        finally:
            await self._db.insist(partial(self._end, run, RunStatus.STOPPED))

    async def resume(self, run: int) -> Answer:
        """Take up a run that was interrupted, stopped or failed."""
        await self.runs.notice_crashes()
        run = (await self._whole(run)).id
        if not await self.runs.queue_again(run):
            raise BadInput(
                f"Run {run} is {(await self.runs.get(run)).status}, so there is nothing to continue.", _SEE_THE_RUNS
            )
        return await self.finish(run)

    async def dismiss(self, run: int) -> None:
        await self.runs.notice_crashes()
        async with self._db.transaction():
            if (found := await self.runs.get(run)).status is not RunStatus.INTERRUPTED:
                raise BadInput(f"Run {run} is {found.status}, so there is nothing to dismiss.", _SEE_THE_RUNS)
            await self._end(found, RunStatus.DISMISSED)

    async def _whole(self, number: int) -> Run:
        """A sub-run is stopped and continued with the run that handed it over."""
        run = await self.runs.get(number)
        return await self.runs.get(run.parent) if run.parent else run

    async def _work_until_stopped(self, run: Run) -> None:
        self._reading_ahead.stop()
        spent = RunLimits(self._services.config(), self._budget, Ledger(self._db))
        work = asyncio.create_task(self._work(run, spent))
        self._working[run.conversation] = work
        watching = asyncio.create_task(self._cancel_when_asked(run, work))
        try:
            await work
        finally:
            watching.cancel()
            if self._working.get(run.conversation) is work:
                del self._working[run.conversation]

    async def _cancel_when_asked(self, run: Run, work: asyncio.Task[None]) -> None:
        while not await self.runs.is_asked_to_stop(run.id):
            await asyncio.sleep(STOP_SECONDS)
        _cancel_once(work)

    async def _work(self, run: Run, spent: RunLimits) -> None:
        await self._approvals.sweep()
        calls = Calls(self._services, self._gate, run)
        await calls.close_unanswered()
        for earlier in await self.runs.interrupted():
            if earlier.conversation == run.conversation and earlier.id < run.id:  # the person has moved on
                await self.dismiss(earlier.id)
        first = (await self._transcript.of_run(run.id))[0]
        if first.position is None:
            await self._admit(first)
        sub_runs = SubRuns(self._services, self.runs, run, partial(self._work_on_part, spent=spent))
        await calls.resume_tools()
        await calls.report_outcomes()
        await sub_runs.catch_up()
        last = (await self._transcript.in_order(run.conversation))[-1]
        if last.role is Role.ASSISTANT or last.run != run.id:
            note = Message(Role.NOTE, GO_ON.format(request=one_line(first.text)))
            await self._transcript.append(run.conversation, run.id, note)
        await Loop(self._services, self._gate, run, spent, sub_runs, partial(self._draft, run.conversation)).work()

    async def _work_on_part(self, run: Run, spent: RunLimits) -> None:
        """Its failure is news for the run that handed it over, which goes on."""
        try:
            await self._work(run, spent)
        except Exception as failure:
            await self._fail(run, failure)

    def _draft(self, conversation: int, piece: str | None) -> None:
        for watcher in self.watchers:
            watcher(conversation, piece)

    async def _fail(self, run: Run, failure: Exception) -> None:
        cause = self._services.secrets.redact(describe(failure))
        await self._db.insist(partial(self._end, run, RunStatus.FAILED, cause))

    async def _leave(self, run: Run) -> None:
        """Pulse is quitting or pausing. Work in the background goes on with the next resident."""
        async with self._db.transaction():
            run = await self.runs.get(run.id)
            if run.status not in (RunStatus.QUEUED, RunStatus.RUNNING):  # it ended just before
                return
            if run.background:
                await self._end(run, RunStatus.QUEUED)
                await self.runs.leave_to_resident(run.id)
            else:
                await self._end(run, RunStatus.INTERRUPTED)

    async def _end(self, run: Run, status: RunStatus, error: str = "") -> None:
        async with self._db.transaction():
            for part in await self.runs.sub_runs(run.id):
                if part.status in _OPEN:
                    await self._end(part, RunStatus.STOPPED)
            said = unjudged(await self._transcript.of_run(run.id))
            await self._transcript.set_checked(said, Checked.UNCHECKED, "The run ended before the check.")
            await self.runs.move(run.id, status, error=error)

    async def _admit(self, entry: Entry) -> None:
        """A queued message takes its place, with as much of each attachment as the model can hold."""
        if any(part.document for part in entry.context):
            window = await self._services.models.window("chat")
            entry = replace(entry, context=await asyncio.to_thread(fitted, entry.context, window))
        context = await PromptBuilder(self._services).context(entry, self._gate)
        await Offering(self._services, entry.conversation).add(tools_for(context))
        await self._transcript.admit(entry, context)

    async def _answer(self, run: Run, after: int, summarised: int, error: Exception | None) -> Answer:
        run = await self.runs.get(run.id)
        entries = await self._transcript.of_run(run.id)
        said = [each for each in entries if each.id > after and each.checked in SHOWN]
        doubtful = next((entry for entry in reversed(said) if entry.checked is not Checked.OK), None)
        return Answer(
            run,
            "" if error else "\n\n".join(entry.text for entry in said),
            doubtful.checked if doubtful else Checked.UNCHECKED if error else Checked.OK,
            doubtful.remark if doubtful else "",
            await self._gate.log.of_run(run.id),
            error,
            await self._conversations.summarised(run.conversation) != summarised,
            entries[0].notes if entries else (),
            (await self.progress.of(run)).checklist,
        )


def _cancel_once(work: asyncio.Task[None]) -> None:
    """A second cancellation would cut short the storing of what the first one stopped."""
    if not work.cancelling():
        work.cancel()


def allowed_folder(folder: Path) -> str:
    require_person("allow a folder")
    if not folder.expanduser().is_dir():
        raise BadInput(f"{folder} is not a folder.", "Name one that exists.")
    return str(folder.expanduser().resolve())
