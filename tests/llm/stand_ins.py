"""The wire formats from which a test builds a provider that cannot be reached from here."""

import json

from pulse_tui.core.effects import Caller
from pulse_tui.core.messages import Message, Role
from pulse_tui.core.origin import CHAT
from pulse_tui.llm.request import Request


def events(*items):
    """A stream of server-sent events, each named after its type if it has one."""
    named = [f"event: {item['type']}\n" if "type" in item else "" for item in items]
    body = "".join(f"{name}data: {json.dumps(item)}\n\n" for name, item in zip(named, items, strict=True))
    return 200, {"content-type": "text/event-stream"}, body


def deltas(*pieces, finish="stop", usage=None):
    chunks = [{"choices": [{"index": 0, "delta": piece}]} for piece in pieces]
    return events(*chunks, {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage})


def says(text, **options):
    return deltas({"content": text}, **options)


def call(tool, arguments, **fields):
    return {"type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}, **fields}


def calls(tool, /, **arguments):
    return deltas({"tool_calls": [call(tool, arguments, index=0, id="c1")]}, finish="tool_calls")


def response(*output):
    """In OpenAI's Responses API."""
    texts = [
        {"type": "response.output_text.delta", "item_id": item["id"], "delta": item["content"][0]["text"]}
        for item in output
        if item["type"] == "message"
    ]
    return events(*texts, {"type": "response.completed", "response": {"status": "completed", "output": output}})


def blocks(*content, stop="end_turn", **details):
    """In Anthropic's Messages API."""
    stream = [{"type": "message_start", "message": {"content": [], "usage": {"input_tokens": 5, "output_tokens": 0}}}]
    for index, block in enumerate(content):
        streamed = [field for field in ("text", "thinking", "signature") if field in block]
        start = block | dict.fromkeys(streamed, "")
        stream.append({"type": "content_block_start", "index": index, "content_block": start})
        for field in streamed:
            delta = {"type": f"{field}_delta", field: block[field]}
            stream.append({"type": "content_block_delta", "index": index, "delta": delta})
        if block.get("input"):
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            stream.append({"type": "content_block_delta", "index": index, "delta": delta})
    end = {"stop_reason": stop, "stop_details": details or None}
    return events(*stream, {"type": "message_delta", "delta": end, "usage": {"output_tokens": 3}})


def refusal(status, message, **fields):
    return status, {}, {"error": {"message": message, **fields}}


def serve(site, answer, path="/chat/completions"):
    """`answer` is given each request's JSON. Returns the list to which they are added."""
    seen = []

    def page(asked):
        seen.append(json.loads(asked.body))
        return answer(seen[-1])

    site.pages[path] = page
    return seen


def use(lab, site, name, memory=(), **settings):
    """Make a model at the site the chat model. The other routes stay scripted."""
    provider = {"base_url": site.url, "api_key": "a-key-for-tests", **settings}
    lab.configure(
        providers=lab.model.config["providers"] | {name.partition("/")[0]: provider},
        models=lab.model.config["models"] | {"chat": name},
        memory={"embedder": "none", **dict(memory)},
    )


async def hello(pulse, on_draft=None, **options):
    request = Request("Be brief.", [Message(Role.USER, "Hello")], **options)
    return await pulse.models.ask("chat", request, Caller(CHAT), on_draft)
