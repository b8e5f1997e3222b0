"""Anthropic's Messages API, with prompt caching."""

from __future__ import annotations

import re
from typing import Any

import anthropic

from pulse_tui.core.messages import JsonObject, Message, Native, Role
from pulse_tui.llm.endpoints import Endpoint
from pulse_tui.llm.failures import translated
from pulse_tui.llm.request import CutOff, ModelError, OnText, Reply, Request, Usage, tool_call

_CACHED = {"cache_control": {"type": "ephemeral"}}
_STREAMED_FIELDS = ("text", "thinking", "signature", "partial_json")


class MessagesApi:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._client = anthropic.AsyncAnthropic(
            base_url=endpoint.base_url.removesuffix("/v1"),
            api_key=endpoint.key,
            timeout=endpoint.timeout,
            max_retries=0,
        )

    async def stream(self, model: str, request: Request, on_text: OnText) -> Reply:
        # The raw events are read because the SDK's own accumulator repairs broken tool arguments.
        name = f"{self._endpoint.provider}/{model}"
        blocks: dict[int, JsonObject] = {}
        counts: JsonObject = {}
        stop = None
        with translated(self._endpoint, model):
            options = _options(name, request)
            async with await self._client.messages.create(model=model, stream=True, **options) as events:
                async for event in events:
                    if event.type == "message_start":
                        counts |= event.message.usage.to_dict(exclude_none=True)
                    elif event.type == "content_block_start":
                        blocks[event.index] = event.content_block.to_dict(exclude_none=True)
                    elif event.type == "content_block_delta":
                        _extend(blocks[event.index], event.delta, on_text)
                    elif event.type == "message_delta":
                        stop = event.delta.stop_reason or stop
                        counts |= event.usage.to_dict(exclude_none=True) if event.usage else {}
        if stop is None:
            raise CutOff(name)
        if stop == "refusal":
            raise ModelError(f"{name} declined to answer.", status=200)
        return _reply(
            name, list(blocks.values()), counts, truncated=stop not in ("end_turn", "tool_use", "stop_sequence")
        )

    async def models(self) -> list[str]:
        with translated(self._endpoint, "models"):
            return [model.id async for model in self._client.models.list()]

    async def close(self) -> None:
        await self._client.close()


def _extend(block: JsonObject, delta: Any, on_text: OnText) -> None:
    for field in _STREAMED_FIELDS:
        if piece := getattr(delta, field, None):
            block[field] = block.get(field, "") + piece
            if field == "text":
                on_text(piece)


def _reply(name: str, blocks: list[JsonObject], counts: JsonObject, truncated: bool) -> Reply:
    calls = []
    for block in blocks:
        if block["type"] == "tool_use":
            calls.append(tool_call(block.get("id"), block["name"], block.pop("partial_json", "")))
            block |= {"id": calls[-1].id, "input": calls[-1].arguments}
    read, written = counts.get("cache_read_input_tokens", 0), counts.get("cache_creation_input_tokens", 0)
    usage = Usage(counts.get("input_tokens", 0) + read + written, counts.get("output_tokens", 0), read, written)
    thought = any("thinking" in block["type"] for block in blocks)
    native = Native(name, [block for block in blocks if block.get("text") != ""]) if thought else None
    return Reply("".join(block.get("text", "") for block in blocks), tuple(calls), usage, native, truncated)


def _options(name: str, request: Request) -> JsonObject:
    turns: list[JsonObject] = []
    for message in request.messages:
        role = "assistant" if message.role is Role.ASSISTANT else "user"
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        turns[-1]["content"] += _blocks(name, message)
    system = {"type": "text", "text": request.system}
    options: JsonObject = {"system": [system], "messages": turns, "max_tokens": request.max_tokens}
    if request.tools:
        # Writing to the cache costs extra, so only conversations do it: one mark after the fixed prefix,
        # which other conversations share, and one that moves with the newest message.
        options |= _CACHED | {"system": [system | _CACHED]}
        options["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
    if request.force_tool:
        options["tool_choice"] = {"type": "any"}
    return options


def _blocks(name: str, message: Message) -> list[JsonObject]:
    if message.role is Role.TOOL:
        result = {"content": message.text, "is_error": message.failed}
        return [{"type": "tool_result", "tool_use_id": _plain(message.answers), **result}]
    if message.native and message.native.model == name:
        return message.native.items
    text = [{"type": "text", "text": message.sent}] if message.sent.strip() else []
    calls = [{"type": "tool_use", "id": _plain(c.id), "name": c.name, "input": c.arguments} for c in message.calls]
    return [*text, *calls]


def _plain(call_id: str) -> str:
    """An id that another provider made, in the characters that this API accepts."""
    return re.sub(r"[^\w-]", "_", call_id, flags=re.ASCII)
