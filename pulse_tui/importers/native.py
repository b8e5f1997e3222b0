"""Pulse's own format: JSON Lines of turns and facts, or the same records as Markdown."""

from __future__ import annotations

import json
import re
from collections.abc import AsyncIterator, Iterable, Iterator
from datetime import tzinfo

from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import one_line
from pulse_tui.importers.records import FactRecord, Item, Record, Unreadable, seconds
from pulse_tui.memory.facts import Facts
from pulse_tui.search.keywords import IS_TURN
from pulse_tui.store.database import Database
from pulse_tui.store.driver import moment

MARKDOWN_TITLE = "# Pulse memory"
_MARK = re.compile(r"<!-- pulse (.*) -->")
_TIMES = ("learned_at", "confirmed_at", "closed_at")
_ASSISTANTS = ("assistant", "pulse", "ai", "bot")
_PERSON = ("user", "you", "me", "human")


class Native:
    name = "pulse"

    def recognises(self, line: JsonObject) -> bool:
        return "text" in line and not {"session", "speaker", "layer"}.isdisjoint(line)

    def read(self, line: JsonObject, state: JsonObject, zone: tzinfo) -> Iterator[Item]:
        if not isinstance(text := line.get("text"), str | int | float) or not str(text).strip():
            raise ValueError("it has no text")
        if line.get("kind") == "fact":
            times = {name: seconds(line.get(name), zone) for name in _TIMES}
            yield FactRecord(line | times | {"text": str(text)})
            return
        session = _field(line, "session")
        speaker = _field(line, "speaker")
        role = str(line.get("role") or ("assistant" if speaker.lower() in _ASSISTANTS else "user")).strip().lower()
        if role not in (*_PERSON, *_ASSISTANTS):
            raise ValueError(f"its role is '{role}', and not user or assistant")
        own_id = None if line.get("id") is None else str(line["id"])
        time = seconds(line.get("time"), zone)
        written_time = line.get("time")
        nth = _count_at(written_time, state)
        place = [own_id] if own_id and session else [own_id or nth, written_time, speaker]
        key = json.dumps([session, place, text])
        named = "" if speaker.lower() in (*_PERSON, *_ASSISTANTS) else speaker
        role = "user" if role in _PERSON else "assistant"
        yield Record(key, session or state["file"], role, str(text), time, own_id, named, str(line.get("title") or ""))


def _field(line: JsonObject, name: str) -> str:
    return "" if line.get(name) is None else str(line[name]).strip()


def _count_at(time: object, state: JsonObject) -> int:
    """How many turns in a row have had this time. Unlike a line number, it holds when earlier turns come or go."""
    state["nth"] = state.get("nth", 0) + 1 if state.get("time") == time else 1
    state["time"] = time
    return int(state["nth"])


def read_markdown(lines: Iterable[str], name: str, zone: tzinfo) -> Iterator[Item]:
    """Each record is a comment that holds its fields, followed by its text as a quotation."""
    state: JsonObject = {"file": name}
    fields = ""
    start = 0
    quoted = []
    for number, line in enumerate([*lines, "<!-- pulse  -->"], 1):
        if line.startswith(">"):
            quoted.append(line[1:].removeprefix(" "))
        elif mark := _MARK.fullmatch(line.strip()):
            try:
                if fields:
                    yield from Native().read(json.loads(fields) | {"text": "\n".join(quoted)}, state, zone)
            except (ValueError, TypeError) as error:
                yield Unreadable(f"{name}, line {start}", str(error))
            fields = mark[1]
            start = number
            quoted = []


async def exported(db: Database, zone: tzinfo, *, turns: bool = True) -> AsyncIterator[JsonObject]:
    for fact in await Facts(db).lasting():
        fields = {name: value for name, value in vars(fact).items() if name not in ("message", "conflicts_with")}
        times = {name: fields[name].astimezone(zone).isoformat() for name in _TIMES if fields[name]}
        yield {"kind": "fact"} | fields | times
    for chat in await db.all("SELECT id, source_id, title FROM conversations ORDER BY id") if turns else ():
        for row in await db.all(f"SELECT * FROM messages WHERE conversation = ? AND {IS_TURN} ORDER BY id", chat["id"]):
            yield {
                "id": row["source_id"] or str(row["id"]),
                "session": (chat["source_id"] or f"chat-{chat['id']}").removeprefix("pulse:"),
                "title": chat["title"] or "Untitled",
                "speaker": row["speaker"] or row["role"],
                "role": row["role"],
                "time": moment(row["time"]).astimezone(zone).isoformat(),
                "text": row["text"],
            }


async def as_markdown(records: AsyncIterator[JsonObject]) -> AsyncIterator[str]:
    yield MARKDOWN_TITLE
    section = None
    async for record in records:
        if record.get("session", section) != section:
            section = record["session"]
            yield f"\n## {_plain(record['title'] or section)}"
        is_fact = record.get("kind") == "fact"
        who = f"{record['layer']}, {record['status']}" if is_fact else record["speaker"]
        fields = json.dumps({name: value for name, value in record.items() if name != "text"}).replace(">", "\\u003e")
        yield f"\n<!-- pulse {fields} -->\n**{_plain(who)}**, {record['learned_at' if is_fact else 'time'][:10]}"
        for line in record["text"].split("\n"):
            yield f"> {line}"


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>])", r"\\\1", one_line(text, 80))
