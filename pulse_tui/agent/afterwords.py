"""What Pulse adds to a reply in its own words, where the model may have left it out or got it wrong."""

from __future__ import annotations

from collections.abc import Sequence

from pulse_tui.actions.records import Action, Status
from pulse_tui.actions.services import Services
from pulse_tui.agent import corrections
from pulse_tui.agent.prompt import SEARCH_ADVICE
from pulse_tui.agent.runs import Run
from pulse_tui.conversations.transcript import Checked, Entry, PartKind, Transcript
from pulse_tui.core.effects import Effect
from pulse_tui.core.messages import Role


class Afterwords:
    """Each is empty when there is nothing to add."""

    def __init__(self, services: Services, run: Run, entries: Sequence[Entry], made: Sequence[Action]) -> None:
        self._services = services
        self._run = run
        self._entries = entries
        self._made = made
        self._phrases = corrections.phrases_for(entries[0].text)
        self._is_local = services.models.is_local("chat")
        self._is_for_a_person = run.origin.patrol is None

    def what_waits(self, *, is_vouched_for: bool) -> str:
        """Unless the model has said so. It may have stopped at the call, or told a small judge that it is under way."""
        last = self._entries[-1]
        has_said_so = last.role is Role.ASSISTANT and (is_vouched_for or last.checked is Checked.CORRECTED)
        if has_said_so or not self._is_for_a_person:
            return ""
        return "\n\n".join(corrections.waiting(self._made, self._phrases))

    def open_question(self, said: str) -> str:
        """A tool asks which of two Pauls is meant. A small model apologises, and names neither."""
        if not (self._made and self._is_local and self._is_for_a_person):
            return ""
        last = self._made[-1]
        is_question = last.status is Status.FAILED and last.receipt.endswith("?")
        return last.receipt if is_question and not said.rstrip().endswith(("?", "？")) else ""

    def search_is_off(self, said: str) -> str:
        """A small model searches the person's own things instead, and says that there is no news."""
        has_only_read = all(action.effect is Effect.READ for action in self._made)
        if not (self._is_local and self._is_for_a_person and has_only_read) or "search.provider" in said:
            return ""
        given = [part.text for part in self._entries[0].context if part.kind is PartKind.SKILL]
        return next((text.removeprefix(SEARCH_ADVICE) for text in given if text.startswith(SEARCH_ADVICE)), "")

    async def made_up_links(self, said: str) -> str:
        """A small model swaps the link that a tool gave for a likely one, which may be a swindler's."""
        if "://" not in said or not self._is_local:
            return ""
        history = await Transcript(self._services.db).tail(self._run.conversation, 200)
        told = "\n".join(entry.message.sent for entry in history if entry.role is not Role.ASSISTANT)
        return " ".join(corrections.made_up_links(said, told, self._made, self._phrases))

    def wrapped_up(self, near_limit: str) -> str:
        return self._phrases["limit"].format(near_limit) if self._is_for_a_person else ""
