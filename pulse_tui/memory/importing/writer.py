"""Storing imported records, a batch at a time. Storing one twice adds nothing."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import one_line
from pulse_tui.memory.facts import Draft, Facts, Layer, Scope, Standing, checked, digest_of
from pulse_tui.memory.importing.records import FactRecord, Item, Record, Unreadable
from pulse_tui.memory.importing.redaction import without_secrets
from pulse_tui.memory.keywords import TURNS, KeywordIndex
from pulse_tui.memory.tombstones import session_mark, turn_mark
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
        self._db, self._redact, self._dry_run, self.tally = db, redact, dry_run, Tally()
        self._seen: set[bytes] = set()
        self._fact_ids: dict[object, int] = {}
        self._successors: dict[int, object] = {}

    async def write(self, source: str, items: Sequence[Item], default_time: float) -> None:
        """Call it in the transaction that also saves how far the file has been read."""
        buried = set(await self._db.column("SELECT digest FROM tombstones"))
        fresh = []
        for key, record in await self._unknown(source, [item for item in items if isinstance(item, Record)]):
            record.text = without_secrets(self._redact(record.text)) if record.text else ""
            if buried and not buried.isdisjoint(_marks(source, record)):
                self.tally.forgotten += bool(record.text)
            elif source == "pulse" and await self._was_said_here(record):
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
            keyed.setdefault(
                hashlib.blake2b(f"{source} {record.key}".encode(errors="replace"), digest_size=16).digest(), record
            )
        sql = "SELECT key FROM imported WHERE key IN (SELECT unhex(value) FROM json_each(?))"
        stored = set(await self._db.column(sql, [key.hex() for key in keyed]))
        fresh = [(key, record) for key, record in keyed.items() if key not in stored and key not in self._seen]
        if self._dry_run:
            self._seen.update(keyed)
        self.tally.known += sum(bool(each.text) for each in records) - sum(bool(each.text) for _, each in fresh)
        return fresh

    async def _was_said_here(self, record: Record) -> bool:
        """An export names its turns anew, so on the way back they are told by their time and text."""
        sql = """SELECT 1 FROM messages JOIN conversations ON conversations.id = conversation
                 WHERE time BETWEEN ?1 - 0.001 AND ?1 + 0.001 AND text = ?2 AND origin != 'import:pulse'"""
        return bool(record.title and record.time and await self._db.one(sql, record.time, record.text))

    async def _store(self, source: str, fresh: list[tuple[bytes, Record]], default_time: float) -> None:
        last = await self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'messages'") or 0
        sessions: dict[str, _Session] = {}
        turns, details = [], []
        for key, each in fresh:
            time = default_time if each.time is None else each.time
            session = sessions[each.session] = sessions.get(each.session) or await self._session(source, each, time)
            if each.text:
                last, session.position = last + 1, session.position + 1
                turns.append((last, session.id, session.position, each.role, each.text, time, each.speaker, each.id))
            if not session.titled and (each.title or (each.text and each.role == "user")):
                session.titled, title = True, without_secrets(self._redact(each.title)) or each.text
                await self._db.update("conversations", session.id, title=one_line(title, 60))
            about = (each.project, each.branch, " ".join(each.tools), each.reply or key.hex()[:16], each.tokens)
            details.append((key, session.id, last if each.text else None, time, *about))
        columns = "id, conversation, position, role, text, time, speaker, source_id"
        await self._db.write_many(f"INSERT INTO messages ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", turns)
        await self._db.write_many("INSERT INTO imported VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", details)
        await self._db.write_many(
            "INSERT OR IGNORE INTO speakers VALUES (?)", {(turn[6],) for turn in turns if turn[6]}
        )
        await KeywordIndex(self._db, TURNS).add((turn[0], turn[4]) for turn in turns)
        await self._db.emit("memory.imported", source=source, turns=len(turns))

    async def _session(self, source: str, record: Record, time: float) -> _Session:
        name = f"{source}:{record.session}"
        sql = """SELECT id, title != '' AS titled, (SELECT coalesce(max(position), 0) FROM messages
                 WHERE conversation = conversations.id) AS position FROM conversations WHERE source_id = ?"""
        if known := await self._db.one(sql, name):
            return _Session(**known)
        columns = {
            "origin": f"import:{source}",
            "source_id": name,
            "updated_at": time,
            "outside": ["an imported conversation"],
        }
        return _Session(await self._db.insert("conversations", **columns), 0, False)

    async def _store_fact(self, fields: JsonObject, buried: set[str]) -> None:
        try:
            text = checked(without_secrets(self._redact(fields["text"])))
            layer, scope = Layer(fields.get("layer", "archival")), Scope(fields.get("scope", "global"))
            status, times = Standing(fields.get("status", "active")), max(1, int(fields.get("confirmations", 1)))
        except (BadInput, ValueError, TypeError) as error:
            return self.tally.note(f"memory {fields.get('id')}: {error}")
        holder, category = str(fields.get("holder", "")), str(fields.get("category", "other"))
        same = """SELECT id FROM facts WHERE digest = ? AND layer = ? AND holder = ?
                  AND (abs(learned_at - coalesce(?, learned_at)) < 0.001 OR status = 'active' AND ? = 'active')"""
        row = await self._db.value(same, digest_of(text), layer, holder, fields["learned_at"], status)
        if digest_of(text) in buried:
            self.tally.forgotten += 1
            return None
        self.tally.known, self.tally.added = self.tally.known + bool(row), self.tally.added + (not row)
        if not row and not self._dry_run:
            draft = Draft(
                text,
                str(fields.get("source", "an import")),
                layer,
                scope,
                holder,
                category,
                None,
                bool(fields.get("outside")),
            )
            dates = {
                name: fields[name] for name in ("learned_at", "confirmed_at", "closed_at") if fields[name] is not None
            }
            row = (await Facts(self._db).insert(draft, status, confirmations=times, compared=True, **dates)).id
            self._successors |= {row: str(fields["replaced_by"])} if fields.get("replaced_by") else {}
        self._fact_ids[str(fields.get("id"))] = row
        for old in [old for old, successor in self._successors.items() if successor in self._fact_ids]:
            await self._db.update("facts", old, replaced_by=self._fact_ids[self._successors.pop(old)])
        return None


def _marks(source: str, record: Record) -> tuple[str, ...]:
    return session_mark(f"{source}:{record.session}"), turn_mark(record.text, record.time), digest_of(record.text)
