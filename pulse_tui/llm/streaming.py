"""Putting a streamed reply together: its text without the thinking, its tool calls, and the state that must go back."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any

from pulse_tui.core.messages import JsonObject, ToolCall
from pulse_tui.llm.request import OnText, tool_call

_THINKING_TAGS = {f"<{name}>": f"</{name}>" for name in ("think", "thinking", "thought", "reasoning")}
_THINKING_TAGS["[THINK]"] = "[/THINK]"
_LONE_END = re.compile(r"(?<![ `'\"])</think>|</think>(?=\n)")
_STATE = re.compile(r"reasoning|thinking|thought|signature|extra_content|provider_specific_fields")


class ReplyText:
    """Leaves out the thinking that some servers put first, between tags. A tag later in the reply is only text."""

    def __init__(self, on_text: OnText) -> None:
        self._on_text = on_text
        self._shown = ""
        self._held = ""
        """What has come before the reply proper, and may yet be thinking."""

    def add(self, piece: str) -> None:
        if self._shown:
            self._show(piece)
            return
        self._held = (self._held + piece).lstrip()
        while start := next((tag for tag in _THINKING_TAGS if self._held.startswith(tag)), None):
            _, ended, rest = self._held.partition(_THINKING_TAGS[start])
            if not ended:
                return
            self._held = rest.lstrip()
        if not any(tag.startswith(self._held) for tag in _THINKING_TAGS):
            self._show(self._held)
            self._held = ""

    def finish(self) -> str:
        if not self._held.startswith(tuple(_THINKING_TAGS)):
            self._show(self._held)
        # Some chat templates write the opening tag themselves, so that only the closing one arrives.
        thought, *reply = _LONE_END.split(self._shown, maxsplit=1)
        if reply and "<think>" not in thought and thought.count("```") % 2 == 0:
            self._on_text(None)
            self._shown = ""
            self._show(reply[0].lstrip())
        return self._shown

    def _show(self, piece: str) -> None:
        if piece:
            self._shown += piece
            self._on_text(piece)


@dataclass
class _Fragments:
    id: str = ""
    name: str = ""
    arguments: str = ""
    state: JsonObject = field(default_factory=dict)

    @property
    def is_whole(self) -> bool:
        return self.arguments.rstrip().endswith("}") and not tool_call("-", "", self.arguments).problem


class StreamedCalls:
    """Tool calls, from fragments. Some servers give every call the same index or id, or none."""

    def __init__(self) -> None:
        self._calls: list[_Fragments] = []
        self._at_index: dict[int | None, _Fragments] = {}

    def add(self, piece: JsonObject) -> None:
        function = piece.get("function") or {}
        call_id = piece.get("id") or ""
        name = function.get("name") or ""
        arguments = function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else json.dumps(arguments)
        call = self._at_index.get(piece.get("index"))
        if call and call_id and call.id not in ("", call_id):
            call = next((each for each in self._calls if each.id == call_id and not each.is_whole), None)
        elif call and name and call.name not in ("", name):
            call = None
        elif call and arguments.lstrip().startswith("{") and call.is_whole:
            if arguments == call.arguments or (call.arguments == "{}" and not name):
                call.arguments = ""  # they are sent again, or in place of an empty start
            else:
                name = call.name
                call = None
        if call is None:
            call = _Fragments()
            self._calls.append(call)
        self._at_index[piece.get("index")] = call
        call.id = call.id or call_id
        call.name = call.name or name
        call.arguments += arguments
        keep_state(call.state, piece)

    def finish(self) -> tuple[tuple[ToolCall, ...], list[JsonObject]]:
        """The calls, each with an id of its own, and the state that came with them, under those ids."""
        calls: list[ToolCall] = []
        states = []
        for each in self._calls:
            is_taken = any(call.id == each.id for call in calls)
            calls.append(tool_call(None if is_taken else each.id, each.name, each.arguments))
            if each.state:
                states.append({"id": calls[-1].id, **each.state})
        return tuple(calls), states


def keep_state(kept: JsonObject, piece: JsonObject) -> None:
    """Add the fields of a fragment that hold reasoning or its signature. Pulse never reads them."""
    for name, value in piece.items():
        if value and _STATE.search(name):
            kept[name] = _joined(kept.get(name), value)


def _joined(earlier: Any, later: Any) -> Any:
    if isinstance(earlier, str) and isinstance(later, str):
        return earlier + later
    if isinstance(earlier, dict) and isinstance(later, dict):
        return earlier | later
    if isinstance(later, list):
        blocks = list(earlier) if isinstance(earlier, list) else []
        for block in later:
            _add_block(blocks, block)
        return blocks
    return later


def _add_block(blocks: list[Any], block: Any) -> None:
    """OpenRouter streams a block of reasoning in pieces, the last with the signature, and wants it back whole."""
    last = blocks[-1] if blocks else None
    if isinstance(block, dict) and isinstance(last, dict) and not last.get("signature"):
        words = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(block.get("type", ""))
        if words and all(last.get(key) == block.get(key) for key in ("type", "index")):
            given = {key: value for key, value in block.items() if value}
            blocks[-1] = last | given | {words: (last.get(words) or "") + (block.get(words) or "")}
            return
    blocks.append(block)
