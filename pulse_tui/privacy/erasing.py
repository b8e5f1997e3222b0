"""Taking the text out of every row that a plan to forget reaches."""

from __future__ import annotations

import json
import os

from pulse_tui.conversations.records import WITH_SUB_RUNS
from pulse_tui.conversations.transcript import PartKind
from pulse_tui.core.events import EventKind
from pulse_tui.core.origin import Origin
from pulse_tui.formats.decoding import decode
from pulse_tui.memory.facts import Layer, digest_of
from pulse_tui.memory.summaries import COMPACTED, delete_facts
from pulse_tui.privacy.erasures import Erasure
from pulse_tui.privacy.matching import phrase_of, quotes_any
from pulse_tui.privacy.pack_rows import erase_pack_rows
from pulse_tui.privacy.planning import Plan
from pulse_tui.privacy.tombstones import moment_mark, session_mark, turn_mark, word_mark
from pulse_tui.sdk.records import FORGOTTEN
from pulse_tui.search.keywords import FACTS, TURNS, KeywordIndex
from pulse_tui.search.vectors import erase_vectors
from pulse_tui.store.blobs import Blobs
from pulse_tui.store.database import Database
from pulse_tui.store.driver import IN_LIST, Row
from pulse_tui.store.state import State

_ACTION = {
    "arguments": "{}",
    "title": FORGOTTEN,
    "destinations": "[]",
    "preview": "",
    "fields": "[]",
    "revision_keys": "[]",
    "fingerprint": "",
    "reason": "",
    "dedupe": None,
    "result": json.dumps(FORGOTTEN),
    "receipt": FORGOTTEN,
    "hint": "",
    "links": "[]",
    "pictures": "[]",
    "changes": "[]",
}
_STILL_MARKED = json.dumps([FORGOTTEN])
# Every other place that can hold a copy. In these, the column that holds it gets a new value.
BLANKED: dict[str, dict[str, str]] = {
    "actions": {"outside": _STILL_MARKED},
    "conversations": {"title": FORGOTTEN, "outside": _STILL_MARKED},
    "facts": {"source": FORGOTTEN},
    "generated_tools": {"report": FORGOTTEN, "outside": FORGOTTEN},
    "imported": {"project": "", "branch": ""},
    "letters": {"text": FORGOTTEN},
    "messages": {"speaker": FORGOTTEN},
    "narratives": {"input": ""},  # it lists what was known then, which the day's story need not mention
    "patrol_runs": {"output": FORGOTTEN},
    "patrols": {"handover": FORGOTTEN, "outside": _STILL_MARKED},
    "requests": {"error": FORGOTTEN},
    "runs": {"error": FORGOTTEN},
    "sites": {"problem": FORGOTTEN},
    "snapshots": {"title": FORGOTTEN},
}
# In these, the row goes.
DELETED: dict[str, tuple[str, ...]] = {
    "channel_inbox": ("content",),
    "feedback": ("note", "better"),
    "file_versions": ("path",),
    "links": ("url",),
    "narratives": ("output",),
    "notifications": ("text", "once", "about"),
    "patterns": ("text", "evidence"),
    "permissions": ("destinations",),
    "soul_changes": ("before", "after", "reason"),
}
# These have a function of their own below, or go with a row of one that has.
ERASED_BY_HAND = (
    "blobs",
    "events",
    "fact_index",
    "prompts",
    "record_index",
    "snapshot_files",
    "speakers",
    "state",
    "turn_index",
    "written_files",
)
# The paths of imported files. Without one, its file would be read anew, so it is only named among what is left.
ONLY_NAMED = ("import_cursors",)
# These hold only numbers, hashes, and names that the person's settings or a platform gave.
WITHOUT_TEXT = (
    "channel_runs",
    "channel_updates",
    "erasures",
    "mcp_tools",
    "peers",
    "records",
    "run_actions",
    "schema_versions",
    "tombstones",
    "web_messages",
)


async def erase_rows(db: Database, plan: Plan) -> None:
    """All or nothing. The old bytes may still be in the file and its log."""
    async with db.transaction():
        marks = await _tombstones(db, plan)
        await db.write_many("INSERT OR IGNORE INTO tombstones VALUES (?)", ([mark] for mark in marks))
        await _erase_actions(db, plan)
        await _erase_messages(db, plan)
        await _erase_facts(db, plan)
        await _erase_names(db, plan)
        await db.write(f"DELETE FROM patrols WHERE id {IN_LIST}", [row["id"] for row in plan.reminders])
        await _erase_prompts(db, plan)
        await _erase_copies(db, plan)
        await _erase_versions(db, plan)
        await _erase_paths(db, plan)
        await _erase_letters(db, plan)
        await erase_pack_rows(db, plan.pack_rows, plan.holds)
        await _erase_pictures(db, plan)
        for index in (TURNS, FACTS):
            await KeywordIndex(db, index).compact()
        await db.emit(EventKind.MEMORY_FORGOTTEN, facts=len(plan.facts), messages=len(plan.messages))


