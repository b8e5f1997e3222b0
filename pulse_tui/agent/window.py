"""The part of a conversation that is sent to the model. What it leaves out stays stored and searchable."""

from __future__ import annotations

from dataclasses import replace

from pulse_tui.actions.records import ActionLog
from pulse_tui.actions.results import READ_RESULT, handle_of
from pulse_tui.actions.services import Services
from pulse_tui.agent.checklist import latest_checklist
from pulse_tui.agent.fitting import cut_to, fair_share, size_of
from pulse_tui.agent.forcing import Forcing
from pulse_tui.agent.offering import Offering
from pulse_tui.agent.prompt import PromptBuilder
from pulse_tui.agent.summarising import Summariser, sources_read, without_a_model
from pulse_tui.conversations.pictures import messages_with_pictures
from pulse_tui.conversations.records import Conversations
from pulse_tui.conversations.transcript import Entry, PartKind, Transcript
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import PulseError
from pulse_tui.core.events import EventKind
from pulse_tui.core.messages import Message, Role
from pulse_tui.core.text import estimate_tokens
from pulse_tui.llm.failures import ContextFull, Declined, Rejected
from pulse_tui.llm.request import OnText, Reply, Request
from pulse_tui.memory.facts import LONGEST
from pulse_tui.memory.summaries import COMPACTED

SMALL_RESULT = 600
SHRINK_AT = 1500
"""Tokens of old results that are worth a break in the provider's cache."""
LONGEST_CONVERSATION = 100_000
"""Tokens. A larger window is not filled, since every step would pay for all of it."""
RESULTS_IF_WINDOW_UNKNOWN = 24_000
"""Tokens of results that one request may hold."""
SOURCES_SHARE = 0.1
"""Of the window, for the addresses of what has been summarised."""
BYTES_PER_TOKEN = 4
FILL = 0.7
"""The share of a model's window that a prompt may take. The rest is for the reply, and for a count that is low."""
SURELY_FITS = 1500
"""Tokens of conversation that are not taken for the cause of an unexplained refusal."""
ATTACHMENT_TURNS = 3


def _size(entries: list[Entry]) -> int:
    return sum(estimate_tokens(f"{entry.message.sent}{entry.calls}") for entry in entries)


def _attached(entries: list[Entry]) -> str:
    return ", ".join(part.ref for entry in entries for part in entry.context if part.kind == PartKind.FILE and part.ref)


def _results(entries: list[Entry]) -> list[str]:
    return [entry.text for entry in entries if entry.action]


def _with_results_cut(entries: list[Entry], room: int) -> list[Entry]:
    """The results share `room` bytes. Each that is cut says how to read it whole."""
    share = fair_share(_results(entries), room)
    return [
        replace(entry, text=cut_to(entry.text, share, f"[the rest: {handle_of(entry.action)}]"))
        if entry.action
        else entry
        for entry in entries
    ]


def _unless_declined(entry: Entry) -> Entry:
    if not entry.declined:
        return entry
    context = tuple(part for part in entry.context if part.kind not in (PartKind.FILE, PartKind.PICTURE))
    return replace(entry, text="(Left out, because the provider declined to answer it.)", context=context)


