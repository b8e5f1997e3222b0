"""What the model is told besides the conversation: a prompt that never changes, and what rides with a message."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, takewhile
from pathlib import Path

from pulse_tui.actions.catalog import tools_of
from pulse_tui.actions.gate import Gate
from pulse_tui.actions.needs import LOAD_SKILL, Need
from pulse_tui.actions.services import Services
from pulse_tui.agent import at_hand, recent_notifications, surroundings
from pulse_tui.agent.attachments import without_mentions
from pulse_tui.agent.offering import FIND_TOOLS, WITHDRAW, Offering, fixed_tools
from pulse_tui.conversations.records import Conversations, Prompt
from pulse_tui.conversations.transcript import Entry, Part, PartKind, Transcript
from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import Role
from pulse_tui.core.text import estimate_tokens, excerpt, one_line
from pulse_tui.search.keywords import terms_of

_SYSTEM = Path(__file__).with_name("system.txt").read_text("utf-8")
_SKILLS = "Skills, which load_skill reads:"
SEARCH_ADVICE = "[Pulse] If this needs a web search, tell the person: "
_NO_TOOL = "[Pulse] This probably needs no tool: write the answer yourself."
_PROFILE = "profile"
_PROFILE_HEADING = "What they have told you about themselves. Let it shape your answers:"
TERSE = "Be terse: give only the answer, with no preamble, recap or offer."
SKILLS_BUDGET = 1500
"""Bytes for the list of skills, however many there are."""
LONGEST_INSTRUCTIONS = 2000


class PromptBuilder:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._conversations = Conversations(services.db)

    async def prompt(self, conversation: int) -> Prompt:
        if pinned := await self._conversations.prompt(conversation):
            return pinned
        standing = await self._standing((await self._conversations.get(conversation)).folders)
        prompt = self._prompt_with(standing)
        await self._conversations.pin_prompt(conversation, prompt)
        await self._conversations.set_standing(conversation, standing)
        return prompt

    async def new_prompt(self) -> Prompt:
        """What a conversation that began now would start with."""
        return self._prompt_with(await self._standing(()))

    def _prompt_with(self, standing: dict[str, str]) -> Prompt:
        system = "\n\n".join(filter(None, [_SYSTEM.strip(), *standing.values()]))
        return Prompt(system, fixed_tools(self._services, has_skills=bool(standing["skills"])))

    async def context(self, entry: Entry, gate: Gate) -> list[Part]:
        """Worked out once, when the message's turn comes, and sent unchanged from then on. It chooses the tools too."""
        await self.prompt(entry.conversation)
        zone = self._services.config().zone
        now = self._services.db.clock.now().astimezone(zone)
        parts = [Part(PartKind.TIME, f"[Pulse] It is {now:%A %Y-%m-%d %H:%M} ({zone}).")]
        conversation = await self._conversations.get(entry.conversation)
        standing = await self._standing(conversation.folders)
        if standing != conversation.standing:
            parts += await self._changes(conversation.standing, standing)
            await self._conversations.set_standing(entry.conversation, standing)
        start = await self._conversations.summarised(entry.conversation)
        earlier = await Transcript(self._services.db).in_order(entry.conversation, start)
        given = [part for each in earlier for part in each.context]
        due = await at_hand.due_soon(self._services, gate)
        last_due = next((part.text for part in reversed(given) if part.kind == PartKind.AT_HAND), at_hand.NOTHING)
        if (text := at_hand.worded(due, now)) != last_due:
            parts.append(Part(PartKind.AT_HAND, text))
        pointed_at = [part.ref for part in entry.context if part.kind == PartKind.SUBJECT]
        has_files = any(part.kind == PartKind.FILE and part.ref for part in entry.context)
        asked = without_mentions(entry.text) if has_files else entry.text
        needs = await self._needs(" ".join([asked, *at_hand.kinds_named(due, entry.text), *pointed_at]))
        answering = []
        if entry.role is Role.USER:
            notifications = await recent_notifications.since_last_message(self._services, entry, given)
            parts += [recent_notifications.as_part(each, zone) for each in notifications]
            answering = await recent_notifications.tools_that_answer(self._services, notifications)
            if any(each.outside or each.about for each in notifications):
                await Offering(self._services, entry.conversation).add([recent_notifications.READ, *answering])
        await self._offer(entry.conversation, needs, gate, has_skills=bool(standing["skills"]))
        parts += await self._instructions(needs[0], given) if needs else []
        if advice := await self._services.search_advice(entry.text):
            parts.append(Part(PartKind.SKILL, SEARCH_ADVICE + advice))
        is_small_talk = not (needs or answering) and (await self._services.catalog()).is_small_talk(entry.text)
        if is_small_talk and self._services.models.is_local("chat"):
            parts.append(Part(PartKind.SKILL, _NO_TOOL))
        return [*parts, *await self._memories(entry, given, first=not (earlier or start)), *entry.context]

    async def _changes(self, told: dict[str, str], standing: dict[str, str]) -> list[Part]:
        parts = []
        for name, text in standing.items():
            if name == _PROFILE:
                parts += await self._profile_changes(told.get(name, "").splitlines()[1:], text.splitlines()[1:])
            elif text != told.get(name, ""):
                parts.append(Part(PartKind.CHANGE, f"[Pulse] Your {name} now:\n{text or 'none'}", name))
        return parts

    async def _profile_changes(self, told: list[str], lines: list[str]) -> list[Part]:
        """Only the difference: the whole would be sent again after every fact that is saved."""
        gone = [line for line in told if line not in lines]
        changes = {
            "Now known about them": [line for line in lines if line not in told],
            "No longer true of them": await self._services.memory.profile.ended_among(gone) if gone else [],
        }
        return [
            Part(PartKind.CHANGE, "\n".join([f"[Pulse] {heading}:", *listed]), _PROFILE)
            for heading, listed in changes.items()
            if listed
        ]

    async def _needs(self, request: str) -> list[Need]:
        """No server is started for a greeting."""
        needs = (await self._services.catalog()).choose(request)
        if self._services.config().mcpServers and (needs or len(terms_of(request, strict=True)) > 1):
            await self._services.list_new_servers()
            needs = (await self._services.catalog()).choose(request)
        return needs

    async def _offer(self, conversation: int, needs: list[Need], gate: Gate, has_skills: bool) -> None:
        names = [FIND_TOOLS, *([LOAD_SKILL] if has_skills else []), *tools_of(needs)]
        if await gate.log.waiting_in(conversation):
            names.append(WITHDRAW)
        await Offering(self._services, conversation).add(names)

    async def _instructions(self, need: Need, given: list[Part]) -> list[Part]:
        """Those of the pack that fits best, once. A plain skill can be long, so it is only pointed out."""
        if not need.skill or any(part.kind == PartKind.SKILL and part.ref == need.skill for part in given):
            return []
        registry = self._services.registry
        if LOAD_SKILL in need.tools:
            about = one_line(registry.descriptions().get(need.skill, ""), 300)
            return [
                Part(
                    PartKind.SKILL,
                    f"[Pulse] The skill '{need.skill}' may fit; load_skill reads it. {about}",
                    need.skill,
                )
            ]
        try:
            text = excerpt(await registry.instructions(need.skill), LONGEST_INSTRUCTIONS)
        except BadInput:
            return []
        return [Part(PartKind.SKILL, f"[Pulse] About {need.skill}: {text}", need.skill)] if text else []

    async def _memories(self, entry: Entry, given: list[Part], first: bool) -> list[Part]:
        """What is relevant and not yet in sight, within the budget, and what was told but no longer holds."""
        memory = self._services.memory
        told = {part.ref for part in given if part.kind == PartKind.MEMORY}
        withdrawn = {part.ref for part in given if part.kind == PartKind.CHANGE}
        stale = await memory.facts.ended_among(sorted(told - withdrawn)) if told else []
        parts = [Part(PartKind.CHANGE, f"[Pulse] Memory {fact.id} no longer holds.", str(fact.id)) for fact in stale]
        summary = await memory.summaries.recent(self._services.registry.folders.sensitive()) if first else None
        room = self._services.config().memory.recall_tokens
        for fact in (*await memory.search.recall(entry.text), *([summary] if summary else [])):
            name = "Their last conversation" if fact is summary else f"Memory {fact.id}"
            line = f"[Pulse] {name} ({fact.confirmed_at.astimezone(self._services.config().zone):%F}): {fact.text}"
            if str(fact.id) not in told and estimate_tokens(line) <= room:
                parts.append(Part(PartKind.MEMORY, line, str(fact.id)))
                room -= estimate_tokens(line)
        return parts

    async def _standing(self, folders: Sequence[str]) -> dict[str, str]:
        """What changes least comes first, so that a server can keep the start of the prompt."""
        profile = await self._services.memory.profile.lines()
        described = self._services.registry.descriptions()
        loadable = (await self._services.catalog()).skills
        return {
            "skills": _skill_list({name: text for name, text in described.items() if name in loadable}),
            "folders": surroundings.folders(self._services, folders),
            "connections": await surroundings.connections(self._services),
            "core memory": await self._services.memory.soul.text(),
            "style": TERSE if self._services.config().style == "terse" else "",
            _PROFILE: "\n".join([_PROFILE_HEADING, *profile]) if profile else "",
        }


def _skill_list(descriptions: dict[str, str]) -> str:
    """Descriptions get shorter as skills get more; past that, the rest are only counted, and found by searching."""
    if not descriptions:
        return ""
    for width in (200, 120, 70):
        lines = [f"- {name}: {one_line(text, width)}" for name, text in descriptions.items()]
        if len("\n".join(lines).encode()) <= SKILLS_BUDGET:
            return "\n".join([_SKILLS, *lines])
    kept = list(takewhile(lambda size: size <= SKILLS_BUDGET, accumulate(len(line.encode()) + 1 for line in lines)))
    rest = f"… and {len(lines) - len(kept)} more: give load_skill keywords as the name to search them."
    return "\n".join([_SKILLS, *lines[: len(kept)], rest])
