"""Chat Completions, which OpenRouter, DeepSeek, Gemini, llama.cpp and most other servers speak."""

from __future__ import annotations

import json

from pulse_tui.core.messages import JsonObject, Message, Native, Role
from pulse_tui.llm.failures import Declined, translated
from pulse_tui.llm.openai_client import OpenAiClient
from pulse_tui.llm.request import CutOff, OnText, Reply, Request, Usage, plain_schema
from pulse_tui.llm.streaming import ReplyText, StreamedCalls, keep_state

_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
"""What Gemini asks for on a call that it did not make itself."""


class ChatApi(OpenAiClient):
    async def stream(self, model: str, request: Request, on_text: OnText) -> Reply:
        name = f"{self._endpoint.provider}/{model}"
        text = ReplyText(on_text)
        calls = StreamedCalls()
        state: JsonObject = {}
        finish = ""
        usage = Usage()
        with translated(self._endpoint, model):
            options = self._options(model, request)
            async with await self._client.chat.completions.create(model=model, stream=True, **options) as chunks:
                async for chunk in chunks:
                    fields: JsonObject = chunk.to_dict(warnings=False)
                    if fields.get("usage"):
                        usage = self._usage(fields["usage"])
                    for choice in fields.get("choices") or ():
                        finish = choice.get("finish_reason") or finish
                        delta = choice.get("delta") or {}
                        text.add(_text_of(delta.get("content") or delta.get("refusal") or ""))
                        keep_state(state, delta)
                        for piece in delta.get("tool_calls") or ():
                            calls.add(piece)
        if finish in ("", "error"):
            raise CutOff(name)
        if finish.startswith("content_filter"):
            raise Declined(name, "its content filter withheld the reply")
        made, call_states = calls.finish()
        if "reasoning_details" in state:
            state.pop("reasoning", None)  # the same again, without its signature
        native = Native(name, [state, *call_states], outlasts_edits=True) if state or call_states else None
        return Reply(text.finish(), made, usage, native, truncated=finish in ("length", "model_length"))

    def _options(self, model: str, request: Request) -> JsonObject:
        vendor = self._endpoint.vendor
        extras: JsonObject = {}
        options: JsonObject = {
            "messages": self._messages(model, request),
            "max_tokens": request.max_tokens,
            "stream_options": {"include_usage": True},
            "extra_body": extras,
        }
        if request.tools:
            tools = [{"type": "function", "function": vars(tool)} for tool in request.tools]
            options["tools"] = plain_schema(tools) if vendor == "gemini" else tools
            if vendor == "openrouter" and "anthropic/" in model:  # the others cache unasked
                extras["cache_control"] = {"type": "ephemeral"}
        if request.force_tool:
            options["tool_choice"] = "required"
        if request.schema and self._endpoint.local:  # hosted servers differ too much in what they accept
            options["response_format"] = {"type": "json_schema", "json_schema": {"name": "a", "schema": request.schema}}
            extras["chat_template_kwargs"] = {"enable_thinking": False}  # thinking would use up a short limit
        if request.temperature is not None and self._endpoint.local:
            options["temperature"] = request.temperature
        return options

    def _messages(self, model: str, request: Request) -> list[JsonObject]:
        sent: list[JsonObject] = [{"role": "system", "content": request.system}]
        for message in request.messages:
            if message.role is Role.TOOL:
                sent.append({"role": "tool", "tool_call_id": message.answers, "content": message.text})
            elif message.role is Role.ASSISTANT:
                sent.append(self._assistant_turn(model, message))
            elif sent[-1]["role"] == "user":  # several chat templates insist that roles alternate
                sent[-1]["content"] = _joined(sent[-1]["content"], _content(message))
            else:
                sent.append({"role": "user", "content": _content(message)})
        return sent

    def _assistant_turn(self, model: str, message: Message) -> JsonObject:
        state, *call_states = message.native_items(f"{self._endpoint.provider}/{model}") or [{}]
        turn: JsonObject = {"role": "assistant", "content": message.text, **state}
        for call in message.calls:
            function = {"name": call.name, "arguments": json.dumps(call.arguments)}
            call_state = next((each for each in call_states if each["id"] == call.id), {})
            turn.setdefault("tool_calls", []).append(
                {"id": call.id, "type": "function", "function": function, **call_state}
            )
        # These two refuse a turn without its state, even one that another model wrote.
        if self._endpoint.vendor == "deepseek":
            turn.setdefault("reasoning_content", "")
        if self._endpoint.vendor == "gemini" and message.calls:
            turn["tool_calls"][0].setdefault("extra_content", _UNSIGNED)
        return turn

    def _usage(self, counts: JsonObject) -> Usage:
        details = counts.get("prompt_tokens_details") or {}
        read = counts.get("prompt_tokens") or 0
        # Gemini counts its thinking, which is charged as output, in the total only.
        written = max(counts.get("completion_tokens") or 0, (counts.get("total_tokens") or 0) - read)
        cached = details.get("cached_tokens") or counts.get("prompt_cache_hit_tokens") or 0
        usd = counts.get("cost") if self._endpoint.vendor == "openrouter" else None
        if usd is not None and counts.get("is_byok"):  # with the person's own upstream key, `cost` is only a fee
            usd += (counts.get("cost_details") or {}).get("upstream_inference_cost") or 0
        return Usage(read, written, cached, details.get("cache_write_tokens") or 0, usd)


def _text_of(content: str | list[JsonObject]) -> str:
    """Mistral sends a list of typed parts, with its thinking among them."""
    if isinstance(content, str):
        return content
    return "".join(part.get("text") or "" for part in content if part.get("type") == "text")


def _content(message: Message) -> str | list[JsonObject]:
    """Plain text where that will do, since some servers take nothing else."""
    pictures = [{"type": "image_url", "image_url": {"url": each.data_url}} for each in message.pictures]
    return [*_as_parts(message.sent), *pictures] if pictures else message.sent


def _joined(first: str | list[JsonObject], second: str | list[JsonObject]) -> str | list[JsonObject]:
    if isinstance(first, str) and isinstance(second, str):
        return f"{first}\n\n{second}"
    return _as_parts(first) + _as_parts(second)


def _as_parts(content: str | list[JsonObject]) -> list[JsonObject]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content
