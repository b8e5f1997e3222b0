"""Carrying out a plan to forget, down to the bytes in the file."""

from __future__ import annotations

import asyncio
import json
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import apsw

from pulse_tui.core.text import decode
from pulse_tui.memory.facts import Layer, digest_of
from pulse_tui.memory.forgetting import Plan
from pulse_tui.memory.keywords import FACTS, TURNS, KeywordIndex
from pulse_tui.memory.matching import quotes_any
from pulse_tui.memory.summaries import COMPACTED, delete_facts
from pulse_tui.memory.tombstones import moment_mark, session_mark, turn_mark
from pulse_tui.memory.vectors import erase_vectors
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row

GONE = "[forgotten]"
_IN = "IN (SELECT value FROM json_each(?))"
_ACTION = {
    "arguments": "{}",
    "title": GONE,
    "destinations": "[]",
    "preview": "",
    "fingerprint": "",
    "reason": "",
    "dedupe": None,
    "result": json.dumps(GONE),
    "receipt": GONE,
    "links": "[]",
    "source": "",
}
_STILL_MARKED = json.dumps([GONE])
# Every other place that can hold a copy. In these, the column that holds it gets a new value.
BLANKED: dict[str, dict[str, str]] = {
    "actions": {"outside": _STILL_MARKED},
    "conversations": {"title": GONE, "outside": _STILL_MARKED},
    "facts": {"source": GONE},
    "generated_tools": {"report": GONE},
    "imported": {"project": "", "branch": ""},
    "letters": {"text": GONE},
    "messages": {"speaker": GONE},
    "narratives": {"input": ""},  # it lists what was known then, which the day's story need not mention
    "patrol_runs": {"output": GONE},
    "patrols": {"handover": GONE, "outside": _STILL_MARKED},
    "requests": {"error": GONE},
    "runs": {"error": GONE},
    "sites": {"problem": GONE},
    "snapshots": {"title": GONE},
}
# In these, the row goes.
DELETED: dict[str, tuple[str, ...]] = {
    "feedback": ("note", "better"),
    "file_versions": ("path", "content"),
    "links": ("url",),
    "narratives": ("output",),
    "notifications": ("text", "once"),
    "patterns": ("text", "evidence"),
    "permissions": ("destinations",),
    "snapshot_files": ("content",),
    "soul_changes": ("before", "after", "reason"),
    "written_files": ("path",),
}


@dataclass(frozen=True)
class Erased:
    summary: str
    backups: list[str]
    """Those that still hold it."""
    in_log: bool
    """Another process was reading, so the old pages stay in the write-ahead log until it is next emptied."""

    def __str__(self) -> str:
        lines = [f"Forgot {self.summary}."]
        if self.backups:
            lines.append(f"These backups still hold it: {', '.join(self.backups)}.")
        if self.in_log:
            lines.append("Another Pulse was reading the file: old pages remain until all of them have closed.")
        return " ".join(lines)


async def erase(db: Database, plan: Plan, backups: Path) -> Erased:
    async with db.transaction():
        await _bury(db, plan)
        await _erase_actions(db, plan)
        await _erase_messages(db, plan)
        await _erase_facts(db, plan)
        await db.write(f"DELETE FROM patrols WHERE id {_IN}", [row["id"] for row in plan.reminders])
        await _erase_prompts(db, plan)
        await _erase_copies(db, plan)
        await _erase_letters(db, plan)
        for index in (TURNS, FACTS):
            await KeywordIndex(db, index).compact()
        await db.emit("memory.forgotten", facts=len(plan.facts), messages=len(plan.messages))
    await db.maintain("VACUUM")
    (checkpoint,) = await db.maintain("PRAGMA wal_checkpoint(TRUNCATE)")
    holding = [str(file) for file in sorted(backups.glob("*.db")) if await asyncio.to_thread(_holds, file, plan)]
    return Erased(plan.summary, holding, bool(checkpoint["busy"]))


