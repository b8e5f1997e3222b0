"""An answer in a fixed shape, from a model that has no tools."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from pulse_tui.config.settings import Route
from pulse_tui.core.effects import Caller
from pulse_tui.core.messages import Message, Role
from pulse_tui.formats.json_schema import schema_of
from pulse_tui.llm.models import Models
from pulse_tui.llm.request import ModelError, Request

Shape = TypeVar("Shape", bound=BaseModel)


async def extract(
    models: Models,
    route: Route,
    shape: type[Shape],
    task: str,
    text: str,
    caller: Caller,
    *,
    max_tokens: int = Request.max_tokens,
    examples: Sequence[tuple[str, str]] = (),
) -> Shape:
    request = structured_request(shape, task, text, max_tokens=max_tokens, examples=examples)
    reply = await models.ask(route, request, caller)
    if not reply.truncated:
        for found in objects_in(reply.text):
            with suppress(ValidationError):
                return shape.model_validate(found)
    raise ModelError(
        f"The {route} model's answer was not in the shape that was asked for.",
        f"If it recurs, set models.{route} to a larger model.",
    )


def structured_request(
    shape: type[BaseModel],
    task: str,
    text: str,
    *,
    max_tokens: int = Request.max_tokens,
    examples: Sequence[tuple[str, str]] = (),
) -> Request:
    """Each example is a text with its answer in JSON. They are sent as earlier turns."""
    schema = schema_of(shape)
    system = f"{task.strip()}\n\nAnswer with one JSON object of this schema, and nothing else:\n{json.dumps(schema)}"
    messages = []
    for example, answer in examples:
        messages += [Message(Role.USER, example), Message(Role.ASSISTANT, answer)]
    messages.append(Message(Role.USER, text))
    return Request(system, messages, schema=schema, max_tokens=max_tokens, temperature=0)


def objects_in(text: str) -> Iterator[object]:
    """Models wrap JSON in fences, prose and thoughts."""
    text = text.rpartition("</think>")[2]
    decoder = json.JSONDecoder(strict=False)
    position = 0
    for brace in re.finditer(r"\{", text):
        if brace.start() >= position:
            with suppress(ValueError, RecursionError):
                found, position = decoder.raw_decode(text, brace.start())
                yield found
