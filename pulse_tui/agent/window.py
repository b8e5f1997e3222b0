"""The part of a conversation that is sent to the model. What it leaves out stays stored and searchable."""

from __future__ import annotations

import json
from dataclasses import replace

from pydantic import BaseModel, Field

from pulse_tui.actions.results import handle_of
from pulse_tui.actions.services import Services
from pulse_tui.agent.briefing import Briefing
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import PulseError
from pulse_tui.core.messages import Message, Role
from pulse_tui.core.text import count, estimate_tokens, excerpt, one_line
from pulse_tui.llm.failures import ContextFull
from pulse_tui.llm.models import OnDraft
from pulse_tui.llm.request import Reply, Request
from pulse_tui.memory.facts import LONGEST
from pulse_tui.memory.reader import task
from pulse_tui.memory.summaries import COMPACTED
from pulse_tui.memory.transcript import Checked, Entry, Transcript

SMALL_RESULT = 600
SHRINK_AT = 1500
"""Tokens of old results that are worth a break in the provider's cache."""
MOST_SUMMARISED = 24_000
"""Characters that the summariser is given."""


class Summary(BaseModel):
    summary: str = Field(min_length=1)


def _size(entries: list[Entry]) -> int:
    return sum(estimate_tokens(f"{entry.message.sent}{entry.calls}") for entry in entries)


class Window:
    def __init__(self, services: Services, caller: Caller) -> None:
        assert caller.conversation is not None
        self._services, self._db, self._caller, self._id = services, services.db, caller, caller.conversation
        self._settings, self._summaries = services.config().memory, services.memory.summaries

    async def ask(self, must_act: bool, on_draft: OnDraft) -> Reply:
        if self._settings.shrink_results:
            await self._shrink()
        if _size(await self._entries()) > self._settings.compact_at:
            await self._compact(self._settings.compact_at // 3, must=False)
        while True:
            prompt, most = await Briefing(self._services).prompt(self._id), self._services.config().limits.reply_tokens
            request = Request(prompt.system, await self._messages(), prompt.tools, force_tool=must_act, max_tokens=most)
            try:
                return await self._services.models.ask("chat", request, self._caller, on_draft)
            except ContextFull:
                if not await self._compact(_size(await self._entries()) // 3, must=True):
                    raise

    async def _entries(self) -> list[Entry]:
        (marks,) = await self._db.all("SELECT summarised, shrunk, rewritten FROM conversations WHERE id = ?", self._id)
        entries = await Transcript(self._db).in_order(self._id, marks["summarised"])
        shrinkable = await self._shrinkable(entries)
        for at, entry in enumerate(entries):
            if entry.id in shrinkable and (entry.position or 0) <= marks["shrunk"]:
                entry = replace(entry, text=f"{entry.text[:200]}… [the rest: {handle_of(entry.action or 0)}]")
            entries[at] = replace(entry, native=None) if (entry.position or 0) <= marks["rewritten"] else entry
        return entries

    async def _messages(self) -> list[Message]:
        messages = [entry.message for entry in await self._entries()]
        summary = await self._summaries.of(self._id, COMPACTED)
        text = summary and f"Earlier messages were summarised; memory_search finds them whole.\n{summary.text}"
        return [Message(Role.NOTE, text), *messages] if text else messages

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

    async def _compact(self, keep: int, *, must: bool) -> bool:
        """Summarise all but the last `keep` tokens. If that fails, it waits for the next turn, unless it `must`."""
        entries = await self._entries()
        # A call keeps its answers.
        cuts = [at for at, entry in enumerate(entries) if at and entry.role is not Role.TOOL]
        fitting = [at for at in cuts if _size(entries[at:]) <= keep] or cuts[-1:]
        if not fitting:
            return False
        old = entries[: next((at for at in fitting if entries[at].role is Role.USER), fitting[0])]
        earlier = await self._summaries.of(self._id, COMPACTED)
        if not (text := await self._summarised(old, earlier.text if earlier else "", must)):
            return False
        tail = await self._work_in_hand(old)
        async with self._db.transaction():
            await self._summaries.replace(self._id, COMPACTED, f"{text[: LONGEST - len(tail) - 1]}\n{tail}")
            await self._db.update(
                "conversations", self._id, summarised=old[-1].position, rewritten=entries[-1].position
            )
            await self._db.emit("message.compacted", conversation=self._id, run=self._caller.run, messages=len(old))
        return True

    async def _work_in_hand(self, old: list[Entry]) -> str:
        """The request being answered, if it is among these, and the working notes."""
        asked = [entry for entry in old if entry.run == self._caller.run and entry.role is not Role.ASSISTANT]
        lines = [f"You are working on: {one_line(asked[0].text, 400)}"] if asked else []
        lines += [f"Your note: {note.text}" for note in await self._summaries.notes(self._id)]
        return "\n".join(lines)[: LONGEST // 2]

    async def _summarised(self, old: list[Entry], earlier: str, must: bool) -> str:
        said = [entry for entry in old if entry.text and entry.checked is not Checked.WITHDRAWN]
        share = max(200, MOST_SUMMARISED // max(1, len(said)))
        messages = [
            f"{entry.role}: {excerpt(entry.text, min(share, 500) if entry.role is Role.TOOL else share)}"
            for entry in said
        ]
        case = json.dumps({"earlier_summary": earlier, "messages": messages}, ensure_ascii=False)
        try:
            return (
                await self._services.memory.reader.extract("cheap", Summary, task("summary"), case, self._caller)
            ).summary
        except PulseError:
            typed = "\n".join(f"- {one_line(entry.text, 120)}" for entry in said if entry.role is Role.USER)
            gap = f"{count(len(old), 'message')} could not be summarised. The person had said:"
            return f"{earlier[:600]}\n{gap}\n{typed[-1000:]}" if must else ""