async def erasure_of(db: Database, plan: Plan) -> Erasure:
    """Call it before the rows are erased."""
    moments = [moment_mark(row["text"], row["time"]) for row in plan.turns]
    topic = {word_mark(word): len(word) for word in map(phrase_of, plan.words)}
    return Erasure(sorted({*await _tombstones(db, plan), *moments}), plan.conversation, topic)


async def _tombstones(db: Database, plan: Plan) -> list[str]:
    # A prompt in a forgotten conversation may be typed again in another, which is not forgotten with it.
    mark_of = moment_mark if plan.conversation else turn_mark
    marks = [digest_of(fact.text) for fact in plan.facts]
    marks += [mark_of(row["text"], row["time"]) for row in plan.turns]
    if name := await db.value("SELECT source_id FROM conversations WHERE id = ?", plan.conversation):
        marks.append(session_mark(name))
    return marks


async def _erase_actions(db: Database, plan: Plan) -> None:
    """One that still waits is called off, since what it would have done is gone."""
    ids = [*plan.readings, *(row["action"] for row in plan.messages if row["action"])]
    ids += await db.column(f"SELECT id FROM actions WHERE conversation IN ({WITH_SUB_RUNS})", plan.conversation)
    for row in await db.all(f"SELECT id, source, {', '.join(_ACTION)} FROM actions"):
        if any(_is_copy(plan, row[column]) for column in (*_ACTION, "source")):
            ids.append(row["id"])
    status = "status = iif(status IN ('pending', 'approved'), 'denied', status)"
    await db.write(
        f"UPDATE actions SET {' = ?, '.join(_ACTION)} = ?, {status} WHERE id {IN_LIST}", *_ACTION.values(), ids
    )
    await db.write(
        f"UPDATE actions SET source = ? WHERE source != '' AND id {IN_LIST}", FORGOTTEN, ids
    )  # it stays marked
    await db.write(f"UPDATE letters SET text = ? WHERE action {IN_LIST}", FORGOTTEN, ids)


async def _erase_messages(db: Database, plan: Plan) -> None:
    """A chat keeps an empty row in each place, since a tool call must keep its answer."""
    ids = [row["id"] for row in plan.messages]
    for row in plan.messages:
        calls = [call | {"arguments": {}, "problem": ""} for call in json.loads(row["calls"])]
        await db.update(
            "messages",
            row["id"],
            text=FORGOTTEN,
            calls=calls,
            context="[]",
            remark="",
            checked="withdrawn",
            native=None,
        )
    touched = {row["conversation"] for row in plan.messages} | await _erase_context(db, plan)
    chats = sorted(touched | {int(fact.holder) for fact in plan.facts if fact.layer is Layer.RECALL})
    # Thinking blocks no longer fit what precedes them, and a summary or a note may say the same in other words.
    await db.write(f"UPDATE messages SET native = NULL WHERE native IS NOT NULL AND conversation {IN_LIST}", chats)
    summaries_and_notes = f"""SELECT id FROM facts WHERE scope = 'conversation' AND CAST(holder AS INTEGER) {IN_LIST}
        OR scope IN ('run', 'turn') AND CAST(holder AS INTEGER) IN (SELECT id FROM runs WHERE conversation {IN_LIST})"""
    await delete_facts(db, await db.column(summaries_and_notes, chats, chats))
    await db.write(f"UPDATE conversations SET summarised = 0 WHERE id {IN_LIST}", chats)
    first = "(SELECT min(id) FROM messages WHERE conversation = conversations.id AND role = 'user')"
    await db.write(
        f"UPDATE conversations SET title = ? WHERE id {IN_LIST} AND {first} {IN_LIST}", FORGOTTEN, chats, ids
    )
    for table in ("narratives", "patterns"):
        await db.write(f"DELETE FROM {table} WHERE EXISTS (SELECT 1 FROM json_each(turns) WHERE value {IN_LIST})", ids)
    await KeywordIndex(db, TURNS).remove(ids)
    await erase_vectors(db, "turn", ids)
    await db.write(f"DELETE FROM feedback WHERE message {IN_LIST}", ids)
    await db.write(f"UPDATE facts SET message = NULL WHERE message {IN_LIST}", ids)
    await db.write(f"DELETE FROM imported WHERE message {IN_LIST}", ids)
    await db.write(f"DELETE FROM messages WHERE run IS NULL AND id {IN_LIST}", ids)
    await db.write("DELETE FROM conversations WHERE id = ?", plan.conversation)


