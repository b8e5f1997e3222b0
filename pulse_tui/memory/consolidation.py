"""The night's work: from turns to suggestions, from repeated facts to core, and from feedback to beliefs."""

from __future__ import annotations

import json
from functools import partial
from typing import get_args

from pydantic import BaseModel

from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import count, excerpt
from pulse_tui.memory.attempts import Attempts
from pulse_tui.memory.contradictions import Contradictions
from pulse_tui.memory.facts import LONGEST, Category, Draft, Facts, Standing
from pulse_tui.memory.reader import Reader, task
from pulse_tui.memory.soul import Soul, labelled
from pulse_tui.memory.summaries import NIGHTLY, Summaries
from pulse_tui.search.keywords import IS_TURN
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row
from pulse_tui.timing.scheduled_work import Report, Tick

CONFIDENT = 0.7
MOST_A_NIGHT = 25
MOST_TURNS = 60
PROMOTED_AT = 3
"""A fact that has been confirmed this often is proposed for core memory."""


class Inferred(BaseModel):
    text: str
    category: str = "other"
    confidence: float = 0
    message: int | None = None


class Reading(BaseModel):
    summary: str
    facts: list[Inferred] = []


class Proposal(BaseModel):
    id: int | None = None
    text: str
    reason: str


class Reflection(BaseModel):
    changes: list[Proposal] = []


async def suggest_inferred(
    db: Database, inferred: list[Inferred], source: str, evidence: list[int], *, outside: bool
) -> int:
    """Put confident inferences that cite one of the person's own turns in the inbox. Returns how many are new."""
    facts = Facts(db)
    staged = 0
    for each in inferred:
        if each.confidence >= CONFIDENT and each.message in evidence and 0 < len(each.text.strip()) <= LONGEST:
            newest = await facts.last_id()
            category = each.category if each.category in get_args(Category) else "other"
            fact = await facts.suggest(
                Draft(each.text, source, category=category, message=each.message, outside=outside)
            )
            staged += bool(fact and fact.id > newest)
            said_at = await db.value("SELECT time FROM messages WHERE id = ?", each.message)
            if fact and fact.status is Standing.ACTIVE and said_at > fact.confirmed_at.timestamp():
                await facts.confirm(fact.id, outside=outside)
    return staged


async def known_and_rejected(db: Database) -> dict[str, list[str]]:
    facts = Facts(db)
    known = [each.text for each in await facts.with_status(Standing.ACTIVE, 40) if not (each.outside or each.private)]
    return {
        "known": known,
        "rejected": [each.text for each in await facts.with_status(Standing.REJECTED, 40) if not each.private],
        "categories": list(get_args(Category)),
    }


