"""The conversations.json of a ChatGPT or Claude.ai export, read one conversation at a time."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from typing import IO, Any

from pulse_tui.core.messages import JsonObject
from pulse_tui.importers.records import Item, Record, Unreadable, seconds_or_none, text_of, tools_of

_WRAPPED = re.compile(rb'"conversations"\s*:\s*\[')
_CITATION = re.compile("\ue200.*?\ue201")


def looks_like_export(head: bytes) -> bool:
    start = head.removeprefix(codecs.BOM_UTF8).strip()
    marked = re.search(rb'"(mapping|chat_messages)"\s*:', head)
    return start == b"[]" or (start[:1] in (b"[", b"{") and bool(marked))


def read_export(file: IO[bytes], name: str) -> Iterator[tuple[str, list[Item]]]:
    """Each conversation's records, with the name of the service that they came from."""
    import ijson

    head = file.read(65536)
    file.seek(len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0)
    is_list = head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"[")
    in_object = "conversations.item" if _WRAPPED.search(head) else ""
    prefix = "item" if is_list else in_object
    number = 0
    try:
        for number, chat in enumerate(ijson.items(file, prefix, use_float=True), 1):
            try:
                yield ("chatgpt", list(_chatgpt(chat))) if "mapping" in chat else ("claude-ai", list(_claude(chat)))
            except (LookupError, TypeError, AttributeError) as error:
                yield "", [Unreadable(f"{name}, conversation {number}", f"it is not in the expected shape ({error!r})")]
    except (ijson.JSONError, UnicodeError) as error:
        cause = str(error).partition("\n")[0]
        yield "", [Unreadable(f"{name}, after conversation {number}", f"the file is damaged ({cause})")]


def _chatgpt(chat: JsonObject) -> Iterator[Record]:
    nodes = chat["mapping"]
    session = str(chat.get("conversation_id") or chat.get("id") or (chat.get("title"), chat.get("create_time")))
    time = seconds_or_none(chat.get("create_time"))
    prompt = ""
    for node in _last_on_screen(nodes, chat.get("current_node")):
        if not (message := nodes[node].get("message")):
            continue
        role = message["author"]["role"]
        content = message.get("content") or {}
        time = seconds_or_none(message.get("create_time")) or time
        hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        if role not in ("user", "assistant") or hidden:
            continue
        record = Record(f"{session} {node}", session, role, "", time, str(node), title=str(chat.get("title") or ""))
        if message.get("recipient") not in (None, "all"):
            record.tools = (str(message["recipient"]),)
        elif content.get("content_type", "text") in ("text", "multimodal_text"):
            record.text = _CITATION.sub("", text_of(content.get("parts"))).strip()
        if role == "user":
            prompt = node
        else:
            record.reply = f"to {prompt}"
        if record.text or record.tools:
            yield record


def _last_on_screen(nodes: dict[str, Any], current: str | None) -> list[str]:
    """The nodes to read, in order.

    Edits and regenerations make a tree, of which one branch is read: the current one, or else the newest. Where links
    are missing there are several trees, down to one for each message, and they follow each other by time.
    """
    parents = {child: key for key, node in nodes.items() for child in node.get("children") or ()}
    parents |= {key: node["parent"] for key, node in nodes.items() if node.get("parent")}
    times = _times_of(nodes)
    with_children = set(parents.values())
    leaves = sorted((key for key in nodes if key not in with_children), key=times.__getitem__, reverse=True)
    branches: list[list[str]] = []
    seen: set[str] = set()
    for leaf in [current, *leaves] if current in nodes else leaves:
        path: dict[str, None] = {}
        key: str | None = leaf
        while key and key not in seen and key not in path:
            path[key] = None
            key = parents.get(key)
        if key not in seen:
            branches.append([each for each in reversed(path) if each in nodes])
        seen.update(path)
    places = {key: place for place, key in enumerate(nodes)}
    branches.sort(key=lambda branch: (times[branch[-1]], places[branch[-1]]))
    return [key for branch in branches for key in branch]


def _times_of(nodes: dict[str, Any]) -> dict[str, float]:
    """A node with no time gets that of the one before it in the file."""
    times = {}
    time = 0.0
    for key, node in nodes.items():
        time = seconds_or_none((node.get("message") or {}).get("create_time")) or time
        times[key] = time
    return times


def _claude(chat: JsonObject) -> Iterator[Record]:
    session = str(chat.get("uuid") or (chat.get("name"), chat.get("created_at")))
    timed = []
    time = seconds_or_none(chat.get("created_at"))
    for message in chat["chat_messages"]:
        time = seconds_or_none(message.get("created_at")) or time
        timed.append((time, message))
    # A question and its answer can carry the same time.
    timed.sort(key=lambda pair: (pair[0] or 0, pair[1]["sender"] != "human"))
    for number, (time, message) in enumerate(timed):
        text = (text_of(message.get("content")) or message.get("text") or "").strip()
        tools = tools_of(message.get("content"))
        role = "user" if message["sender"] == "human" else "assistant"
        own_id = str(message.get("uuid") or number)
        if text or tools:
            yield Record(
                f"{session} {own_id}", session, role, text, time, own_id, title=str(chat.get("name") or ""), tools=tools
            )