async def _erase_context(db: Database, plan: Plan) -> set[int]:
    """What rode with other messages. Returns the conversations that held any of it."""
    recalled = {str(fact.id) for fact in plan.facts}
    runs = _runs_of(plan)
    touched = set()

    def goes(part: Row) -> bool:
        if part["kind"] == PartKind.TIME:  # it names a day and a city, and is no mention of either
            return False
        if part["kind"] == PartKind.MEMORY and part["ref"] in recalled:
            return True
        if part["kind"] == PartKind.FILE:  # the person's own attachment, which a mere likeness must not take away
            return plan.holds(part["text"]) or plan.holds(part.get("document", ""))
        return plan.shows(part["text"]) or plan.is_excerpted_in(part["text"])

    sql = "SELECT id, conversation, run, context, native FROM messages WHERE context != '[]' OR native IS NOT NULL"
    for row in await db.all(sql):
        parts = json.loads(row["context"])
        kept = [part for part in parts if not goes(part)]
        # What a picture shows cannot be searched, so it goes with its name or with anything said in its exchange.
        if row["run"] in runs or any(part["kind"] == PartKind.FILE and part not in kept for part in parts):
            kept = [part for part in kept if part["kind"] != PartKind.PICTURE]
        if kept != parts or _is_copy(plan, row["native"]):
            await db.update("messages", row["id"], context=kept)
            touched.add(row["conversation"])
    return touched


def _runs_of(plan: Plan) -> set[int]:
    return {row["run"] for row in plan.messages if row["run"]}


async def _erase_pictures(db: Database, plan: Plan) -> None:
    """Messages have lost theirs by now."""
    of_runs = f"SELECT action FROM messages WHERE run {IN_LIST}"
    await db.write(f"UPDATE actions SET pictures = '[]' WHERE id IN ({of_runs})", sorted(_runs_of(plan)))
    await Blobs(db).drop_described(plan.shows)
    await Blobs(db).drop_unused()


async def _erase_facts(db: Database, plan: Plan) -> None:
    ids = [fact.id for fact in plan.facts]
    await db.write(f"DELETE FROM soul_changes WHERE old {IN_LIST} OR new {IN_LIST}", ids, ids)
    await db.write(f"DELETE FROM patterns WHERE fact {IN_LIST}", ids)
    derived = await db.all("SELECT id, text, holder, source FROM facts WHERE layer IN ('recall', 'operational')")
    copies = [row for row in derived if plan.holds(row["text"])]
    compacted = [row["holder"] for row in copies if row["source"] == COMPACTED]
    await db.write(f"UPDATE conversations SET summarised = 0 WHERE CAST(id AS TEXT) {IN_LIST}", compacted)
    await delete_facts(db, ids + [row["id"] for row in copies])


async def _erase_prompts(db: Database, plan: Plan) -> None:
    stale = {row["id"] for row in await db.all("SELECT id, system FROM prompts") if plan.holds(row["system"])}
    for chat in await db.all("SELECT id, prompt, standing FROM conversations WHERE prompt IS NOT NULL"):
        if chat["prompt"] in stale or plan.holds(chat["standing"]):
            await db.update("conversations", chat["id"], prompt=None, standing="{}")
            await db.write("UPDATE messages SET native = NULL WHERE conversation = ?", chat["id"])
    await db.write("DELETE FROM prompts WHERE id NOT IN (SELECT prompt FROM conversations WHERE prompt IS NOT NULL)")