class Consolidation:
    def __init__(self, db: Database, reader: Reader, soul: Soul, contradictions: Contradictions) -> None:
        self._db = db
        self._reader = reader
        self._soul = soul
        self._contradictions = contradictions
        self._facts = Facts(db)
        self._summaries = Summaries(db)

    async def run(self, tick: Tick) -> Report:
        """Each step commits by itself, and makes a request only for something new."""
        attempts = Attempts(tick)
        memo = dict(tick.memo)
        caller = tick.caller
        await self._summaries.drop_old_notes()
        if self._reader.models("extract"):
            unread = """SELECT conversation, max(messages.id) AS last FROM conversations CROSS JOIN messages
                        ON conversation = conversations.id WHERE origin = 'chat' AND messages.id > consolidated
                        AND role = 'user' GROUP BY 1 ORDER BY last DESC LIMIT ?"""
            for row in await self._db.all(unread, MOST_A_NIGHT):
                key = f"Conversation {row['conversation']}, up to message {row['last']},"
                await attempts.make(key, partial(self._read, row["conversation"], caller))
            for fact in await self._contradictions.unsettled(MOST_A_NIGHT):
                await attempts.make(f"Memory {fact.id}", partial(self._compare, fact.id, caller))
            sql = "SELECT time, good, note FROM feedback WHERE time > ? AND note != '' ORDER BY time DESC LIMIT 30"
            notes = await self._db.all(sql, memo.get("reflected", 0))
            reflect = partial(self._reflect, notes, caller)
            if len(notes) > 1 and await attempts.make(f"Reflecting on {len(notes)} notes", reflect):
                memo["reflected"] = notes[0]["time"]
        return attempts.report(memo, *await self._promote())

    async def _compare(self, fact: int, caller: Caller) -> str:
        standing = await self._contradictions.settle(await self._facts.get(fact), caller, insist=True)
        return "" if standing.id == fact else f"Merged memory {fact} into {standing.id}."

    async def _read(self, conversation: int, caller: Caller) -> str:
        chat = (await self._db.all("SELECT consolidated, outside FROM conversations WHERE id = ?", conversation))[0]
        sql = f"""SELECT id, role, text FROM messages WHERE conversation = ? AND id > ? AND {IS_TURN}
                  ORDER BY id LIMIT {MOST_TURNS}"""
        turns = await self._db.all(sql, conversation, chat["consolidated"])
        earlier = await self._summaries.of(conversation, NIGHTLY)
        last = await self._db.value("SELECT max(id) FROM messages WHERE conversation = ?", conversation)
        messages = [turn | {"text": excerpt(turn["text"], 1500 if turn["role"] == "user" else 400)} for turn in turns]
        case = await known_and_rejected(self._db) | {"earlier_summary": earlier and earlier.text, "messages": messages}
        reading = Reading(summary="")
        if turns:
            text = json.dumps(case, ensure_ascii=False)
            reading = await self._reader.extract("extract", Reading, task("consolidate"), text, caller)
        async with self._db.transaction():
            if turns != (await self._db.all(sql, conversation, chat["consolidated"]))[: len(turns)]:
                return ""  # part of it was forgotten meanwhile
            if reading.summary.strip() and (earlier or len(turns) > 2):
                await self._summaries.replace(conversation, NIGHTLY, reading.summary)
            await self._db.update(
                "conversations", conversation, consolidated=turns[-1]["id"] if len(turns) == MOST_TURNS else last
            )
            own = [turn["id"] for turn in turns if turn["role"] == "user"]
            staged = await suggest_inferred(
                self._db, reading.facts, "inferred from chat", own, outside=chat["outside"] != "[]"
            )
        return f"Read conversation {conversation}: {count(staged, 'suggestion')}."

    async def _reflect(self, notes: list[Row], caller: Caller) -> str:
        beliefs = {each.id: labelled(each) for each in await self._soul.beliefs() if each.holder == "soul"}
        case = json.dumps({"beliefs": beliefs, "feedback": notes}, ensure_ascii=False)
        reflection = await self._reader.extract("extract", Reflection, task("reflect"), case, caller)
        told = []
        for each in reflection.changes[:2]:
            try:
                change = await self._soul.propose(
                    "belief", "soul", each.text, each.reason, each.id if each.id in beliefs else None
                )
                told.append(f"Soul change {change.id} is {change.status}.")
            except BadInput as error:
                told.append(f"A proposed belief was dropped: {error}")
        return " ".join(told)

    async def _promote(self) -> list[str]:
        where = """status = 'active' AND layer = 'archival' AND NOT (outside OR private) AND confirmations >= ?
                   AND length(text) < 200 AND id NOT IN (SELECT old FROM soul_changes WHERE old IS NOT NULL)"""
        told = []
        for fact in await self._facts.select(f"WHERE {where} LIMIT 5", PROMOTED_AT):
            change = await self._soul.propose(
                "promotion", "user", fact.text, f"Confirmed {fact.confirmations} times.", fact.id
            )
            told.append(f"Promoting memory {fact.id} to core is {change.status}.")
        return told
