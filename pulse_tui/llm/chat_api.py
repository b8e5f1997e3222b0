"""Chat Completions, which Ollama, OpenRouter, DeepSeek, llama.cpp and most other servers speak."""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import openai

from pulse_tui.core.messages import JsonObject, Message, Native, Role
from pulse_tui.llm.endpoints import Endpoint
from pulse_tui.llm.failures import translated
from pulse_tui.llm.request import CutOff, ModelError, OnText, Reply, Request, Usage, tool_call


@dataclass
class _Fragments:
    id: str = ""
    name: str = ""
    arguments: str = ""


class OpenAiClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._client = openai.AsyncOpenAI(
            base_url=endpoint.base_url, api_key=endpoint.key, timeout=endpoint.timeout, max_retries=0
        )

    async def embed(self, model: str, texts: list[str]) -> tuple[list[list[float]], Usage]:
        with translated(self._endpoint, model):
            answer = await self._client.embeddings.create(model=model, input=texts, encoding_format="float")
            vectors = [item.embedding for item in sorted(answer.data, key=lambda item: item.index or 0)]
            return vectors, Usage(answer.usage.prompt_tokens if answer.usage else 0)

    async def models(self) -> list[str]:
        with translated(self._endpoint, "models"):
            return [model.id async for model in self._client.models.list()]

    async def close(self) -> None:
        await self._client.close()


class ChatApi(OpenAiClient):
    async def stream(self, model: str, request: Request, on_text: OnText) -> Reply:
        name = f"{self._endpoint.provider}/{model}"
        text, reasoning, finish, usage = "", "", None, Usage()
        calls: dict[object, _Fragments] = defaultdict(_Fragments)
        with translated(self._endpoint, model):
            options = self._options(name, request)
            async with await self._client.chat.completions.create(model=model, stream=True, **options) as chunks:
                async for chunk in chunks:
                    usage = _usage(chunk.usage) if chunk.usage else usage
                    for choice in chunk.choices or ():
                        finish = choice.finish_reason or finish
                        if choice.delta is None:
                            continue
                        reasoning += getattr(choice.delta, "reasoning_content", None) or ""
                        if choice.delta.content:
                            text += choice.delta.content
                            on_text(choice.delta.content)
                        for piece in choice.delta.tool_calls or ():
                            _add(calls, piece)
        if finish in (None, "error"):
            raise CutOff(name)
        if finish == "content_filter":
            raise ModelError(f"{name} withheld its reply (content filter).", status=200)
        made = tuple(tool_call(call.id, call.name, call.arguments) for call in calls.values())
        native = Native(name, [{"reasoning_content": reasoning}]) if reasoning and made else None
        return Reply(text, made, usage, native, truncated=finish == "length")

    def _options(self, name: str, request: Request) -> JsonObject:
        options: JsonObject = {
            "messages": _messages(name, request),
            "max_tokens": request.max_tokens,
            "stream_options": {"include_usage": True},
        }
        if request.tools:
            options["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
        if request.force_tool:
            options["tool_choice"] = "required"
        if request.schema and self._endpoint.local:  # hosted servers differ too much in what they accept
            options["response_format"] = {"type": "json_schema", "json_schema": {"name": "a", "schema": request.schema}}
        if request.temperature is not None and self._endpoint.local:
            options["temperature"] = request.temperature
        return options


def _add(calls: dict[object, _Fragments], piece: Any) -> None:
    key = piece.index
    if key in calls and piece.id and calls[key].id not in ("", piece.id):
        calls[object()] = calls.pop(key)  # some servers give every call the same index, or none
    call = calls[key]
    call.id = call.id or piece.id or ""
    if piece.function:
        arguments = piece.function.arguments or ""
        call.name = call.name or piece.function.name or ""
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)


def _usage(usage: Any) -> Usage:
    details = usage.prompt_tokens_details
    cached = getattr(details, "cached_tokens", 0) or getattr(usage, "prompt_cache_hit_tokens", 0) or 0
    written = getattr(details, "cache_write_tokens", 0) or 0
    return Usage(usage.prompt_tokens or 0, usage.completion_tokens or 0, cached, written)


def _messages(name: str, request: Request) -> list[JsonObject]:
    sent: list[JsonObject] = [{"role": "system", "content": request.system}]
    for message in request.messages:
        entry = _message(name, message)
        if entry["role"] == sent[-1]["role"] == "user":  # several chat templates insist that roles alternate
            sent[-1]["content"] += "\n\n" + entry["content"]
        else:
            sent.append(entry)
    return sent


def _message(name: str, message: Message) -> JsonObject:
    if message.role is Role.TOOL:
        return {"role": "tool", "tool_call_id": message.answers, "content": message.text}
    if message.role is not Role.ASSISTANT:
        return {"role": "user", "content": message.sent}
    entry: JsonObject = {"role": "assistant", "content": message.text}
    if message.calls:
        entry["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
            }
            for call in message.calls
        ]
    return entry | message.native.items[0] if message.native and message.native.model == name else entry
