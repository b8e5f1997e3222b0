"""Finding everything that forgetting a fact, a conversation or a topic must reach."""

from __future__ import annotations

import hashlib
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pulse_tui.conversations.records import WITH_SUB_RUNS, Conversations
from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import count, one_line
from pulse_tui.memory.facts import Fact, Facts, Layer, digest_of
from pulse_tui.privacy.matching import (
    OPENING,
    Test,
    contains_any,
    has_all,
    has_any,
    phrase_of,
    phrases_in,
    plain,
    quotes_any,
    topic_words,
)
from pulse_tui.privacy.pack_rows import PackRow, StorageOf, rows_holding
from pulse_tui.search.keywords import VAGUE_WORDS, any_of, terms_of
from pulse_tui.store.database import Database
from pulse_tui.store.driver import IN_LIST, Row

MOST_PREVIEWED = 30
TELLING = 30
"""A text longer than this is not said twice by chance."""
_SHORTEST_TRACE = 8
_CONTENT = ("content", "new", "text", "prompt", "summary", "title", "subject", "body", "note")
"""The names of the arguments in which tools take what they store."""
_EMPTY_FILE = hashlib.sha256().hexdigest()
_MOST_NEEDLES = 16
_SENTENCE_END = re.compile(r"[.!?]\s|[\n。！？]")
_PROMPTED = """SELECT conversations.id, system || ' ' || replace(standing, '\\n', ' ') AS prompted
               FROM conversations JOIN prompts ON prompts.id = prompt"""
_FIRST_SINCE = "SELECT id, conversation, NULL AS run FROM messages WHERE conversation = ? AND time >= ? LIMIT 1"


@dataclass
class Plan:
    holds: Test
    """Whether some other stored text is a copy."""
    facts: list[Fact] = field(default_factory=list)
    messages: list[Row] = field(default_factory=list)
    conversation: int | None = None
    reminders: list[Row] = field(default_factory=list)
    pack_rows: list[PackRow] = field(default_factory=list)
    """Only a topic reaches these."""
    readings: list[int] = field(default_factory=list)
    """Actions that read memory, and whose results quote one of the turns."""
    words: list[str] = field(default_factory=list)
    """A topic's."""
    written: dict[str, set[str]] = field(default_factory=dict)
    """By a file's path, what a conversation wrote into it."""
    snapshots: list[int] = field(default_factory=list)
    """Those taken for a conversation's commands."""
    outputs: set[str] = field(default_factory=set)
    """The SHA-256 of each file that those commands left."""
    traces: list[str] = field(default_factory=list)
    """What a conversation stored elsewhere, such as a reminder's text. It stays there, and is named."""

    def shows(self, text: str) -> bool:
        """Whether a text that is not erased should be named. This may err on the side of yes."""
        return self.holds(text) or self._has_a_trace(text)

    def shows_in_bytes(self, data: bytes) -> bool:
        """In a file that is not text, such as a damaged database, a word may touch whatever is stored next to it."""
        text = data.decode(errors="replace")
        if self.words:
            return all(contains_any([word])(text) for word in self.words)
        said = [_first_words(row["text"]) for row in self.turns if len(row["text"]) > TELLING]
        return contains_any([*(fact.text for fact in self.facts), *said, *self.traces])(text)

    def names(self, patrol: str) -> bool:
        """Whether it is in a name that the person chose. Only Pulse's look like `diary.write` or `watch-3`."""
        return not re.search(r"\.|-\d+$", patrol) and self.holds(re.sub("[-_]", " ", patrol) + f"\n{patrol}")

    def is_in_version(self, path: str, content: bytes, text: str) -> bool:
        """Whether an earlier version of a file, or a file in a snapshot, holds it."""
        if self.holds(text) or hashlib.sha256(content).hexdigest() in self.outputs:
            return True
        return self._has_a_passage(text) or any(each in text for each in self.written.get(path, ()))

    @cached_property
    def is_excerpted_in(self) -> Test:
        """Pulse's own notes to the model cut a long text short, perhaps before the word that is to be forgotten."""
        texts = [*(fact.text for fact in self.facts), *(row["text"] for row in self.reminders), *self.traces]
        return contains_any(plain(text)[:OPENING] for text in texts if len(text) > OPENING)

    @cached_property
    def _has_a_trace(self) -> Test:
        return has_any(self.traces)

    @cached_property
    def _has_a_passage(self) -> Test:
        return has_any(each for texts in self.written.values() for each in texts if len(each) > TELLING)

    @property
    def turns(self) -> list[Row]:
        return [row for row in self.messages if row["role"] in ("user", "assistant") and row["text"]]

    @property
    def summary(self) -> str:
        parts = [count(len(self.facts), "memory", "memories"), count(len(self.turns), "turn")]
        if self.reminders:
            parts.append(count(len(self.reminders), "patrol"))
        for pack, rows in Counter(row.pack.owner for row in self.pack_rows).items():
            parts.append(f"{count(rows, 'row')} of {pack}")
        return ", ".join(parts)

    @property
    def preview(self) -> str:
        lines = [f"memory {fact.id}: {one_line(fact.text, 120)}" for fact in self.facts]
        lines += [f"{row['name']}: {one_line(row['text'], 120)}" for row in self.reminders]
        lines += [row.label for row in self.pack_rows]
        lines += [f"{row['role']} turn {row['id']}: {one_line(row['text'], 120)}" for row in self.turns]
        heading = f"Erases {self.summary}, and every copy in logs, summaries, prompts and earlier versions of files."
        more = [f"… and {len(lines) - MOST_PREVIEWED:,} more"] if len(lines) > MOST_PREVIEWED else []
        return "\n".join([heading, *lines[:MOST_PREVIEWED], *more])


