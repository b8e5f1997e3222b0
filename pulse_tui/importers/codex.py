"""Codex CLI's rollout files. A message may be stored up to three times, in neighbouring records of different kinds."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator
from datetime import tzinfo
from typing import Any

from pulse_tui.core.messages import JsonObject
from pulse_tui.importers.records import Item, Record, blocks_of, seconds_or_none, text_of

_ENVELOPES = ("session_meta", "turn_context", "response_item", "event_msg")
_INJECTED = re.compile(
    r"<(environment_context|user_instructions|INSTRUCTIONS|turn_aborted|user_shell_command|user_action|skill|image"
    r"|subagent_notification|permissions instructions|recommended_plugins)\b[^>]*>.*?(?:</\1>|\Z)|</image>",
    re.DOTALL,
)
_REQUEST = "## My request for Codex:"
_ROLES = {"user_message": "user", "agent_message": "assistant", "UserMessage": "user", "AgentMessage": "assistant"}


class Codex:
    name = "codex"

    def recognises(self, line: JsonObject) -> bool:
        early = line.get("type") == "message" and isinstance(line.get("content"), list) and "role" in line
        return early or "record_type" in line or (line.get("type") in _ENVELOPES and "payload" in line)

    def read(self, line: JsonObject, state: JsonObject, zone: tzinfo) -> Iterator[Item]:
        item = line["payload"] if isinstance(line.get("payload"), dict) else line  # early files have no envelope
        own_time = seconds_or_none(line.get("timestamp")) or seconds_or_none(item.get("timestamp"))
        state["time"] = own_time or state.get("time")
        kind = str(item.get("type"))
        if line.get("type") in ("session_meta", "turn_context") or ("type" not in line and "id" in line):
            _note_setting(item, state, opening=line.get("type") != "turn_context")
            return
        session = state.get("session") or state["file"]
        # A resumed session copies records with their times, so those that have one are named without the session.
        where = [own_time] if own_time else [session, state["line"]]
        record = Record(
            "", session, "assistant", "", state["time"], project=state.get("cwd", ""), branch=state.get("branch", "")
        )
        if kind.endswith("_call"):
            function = item["function"] if isinstance(item.get("function"), dict) else item
            record.tools = (str(function.get("name") or kind.removesuffix("_call")),)
        elif kind == "token_count":
            record.tokens = _tokens_since_prompt(item, state)
        elif not _fill_message(record, kind, item, state):
            return
        record.key = json.dumps([*where, record.role, record.text, record.tools, item.get("call_id"), record.tokens])
        if record.role == "user":
            state["prompt"] = _digest(record.key)
            state["before"] = state.get("total", 0)
        else:
            record.reply = state.get("prompt", "start")
        if record.text or record.tools or record.tokens:
            yield record


def _note_setting(item: JsonObject, state: JsonObject, *, opening: bool) -> None:
    state["cwd"] = str(item.get("cwd") or state.get("cwd", ""))
    if isinstance(git := item.get("git"), dict):
        state["branch"] = str(git.get("branch") or "")
    if opening and not state.get("session"):
        state["session"] = str(item.get("id") or "")
        state["subagent"] = isinstance(item.get("source"), dict) and "subagent" in item["source"]


def _fill_message(record: Record, kind: str, item: JsonObject, state: JsonObject) -> bool:
    inner = item["item"] if kind == "item_completed" and isinstance(item.get("item"), dict) else item
    role = inner.get("role") if kind == "message" else _ROLES.get(str(inner.get("type")))
    if role not in ("user", "assistant") or state.get("subagent"):
        return False
    content = inner.get("message") or inner.get("content") or inner.get("text")
    text = _typed(content) if role == "user" else text_of(content).strip()
    if not text:
        return False
    digest = _digest(" ".join(text.split()))
    last, kinds = state.get(role, ("", []))
    twin = digest == last and kind not in kinds
    state[role] = (digest, [*kinds, kind] if twin else [kind])
    record.role = role
    record.text = text
    return not twin


def _typed(content: Any) -> str:
    pieces = (text_of([block]) for block in blocks_of(content))
    text = "\n".join(piece for piece in pieces if not piece.lstrip().startswith("# AGENTS.md instructions"))
    return _INJECTED.sub("", text.rpartition(_REQUEST)[2]).strip()


def _tokens_since_prompt(item: JsonObject, state: JsonObject) -> int:
    """The file repeats a running total for the whole session."""
    usage = item["info"].get("total_token_usage") if isinstance(item.get("info"), dict) else None
    total = usage.get("total_tokens") if isinstance(usage, dict) else None
    if not isinstance(total, int) or total <= state.get("total", 0):
        return 0
    state["total"] = total
    return int(total - state.get("before", 0))


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
