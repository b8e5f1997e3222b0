"""What the model is told besides the conversation: a prompt that never changes, and what rides with a message."""

from __future__ import annotations

from itertools import accumulate, takewhile
from pathlib import Path

from pulse_tui.actions.services import Services
from pulse_tui.core.messages import ToolSpec
from pulse_tui.core.text import estimate_tokens, one_line
from pulse_tui.memory.conversations import Conversations, Prompt
from pulse_tui.memory.transcript import Entry, Part, Transcript

_SYSTEM = Path(__file__).with_name("system.txt").read_text("utf-8")
TERSE = "Be terse: give only the answer, with no preamble, recap or offer."
SKILLS_BUDGET = 1500
"""Bytes for the list of skills, however many there are."""


class Briefing:
    def __init__(self, services: Services) -> None:
        self._services, self._conversations = services, Conversations(services.db)

    async def prompt(self, conversation: int) -> Prompt:
        if pinned := await self._conversations.prompt(conversation):
            return pinned
        standing = await self._standing()
        prompt = Prompt("\n\n".join(filter(None, [_SYSTEM.strip(), *standing.values()])), self._tools())
        await self._conversations.pin_prompt(conversation, prompt)
        await self._conversations.set_standing(conversation, standing)
        return prompt

    async def context(self, entry: Entry) -> list[Part]:
        """Worked out once, when the message's turn comes, and sent unchanged from then on."""
        await self.prompt(entry.conversation)
        zone = self._services.config().zone
        now = self._services.db.clock.now().astimezone(zone)
        parts = [Part("time", f"[Pulse] It is {now:%A %Y-%m-%d %H:%M} ({zone}).")]
        told, standing = (await self._conversations.get(entry.conversation)).standing, await self._standing()
        if changed := [name for name, text in standing.items() if text != told.get(name, "")]:
            parts += [Part("change", f"[Pulse] Your {name} now:\n{standing[name] or 'none'}", name) for name in changed]
            await self._conversations.set_standing(entry.conversation, standing)
        return [*parts, *await self._memories(entry), *entry.context]

    async def _memories(self, entry: Entry) -> list[Part]:
        """What is relevant and not yet in sight, within the budget, and what was told but no longer holds."""
        memory, db = self._services.memory, self._services.db
        start = await self._conversations.summarised(entry.conversation)
        earlier = await Transcript(db).in_order(entry.conversation, start)
        given = [part for each in earlier for part in each.context]
        told = {part.ref for part in given if part.kind == "memory"}
        withdrawn = {part.ref for part in given if part.kind == "change"}
        ended = "WHERE CAST(id AS TEXT) IN (SELECT value FROM json_each(?)) AND status != 'active'"
        stale = await memory.facts.select(ended, sorted(told - withdrawn)) if told else []
        parts = [Part("change", f"[Pulse] Memory {fact.id} no longer holds.", str(fact.id)) for fact in stale]
        summary = None if earlier or start else await memory.summaries.recent()
        room = self._services.config().memory.recall_tokens
        for fact in (*await memory.search.recall(entry.text), *([summary] if summary else [])):
            name = "Their last conversation" if fact is summary else f"Memory {fact.id}"
            line = f"[Pulse] {name} ({fact.confirmed_at.astimezone(self._services.config().zone):%F}): {fact.text}"
            if str(fact.id) not in told and estimate_tokens(line) <= room:
                parts.append(Part("memory", line, str(fact.id)))
                room -= estimate_tokens(line)
        return parts

    def _tools(self) -> list[ToolSpec]:
        config = self._services.config()
        return [
            tool.spec
            for name, tool in self._services.registry.core.items()
            if name != "web_search" or config.can_search
        ]

    async def _standing(self) -> dict[str, str]:
        await self._services.refresh_skills()
        return {
            "skills": _skill_list(self._services.registry.descriptions()),
            "core memory": await self._services.memory.soul.text(),
            "style": TERSE if self._services.config().style == "terse" else "",
        }


def _skill_list(descriptions: dict[str, str]) -> str:
    """Descriptions get shorter as skills get more; past that, the rest are only counted, and found by searching."""
    for width in (200, 120, 70):
        lines = [f"- {name}: {one_line(text, width)}" for name, text in descriptions.items()]
        if len("\n".join(lines).encode()) <= SKILLS_BUDGET:
            return "\n".join(["Skills:", *lines])
    kept = list(takewhile(lambda size: size <= SKILLS_BUDGET, accumulate(len(line.encode()) + 1 for line in lines)))
    rest = f"… and {len(lines) - len(kept)} more: give load_skill keywords as the name to search them."
    return "\n".join(["Skills:", *lines[: len(kept)], rest])
