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
from pulse_tui.memory.summaries import delete_facts
from pulse_tui.memory.tombstones import session_mark, turn_mark
from pulse_tui.memory.vectors import erase_vectors
from pulse_tui.store.database import Database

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
}
_ACTION |= {"result": json.dumps(GONE), "receipt": GONE, "links": "[]", "source": ""}
# Every other place that can hold a copy. Its columns get these values or, where they are only named, the row goes.
COPIES: dict[str, dict[str, str | None] | tuple[str, ...]] = {
    "actions": _ACTION,
    "conversations": {"title": GONE, "outside": json.dumps([GONE])},
    "patrol_runs": {"output": GONE},
    "requests": {"error": GONE},
    "runs": {"error": GONE},
    "notifications": ("text", "once"),
    "soul_changes": ("before", "after", "reason"),
    "feedback": ("note", "better"),
    "file_versions": ("path", "content"),
    "snapshot_files": ("content",),
    "snapshots": {"title": GONE},
    "permissions": ("destinations",),
    "narratives": ("input", "output"),
    "patterns": ("text", "evidence"),
}


@dataclass(frozen=True)
class Erased:
    summary: str
    backups: list[str]
    """Those that still hold it."""
    in_log: bool
    """Another process was reading, so the old pages stay in the write-ahead log until it is next emptied."""

    def __str__(self) -> str:
        held = f" These backups still hold it: {', '.join(self.backups)}." if self.backups else ""
        log = (
            " Another Pulse was reading the file: old pages remain until all of them have closed."
            if self.in_log
            else ""
        )
        return f"Forgot {self.summary}.{held}{log}"


async def erase(db: Database, plan: Plan, backups: Path) -> Erased:
    async with db.transaction():
        await _bury(db, plan)
        await _erase_messages(db, plan)
        await delete_facts(db, [fact.id for fact in plan.facts])
        await db.write(
            f"DELETE FROM soul_changes WHERE old {_IN} OR new {_IN}", *[[fact.id for fact in plan.facts]] * 2
        )
        await db.write(f"DELETE FROM patrols WHERE id {_IN}", [row["id"] for row in plan.reminders])
        await _erase_prompts(db, plan)
        await _erase_copies(db, plan)
        for index in (TURNS, FACTS):
            await KeywordIndex(db, index).compact()
        await db.emit("memory.forgotten", facts=len(plan.facts), messages=len(plan.messages))
    await db.maintain("VACUUM")
    (checkpoint,) = await db.maintain("PRAGMA wal_checkpoint(TRUNCATE)")
    holding = [str(file) for file in sorted(backups.glob("*.db")) if await asyncio.to_thread(_holds, file, plan)]
    return Erased(plan.summary, holding, bool(checkpoint["busy"]))


async def _bury(db: Database, plan: Plan) -> None:
    marks = [
        *(digest_of(fact.text) for fact in plan.facts),
        *(turn_mark(row["text"], row["time"]) for row in plan.turns),
    ]
    if name := await db.value("SELECT source_id FROM conversations WHERE id = ?", plan.conversation):
        marks.append(session_mark(name))
    await db.write_many("INSERT OR IGNORE INTO tombstones VALUES (?)", ((mark,) for mark in marks))


async def _erase_messages(db: Database, plan: Plan) -> None:
    """A chat keeps an empty row in each place, since a tool call must keep its answer."""
    ids, touched = [row["id"] for row in plan.messages], {row["conversation"] for row in plan.messages}
    for row in plan.messages:
        calls = [call | {"arguments": {}, "problem": ""} for call in json.loads(row["calls"])]
        await db.update(
            "messages", row["id"], text=GONE, calls=calls, context="[]", remark="", checked="withdrawn", native=None
        )
    await _blank_actions(
        db, f"id IN (SELECT action FROM messages WHERE id {_IN}) OR conversation = ?", ids, plan.conversation
    )
    refs = {str(fact.id) for fact in plan.facts}
    for row in await db.all(
        "SELECT id, conversation, context, native FROM messages WHERE context != '[]' OR native IS NOT NULL"
    ):
        parts = json.loads(row["context"])
        kept = [
            part
            for part in parts
            if not (plan.holds(part["text"]) or (part["kind"] == "memory" and part["ref"] in refs))
        ]
        if kept != parts or plan.holds(row["native"] or ""):
            await db.update("messages", row["id"], context=kept)
            touched.add(row["conversation"])
    chats = sorted(touched | {int(fact.holder) for fact in plan.facts if fact.layer is Layer.RECALL})
    # Thinking blocks no longer fit what precedes them, and a summary may say the same in other words.
    await db.write(f"UPDATE messages SET native = NULL WHERE native IS NOT NULL AND conversation {_IN}", chats)
    await delete_facts(
        db,
        await db.column(f"SELECT id FROM facts WHERE scope = 'conversation' AND CAST(holder AS INTEGER) {_IN}", chats),
    )
    await db.write(f"UPDATE conversations SET summarised = 0 WHERE id {_IN}", chats)
    first = "(SELECT min(id) FROM messages WHERE conversation = conversations.id)"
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


async def _erase_prompts(db: Database, plan: Plan) -> None:
    stale = [row["id"] for row in await db.all("SELECT id, system FROM prompts") if plan.holds(row["system"])]
    for chat in await db.all("SELECT id, prompt, standing FROM conversations WHERE prompt IS NOT NULL"):
        if chat["prompt"] in stale or plan.holds(chat["standing"]):
            await db.update("conversations", chat["id"], prompt=None, standing="{}")
            await db.write("UPDATE messages SET native = NULL WHERE conversation = ?", chat["id"])
    await db.write("DELETE FROM prompts WHERE id NOT IN (SELECT prompt FROM conversations WHERE prompt IS NOT NULL)")


async def _erase_copies(db: Database, plan: Plan) -> None:
    for table, columns in COPIES.items():
        for row in await db.all(f"SELECT rowid AS row, {', '.join(columns)} FROM {table}"):
            texts = {
                name: decode(row[name]) or "" if isinstance(row[name], bytes) else row[name] or "" for name in columns
            }
            if not (holding := [name for name, text in texts.items() if plan.holds(text)]):
                continue
            if table == "actions":
                await _blank_actions(db, "id = ?", row["row"])
            elif isinstance(columns, dict):
                await db.update(table, row["row"], **{name: columns[name] for name in holding})
            else:
                await db.write(f"DELETE FROM {table} WHERE rowid = ?", row["row"])
    for table, column in (("links", "url"), ("speakers", "name"), ("written_files", "path")):
        await db.write(
            f"DELETE FROM {table} WHERE {column} {_IN}",
            [each for each in await db.column(f"SELECT {column} FROM {table}") if plan.holds(each)],
        )
    for row in await db.all("SELECT id, memo FROM patrols"):
        if plan.holds(row["memo"]):  # a scheduled prompt's note, or the lines that a watcher last saw
            await db.write(
                "UPDATE patrols SET memo = json_replace(memo, '$.note', '', '$.lines', json('[]')) WHERE id = ?",
                row["id"],
            )


async def _blank_actions(db: Database, where: str, *arguments: object) -> None:
    """One that still waits is called off, since what it would have done is gone."""
    status = "status = iif(status IN ('pending', 'approved'), 'denied', status)"
    await db.write(
        f"UPDATE actions SET {' = ?, '.join(_ACTION)} = ?, {status} WHERE {where}", *_ACTION.values(), *arguments
    )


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
