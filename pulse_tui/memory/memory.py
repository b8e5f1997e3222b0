"""Memory's parts together, and the person's own acts on it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import require_person, started_by_pulse
from pulse_tui.config.secrets import Secrets
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput
from pulse_tui.core.origin import Origin
from pulse_tui.memory.consolidation import Consolidation
from pulse_tui.memory.contradictions import Contradictions
from pulse_tui.memory.facts import Draft, Fact, Facts, Layer, Standing
from pulse_tui.memory.feedback import Feedback
from pulse_tui.memory.profile import Profile
from pulse_tui.memory.reader import Reader
from pulse_tui.memory.search import Search
from pulse_tui.memory.soul import Soul
from pulse_tui.memory.summaries import Summaries
from pulse_tui.search.embedder import Embedder
from pulse_tui.store.database import Database
from pulse_tui.store.driver import moment

_PERSON = Caller(Origin("memory"))


@dataclass(frozen=True)
class Provenance:
    fact: Fact
    strength: float
    said: str
    """The turn that it came from, if it came from one."""
    said_at: datetime | None
    conversation: int | None
    history: list[Fact]


class Memory:
    def __init__(self, db: Database, config: ConfigFile, secrets: Secrets, embedder: Embedder, reader: Reader) -> None:
        self._db = db
        self._secrets = secrets
        self.reader = reader
        self.facts = Facts(db)
        self.profile = Profile(db)
        self.soul = Soul(db, config)
        self.summaries = Summaries(db)
        self.search = Search(db, config, embedder)
        self.feedback = Feedback(db, self.soul)
        self.contradictions = Contradictions(db, self.search, reader)
        self.consolidation = Consolidation(db, reader, self.soul, self.contradictions)

    async def remember(self, draft: Draft, caller: Caller = _PERSON, *, confirmed: bool) -> Fact | None:
        """What the person has not `confirmed` goes to the inbox. None if it was forgotten before."""
        draft = replace(draft, text=self._secrets.redact(draft.text))
        if not confirmed or started_by_pulse():
            return await self.facts.suggest(replace(draft, outside=draft.outside or started_by_pulse()))
        return await self.contradictions.settle(await self.facts.save(draft), caller)

    async def keep(self, fact: int) -> Fact:
        require_person("keep a memory")
        return await self.contradictions.settle(await self.facts.keep(fact), _PERSON)

    async def last_suggested(self, conversation: int | None) -> Fact:
        saves = (
            "SELECT result ->> 'id' FROM actions WHERE conversation = ? AND tool = 'memory_save' AND status = 'done'"
        )
        if found := await self.facts.select(
            f"WHERE status = 'inbox' AND id IN ({saves}) ORDER BY id DESC", conversation
        ):
            return found[0]
        raise BadInput("This conversation has no suggestion waiting.", "The inbox is in Memory (F3).")

    async def edit(self, fact: int, text: str) -> Fact:
        require_person("edit a memory")
        old = await self.facts.get(fact)
        text = self._secrets.redact(text)
        if old.layer is Layer.CORE and text.strip():
            return await self.facts.get((await self.soul.set(old.holder, text, fact)).new or fact)
        return await self.facts.edit(fact, text, "edited by the person")

    async def pin(self, fact: int, pinned: bool) -> Fact:
        require_person("pin a memory")
        return await (self.profile.pin(fact) if pinned else self.facts.set_pinned(fact, False))

    async def make_private(self, fact: int, private: bool) -> Fact:
        require_person("change whether a memory is private")
        return await self.facts.set_private(fact, private)

    async def put_away(self, fact: int) -> Fact:
        """Archive a fact, or reject a suggestion."""
        require_person("archive or reject a memory")
        old = await self.facts.get(fact)
        if old.layer is Layer.CORE:
            await self.soul.set(old.holder, "", fact)
            return await self.facts.get(fact)
        return await (self.facts.reject(fact) if old.status is Standing.INBOX else self.facts.archive(fact))

    async def provenance(self, fact: int) -> Provenance:
        found = await self.facts.get(fact)
        turn = await self._db.one("SELECT text, time, conversation FROM messages WHERE id = ?", found.message)
        return Provenance(
            fact=found,
            strength=found.strength(self._db.clock.now()),
            said=turn["text"] if turn else "",
            said_at=moment(turn["time"]) if turn else None,
            conversation=turn["conversation"] if turn else None,
            history=await self.facts.lineage(fact),
        )
