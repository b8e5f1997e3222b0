"""Finding everything that forgetting a fact, a conversation or a topic must reach."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import count, one_line
from pulse_tui.memory.conversations import Conversations
from pulse_tui.memory.facts import Fact, Facts, Layer, digest_of
from pulse_tui.memory.keywords import VAGUE_WORDS, any_of, terms_of
from pulse_tui.memory.matching import Test, has_all, has_any, plain, quotes_any, topic_words
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row

MOST_PREVIEWED = 30
_SENTENCE_END = re.compile(r"[.!?]\s|[\n。！？]")


@dataclass
class Plan:
    holds: Test
    """Whether some other stored text is a copy."""
    facts: list[Fact] = field(default_factory=list)
    messages: list[Row] = field(default_factory=list)
    conversation: int | None = None
    reminders: list[Row] = field(default_factory=list)
    readings: list[int] = field(default_factory=list)
    """Actions that read memory, and whose results quote one of the turns."""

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
        heading = f"Erases {self.summary}, and every copy in logs, summaries, prompts and earlier versions of files."
        more = [f"… and {len(lines) - MOST_PREVIEWED:,} more"] if len(lines) > MOST_PREVIEWED else []
        return "\n".join([heading, *lines[:MOST_PREVIEWED], *more])


class Forgetting:
    def __init__(self, db: Database) -> None:
        self._db, self._facts = db, Facts(db)

    async def plan(self, fact: int | None = None, conversation: int | None = None, topic: str = "") -> Plan:
        if (fact is not None) + (conversation is not None) + bool(topic.strip()) != 1:
            raise BadInput("Name one thing to forget: a memory's id, a conversation or a topic.")
        if fact is not None:
            plan = await self._fact(fact)
        elif conversation is not None:
            plan = await self._conversation(conversation)
        else:
            plan = await self._topic(topic)
        await self._add_results(plan)
        return plan

    async def _fact(self, fact: int) -> Plan:
        """Every version of it, and every other row with the same words, such as an archived one."""
        versions = await self._facts.lineage((await self._facts.get(fact)).id)
        digests = [digest_of(each.text) for each in versions]
        twins = await self._facts.select("WHERE digest IN (SELECT value FROM json_each(?)) ORDER BY id", digests)
        return await self._with_copies(Plan(has_any([]), twins))

    async def _conversation(self, conversation: int) -> Plan:
        await Conversations(self._db).get(conversation)
        messages = await self._db.all("SELECT * FROM messages WHERE conversation = ?", conversation)
        learned = """WHERE message IN (SELECT id FROM messages WHERE conversation = ?1)
                     OR scope = 'conversation' AND holder = CAST(?1 AS TEXT)"""
        facts = await self._facts.select(learned, conversation)
        typed = [row["text"] for row in messages if row["role"] == "user" and len(row["text"]) > 30]
        plan = await self._with_copies(Plan(has_any(map(_first_words, typed)), facts, messages, conversation))
        # Replies elsewhere may quote it. What the person said in other conversations is not part of it.
        plan.messages = [row for row in plan.messages if row["conversation"] == conversation or row["role"] != "user"]
        return plan

    async def _topic(self, topic: str) -> Plan:
        if not (words := topic_words(topic)):
            raise BadInput(f"'{topic}' is too general to forget.", "Name a person, a place or a thing.")
        holds = has_all(words)
        plan = Plan(holds, [fact for fact in await self._facts.select("") if holds(fact.text)])
        own_patrols = await self._db.all("SELECT * FROM patrols WHERE name NOT LIKE '%.%'")
        plan.reminders = [row for row in own_patrols if holds(f"{row['text']} {_values(json.loads(row['payload']))}")]
        return await self._with_copies(plan, " ".join(words))

    async def _with_copies(self, plan: Plan, *phrases: str) -> Plan:
        """Add the messages that quote it, the turns that it came from, and the replies that drew on it."""
        texts = [fact.text for fact in plan.facts]
        named, quoted = plan.holds, has_any(texts)
        plan.holds = lambda text: named(text) or quoted(text)
        candidates = await self._candidates([""] if plan.conversation else [*phrases, *texts])
        found = _by_id([*plan.messages, *(row for row in candidates if plan.holds(_words_of(row)))])
        for fact in plan.facts:
            if fact.layer is not Layer.RECALL:
                quotes_it = has_any([fact.text])
                quoting = [row for row in found.values() if quotes_it(_words_of(row))]
                found |= _by_id([*await self._echoes(fact, quoting), *await self._rewordings(fact)])
        plan.messages = list(found.values())
        return plan

    async def _candidates(self, phrases: Iterable[str]) -> list[Row]:
        """Messages that may hold one of these. SQLite folds only ASCII, so any other text is a candidate."""
        longest = {max(re.findall(r"[a-z0-9]+", plain(phrase)), key=len, default="") for phrase in phrases}
        sql = """SELECT * FROM messages
                 WHERE length(text || calls || remark) != octet_length(text || calls || remark) OR instr(text, '\\u')
                 OR EXISTS (SELECT 1 FROM json_each(?) WHERE instr(lower(text || calls || remark), value))"""
        return await self._db.all(sql, sorted(longest))

    async def _echoes(self, fact: Fact, quoting: list[Row]) -> list[Row]:
        """A fact's source, and whatever repeats its words after it entered a conversation."""
        terms = [term for term in _terms(fact) if term not in VAGUE_WORDS]
        has_a_term, has_the_longest = has_any(terms), has_any(sorted(terms, key=len)[-1:])
        recalled = """SELECT * FROM messages WHERE id = ? OR context != '[]' AND EXISTS
                      (SELECT 1 FROM json_each(context) WHERE value ->> 'kind' = 'memory' AND value ->> 'ref' = ?)"""
        later = "SELECT * FROM messages WHERE conversation = ? AND id > ? AND role != 'user' AND run IS NOT NULL"
        entries = [*quoting, *await self._db.all(recalled, fact.message, str(fact.id))]
        echoes = [row for row in entries if row["id"] == fact.message]
        for entry in entries:
            for row in await self._db.all(later, entry["conversation"], entry["id"]):
                repeats_it = has_a_term if row["run"] == entry["run"] else has_the_longest
                if repeats_it(_words_of(row)):
                    echoes.append(row)
        return echoes

    async def _rewordings(self, fact: Fact) -> list[Row]:
        """Turns that say the same in another order: one sentence, not much longer, with all of its words."""
        if len(terms := _terms(fact)) < 2:
            return []
        has_every_term = has_all(terms)

        def says_it(sentence: str) -> bool:
            return len(sentence) < 4 * len(fact.text) and has_every_term(sentence)

        sql = "SELECT * FROM messages WHERE id IN (SELECT rowid FROM turn_index WHERE turn_index MATCH ?)"
        worded = await self._db.all(sql, " AND ".join(any_of([term]) for term in terms))
        return [row for row in worded if any(map(says_it, [row["text"], *_SENTENCE_END.split(row["text"])]))]

    async def _add_results(self, plan: Plan) -> None:
        """The answers to erased calls, whose actions repeat the arguments, and searches that found an erased turn."""
        found = _by_id(plan.messages)
        answers = "SELECT * FROM messages WHERE run = ? AND answers IN (SELECT value ->> 'id' FROM json_each(?))"
        for row in plan.messages:
            if row["calls"] != "[]":
                found |= _by_id(await self._db.all(answers, row["run"], row["calls"]))
        quotes_a_turn = quotes_any(row["text"] for row in plan.turns)
        readings = await self._db.all(
            "SELECT id, result FROM actions WHERE tool GLOB 'memory_*' OR tool GLOB 'diary_*'"
        )
        plan.readings = [row["id"] for row in readings if quotes_a_turn(row["result"])]
        results = "SELECT * FROM messages WHERE action IN (SELECT value FROM json_each(?))"
        found |= _by_id(await self._db.all(results, plan.readings))
        plan.messages = [found[each] for each in sorted(found)]


def _by_id(rows: Iterable[Row]) -> dict[int, Row]:
    return {row["id"]: row for row in rows}


def _terms(fact: Fact) -> list[str]:
    return [term for term in terms_of(fact.text) if len(term) > 1]


def _first_words(text: str) -> str:
    return text[:200].rpartition(" ")[0] or text[:200]


def _words_of(message: Row) -> str:
    """What was said in it. The names of tools and of their parameters are Pulse's own."""
    calls = [[call["arguments"], call["problem"]] for call in json.loads(message["calls"])]
    return _values([message["text"], calls, message["remark"]])


def _values(data: object) -> str:
    if isinstance(data, dict):
        data = list(data.values())
    return "\n".join(map(_values, data)) if isinstance(data, list) else str(data)
