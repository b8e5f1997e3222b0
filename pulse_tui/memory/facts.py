"""Facts, each with its source and the time for which it held. A fact's text is never changed in place."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Literal, get_args

from pulse_tui.core.errors import BadInput, NotFound
from pulse_tui.core.events import EventKind
from pulse_tui.core.text import well_formed
from pulse_tui.memory.topics import Topic, names_a_secret, topic_of
from pulse_tui.search.keywords import FACTS, KeywordIndex, terms_of
from pulse_tui.store.database import Database
from pulse_tui.store.driver import IN_LIST, Row, moment, optional_moment
from pulse_tui.timing.periods import Period

LONGEST = 2000
HALF_LIFE = timedelta(days=69)
Operational = Literal["coding_style", "tool_preference", "behaviour", "schedule", "other"]
Reflective = Literal["pattern", "value", "trigger", "strategy", "identity"]
Category = Literal[Operational, Reflective]
_OWN_AND_LASTING = "layer IN ('archival', 'core') AND status NOT IN ('inbox', 'rejected') AND NOT (outside OR private)"


class Layer(StrEnum):
    OPERATIONAL = "operational"
    RECALL = "recall"
    WORKSPACE = "workspace"
    ARCHIVAL = "archival"
    CORE = "core"


class Scope(StrEnum):
    TURN = "turn"
    RUN = "run"
    CONVERSATION = "conversation"
    WORKSPACE = "workspace"
    GLOBAL = "global"


class Standing(StrEnum):
    ACTIVE = "active"
    INBOX = "inbox"
    CLOSED = "closed"
    ARCHIVED = "archived"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Draft:
    text: str
    source: str
    layer: Layer = Layer.ARCHIVAL
    scope: Scope = Scope.GLOBAL
    holder: str = ""
    category: str = "other"
    message: int | None = None
    outside: bool = False
    """Somebody else wrote it, and the person has not kept it."""
    pinned: bool = False
    """It stays in every prompt, however many facts there are."""
    private: bool = False
    """It goes to a model only when it is asked for."""

    @property
    def namespace(self) -> str:
        return "reflective" if self.category in get_args(Reflective) else "operational"


@dataclass(frozen=True, kw_only=True)
class Fact(Draft):
    id: int
    status: Standing
    learned_at: datetime
    confirmed_at: datetime
    confirmations: int
    closed_at: datetime | None
    replaced_by: int | None
    conflicts_with: int | None
    topic: str

    def strength(self, now: datetime) -> float:
        """From 1 down to 0. Each confirmation starts the fading again, and slows it. Core does not fade."""
        age = max(now - self.confirmed_at, timedelta())
        return 1 if self.layer is Layer.CORE else float(0.5 ** (age / (HALF_LIFE * self.confirmations)))

    def reworded(self, text: str, source: str) -> Draft:
        return Draft(
            text, source, self.layer, self.scope, self.holder, self.category, pinned=self.pinned, private=self.private
        )


def digest_of(text: str) -> str:
    """Punctuation at the end of a word is ignored; inside one, as in '3.5' or 'C++', it means something."""
    plain = re.sub(r"[.,;:!?。、\"“”]+(?=\s|$)|^[\"“]", "", unicodedata.normalize("NFKC", well_formed(text)).casefold())
    return hashlib.sha256(" ".join(plain.split()).encode()).hexdigest()[:32]


def are_alike(one: str, other: str) -> bool:
    """Whether they share most of their telling words."""
    words = set(terms_of(one))
    other_words = set(terms_of(other))
    return len(words & other_words) > 0.7 * len(words | other_words)


def fact_of(row: Row) -> Fact:
    parsed: Row = {
        "layer": Layer(row["layer"]),
        "scope": Scope(row["scope"]),
        "status": Standing(row["status"]),
        "outside": bool(row["outside"]),
        "pinned": bool(row["pinned"]),
        "private": bool(row["private"]),
        "learned_at": moment(row["learned_at"]),
        "confirmed_at": moment(row["confirmed_at"]),
        "closed_at": optional_moment(row["closed_at"]),
    }
    return Fact(**{name: value for name, value in (row | parsed).items() if name in Fact.__dataclass_fields__})


def checked(text: str) -> str:
    if not text.strip():
        raise BadInput("A memory cannot be empty.", "Say what to remember.")
    if len(text.strip()) > LONGEST:
        raise BadInput(f"That memory has {len(text):,} characters, and the limit is {LONGEST:,}.", "Split it up.")
    return text.strip()


def _topic_and_privacy(draft: Draft) -> dict[str, object]:
    if draft.layer is not Layer.ARCHIVAL:
        return {"topic": Topic.OTHER, "private": draft.private}
    is_secret = names_a_secret(draft.text) and not draft.pinned
    return {"topic": topic_of(draft.text), "private": draft.private or is_secret}


class Facts:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._index = KeywordIndex(db, FACTS)

    async def get(self, fact: int) -> Fact:
        if found := await self.select("WHERE id = ?", fact):
            return found[0]
        raise NotFound(f"There is no memory {fact}.", "List them with: pulse memory list")

    async def select(self, rest: str, *arguments: object) -> list[Fact]:
        return [fact_of(row) for row in await self._db.all(f"SELECT * FROM facts {rest}", *arguments)]

    async def with_status(self, status: Standing, limit: int = 0) -> list[Fact]:
        lasting = "layer NOT IN ('operational', 'recall')"
        return await self.select(f"WHERE status = ? AND {lasting} ORDER BY id DESC LIMIT ?", status, limit or -1)

    async def all(self) -> list[Fact]:
        return await self.select("ORDER BY id")

    async def lasting(self) -> list[Fact]:
        """All but summaries and working notes, whatever their standing."""
        return await self.select("WHERE layer NOT IN ('operational', 'recall') ORDER BY id")

    async def among(self, ids: Sequence[int]) -> list[Fact]:
        return await self.select(f"WHERE id {IN_LIST}", list(ids))

    async def with_digests(self, digests: Iterable[str]) -> list[Fact]:
        return await self.select(f"WHERE digest {IN_LIST} ORDER BY id", list(digests))

    async def ended_among(self, ids: Sequence[str]) -> list[Fact]:
        among = f"CAST(id AS TEXT) {IN_LIST}"
        return await self.select(f"WHERE {among} AND status != 'active'", ids)

    async def replaced_by(self, fact: Fact) -> list[Fact]:
        """Those that were closed to make way for it."""
        return await self.select("WHERE replaced_by = ? AND closed_at >= ?", fact.id, fact.learned_at)

    async def of_conversation(self, conversation: int) -> list[Fact]:
        """Those that were learned from it, and its summaries."""
        learned = "message IN (SELECT id FROM messages WHERE conversation = ?1)"
        return await self.select(
            f"WHERE {learned} OR scope = 'conversation' AND holder = CAST(?1 AS TEXT)", conversation
        )

    async def learned_during(self, period: Period) -> list[Fact]:
        return await self.select(
            f"WHERE {_OWN_AND_LASTING} AND learned_at >= ? AND learned_at < ?", period.start, period.end
        )

    async def closed_during(self, period: Period) -> list[Fact]:
        return await self.select(
            f"WHERE {_OWN_AND_LASTING} AND closed_at >= ? AND closed_at < ?", period.start, period.end
        )

    async def save(self, draft: Draft) -> Fact:
        """Store a fact that holds from now. A repeat refreshes the one row."""
        draft = replace(draft, text=checked(draft.text))
        async with self._db.transaction():
            if known := await self._same(draft, Standing.ACTIVE):
                if draft.private:
                    await self.set_private(known.id, True)
                return await self.confirm(known.id, outside=draft.outside)
            if not draft.outside and (waiting := await self._same(draft, Standing.INBOX)):
                return await self._change(
                    waiting.id,
                    EventKind.MEMORY_KEPT,
                    status=Standing.ACTIVE,
                    outside=False,
                    confirmed_at=self._db.clock.now(),
                )
            return await self.insert(draft, Standing.ACTIVE)

    async def suggest(self, draft: Draft) -> Fact | None:
        """Put a fact in the inbox. One that is known, or was rejected, comes back as it is; a forgotten one as None."""
        draft = replace(draft, text=checked(draft.text))
        async with self._db.transaction():
            if await self.was_forgotten(draft.text):
                return None
            for earlier in await self.select("WHERE status = 'rejected'"):
                if are_alike(draft.text, earlier.text):
                    return earlier
            return await self._same(draft, *Standing) or await self.insert(draft, Standing.INBOX)

    async def was_forgotten(self, text: str) -> bool:
        return bool(await self._db.one("SELECT 1 FROM tombstones WHERE digest = ?", digest_of(text)))

    async def confirm(self, fact: int, *, outside: bool = False) -> Fact:
        """Outside content cannot strengthen what the person said."""
        known = await self.get(fact)
        if outside and not known.outside:
            return known
        now = self._db.clock.now()
        times = known.confirmations + 1
        return await self._change(
            fact, EventKind.MEMORY_CONFIRMED, confirmed_at=now, confirmations=times, outside=outside
        )

    async def keep(self, fact: int) -> Fact:
        """Accept a suggestion. A fact that was put away comes back as a new row, so its past stays as it was."""
        async with self._db.transaction():
            old = await self._expect(fact, Standing.INBOX, Standing.ARCHIVED, Standing.REJECTED)
            new = await self.save(replace(old.reworded(old.text, old.source), message=old.message))
            if new.id != fact:
                await self._change(
                    fact,
                    EventKind.MEMORY_KEPT,
                    replaced_by=new.id,
                    status=Standing.REJECTED if old.status is Standing.INBOX else old.status,
                )
            return new

    async def reject(self, fact: int) -> Fact:
        async with self._db.transaction():
            await self._expect(fact, Standing.INBOX)
            return await self._change(
                fact, EventKind.MEMORY_REJECTED, status=Standing.REJECTED, closed_at=self._db.clock.now()
            )

    async def archive(self, fact: int) -> Fact:
        async with self._db.transaction():
            await self._expect(fact, Standing.ACTIVE)
            return await self._close(fact, EventKind.MEMORY_ARCHIVED, status=Standing.ARCHIVED)

    async def edit(self, fact: int, text: str, source: str, message: int | None = None) -> Fact:
        """A new row takes over, and the old one stays as history. Editing a suggestion keeps it."""
        async with self._db.transaction():
            old = await self._expect(fact, Standing.ACTIVE, Standing.INBOX)
            if old.status is Standing.INBOX:  # it never held, so it must not show in searches of the past
                await self.reject(fact)
            else:
                await self._close(fact, EventKind.MEMORY_CLOSED, status=Standing.CLOSED)
            new = await self.save(replace(old.reworded(text, source), message=message))
            await self._db.update("facts", fact, replaced_by=new.id)
            return new

    async def set_pinned(self, fact: int, pinned: bool) -> Fact:
        async with self._db.transaction():
            found = await self._expect_lasting(fact)
            if pinned and found.private:
                raise BadInput(f"Memory {fact} is private.", f"To pin it, first run: pulse memory private {fact} --off")
            return await self._change(fact, EventKind.MEMORY_MARKED, pinned=pinned)

    async def set_private(self, fact: int, private: bool) -> Fact:
        async with self._db.transaction():
            found = await self._expect_lasting(fact)
            return await self._change(
                fact, EventKind.MEMORY_MARKED, private=private, pinned=found.pinned and not private
            )

    async def _expect_lasting(self, fact: int) -> Fact:
        found = await self._expect(fact, Standing.ACTIVE)
        if found.layer is Layer.CORE:
            raise BadInput(f"Memory {fact} is in core memory, which is always sent.", "Edit or remove it there.")
        if found.layer not in (Layer.ARCHIVAL, Layer.WORKSPACE) or found.outside:
            raise BadInput(
                f"Memory {fact} is not something that you said or kept, so it cannot be marked.",
                "Add it in your own words with: pulse memory add",
            )
        return found

    async def sort_older(self) -> None:
        """Give a topic to each fact that an earlier release saved."""
        if unsorted := await self.select("WHERE topic = ''"):
            rows = [(*_topic_and_privacy(fact).values(), fact.id) for fact in unsorted]
            await self._db.write_many("UPDATE facts SET topic = ?, private = ? WHERE id = ?", rows)

    async def last_id(self) -> int:
        return int(await self._db.value("SELECT coalesce(max(id), 0) FROM facts"))

    async def reopen(self, fact: int) -> None:
        """As if it had never been closed or archived."""
        await self._change(fact, EventKind.MEMORY_KEPT, status=Standing.ACTIVE, closed_at=None, replaced_by=None)

    async def supersede(self, old: int, new: int | None) -> None:
        await self._close(old, EventKind.MEMORY_CLOSED, status=Standing.CLOSED, replaced_by=new)

    async def changed_since(self, start: datetime) -> dict[str, list[Fact]]:
        """What stayed as it was, what is new, what was replaced by something else, and what was closed."""
        held = await self.select(
            "WHERE layer IN ('workspace', 'archival', 'core') AND status NOT IN ('inbox', 'rejected') ORDER BY id"
        )
        ended = [fact for fact in held if fact.closed_at and fact.closed_at >= start]
        active = [fact for fact in held if not fact.closed_at]
        successors = {fact.replaced_by for fact in ended}
        return {
            "stayed": [fact for fact in active if fact.learned_at < start],
            "new": [fact for fact in active if fact.learned_at >= start and fact.id not in successors],
            "changed": [fact for fact in ended if fact.replaced_by],
            "closed": [fact for fact in ended if not fact.replaced_by],
        }

    async def lineage(self, fact: int) -> list[Fact]:
        """Every version of a fact, oldest first."""
        walk = """WITH RECURSIVE line(id) AS (
            SELECT ? UNION SELECT facts.id FROM facts, line WHERE replaced_by = line.id
            UNION SELECT replaced_by FROM facts JOIN line USING (id) WHERE replaced_by IS NOT NULL)"""
        return await self.select(f"WHERE id IN ({walk} SELECT id FROM line) ORDER BY learned_at, id", fact)

    async def _expect(self, fact: int, *wanted: Standing) -> Fact:
        found = await self.get(fact)
        if found.status not in wanted:
            standing = "in the inbox" if found.status is Standing.INBOX else found.status
            hint = f"See it with: pulse memory show {fact}"
            if found.replaced_by:
                hint = f"Memory {found.replaced_by} replaced it. Use that one."
            raise BadInput(f"Memory {fact} is {standing}.", hint)
        return found

    async def _same(self, draft: Draft, *statuses: Standing) -> Fact | None:
        lasting = (Layer.ARCHIVAL, Layer.CORE)
        for fact in await self.select("WHERE digest = ? ORDER BY id DESC", digest_of(draft.text)):
            promoted = draft.layer is Layer.ARCHIVAL and fact.layer in lasting
            if fact.status in statuses and (promoted or (fact.layer, fact.holder) == (draft.layer, draft.holder)):
                return fact
        return None

    async def insert(self, draft: Draft, status: Standing, **columns: object) -> Fact:
        now = self._db.clock.now()
        derived = {
            "namespace": draft.namespace,
            "digest": digest_of(draft.text),
            "learned_at": now,
            "confirmed_at": now,
        }
        async with self._db.transaction():
            row = await self._db.insert(
                "facts", status=status, **vars(draft) | _topic_and_privacy(draft) | derived | columns
            )
            await self._index.add([(row, draft.text)])
            await self._db.emit(
                EventKind.MEMORY_SUGGESTED if status is Standing.INBOX else EventKind.MEMORY_SAVED, fact=row
            )
            return await self.get(row)

    async def _close(self, fact: int, event: EventKind, **columns: object) -> Fact:
        async with self._db.transaction():
            await self._db.write("UPDATE facts SET conflicts_with = NULL WHERE ? IN (id, conflicts_with)", fact)
            return await self._change(fact, event, closed_at=self._db.clock.now(), **columns)

    async def _change(self, fact: int, event: EventKind, **columns: object) -> Fact:
        async with self._db.transaction():
            await self._db.update("facts", fact, **columns)
            await self._db.emit(event, fact=fact)
            return await self.get(fact)
