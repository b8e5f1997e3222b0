"""Core memory, which is in every prompt, and the record of each change to it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from operator import attrgetter
from typing import Literal, get_args

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.core.errors import BadInput, NotFound
from pulse_tui.core.events import EventKind
from pulse_tui.memory.facts import Draft, Fact, Facts, Layer, Standing, checked, digest_of
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row, moment

Section = Literal["soul", "user", "preferences", "context"]
Kind = Literal["preference", "belief", "promotion"]
BUDGET = 2000
"""Bytes for all of it."""
FIXED = "fixed"
"""The category of a [CORE] belief."""
_LABEL = re.compile(r"\s*\[(core|mutable)\]\s*", re.IGNORECASE)
_HEADINGS = {
    "soul": "Your beliefs",
    "user": "The person",
    "preferences": "Their preferences",
    "context": "Their situation",
}
_STATUS = {"autonomous": "applied", "supervised": "queued", "gated": "refused"}


@dataclass(frozen=True)
class Change:
    id: int
    time: datetime
    kind: str
    section: str
    old: int | None
    new: int | None
    before: str
    after: str
    reason: str
    status: str
    """applied, queued, refused, rejected or rolled_back."""

    @property
    def diff(self) -> str:
        return "\n".join(f"{sign} {text}" for sign, text in (("-", self.before), ("+", self.after)) if text)


def labelled(fact: Fact) -> str:
    return f"[{'CORE' if fact.category == FIXED else 'MUTABLE'}] {fact.text}"


def fits_in_core(lines: Iterable[str]) -> bool:
    return sum(len(f"- {line}\n".encode()) for line in lines) <= BUDGET


def _with_label(text: str, default: str) -> str:
    label = default
    if found := _LABEL.match(text):
        label = f"[{found[1].upper()}]"
        text = text[found.end() :]
    return f"{label} {' '.join(checked(text).split())}"


def _change(row: Row) -> Change:
    return Change(time=moment(row.pop("time")), **row)


class Soul:
    def __init__(self, db: Database, config: ConfigFile) -> None:
        self._db = db
        self._config = config
        self._facts = Facts(db)

    async def beliefs(self) -> list[Fact]:
        return await self._facts.select("WHERE status = 'active' AND layer = 'core' ORDER BY id")

    async def text(self) -> str:
        beliefs = await self.beliefs()
        lines = []
        for section in get_args(Section):
            shown = labelled if section == "soul" else attrgetter("text")
            if own := [f"- {shown(each)}" for each in beliefs if each.holder == section]:
                lines += [f"{_HEADINGS[section]}:", *own]
        return "\n".join(lines)

    async def changes(self, limit: int = 0, status: str | None = None) -> list[Change]:
        """Newest first."""
        sql = "SELECT * FROM soul_changes WHERE status = coalesce(?, status) ORDER BY id DESC LIMIT ?"
        return [_change(row) for row in await self._db.all(sql, status, limit or -1)]

    async def set(self, section: str, text: str, old: int | None = None, reason: str = "") -> Change:
        """The person's own change. Empty text removes; a label at the start sets it, and else it stays as it was."""
        async with self._db.transaction():
            previous = await self._current(old)
            label = "[CORE]" if previous and previous.category == FIXED else "[MUTABLE]"
            after = _with_label(text, label) if text or not previous else ""
            return await self._apply(
                await self._record("person", section, previous, after, reason or "Changed by the person.")
            )

    async def propose(
        self, kind: Kind, section: str, text: str, reason: str, old: int | None = None, *, doubtful: bool = False
    ) -> Change:
        """A change that Pulse would make. A `doubtful` one, as after outside content, is never applied unasked."""
        async with self._db.transaction():
            previous = await self._current(old)
            plain = _LABEL.sub(" ", text).strip()
            after = _with_label(plain, "[MUTABLE]") if plain or not previous else ""
            if earlier := await self._proposed_before(old, after):
                return earlier
            change = await self._record(kind, section, previous, after, reason)
            status = _STATUS[getattr(self._config().memory.governance, kind)]
            if previous and previous.category == FIXED:
                status = "refused"
            if status == "applied" and not doubtful and await self._fits(change):
                return await self._apply(change)
            return await self._mark(change, "queued" if status == "applied" else status)

    async def accept(self, change: int, text: str = "") -> Change:
        """Apply a queued change, in the person's words if they give any."""
        async with self._db.transaction():
            await self._expect(change, "queued")
            if text:
                await self._db.update("soul_changes", change, after=_with_label(text, "[MUTABLE]"))
            return await self._apply(await self._expect(change, "queued"))

    async def reject(self, change: int) -> Change:
        async with self._db.transaction():
            return await self._mark(await self._expect(change, "queued"), "rejected")

    async def roll_back(self, change: int) -> Change:
        async with self._db.transaction():
            done = await self._expect(change, "applied")
            restored = None
            if done.new:
                await self._current(done.new)
            if done.old:
                old = await self._facts.get(done.old)
                copy = await self._facts.insert(old.reworded(old.text, old.source), Standing.ACTIVE, compared=True)
                restored = copy.id
                # Earlier changes can then be rolled back in their turn.
                await self._db.write("UPDATE soul_changes SET new = ? WHERE new = ?", restored, done.old)
            if done.new:
                await self._facts.supersede(done.new, restored)
            return await self._mark(done, "rolled_back")

    async def _proposed_before(self, old: int | None, after: str) -> Change | None:
        """A change is not asked for twice, nor brought back after the person undid it."""
        held = {each.id for each in await self.beliefs()}
        for earlier in await self.changes():
            lapsed = earlier.status == "refused" or (earlier.status == "applied" and earlier.new not in held)
            if not lapsed and earlier.old == old and digest_of(earlier.after) == digest_of(after):
                return earlier
        return None

    async def _record(self, kind: str, section: str, previous: Fact | None, after: str, reason: str) -> Change:
        before = ""
        if previous and previous.layer is Layer.CORE:
            before = labelled(previous)
            section = previous.holder
        elif previous:
            before = f"(among the other memories) {previous.text}"
        row = await self._db.insert(
            "soul_changes",
            time=self._db.clock.now(),
            kind=kind,
            section=section,
            old=previous and previous.id,
            before=before,
            after=after,
            reason=reason,
            status="queued",
        )
        return await self._expect(row, "queued")

    async def _apply(self, change: Change) -> Change:
        previous = await self._current(change.old)
        new = None
        if not await self._fits(change):
            raise BadInput(
                f"Core memory is limited to {BUDGET:,} bytes, and this does not fit.", "Remove or shorten a line first."
            )
        if change.after:
            label, _, text = change.after.partition(" ")
            category = FIXED if label == "[CORE]" else "other"
            draft = Draft(text, f"soul change {change.id}", Layer.CORE, holder=change.section, category=category)
            if previous and change.kind == "promotion":
                draft = replace(draft, source=previous.source, message=previous.message)
            new = (await self._facts.insert(draft, Standing.ACTIVE, compared=True)).id
        if previous:
            await self._facts.supersede(previous.id, new)
        await self._db.update("soul_changes", change.id, new=new)
        return await self._mark(change, "applied")

    async def _fits(self, change: Change) -> bool:
        others = [each.text for each in await self.beliefs() if each.id != change.old]
        return not change.after or fits_in_core([*others, change.after])

    async def _current(self, fact: int | None) -> Fact | None:
        found = await self._facts.get(fact) if fact else None
        if found and found.status is not Standing.ACTIVE:
            raise BadInput(f"Memory {fact} has been changed since.", "See the newer changes with: pulse soul log")
        return found

    async def _mark(self, change: Change, status: str) -> Change:
        await self._db.update("soul_changes", change.id, status=status)
        await self._db.emit(EventKind(f"soul.{status}"), change=change.id, kind=change.kind)
        return await self._expect(change.id, status)

    async def _expect(self, change: int, status: str) -> Change:
        if not (row := await self._db.one("SELECT * FROM soul_changes WHERE id = ?", change)):
            raise NotFound(f"There is no change {change}.", "List them with: pulse soul log")
        if row["status"] != status:
            raise BadInput(
                f"Change {change} is {row['status']}, not {status}.", "See each change's state with: pulse soul log"
            )
        return _change(row)
