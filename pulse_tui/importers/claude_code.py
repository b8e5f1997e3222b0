"""Claude Code's session files. Most of their 'user' records were not typed by a person."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from datetime import tzinfo
from typing import Any

from pulse_tui.core.messages import JsonObject
from pulse_tui.importers.records import Item, Record, blocks_of, seconds_or_none, text_of, tools_of

_INJECTED = re.compile(
    r"<(system-reminder|ide_\w+|local-command-\w+|bash-(?:stdout|stderr|input)|command-message|user-prompt-submit-hook"
    r"|environment_context)\b[^>]*>.*?(?:</\1>|\Z)",
    re.DOTALL,
)
_COMMAND = re.compile(r"<command-(name|args)>(.*?)</command-\1>", re.DOTALL)
_NOT_TYPED = (
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "<task-notification",
    "<teammate-message",
    "<bash-notification",
    "<agent-notification",
)
_OTHER_AGENTS = ("peer", "coordinator", "channel", "teammate", "agent")
_USAGE = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ClaudeCode:
    name = "claude-code"

    def recognises(self, line: JsonObject) -> bool:
        spoken = line.get("type") in ("user", "assistant") and isinstance(line.get("message"), dict)
        return spoken or ("type" in line and not {"sessionId", "leafUuid", "snapshot"}.isdisjoint(line))

    def read(self, line: JsonObject, state: JsonObject, zone: tzinfo) -> Iterator[Item]:
        kind = line.get("type")
        message = line.get("message")
        attached = line.get("attachment")
        queued = attached if isinstance(attached, dict) and attached.get("type") == "queued_command" else None
        if queued and queued.get("commandMode", "prompt") == "prompt":  # typed while the agent was busy
            kind = "user"
            message = {"content": queued.get("prompt")}
        if kind not in ("user", "assistant"):
            return
        if not isinstance(message, dict):
            raise ValueError("its message is not an object")
        for field in ("sessionId", "cwd", "gitBranch"):
            state[field] = str(line.get(field) or state.get(field, ""))
        time = seconds_or_none(line.get("timestamp")) or state.get("time")
        state["time"] = time
        key = str(line.get("uuid") or json.dumps([line.get("timestamp") or state["line"], message]))
        record = Record(key, state["sessionId"] or state["file"], kind, "", time, line.get("uuid") and key)
        record.project = state["cwd"]
        record.branch = state["gitBranch"]
        unseen = line.get("isSidechain") or line.get("isMeta") or line.get("isCompactSummary")
        if kind == "user":
            record.text = "" if unseen else _typed(line, message.get("content"))
        else:
            _fill_reply(record, message, seen=not (unseen or line.get("isApiErrorMessage")))
        if record.text or record.tools or record.tokens:
            yield record


def _typed(line: JsonObject, content: Any) -> str:
    origin = line.get("origin")
    if (origin.get("kind") if isinstance(origin, dict) else origin) in _OTHER_AGENTS:
        return ""
    if any(block.get("type") == "tool_result" for block in blocks_of(content)):
        return ""
    text = _INJECTED.sub("", text_of(content)).strip()
    if text.startswith(_NOT_TYPED):
        return ""
    if command := dict(_COMMAND.findall(text)):
        words = " ".join(filter(None, (command.get("args", "").strip(), _COMMAND.sub("", text).strip())))
        return f"/{command.get('name', '').strip().lstrip('/')} {words}" if words else ""
    return text


def _fill_reply(record: Record, message: JsonObject, *, seen: bool) -> None:
    content = message.get("content")
    usage = message.get("usage")
    record.text = text_of(content).strip() if seen and message.get("model") != "<synthetic>" else ""
    record.tools = tools_of(content)
    record.reply = str(message.get("id") or "")
    if isinstance(usage, dict):
        record.tokens = sum(used for name in _USAGE if isinstance(used := usage.get(name), int))
