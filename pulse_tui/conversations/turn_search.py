"""Ranking turns. What is asked about is often said around the words that match, so a turn borrows from its setting."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from pulse_tui.search.embedder import Vector
from pulse_tui.search.keywords import IS_TURN, any_of, terms_of
from pulse_tui.search.vectors import Vectors
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row
from pulse_tui.timing.periods import Period, named_in

CANDIDATES = 120
COMMON = 3000
"""A term in more turns than this says little and costs much, so it counts only if the query has no other."""
KEYWORDS = 0.6
MEANING = 0.4
CONVERSATION = 0.5
DATE = 0.9
SPEAKER = 0.7
LENGTH = 0.1
LENT_BY = {-2: 0.1, -1: 0.25, 1: 0.3, 2: 0.2}
"""The share of its score that the turn at each distance lends."""
QUESTION = 0.8
ANSWER = 0.65
"""A question that matches keeps this much of its score, and lends this much to its answer."""
TOLD_BEFORE = timedelta(days=1)
TOLD_AFTER = timedelta(days=7)
"""People speak of a day shortly before it, and for a while after."""
_DURING = "AND (SELECT time >= ?3 AND time < ?4 FROM messages WHERE id = turn_index.rowid)"
_COLUMNS = """id, conversation, position, time, speaker, length(text) AS length, run IS NOT NULL AS in_chat,
              instr(text, '?') OR instr(text, '？') AS asks, substr(rtrim(text), -1) IN ('?', '？') AS ends_asking"""


@dataclass(frozen=True)
class Question:
    topic: str
    """The query without the speakers and dates that it names."""
    terms: list[str]
    speakers: set[str]
    periods: list[Period]


class TurnSearch:
    def __init__(self, db: Database, vectors: Vectors) -> None:
        self._db = db
        self._vectors = vectors

    async def read(self, query: str, now: datetime, zone: tzinfo) -> Question:
        query = query[:4000]
        periods, topic = named_in(query, now, zone)
        speakers = set()
        mentioned = "SELECT name FROM speakers WHERE instr(?, lower(name))"
        for name in await self._db.column(mentioned, query.lower() + query):  # SQLite lowers only ASCII
            topic, found = re.subn(rf"(?i)(?<![a-z]){re.escape(name)}(?:['’]s)?(?![a-z])", " ", topic)
            if found:
                speakers.add(name)
        terms = terms_of(topic, strict=True)
        return Question(" ".join(topic.split()) if terms else query, terms or terms_of(query), speakers, periods)

    async def rank(
        self, question: Question, vector: Vector | None, floor: float, within: Period, limit: int
    ) -> dict[int, float]:
        """Ids with their scores, the best first."""
        wanted = max(CANDIDATES, limit)
        terms, prior = await self._weigh(question.terms)
        dated = [Period(each.start - TOLD_BEFORE, each.end + TOLD_AFTER) for each in question.periods]
        matched = await self._matching(terms, within, wanted)
        near = await self._near(vector, within, min(wanted, 4096)) if vector else {}
        extra: list[int] = []
        during = f"SELECT id FROM messages WHERE time >= ? AND time < ? AND {IS_TURN} LIMIT 60"
        for each in dated:
            period = Period(max(each.start, within.start), min(each.end, within.end))
            if ids := await self._db.column(during, period.start, period.end):
                matched |= await self._matching(terms, period, 40)
                extra += ids
        base: dict[int, float] = defaultdict(float, dict.fromkeys(extra, 0.0))
        for weight, scores in ((KEYWORDS if near else KEYWORDS + MEANING, matched), (MEANING, _above(near, floor))):
            best = max(scores.values(), default=0) or 1
            for turn, score in scores.items():
                base[turn] += weight * score / best
        scored = _in_setting(await self._around(list(base), within), base, prior, dated, question.speakers)
        return dict(sorted(scored.items(), key=lambda pair: (-pair[1], -pair[0]))[: limit or None])

    async def _weigh(self, terms: list[str]) -> tuple[list[str], dict[int, float]]:
        """The terms worth matching, and how well each whole conversation matches them."""
        conversations = await self._db.value("SELECT count(*) FROM conversations")
        sql = """SELECT conversation, count(*) AS turns FROM messages
                  WHERE id IN (SELECT rowid FROM turn_index WHERE turn_index MATCH ?) GROUP BY 1"""
        too_common = f"SELECT 1 FROM turn_index WHERE turn_index MATCH ? LIMIT 1 OFFSET {COMMON}"
        rare = [term for term in terms if not await self._db.one(too_common, any_of([term]))]
        prior: dict[int, float] = defaultdict(float)
        for term in rare[:12]:
            rows = await self._db.all(sql, any_of([term]))
            rarity = math.log(1 + (conversations - len(rows) + 0.5) / (len(rows) + 0.5))
            for row in rows:
                prior[row["conversation"]] += rarity * row["turns"] / (row["turns"] + 1.2)
        best = max(prior.values(), default=0) or 1
        return rare if prior else terms, {conversation: score / best for conversation, score in prior.items()}

    async def _matching(self, terms: list[str], within: Period, limit: int) -> dict[int, float]:
        if not terms:
            return {}
        timely = "" if within == Period() else _DURING
        sql = f"""SELECT rowid, bm25(turn_index) AS score FROM turn_index WHERE turn_index MATCH ?1 {timely}
                  ORDER BY score LIMIT ?2"""
        rows = await self._db.all(sql, any_of(terms), limit, *((within.start, within.end) if timely else ()))
        return {row["rowid"]: -row["score"] for row in rows}

    async def _near(self, vector: Vector, within: Period, limit: int) -> dict[int, float]:
        sql = "SELECT id FROM messages WHERE time >= ? AND time < ?"
        among = None if within == Period() else await self._db.column(sql, within.start, within.end)
        return await self._vectors.nearest("turn", vector, limit, among)

    async def _around(self, turns: list[int], within: Period) -> list[Row]:
        """These turns and their neighbours. In a chat, tool results stand between turns, so it looks further."""
        sql = f"""WITH found AS (SELECT conversation AS chat, position AS at, 2 + 4 * (run IS NOT NULL) AS reach
                                 FROM messages WHERE id IN (SELECT value FROM json_each(?))),
                       near AS (SELECT id FROM found CROSS JOIN messages ON conversation = chat
                                AND position BETWEEN at - reach AND at + reach)
                  SELECT {_COLUMNS} FROM messages WHERE id IN near AND +time >= ? AND +time < ? AND {IS_TURN}
                  ORDER BY conversation, position"""
        return await self._db.all(sql, turns, within.start, within.end)


def _above(cosines: dict[int, float], floor: float) -> dict[int, float]:
    """Counted from the last candidate, which stands for a turn that has nothing to do with the query."""
    if max(cosines.values(), default=0) < floor:
        return {}
    zero = min(cosines.values()) if len(cosines) >= CANDIDATES else floor
    return {turn: cosine - zero for turn, cosine in cosines.items() if cosine > zero}


def _in_setting(
    rows: list[Row], base: dict[int, float], prior: dict[int, float], dated: list[Period], speakers: set[str]
) -> dict[int, float]:
    spans = [(each.start.timestamp(), each.end.timestamp()) for each in dated]
    scores = {}
    for at, row in enumerate(rows):
        score = base.get(row["id"], 0) * (QUESTION if row["ends_asking"] else 1)
        for step, share in LENT_BY.items():
            if 0 <= at + step < len(rows) and _are_near(other := rows[at + step], row, abs(step)):
                score += (ANSWER if step == -1 and other["asks"] else share) * base.get(other["id"], 0)
        timely = any(start <= row["time"] < end for start, end in spans)
        if score or timely:
            score += CONVERSATION * prior.get(row["conversation"], 0) + DATE * timely
            score += SPEAKER * (row["speaker"] in speakers) + LENGTH * math.log(min(row["length"] or 1, 400) / 100)
            scores[row["id"]] = score
    return scores


def _are_near(one: Row, other: Row, turns: int) -> bool:
    apart = abs(one["position"] - other["position"])
    return bool(one["conversation"] == other["conversation"] and apart <= turns + 4 * one["in_chat"])
