"""Storing imported records, a batch at a time. Storing one twice adds nothing."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

from pulse_tui.core.errors import BadInput
from pulse_tui.core.events import EventKind
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.origin import Origin
from pulse_tui.core.text import one_line
from pulse_tui.importers.records import FactRecord, Item, Record, Unreadable
from pulse_tui.importers.redaction import without_secrets
from pulse_tui.memory.facts import Draft, Facts, Layer, Scope, Standing, checked, digest_of
from pulse_tui.memory.soul import Section, fits_in_core
from pulse_tui.privacy.tombstones import moment_mark, session_mark
from pulse_tui.search.keywords import TURNS, KeywordIndex
from pulse_tui.store.database import Database

MOST_PROBLEMS = 20


@dataclass
class Tally:
    added: int = 0
    known: int = 0
    forgotten: int = 0
    unreadable: int = 0
    problems: list[str] = field(default_factory=list)

    @property
    def skipped(self) -> int:
        return self.known + self.forgotten + self.unreadable

    def note(self, problem: str) -> None:
        self.unreadable += 1
        self.problems = [*self.problems, problem][:MOST_PROBLEMS]


@dataclass
class _Session:
    id: int
    position: int
    titled: bool


class Writer:
    def __init__(self, db: Database, redact: Callable[[str], str], *, dry_run: bool = False) -> None:
        self._db = db
        self._redact = redact
        self._dry_run = dry_run
        self.tally = Tally()
        self._seen: set[bytes] = set()
        self._fact_ids: dict[object, int] = {}
        self._successors: dict[int, object] = {}

    async def write(self, source: str, items: Sequence[Item], default_time: float) -> None:
        """Call it in the transaction that also saves how far the file has been read."""
        buried = set(await self._db.column("SELECT digest FROM tombstones"))
        restored = await self._restored_sessions(source)
        fresh = []
        for key, record in await self._unknown(source, [item for item in items if isinstance(item, Record)]):
            record.text = without_secrets(self._redact(record.text)) if record.text else ""
            if buried and not buried.isdisjoint(_marks(source, record)):
                self.tally.forgotten += bool(record.text)
            elif await self._is_here(record, source, restored):
                self.tally.known += 1
            else:
                fresh.append((key, record))
        self.tally.added += sum(bool(record.text) for _, record in fresh)
        if fresh and not self._dry_run:
            await self._store(source, fresh, default_time)
        for item in items:
            if isinstance(item, Unreadable):
                self.tally.note(f"{item.where}: {item.why}")
            elif isinstance(item, FactRecord):
                await self._store_fact(item.fields, buried)

    async def _unknown(self, source: str, records: list[Record]) -> list[tuple[bytes, Record]]:
        keyed: dict[bytes, Record] = {}
        for record in records:
            name = f"{source} {record.key}".encode(errors="replace")
            keyed.setdefault(hashlib.blake2b(name, digest_size=16).digest(), record)
        sql = "SELECT key FROM imported WHERE key IN (SELECT unhex(value) FROM json_each(?))"
        stored = set(await self._db.column(sql, [key.hex() for key in keyed]))
        fresh = [(key, record) for key, record in keyed.items() if key not in stored and key not in self._seen]
        if self._dry_run:
            self._seen.update(keyed)
        self.tally.known += sum(bool(each.text) for each in records) - sum(bool(each.text) for _, each in fresh)
        return fresh

    async def _restored_sessions(self, source: str) -> set[str]:
        """This source's sessions that came in by way of an export from another Pulse."""
        sql = "SELECT substr(source_id, length(?1) + 1) FROM conversations WHERE source_id GLOB ?1 || '*'"
        return set(await self._db.column(sql, f"pulse:{source}:"))

    async def _is_here(self, record: Record, source: str, restored: set[str]) -> bool:
        """An export, which always has titles, names its turns anew. They are told by their time, text and id."""
        through_export = record.title if source == "pulse" else record.session in restored
        sql = """SELECT 1 FROM messages WHERE time BETWEEN ?1 - 0.001 AND ?1 + 0.001 AND text = ?2
                 AND (?3 IS NULL OR ?3 = coalesce(source_id, CAST(id AS TEXT)))"""
        return bool(through_export and record.text and await self._db.one(sql, record.time, record.text, record.id))

    async def _store(self, source: str, fresh: list[tuple[bytes, Record]], default_time: float) -> None:
        last = await self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'messages'") or 0
        sessions: dict[str, _Session] = {}
        texts: dict[int, str] = {}
        turns = []
        details = []
        for key, each in fresh:
            time = default_time if each.time is None else each.time
            if each.session not in sessions:
                sessions[each.session] = await self._session(source, each, time)
            session = sessions[each.session]
            if each.text:
                last += 1
                session.position += 1
                texts[last] = each.text
                turns.append((last, session.id, session.position, each.role, each.text, time, each.speaker, each.id))
            if not session.titled and (each.title or (each.text and each.role == "user")):
                session.titled = True
                title = without_secrets(self._redact(each.title)) or each.text
                await self._db.update("conversations", session.id, title=one_line(title, 60))
            about = (each.project, each.branch, " ".join(each.tools), each.reply or key.hex()[:16], each.tokens)
            details.append((key, session.id, last if each.text else None, time, *about))
        columns = "id, conversation, position, role, text, time, speaker, source_id"
        await self._db.write_many(f"INSERT INTO messages ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", turns)
        await self._db.write_many("INSERT INTO imported VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", details)
        speakers = {(each.speaker,) for _, each in fresh if each.text and each.speaker}
        await self._db.write_many("INSERT OR IGNORE INTO speakers VALUES (?)", speakers)
        await KeywordIndex(self._db, TURNS).add(texts.items())
        await self._db.emit(EventKind.MEMORY_IMPORTED, source=source, turns=len(turns))

    async def _session(self, source: str, record: Record, time: float) -> _Session:
        name = f"{source}:{record.session}"
        sql = """SELECT id, title != '' AS titled, (SELECT coalesce(max(position), 0) FROM messages
                 WHERE conversation = conversations.id) AS position FROM conversations WHERE source_id = ?"""
        if known := await self._db.one(sql, name):
            return _Session(**known)
        columns = {
            "origin": Origin.of_import(source),
            "source_id": name,
            "updated_at": time,
            "outside": ["an imported conversation"],
        }
        return _Session(await self._db.insert("conversations", **columns), 0, False)

    async def _store_fact(self, fields: JsonObject, buried: set[str]) -> None:
        try:
            draft = _draft(fields, checked(without_secrets(self._redact(fields["text"]))))
            status = Standing(fields.get("status", "active"))
            times = max(1, int(fields.get("confirmations", 1)))
        except (BadInput, ValueError, TypeError, OverflowError) as error:
            self.tally.note(f"memory {fields.get('id')}: {error}")
            return
        if digest_of(draft.text) in buried:
            self.tally.forgotten += 1
            return
        if draft.layer is Layer.CORE and status is Standing.ACTIVE and not await self._belongs_in_core(draft):
            draft = replace(draft, layer=Layer.ARCHIVAL, holder="", category="other")
        same = """SELECT id FROM facts WHERE digest = ? AND layer = ? AND holder = ?
                  AND (abs(learned_at - coalesce(?, learned_at)) < 0.001 OR status = 'active' AND ? = 'active')"""
        row = await self._db.value(same, digest_of(draft.text), draft.layer, draft.holder, fields["learned_at"], status)
        if row:
            self.tally.known += 1
        else:
            self.tally.added += 1
        if not row and not self._dry_run:
            names = ("learned_at", "confirmed_at", "closed_at")
            dates = {name: fields[name] for name in names if fields[name] is not None}
            row = (await Facts(self._db).insert(draft, status, confirmations=times, compared=True, **dates)).id
            if fields.get("replaced_by"):
                self._successors[row] = str(fields["replaced_by"])
        self._fact_ids[str(fields.get("id"))] = row
        for old in [old for old, successor in self._successors.items() if successor in self._fact_ids]:
            await self._db.update("facts", old, replaced_by=self._fact_ids[self._successors.pop(old)])

    async def _belongs_in_core(self, draft: Draft) -> bool:
        """Core goes into every prompt, unmarked, so a file cannot fill it past its limit or with outside content."""
        sql = "SELECT text FROM facts WHERE status = 'active' AND layer = 'core'"
        texts = {draft.text, *await self._db.column(sql)}
        return draft.holder in get_args(Section) and not draft.outside and fits_in_core(texts)


def _draft(fields: JsonObject, text: str) -> Draft:
    layer = fields.get("layer", Layer.ARCHIVAL)
    if layer not in (Layer.ARCHIVAL, Layer.WORKSPACE, Layer.CORE):
        raise ValueError(f"its layer is '{layer}', and not archival, workspace or core")
    return Draft(
        text,
        source=str(fields.get("source", "an import")),
        layer=Layer(layer),
        scope=Scope.WORKSPACE if layer == Layer.WORKSPACE else Scope.GLOBAL,
        holder=str(fields.get("holder", "")),
        category=str(fields.get("category", "other")),
        outside=bool(fields.get("outside")),
        private=bool(fields.get("private")),
        pinned=bool(fields.get("pinned")) and not (fields.get("private") or fields.get("outside")),
    )


def _marks(source: str, record: Record) -> tuple[str, ...]:
    return session_mark(f"{source}:{record.session}"), moment_mark(record.text, record.time), digest_of(record.text)