class Planner:
    def __init__(self, db: Database, storage_of: StorageOf, backups: Path | None) -> None:
        self._storage_of = storage_of
        self._backups = backups
        self._db = db
        self._facts = Facts(db)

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

    async def plan_words(self, words: list[str]) -> Plan:
        """For a topic whose words are already picked."""
        plan = await self._words(words)
        await self._add_results(plan)
        return plan

    async def plan_marked(self, digests: Collection[str], turns: list[Row]) -> Plan:
        """For the facts with these digests, and these turns."""
        facts = await self._facts.with_digests(digests)
        plan = await self._with_copies(Plan(has_any([]), facts, turns))
        await self._add_results(plan)
        return plan

    async def _fact(self, fact: int) -> Plan:
        """Every version of it, and every other row with the same words, such as an archived one."""
        versions = await self._facts.lineage((await self._facts.get(fact)).id)
        digests = [digest_of(each.text) for each in versions]
        twins = await self._facts.with_digests(digests)
        return await self._with_copies(Plan(has_any([]), twins))

    async def _conversation(self, conversation: int) -> Plan:
        await Conversations(self._db).get(conversation)
        whole = await self._db.column(WITH_SUB_RUNS, conversation)
        messages = await self._db.all(f"SELECT * FROM messages WHERE conversation {IN_LIST}", whole)
        facts = [fact for each in whole for fact in await self._facts.of_conversation(each)]
        typed = [row["text"] for row in messages if row["role"] == "user" and len(row["text"]) > TELLING]
        plan = await self._with_copies(Plan(has_any(map(_first_words, typed)), facts, messages, conversation))
        # Replies elsewhere may quote it. What the person said in other conversations is not part of it.
        plan.messages = [row for row in plan.messages if row["conversation"] == conversation or row["role"] != "user"]
        await self._add_work(plan)
        return plan

    async def _add_work(self, plan: Plan) -> None:
        """What a conversation's actions put into files and tables."""
        sql = f"""SELECT * FROM actions WHERE conversation IN ({WITH_SUB_RUNS})
                  AND effect NOT IN ('read', 'fetch') AND started_at"""
        for action in await self._db.all(sql, plan.conversation):
            arguments = json.loads(action["arguments"])
            given = [value.strip() for name, value in arguments.items() if name in _CONTENT and isinstance(value, str)]
            plan.traces += [_first_words(text) for text in given if len(text) >= _SHORTEST_TRACE]
            if action["tool"] in ("write_file", "edit_file"):
                for path in json.loads(action["destinations"]):
                    plan.written.setdefault(path, set()).update(filter(None, given))
                if isinstance(content := arguments.get("content"), str) and content.strip():
                    plan.outputs.add(hashlib.sha256(content.encode()).hexdigest())
            elif action["tool"] == "run_command":
                await self._add_snapshots(plan, action)

    async def _add_snapshots(self, plan: Plan, command: Row) -> None:
        sql = "SELECT id, changes FROM snapshots WHERE time BETWEEN ? AND ?"
        for snapshot in await self._db.all(sql, command["started_at"], command["ended_at"] or self._db.clock.now()):
            plan.snapshots.append(snapshot["id"])
            entries = filter(None, json.loads(snapshot["changes"] or "{}").values())
            plan.outputs |= {digest for kind, _, digest in entries if kind == "file"} - {_EMPTY_FILE}

    async def _topic(self, topic: str) -> Plan:
        if not (words := topic_words(topic)):
            raise BadInput(f"'{topic}' is too general to forget.", "Name a person, a place or a thing.")
        return await self._words(words)

    async def _words(self, words: list[str]) -> Plan:
        holds = has_all(words)
        plan = Plan(holds, [fact for fact in await self._facts.all() if holds(fact.text)], words=words)
        for row in await self._db.all("SELECT * FROM patrols WHERE name NOT LIKE '%.%'"):
            if plan.names(row["name"]) or holds(f"{row['text']} {_values(json.loads(row['payload']))}"):
                plan.reminders.append(row)
        plan.pack_rows = await rows_holding(self._db, self._storage_of, self._backups, holds)
        return await self._with_copies(plan)

    async def _with_copies(self, plan: Plan) -> Plan:
        """Add the messages that quote it, the turns that it came from, and the replies that drew on it."""
        texts = [fact.text for fact in plan.facts]
        if not plan.words:  # whatever quotes a fact on a topic is on the topic
            named = plan.holds
            quoted = has_any(texts)
            plan.holds = lambda text: named(text) or quoted(text)
        phrases = [" ".join(plan.words)] if plan.words else texts
        candidates = await self._candidates([""] if plan.conversation else phrases)
        found = _by_id([*plan.messages, *(row for row in candidates if plan.holds(_words_of(row)))])
        facts = [fact for fact in plan.facts if fact.layer is not Layer.RECALL]
        found |= _by_id(await self._echoes(facts, found.values()))
        for fact in facts:
            found |= _by_id(await self._rewordings(fact, found))
        plan.messages = list(found.values())
        return plan

    async def _candidates(self, phrases: Iterable[str]) -> list[Row]:
        """Messages that may hold one of these. SQLite folds only ASCII, so any other text is a candidate."""
        longest = {max(re.findall(r"[a-z0-9]+", plain(phrase)), key=len, default="") for phrase in phrases}
        if len(longest) > _MOST_NEEDLES:  # each costs SQLite a pass, and the test that follows takes one for all
            return await self._db.all("SELECT * FROM messages")
        sql = """SELECT * FROM messages
                 WHERE length(text || calls || remark) != octet_length(text || calls || remark) OR instr(text, '\\u')
                 OR EXISTS (SELECT 1 FROM json_each(?) WHERE instr(lower(text || calls || remark), value))"""
        return await self._db.all(sql, sorted(longest))

    async def _echoes(self, facts: list[Fact], found: Iterable[Row]) -> list[Row]:
        """The facts' sources, and whatever repeats a fact's words after it entered a conversation.

        In the run that it entered, any of its words counts. In later runs, only its longest does.
        """
        sources = await self._db.all(f"SELECT * FROM messages WHERE id {IN_LIST}", [fact.message for fact in facts])
        entered: dict[tuple[int, int | None, str], int] = {}  # by conversation, run and word, the first message
        for fact, entry in await self._entries(facts, found, _by_id(sources)):
            terms = sorted((phrase_of(term) for term in _terms(fact) if term not in VAGUE_WORDS), key=len)
            watched = [(entry["run"], term) for term in terms if entry["run"]] + [(None, term) for term in terms[-1:]]
            for run, term in watched:
                key = (entry["conversation"], run, term)
                message: int = entry["id"]
                entered[key] = min(message, entered.get(key, message))
        terms_in = phrases_in(term for _, _, term in entered)

        def repeats_one(row: Row) -> bool:
            keys = ((row["conversation"], run, term) for term in terms_in(_words_of(row)) for run in (row["run"], None))
            return any(entered.get(key, math.inf) < row["id"] for key in keys)

        sql = f"SELECT * FROM messages WHERE conversation {IN_LIST} AND role != 'user' AND run IS NOT NULL"
        replies = await self._db.all(sql, list({conversation for conversation, _, _ in entered}))
        return [*sources, *filter(repeats_one, replies)]

    async def _entries(
        self, facts: list[Fact], found: Iterable[Row], sources: dict[int, Row]
    ) -> list[tuple[Fact, Row]]:
        """Each fact with each message that it came from, that quotes it, or that it was recalled for or prompted."""
        entries = [(fact, sources[fact.message]) for fact in facts if fact.message and fact.message in sources]
        by_phrase = defaultdict(list)
        for fact in facts:
            by_phrase[phrase_of(fact.text)].append(fact)
        quoted_in = phrases_in(by_phrase)
        for row in found:
            entries += [(fact, row) for phrase in set(quoted_in(_words_of(row))) for fact in by_phrase[phrase]]
        for chat in await self._db.all(_PROMPTED):
            for fact in (each for phrase in set(quoted_in(chat["prompted"])) for each in by_phrase[phrase]):
                first = await self._db.one(_FIRST_SINCE, chat["id"], fact.learned_at)
                entries += [(fact, first)] if first else []
        by_ref = {str(fact.id): fact for fact in facts}
        recalled = f"""SELECT messages.id, conversation, run, value ->> 'ref' AS ref FROM messages, json_each(context)
                       WHERE context != '[]' AND value ->> 'kind' = 'memory' AND ref {IN_LIST}"""
        return entries + [(by_ref[row["ref"]], row) for row in await self._db.all(recalled, list(by_ref))]

    async def _rewordings(self, fact: Fact, found: Collection[int]) -> list[Row]:
        """Other turns that say the same in another order: one sentence, not much longer, with all of its words."""
        if len(terms := _terms(fact)) < 2:
            return []
        sql = "SELECT rowid FROM turn_index WHERE turn_index MATCH ?"
        worded = await self._db.column(sql, " AND ".join(any_of([term]) for term in terms))
        if not (others := [turn for turn in worded if turn not in found]):
            return []
        has_every_term = has_all(terms)

        def says_it(sentence: str) -> bool:
            return len(sentence) < 4 * len(fact.text) and has_every_term(sentence)

        rows = await self._db.all(f"SELECT * FROM messages WHERE id {IN_LIST}", others)
        return [row for row in rows if any(map(says_it, [row["text"], *_SENTENCE_END.split(row["text"])]))]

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
        results = f"SELECT * FROM messages WHERE action {IN_LIST}"
        found |= _by_id(await self._db.all(results, plan.readings))
        plan.messages = [found[each] for each in sorted(found)]


def _by_id(rows: Iterable[Row]) -> dict[int, Row]:
    return {row["id"]: row for row in rows}


def _terms(fact: Fact) -> list[str]:
    return [term for term in terms_of(fact.text) if len(term) > 1]


def _first_words(text: str) -> str:
    return text if len(text) <= TELLING else text[:200].rpartition(" ")[0] or text[:200]


def _words_of(message: Row) -> str:
    """What was said in it. The names of tools and of their parameters are Pulse's own."""
    calls = [[call["arguments"], call["problem"]] for call in json.loads(message["calls"])]
    return _values([message["text"], calls, message["remark"]])


def _values(data: object) -> str:
    if isinstance(data, dict):
        data = list(data.values())
    return "\n".join(map(_values, data)) if isinstance(data, list) else str(data)
