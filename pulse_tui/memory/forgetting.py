"""Finding everything that forgetting a fact, a conversation or a topic must reach."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import count, one_line
from pulse_tui.memory.conversations import Conversations
from pulse_tui.memory.facts import Fact, Facts
from pulse_tui.memory.keywords import any_of, terms_of
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row

Test = Callable[[str], bool]


@dataclass
class Plan:
    holds: Test
    """Whether some other stored text is a copy."""
    facts: list[Fact] = field(default_factory=list)
    messages: list[Row] = field(default_factory=list)
    conversation: int | None = None
    reminders: list[Row] = field(default_factory=list)

    @property
    def turns(self) -> list[Row]:
        return [row for row in self.messages if row["role"] in ("user", "assistant") and row["text"]]

    @property
    def summary(self) -> str:
        parts = [count(len(self.facts), "memory", "memories"), count(len(self.turns), "turn")]
        return ", ".join(parts + ([count(len(self.reminders), "patrol")] if self.reminders else []))

    @property
    def preview(self) -> str:
        lines = [f"memory {fact.id}: {one_line(fact.text, 120)}" for fact in self.facts]
        lines += [f"{row['name']}: {one_line(row['text'], 120)}" for row in self.reminders]
        lines += [f"{row['role']} turn {row['id']}: {one_line(row['text'], 120)}" for row in self.turns]
        more = [f"… and {len(lines) - 30:,} more"] if lines[30:] else []
        return "\n".join([f"Erases {self.summary}, and every copy in logs, summaries and prompts.", *lines[:30], *more])


def _plain(stored: str) -> str:
    """Stored text may be JSON, and even JSON inside JSON."""
    if "\\" in stored:
        stored = re.sub(r"\\+u([0-9a-fA-F]{4})", lambda found: chr(int(found[1], 16)), stored)
        stored = re.sub(r"\\+[nrt]", " ", stored).replace("\\", "")
    return " ".join(stored.casefold().split())


def _has_any(phrases: Iterable[str]) -> Test:
    """As whole words, so that 'art' is not found in 'start'. An English ending may follow."""
    wanted = [re.escape(plain) for phrase in phrases if (plain := _plain(phrase).strip(" .!?。"))]
    pattern = re.compile(rf"(?<![a-z0-9])(?:{'|'.join(wanted)})(?:e?s|e?d|ing)?(?![a-z0-9])")
    return lambda text: bool(wanted and pattern.search(_plain(text)))


def _has_all(words: list[str]) -> Test:
    tests = [_has_any([word]) for word in words]
    return lambda text: bool(tests) and all(test(text) for test in tests)


class Forgetting:
    def __init__(self, db: Database) -> None:
        self._db, self._facts = db, Facts(db)

    async def plan(self, fact: int | None = None, conversation: int | None = None, topic: str = "") -> Plan:
        if (fact is not None) + (conversation is not None) + bool(topic.strip()) != 1:
            raise BadInput("Name one thing to forget: a memory's id, a conversation or a topic.")
        if fact is not None:
            return await self._with_copies(
                Plan(lambda text: False, await self._facts.lineage((await self._facts.get(fact)).id))
            )
        return await (self._topic(topic) if conversation is None else self._conversation(conversation))

    async def _conversation(self, conversation: int) -> Plan:
        await Conversations(self._db).get(conversation)
        messages = await self._db.all("SELECT * FROM messages WHERE conversation = ?", conversation)
        learned = """WHERE message IN (SELECT id FROM messages WHERE conversation = ?1)
                     OR scope = 'conversation' AND holder = CAST(?1 AS TEXT)"""
        quoted = _has_any(
            row["text"][:200].rpartition(" ")[0] or row["text"]
            for row in messages
            if row["role"] == "user" and len(row["text"]) > 30
        )
        # Search results elsewhere may quote it. What the person said in other conversations is not part of it.
        plan = await self._with_copies(
            Plan(quoted, await self._facts.select(learned, conversation), messages, conversation)
        )
        plan.messages = [row for row in plan.messages if row["conversation"] == conversation or row["role"] != "user"]
        return plan

    async def _topic(self, topic: str) -> Plan:
        words = [word for word in re.findall(r"[\w'@.+-]*\w", topic.casefold()) if terms_of(word, strict=True)]
        if not words:
            raise BadInput(f"'{topic}' is too general to forget.", "Name a person, a place or a thing.")
        holds = _has_all(words)
        plan = Plan(holds, [fact for fact in await self._facts.select("") if holds(fact.text)])
        plan.reminders = [
            row for row in await self._db.all("SELECT * FROM patrols WHERE name NOT LIKE '%.%'") if holds(row["text"])
        ]
        return await self._with_copies(plan, max(words, key=len))

    async def _with_copies(self, plan: Plan, *hints: str) -> Plan:
        """Add the messages that quote it, the turns that it came from, and the replies that drew on it."""
        first, quoted = plan.holds, _has_any(fact.text for fact in plan.facts)
        plan.holds = lambda text: first(text) or quoted(text)
        found = {row["id"]: row for row in plan.messages}
        hints += tuple(max(re.findall(r"\w+", fact.text.casefold()), key=len, default="") for fact in plan.facts)
        for row in await self._candidates(("",) if plan.conversation else hints):
            if plan.holds(f"{row['text']} {row['calls']} {row['remark']}"):
                found[row["id"]] = row
        for fact in plan.facts:
            if fact.layer != "recall":
                found |= {
                    row["id"]: row
                    for row in await self._echoes(
                        fact, [row for row in found.values() if quoted(f"{row['text']} {row['calls']}")]
                    )
                }
        plan.messages = sorted(found.values(), key=lambda row: row["id"])
        return plan

    async def _candidates(self, hints: Iterable[str]) -> list[Row]:
        # SQLite folds the case of ASCII only, so another word has to be looked for in every row.
        words = sorted({hint if hint.isascii() else "" for hint in hints})
        sql = """SELECT * FROM messages
                 WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE instr(lower(text || calls || remark), value))"""
        return await self._db.all(sql, words)

    async def _echoes(self, fact: Fact, quoting: list[Row]) -> list[Row]:
        """A fact's source, and whatever repeats its words after it entered a conversation."""
        terms = [term for term in terms_of(fact.text) if len(term) > 1]
        recalled = """SELECT * FROM messages WHERE id = ? OR context != '[]' AND EXISTS
                      (SELECT 1 FROM json_each(context) WHERE value ->> 'kind' = 'memory' AND value ->> 'ref' = ?)"""
        entries = [*quoting, *await self._db.all(recalled, fact.message, str(fact.id))]
        echoes = [row for row in entries if row["id"] == fact.message]
        some, telling, every = _has_any(terms), _has_any(sorted(terms, key=len)[-1:]), _has_all(terms)
        for entry in entries:
            later = "SELECT * FROM messages WHERE conversation = ? AND id > ? AND role != 'user' AND run IS NOT NULL"
            for row in await self._db.all(later, entry["conversation"], entry["id"]):
                echoes += [row] * (some if row["run"] == entry["run"] else telling)(f"{row['text']} {_arguments(row)}")
        if len(terms) > 1:  # the same thing, said in another order
            same = "SELECT * FROM messages WHERE id IN (SELECT rowid FROM turn_index WHERE turn_index MATCH ?)"
            worded = await self._db.all(same, " AND ".join(any_of([term]) for term in terms))
            echoes += [
                row
                for row in worded
                if every(row["text"]) and (len(terms) > 2 or len(row["text"]) < 4 * len(fact.text))
            ]
        return echoes


def _arguments(row: Row) -> Any:
    return [call["arguments"] for call in json.loads(row["calls"])]