class Window:
    def __init__(self, services: Services, caller: Caller) -> None:
        assert caller.conversation is not None
        self._services = services
        self._db = services.db
        self._caller = caller
        self._id = caller.conversation
        self._settings = services.config().memory
        self._summaries = services.memory.summaries
        self._room_for_results: int | None = None
        """In bytes, once they have turned out not to fit."""

    async def ask(self, forcing: Forcing, on_draft: OnText) -> Reply:
        if self._settings.shrink_results:
            await self._shrink()
        await self._make_room()
        models = self._services.models
        while True:
            request = replace(await self.so_far(), max_tokens=self._services.config().limits.reply_tokens)
            request = forcing.applied(request, is_local=models.is_local("chat"))
            try:
                return await models.ask("chat", request, self._caller, on_draft)
            except Declined as error:
                await self._leave_out_this_turn()
                error.hint = "That message will not be sent again, so you can go on. If it recurs, start a new chat."
                raise
            except (ContextFull, Rejected) as error:
                if isinstance(error, Rejected) and not await self._is_too_long(request):
                    raise
                if not await self._make_smaller():
                    if attached := _attached(await self._being_answered()):
                        error.hint = f"Attach a part of {attached}, or choose a model with a larger window."
                    raise

    async def so_far(self) -> Request:
        """What the next request will start with."""
        prompt = await PromptBuilder(self._services).prompt(self._id)
        return Request(prompt.system, await self._messages(), prompt.tools)

    async def _make_room(self) -> None:
        """Summarise when the conversation has outgrown its room. If it still does not fit, cut the results."""
        window = await self._services.models.window("chat")
        entries = await self._entries()
        most = self._most_tokens(window)
        # The next few questions are likely to be about what was just attached.
        recent = [entry for entry in entries if entry.role is Role.USER][-ATTACHMENT_TURNS:]
        attachments = sum(
            estimate_tokens(part.text) for entry in recent for part in entry.context if part.kind == PartKind.FILE
        )
        is_full = _size(entries) - attachments > most
        if window:
            request = await self.so_far()
            is_full |= request.estimated_tokens() > window * FILL
            most = min(most, int(window * FILL) - replace(request, messages=[]).estimated_tokens())
        if not is_full:
            return
        if most > 0:
            await self._compact(most // 3, must=False)
        results = await self._bytes_of_results()
        if window:
            excess = ((await self.so_far()).estimated_tokens() - int(window * FILL)) * BYTES_PER_TOKEN
        else:
            excess = results - max(most, RESULTS_IF_WINDOW_UNKNOWN) * BYTES_PER_TOKEN
        if excess > 0:
            await self._cut_results(results - excess)

    def _most_tokens(self, window: int | None) -> int:
        """`compact_at` holds if the person has set it, or if the model's window is not known."""
        if window and "compact_at" not in self._settings.model_fields_set:
            return LONGEST_CONVERSATION
        return self._settings.compact_at

    async def _make_smaller(self) -> bool:
        """After a refusal. False if nothing is left to take out."""
        if await self._compact(_size(await self._entries()) // 3, must=True):
            return True
        return await self._cut_results(await self._bytes_of_results() // 2)

    async def _cut_results(self, room: int) -> bool:
        """For this request only: the summariser gets them uncut. False if they are as short as they can be."""
        before = await self._bytes_of_results()
        self._room_for_results = room
        if await self._bytes_of_results() >= before:
            return False
        await self._db.update("conversations", self._id, rewritten=(await self._entries())[-1].position)
        await Offering(self._services, self._id).add([READ_RESULT])
        return True

    async def _bytes_of_results(self) -> int:
        return sum(map(size_of, _results(await self._in_sight())))

    async def _in_sight(self) -> list[Entry]:
        entries = await self._entries()
        return entries if self._room_for_results is None else _with_results_cut(entries, self._room_for_results)

    async def _is_too_long(self, refused: Request) -> bool:
        """For a refusal in unknown words: whether the same request is taken once the conversation is left out."""
        if _size(await self._entries()) < SURELY_FITS:
            return False
        short = replace(
            refused, messages=[Message(Role.USER, "Answer with the word OK.")], force_tool=False, schema=None
        )
        models = self._services.models
        try:
            await models.ask("chat", short, self._caller, model=models.names("chat")[0])
        except PulseError:
            return False
        return True

    async def _leave_out_this_turn(self) -> None:
        entries = await self._entries()
        async with self._db.transaction():
            await Transcript(self._db).decline(self._caller.run or 0)
            await self._db.update("conversations", self._id, rewritten=entries[-1].position)

    async def _entries(self) -> list[Entry]:
        (marks,) = await self._db.all("SELECT summarised, shrunk, rewritten FROM conversations WHERE id = ?", self._id)
        entries = await Transcript(self._db).in_order(self._id, marks["summarised"])
        shrinkable = await self._shrinkable(entries)
        for at, entry in enumerate(entries):
            position = entry.position or 0
            if entry.id in shrinkable and position <= marks["shrunk"]:
                entry = replace(entry, text=f"{entry.text[:200]}… [the rest: {handle_of(entry.action or 0)}]")
            if entry.native and not entry.native.outlasts_edits and position <= marks["rewritten"]:
                entry = replace(entry, native=None)
            entries[at] = _unless_declined(entry)
        return entries

    async def _being_answered(self) -> list[Entry]:
        """The message that started this run, if there is a run."""
        started = await Transcript(self._db).of_run(self._caller.run or 0)
        return [_unless_declined(entry) for entry in started[:1]]

    async def _messages(self) -> list[Message]:
        """The message that is being answered is always among them, whole and with its attachments."""
        entries = await self._in_sight()
        in_sight = {entry.id for entry in entries}
        summarised = [entry for entry in await self._being_answered() if entry.id not in in_sight]
        messages = await messages_with_pictures(self._db, [*summarised, *entries])
        earlier = await self._in_place_of_the_earlier()
        return [Message(Role.NOTE, earlier), *messages] if earlier else messages

    async def _in_place_of_the_earlier(self) -> str:
        """It changes only with the next summary, so a provider's cache holds."""
        if not (summary := await self._summaries.of(self._id, COMPACTED)):
            return ""
        position = await Conversations(self._db).summarised(self._id)
        window = await self._services.models.window("chat") or RESULTS_IF_WINDOW_UNKNOWN
        room = int(min(window, LONGEST_CONVERSATION) * SOURCES_SHARE) * BYTES_PER_TOKEN
        lines = [
            "Earlier messages were summarised; memory_search finds them whole.",
            summary.text,
            await sources_read(ActionLog(self._db), self._id, position, room),
        ]
        checklist = await latest_checklist(self._db, self._id, position)
        if checklist and checklist.next_step:
            lines += ["Your checklist then:", *checklist.lines]
        return "\n".join(filter(None, lines))

    async def _shrinkable(self, entries: list[Entry]) -> set[int]:
        """A skill's instructions are needed for as long as the conversation lasts."""
        skills = {call.id for entry in entries for call in entry.calls if call.name == "load_skill"}
        return {
            entry.id
            for entry in entries
            if entry.action and len(entry.text) > SMALL_RESULT and entry.answers not in skills
        }

    async def _shrink(self) -> None:
        """The results of the last exchange stay whole, since the next question is often about them."""
        entries = await self._entries()
        starts = [at for at, entry in enumerate(entries) if entry.role is Role.USER]
        if len(starts) > 2 and starts[-1] == len(entries) - 1:
            old = entries[: starts[-2]]
            shrinkable = await self._shrinkable(old)
            if _size([entry for entry in old if entry.id in shrinkable]) > SHRINK_AT:
                await self._db.update(
                    "conversations", self._id, shrunk=old[-1].position, rewritten=entries[-1].position
                )
                await Offering(self._services, self._id).add([READ_RESULT])

    async def _compact(self, keep: int, *, must: bool) -> bool:
        """Summarise all but the last `keep` tokens. If that fails, it waits for the next turn, unless it `must`."""
        entries = await self._entries()
        # A call keeps its answers.
        cuts = [at for at, entry in enumerate(entries) if at and entry.role is not Role.TOOL]
        fitting = [at for at in cuts if _size(entries[at:]) <= keep] or cuts[-1:]
        if not fitting:
            return False
        old = entries[: next((at for at in fitting if entries[at].role is Role.USER), fitting[0])]
        if {entry.id for entry in old} <= {entry.id for entry in await self._being_answered()}:
            return False  # it would be sent whole in any case
        earlier = await self._summaries.of(self._id, COMPACTED)
        if not (text := await self._summarised(old, earlier.text if earlier else "", must)):
            return False
        tail = await self._work_in_hand(old)
        async with self._db.transaction():
            await self._summaries.replace(self._id, COMPACTED, f"{text[: LONGEST - len(tail) - 1]}\n{tail}")
            await self._db.update(
                "conversations", self._id, summarised=old[-1].position, rewritten=entries[-1].position
            )
            await self._db.emit(
                EventKind.MESSAGE_COMPACTED, conversation=self._id, run=self._caller.run, messages=len(old)
            )
        if _results(old):
            await Offering(self._services, self._id).add([READ_RESULT])
        return True

    async def _work_in_hand(self, old: list[Entry]) -> str:
        """The working notes, and the attachments that go out of sight."""
        lines = [f"Your note: {note.text}" for note in await self._summaries.notes(self._id)]
        if attached := _attached(old):
            lines.insert(0, f"Attached earlier: {attached}. If you need one and cannot see it, ask for it again.")
        return "\n".join(lines)[: LONGEST // 2]

    async def _summarised(self, old: list[Entry], earlier: str, must: bool) -> str:
        request = "".join(entry.text for entry in await self._being_answered())
        try:
            return await Summariser(self._services, self._caller, request).summary_of(old, earlier)
        except PulseError:
            return without_a_model(old, earlier) if must else ""