async def _bury(db: Database, plan: Plan) -> None:
    # A prompt in a forgotten conversation may be typed again in another, which is not forgotten with it.
    mark_of = moment_mark if plan.conversation else turn_mark
    marks = [digest_of(fact.text) for fact in plan.facts]
    marks += [mark_of(row["text"], row["time"]) for row in plan.turns]
    if name := await db.value("SELECT source_id FROM conversations WHERE id = ?", plan.conversation):
        marks.append(session_mark(name))
    await db.write_many("INSERT OR IGNORE INTO tombstones VALUES (?)", ((mark,) for mark in marks))


async def _erase_actions(db: Database, plan: Plan) -> None:
    """One that still waits is called off, since what it would have done is gone."""
    ids = [*plan.readings, *(row["action"] for row in plan.messages if row["action"])]
    ids += await db.column("SELECT id FROM actions WHERE conversation = ?", plan.conversation)
    for row in await db.all(f"SELECT id, {', '.join(_ACTION)} FROM actions"):
        if any(_is_copy(plan, row[column]) for column in _ACTION):
            ids.append(row["id"])
    status = "status = iif(status IN ('pending', 'approved'), 'denied', status)"
    await db.write(f"UPDATE actions SET {' = ?, '.join(_ACTION)} = ?, {status} WHERE id {_IN}", *_ACTION.values(), ids)
    await db.write(f"UPDATE letters SET text = ? WHERE action {_IN}", GONE, ids)


async def _erase_messages(db: Database, plan: Plan) -> None:
    """A chat keeps an empty row in each place, since a tool call must keep its answer."""
    ids = [row["id"] for row in plan.messages]
    for row in plan.messages:
        calls = [call | {"arguments": {}, "problem": ""} for call in json.loads(row["calls"])]
        await db.update(
            "messages", row["id"], text=GONE, calls=calls, context="[]", remark="", checked="withdrawn", native=None
        )
    touched = {row["conversation"] for row in plan.messages} | await _erase_context(db, plan)
    chats = sorted(touched | {int(fact.holder) for fact in plan.facts if fact.layer is Layer.RECALL})
    # Thinking blocks no longer fit what precedes them, and a summary or a note may say the same in other words.
    await db.write(f"UPDATE messages SET native = NULL WHERE native IS NOT NULL AND conversation {_IN}", chats)
    summaries_and_notes = f"""SELECT id FROM facts WHERE scope = 'conversation' AND CAST(holder AS INTEGER) {_IN}
        OR scope IN ('run', 'turn') AND CAST(holder AS INTEGER) IN (SELECT id FROM runs WHERE conversation {_IN})"""
    await delete_facts(db, await db.column(summaries_and_notes, chats, chats))
    await db.write(f"UPDATE conversations SET summarised = 0 WHERE id {_IN}", chats)
    first = "(SELECT min(id) FROM messages WHERE conversation = conversations.id AND role = 'user')"
    await db.write(f"UPDATE conversations SET title = ? WHERE id {_IN} AND {first} {_IN}", GONE, chats, ids)
    for table in ("narratives", "patterns"):
        await db.write(f"DELETE FROM {table} WHERE EXISTS (SELECT 1 FROM json_each(turns) WHERE value {_IN})", ids)
    await KeywordIndex(db, TURNS).remove(ids)
    await erase_vectors(db, "turn", ids)
    await db.write(f"DELETE FROM feedback WHERE message {_IN}", ids)
    await db.write(f"UPDATE facts SET message = NULL WHERE message {_IN}", ids)
    await db.write(f"DELETE FROM imported WHERE message {_IN}", ids)
    await db.write(f"DELETE FROM messages WHERE run IS NULL AND id {_IN}", ids)
    await db.write("DELETE FROM conversations WHERE id = ?", plan.conversation)


async def _erase_context(db: Database, plan: Plan) -> set[int]:
    """What rode with other messages. Returns the conversations that held any of it."""
    recalled, touched = {str(fact.id) for fact in plan.facts}, set()

    def goes(part: Row) -> bool:
        if part["kind"] == "time":  # it names a day and a city, and is no mention of either
            return False
        return plan.holds(part["text"]) or (part["kind"] == "memory" and part["ref"] in recalled)

    sql = "SELECT id, conversation, context, native FROM messages WHERE context != '[]' OR native IS NOT NULL"
    for row in await db.all(sql):
        parts = json.loads(row["context"])
        kept = [part for part in parts if not goes(part)]
        if kept != parts or _is_copy(plan, row["native"]):
            await db.update("messages", row["id"], context=kept)
            touched.add(row["conversation"])
    return touched


