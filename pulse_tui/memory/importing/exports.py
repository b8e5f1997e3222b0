"""The conversations.json of a ChatGPT or Claude.ai export, read one conversation at a time."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from typing import IO, Any

from pulse_tui.core.messages import JsonObject
from pulse_tui.memory.importing.records import Item, Record, Unreadable, blocks_of, seconds_or_none, text_of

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
    prefix, number = "item" if is_list else in_object, 0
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
    """Edits and regenerations make a tree, of which only the branch that was last on screen is read."""
    nodes, thread = chat["mapping"], {}
    node = chat.get("current_node") if chat.get("current_node") in nodes else _newest(nodes)
    while node in nodes and node not in thread:
        thread[node], node = nodes[node].get("message"), nodes[node].get("parent")
    session = str(chat.get("conversation_id") or chat.get("id") or (chat.get("title"), chat.get("create_time")))
    time, prompt = seconds_or_none(chat.get("create_time")), ""
    for node, message in reversed([pair for pair in thread.items() if pair[1]]):
        role, content = message["author"]["role"], message.get("content") or {}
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


def _newest(nodes: dict[str, Any]) -> str | None:
    leaves = [key for key, node in nodes.items() if not node.get("children")]
    return max(leaves, key=lambda key: (nodes[key].get("message") or {}).get("create_time") or 0, default=None)


def _claude(chat: JsonObject) -> Iterator[Record]:
    session = str(chat.get("uuid") or (chat.get("name"), chat.get("created_at")))
    timed, time = [], seconds_or_none(chat.get("created_at"))
    for message in chat["chat_messages"]:
        time = seconds_or_none(message.get("created_at")) or time
        timed.append((time, message))
    # A question and its answer can carry the same time.
    timed.sort(key=lambda pair: (pair[0] or 0, pair[1]["sender"] != "human"))
    for number, (time, message) in enumerate(timed):
        text = (text_of(message.get("content")) or message.get("text") or "").strip()
        tools = tuple(
            str(block.get("name")) for block in blocks_of(message.get("content")) if block.get("type") == "tool_use"
        )
        role, own_id = "user" if message["sender"] == "human" else "assistant", str(message.get("uuid") or number)
        if text or tools:
            yield Record(
                f"{session} {own_id}", session, role, text, time, own_id, title=str(chat.get("name") or ""), tools=tools
            )
