"""OpenAI's Responses API, the only one on which its newer models both reason and call tools."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from pulse_tui.core.messages import JsonObject, Message, Native, Role
from pulse_tui.llm.chat_api import OpenAiClient
from pulse_tui.llm.endpoints import Endpoint
from pulse_tui.llm.failures import translated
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
        text, final = "", None
        with translated(self._endpoint, model):
            options = _options(name, request)
            if model not in self._unreasoning:
                options["include"] = ["reasoning.encrypted_content"]
            async with await self._client.responses.create(model=model, stream=True, **options) as events:
                async for event in events:
                    if event.type == "response.output_text.delta" or event.type == "response.refusal.delta":
                        text += event.delta
                        on_text(event.delta)
                    elif event.type == "response.completed" or event.type == "response.incomplete":
                        final = event.response
                    elif event.type == "response.failed" or event.type == "error":
                        said = getattr(event.response.error if event.type != "error" else event, "message", "")
                        raise ModelError(f"{name} failed while answering: {said}", transient=True, status=200)
            if final is None:
                raise CutOff(name)
            return _reply(name, text, final)


def _reply(name: str, text: str, response: Any) -> Reply:
    output = response.output or ()
    calls = tuple(tool_call(item.call_id, item.name, item.arguments) for item in output if item.type == "function_call")
    thoughts = [
        {"type": "reasoning", "summary": [], "encrypted_content": item.encrypted_content}
        for item in output
        if item.type == "reasoning" and item.encrypted_content
    ]
    usage = Usage()
    if counted := response.usage:
        read, written = (
            getattr(counted.input_tokens_details, f, 0) or 0 for f in ("cached_tokens", "cache_write_tokens")
        )
        usage = Usage(counted.input_tokens, counted.output_tokens, read, written)
    return Reply(text, calls, usage, Native(name, thoughts) if thoughts else None, response.status == "incomplete")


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
    elif message.role is not Role.ASSISTANT:
        yield {"role": "user", "content": message.sent}
    else:
        if message.native and message.native.model == name:
            yield from message.native.items
        if message.text:
            yield {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": message.text}]}
        for call in message.calls:
            arguments = json.dumps(call.arguments)
            yield {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}