async def _erase_copies(db: Database, plan: Plan) -> None:
    for table, columns in DELETED.items():
        for column in columns:
            copies = await _copies(db, plan, table, column)
            await db.write(f"DELETE FROM {table} WHERE {column} {IN_LIST}", copies)
    for table, blanks in BLANKED.items():
        for column, blank in blanks.items():
            if copies := await _copies(db, plan, table, column):
                await db.write(f"UPDATE {table} SET {column} = ? WHERE {column} {IN_LIST}", blank, copies)
    await db.write("DELETE FROM speakers WHERE name NOT IN (SELECT speaker FROM messages)")
    for row in await db.all("SELECT id, memo FROM patrols"):
        if plan.holds(row["memo"]):  # a scheduled prompt's note, or the lines that a watcher last saw
            await db.write(
                "UPDATE patrols SET memo = json_replace(memo, '$.note', '', '$.lines', json('[]')) WHERE id = ?",
                row["id"],
            )
    if tabs := await State(db).get("browser.tabs"):
        kept = {owner: tab for owner, tab in tabs.items() if not plan.holds(json.dumps(tab, ensure_ascii=False))}
        kept.pop(str(plan.conversation), None)
        await State(db).set("browser.tabs", kept)


async def _copies(db: Database, plan: Plan, table: str, column: str) -> list[str]:
    return [each for each in await db.column(f"SELECT DISTINCT {column} FROM {table}") if _is_copy(plan, each)]


def _is_copy(plan: Plan, stored: str | None) -> bool:
    return bool(stored and plan.holds(stored))


async def _erase_versions(db: Database, plan: Plan) -> None:
    """Earlier versions of files, and files in snapshots. They are read one at a time, since each may be large."""
    for table, path in (("file_versions", "path"), ("snapshot_files", "''")):
        for rowid in await db.column(f"SELECT rowid FROM {table}"):
            (row,) = await db.all(f"SELECT {path} AS path, content FROM {table} WHERE rowid = ?", rowid)
            text = decode(row["content"]) or row["content"].decode(errors="replace")
            if plan.is_in_version(row["path"], row["content"], text):
                await db.write(f"DELETE FROM {table} WHERE rowid = ?", rowid)
    await db.write(f"UPDATE snapshots SET title = ? WHERE id {IN_LIST}", FORGOTTEN, plan.snapshots)


async def _erase_paths(db: Database, plan: Plan) -> None:
    """A file that outside content may have shaped keeps its mark for as long as it is there."""
    for row in await db.all("SELECT path, marked FROM written_files"):
        if plan.holds(os.fsdecode(row["path"])) and not (row["marked"] and os.path.lexists(row["path"])):
            await db.write("DELETE FROM written_files WHERE path = ?", row["path"])


async def _erase_names(db: Database, plan: Plan) -> None:
    """A patrol's name stands in all that it started or said, also once the patrol has been removed."""
    if not plan.words:
        return
    known = await db.column(
        """SELECT data ->> 'patrol' FROM events WHERE kind GLOB 'patrol.*' UNION SELECT name FROM patrols
           UNION SELECT substr(origin, 8) FROM requests WHERE origin GLOB 'patrol:*'
           UNION SELECT substr(origin, 8) FROM actions WHERE origin GLOB 'patrol:*'"""
    )
    for name in filter(plan.names, filter(None, known)):
        origin = Origin.of_patrol(name)
        await db.write("DELETE FROM permissions WHERE origin = ?", origin)
        await db.write("DELETE FROM notifications WHERE source = ?", name)
        for table in ("actions", "conversations", "requests"):
            await db.write(f"UPDATE {table} SET origin = ? WHERE origin = ?", Origin.of_patrol(FORGOTTEN), origin)
        await db.write("UPDATE actions SET rule = ? WHERE instr(rule, ?)", FORGOTTEN, origin)
        for key, value in (("patrol", name), ("source", name), ("origin", origin)):
            sql = "UPDATE events SET data = json_set(data, ?1, ?2) WHERE instr(data, ?3) AND data ->> ?1 = ?3"
            await db.write(sql, f"$.{key}", FORGOTTEN, value)
    for site in await db.column("SELECT DISTINCT data ->> 'site' FROM events WHERE instr(data, '\"site\"')"):
        if site and plan.holds(site):
            await db.write(
                "UPDATE events SET data = json_set(data, '$.site', ?) WHERE data ->> 'site' = ?", FORGOTTEN, site
            )


async def _erase_letters(db: Database, plan: Plan) -> None:
    """A long reply is cut into several. One that was sent keeps its row, by which its buttons are taken away."""
    turns = [row["text"] for row in plan.turns]
    quotes_a_turn = quotes_any(turns)
    all_turns = "\n".join(turns)
    for row in await db.all("SELECT id, text FROM letters"):
        is_part_of = quotes_any([row["text"]])
        if row["text"] in turns or quotes_a_turn(row["text"]) or is_part_of(all_turns):
            await db.update("letters", row["id"], text=FORGOTTEN)
    await db.write("DELETE FROM letters WHERE text = ? AND sent_as IS NULL", FORGOTTEN)