async def _erase_facts(db: Database, plan: Plan) -> None:
    ids = [fact.id for fact in plan.facts]
    await db.write(f"DELETE FROM soul_changes WHERE old {_IN} OR new {_IN}", ids, ids)
    await db.write(f"DELETE FROM patterns WHERE fact {_IN}", ids)
    derived = await db.all("SELECT id, text, holder, source FROM facts WHERE layer IN ('recall', 'operational')")
    copies = [row for row in derived if plan.holds(row["text"])]
    compacted = [row["holder"] for row in copies if row["source"] == COMPACTED]
    await db.write(f"UPDATE conversations SET summarised = 0 WHERE CAST(id AS TEXT) {_IN}", compacted)
    await delete_facts(db, ids + [row["id"] for row in copies])


async def _erase_prompts(db: Database, plan: Plan) -> None:
    stale = [row["id"] for row in await db.all("SELECT id, system FROM prompts") if plan.holds(row["system"])]
    for chat in await db.all("SELECT id, prompt, standing FROM conversations WHERE prompt IS NOT NULL"):
        if chat["prompt"] in stale or plan.holds(chat["standing"]):
            await db.update("conversations", chat["id"], prompt=None, standing="{}")
            await db.write("UPDATE messages SET native = NULL WHERE conversation = ?", chat["id"])
    await db.write("DELETE FROM prompts WHERE id NOT IN (SELECT prompt FROM conversations WHERE prompt IS NOT NULL)")


async def _erase_copies(db: Database, plan: Plan) -> None:
    for table, columns in DELETED.items():
        for column in columns:
            copies = await _copies(db, plan, table, column)
            await db.write_many(f"DELETE FROM {table} WHERE {column} = ?", ([each] for each in copies))
    for table, blanks in BLANKED.items():
        for column, blank in blanks.items():
            if copies := await _copies(db, plan, table, column):
                await db.write(f"UPDATE {table} SET {column} = ? WHERE {column} {_IN}", blank, copies)
    await db.write("DELETE FROM speakers WHERE name NOT IN (SELECT speaker FROM messages)")
    for row in await db.all("SELECT id, memo FROM patrols"):
        if plan.holds(row["memo"]):  # a scheduled prompt's note, or the lines that a watcher last saw
            await db.write(
                "UPDATE patrols SET memo = json_replace(memo, '$.note', '', '$.lines', json('[]')) WHERE id = ?",
                row["id"],
            )


async def _copies(db: Database, plan: Plan, table: str, column: str) -> list[str | bytes]:
    return [each for each in await db.column(f"SELECT DISTINCT {column} FROM {table}") if _is_copy(plan, each)]


def _is_copy(plan: Plan, stored: str | bytes | None) -> bool:
    text = decode(stored) if isinstance(stored, bytes) else stored
    return bool(text and plan.holds(text))


async def _erase_letters(db: Database, plan: Plan) -> None:
    """A long reply is cut into several. One that was sent keeps its row, by which its buttons are taken away."""
    turns = [row["text"] for row in plan.turns]
    quotes_a_turn = quotes_any(turns)
    for row in await db.all("SELECT id, text FROM letters"):
        is_part_of = quotes_any([row["text"]])
        if row["text"] in turns or quotes_a_turn(row["text"]) or any(map(is_part_of, turns)):
            await db.update("letters", row["id"], text=GONE)
    await db.write("DELETE FROM letters WHERE text = ? AND sent_as IS NULL", GONE)


def _holds(backup: Path, plan: Plan) -> bool:
    wanted = {"facts": [fact.id for fact in plan.facts], "messages": [row["id"] for row in plan.messages]}
    try:
        with closing(apsw.Connection(str(backup), flags=apsw.SQLITE_OPEN_READONLY)) as db:
            return any(
                db.execute(f"SELECT 1 FROM {table} WHERE id {_IN} AND text != ?", (json.dumps(ids), GONE)).fetchall()
                for table, ids in wanted.items()
            )
    except apsw.Error:
        return True  # it cannot be ruled out
