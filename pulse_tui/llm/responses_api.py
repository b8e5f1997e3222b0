"""OpenAI's Responses API, the only one on which its newer models both reason and call tools."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from pulse_tui.core.messages import JsonObject, Message, Native, Role, ToolCall
from pulse_tui.llm.endpoints import Endpoint
from pulse_tui.llm.failures import Declined, failure, translated
from pulse_tui.llm.openai_client import OpenAiClient
from pulse_tui.llm.request import CutOff, ModelError, OnText, Reply, Request, Usage, tool_call


class ResponsesApi(OpenAiClient):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._unreasoning: set[str] = set()

    async def stream(self, model: str, request: Request, on_text: OnText) -> Reply:
        try:
            return await self._stream(model, request, on_text)
        except ModelError as error:
            if error.status != 400 or "encrypted content is not supported" not in error.message.lower():
                raise
        self._unreasoning.add(model)  # a model that does not reason refuses to be asked for its reasoning
        return await self._stream(model, request, on_text)

    async def _stream(self, model: str, request: Request, on_text: OnText) -> Reply:
        name = f"{self._endpoint.provider}/{model}"
        text = ""
        item_id = None
        final = None
        with translated(self._endpoint, model):
            options = _options(name, request)
            if model not in self._unreasoning:
                options["include"] = ["reasoning.encrypted_content"]
            async with await self._client.responses.create(model=model, stream=True, **options) as events:
                async for event in events:
                    if event.type == "response.output_text.delta" or event.type == "response.refusal.delta":
                        # Commentary and the answer come as separate messages.
                        piece = f"\n\n{event.delta}" if text and event.item_id != item_id else event.delta
                        item_id = event.item_id
                        text += piece
                        on_text(piece)
                    elif event.type == "response.completed" or event.type == "response.incomplete":
                        final = event.response
                    elif event.type == "response.failed" or event.type == "error":
                        error = event if event.type == "error" else event.response.error
                        raise failure(self._endpoint, model, 200, error.to_dict() if error else "no reason was given")
            if final is None:
                raise CutOff(name)
            if final.incomplete_details and final.incomplete_details.reason == "content_filter":
                raise Declined(name, "its content filter withheld the reply")
            return _reply(name, text, final)


def _reply(name: str, text: str, response: Any) -> Reply:
    calls: list[ToolCall] = []
    items: list[JsonObject] = []
    for item in response.output or ():
        fields = item.to_dict(exclude_none=True, warnings=False)
        if item.type == "function_call":
            calls.append(tool_call(item.call_id, item.name, item.arguments))
            items.append(fields | _call_item(calls[-1]))
        elif item.type == "message" or fields.get("encrypted_content"):
            items.append(fields)
    has_state = any(item["type"] == "reasoning" or "phase" in item for item in items)
    native = Native(name, items, outlasts_edits=True) if has_state else None
    usage = Usage()
    if counted := response.usage:
        read = getattr(counted.input_tokens_details, "cached_tokens", 0) or 0
        written = getattr(counted.input_tokens_details, "cache_write_tokens", 0) or 0
        usage = Usage(counted.input_tokens, counted.output_tokens, read, written)
    return Reply(text, tuple(calls), usage, native, response.status == "incomplete")


def _options(name: str, request: Request) -> JsonObject:
    options: JsonObject = {
        "instructions": request.system,
        "input": [item for message in request.messages for item in _items(name, message)],
        "max_output_tokens": request.max_tokens,
        "store": False,
    }
    if request.tools:
        options["tools"] = [{"type": "function", "strict": False, **vars(tool)} for tool in request.tools]
    if request.force_tool:
        options["tool_choice"] = "required"
    return options


def _items(name: str, message: Message) -> Iterator[JsonObject]:
    if message.role is Role.TOOL:
        yield {"type": "function_call_output", "call_id": message.answers, "output": message.text}
    elif message.pictures:
        pictures = [{"type": "input_image", "image_url": each.data_url, "detail": "auto"} for each in message.pictures]
        yield {"role": "user", "content": [{"type": "input_text", "text": message.sent}, *pictures]}
    elif message.role is not Role.ASSISTANT:
        yield {"role": "user", "content": message.sent}
    elif _is_whole(message.native_items(name), message):
        yield from message.native_items(name)
    else:
        if message.text:
            yield {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": message.text}]}
        yield from map(_call_item, message.calls)


def _is_whole(items: list[JsonObject], message: Message) -> bool:
    """Whether the items are all of the message. A call that was read out of its text is not among them."""
    call_ids = [item["call_id"] for item in items if item["type"] == "function_call"]
    return any(item["type"] != "reasoning" for item in items) and call_ids == [call.id for call in message.calls]


def _call_item(call: ToolCall) -> JsonObject:
    return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": json.dumps(call.arguments)}
