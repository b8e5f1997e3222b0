"""What goes to a model and what comes back, in no provider's dialect."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from pulse_tui.core.errors import PulseError
from pulse_tui.core.messages import JsonObject, Message, Native, Picture, ToolCall, ToolSpec
from pulse_tui.core.text import estimate_tokens

PICTURE_TOKENS = 1600
"""In words of filler. That counts as 2,000 tokens of a window, and as 3,200 when a request's cost is reserved."""

OnText = Callable[[str | None], None]
"""Gets each piece of a reply as it arrives, and None when what came so far is void."""


@dataclass(frozen=True)
class Request:
    system: str
    messages: Sequence[Message]
    tools: Sequence[ToolSpec] = ()
    force_tool: bool = False
    schema: JsonObject | None = None
    """The shape of the answer, for servers that can enforce one. The prompt must ask for it as well."""
    max_tokens: int = 4096
    temperature: float | None = None
    """Sent only to servers on the person's own machines: many hosted models refuse one."""

    def as_text(self) -> str:
        """Roughly what the model reads, for counting."""
        said = [f"{each.role}: {each.sent}{each.calls or ''}" for each in self.messages]
        pictures = ["word " * PICTURE_TOKENS for each in self.messages for _ in each.pictures]
        return "\n".join([self.system, *said, *pictures, *map(str, self.tools)])

    @property
    def pictures(self) -> set[Picture]:
        return {picture for message in self.messages for picture in message.pictures}

    def estimated_tokens(self) -> int:
        return estimate_tokens(self.as_text())


@dataclass(frozen=True)
class Usage:
    input: int = 0
    """Includes the tokens read from and written to the cache."""
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    usd: float | None = None
    """The cost, where the provider states it."""
    audio_seconds: float = 0


@dataclass(frozen=True)
class Reply:
    text: str
    calls: tuple[ToolCall, ...] = ()
    usage: Usage = field(default_factory=Usage)
    native: Native | None = None
    truncated: bool = False
    """It hit the token limit. None of its calls may run."""
    limit_hint: str = "See limits.reply_tokens."
    """What set that limit, and how to raise it."""
    model: str = ""
    """Which of the route's models answered."""


class ModelError(PulseError):
    blames_reply_limit = False
    """The server names the limit on the reply, which some count against the window and some cap."""
    blames_sight = False
    """The server says that the model takes no pictures."""

    def __init__(
        self, message: str, hint: str = "", *, transient: bool = False, status: int | None = None, wait: float = 0
    ) -> None:
        super().__init__(message, hint)
        self.transient = transient
        self.status = status
        self.wait = wait


class CutOff(ModelError):
    """A stream can close cleanly halfway, and the SDKs then return a plausible partial reply."""

    def __init__(self, model: str) -> None:
        super().__init__(
            f"The reply from {model} was cut off before its end.", "Try again.", transient=True, status=200
        )


class Adapter(Protocol):
    async def stream(self, model: str, request: Request, on_text: OnText) -> Reply: ...

    async def models(self) -> list[str]: ...

    async def window(self, model: str) -> int | None:
        """How many tokens the model holds, if its server says."""

    async def is_blind(self, model: str) -> bool:
        """Whether the model is known to take no pictures."""

    async def close(self) -> None: ...


def unheard(piece: str | None) -> None:
    """The `OnText` of a reply that nobody watches."""


def tool_call(call_id: str | None, name: str, arguments: str) -> ToolCall:
    call_id = call_id or f"call_{os.urandom(8).hex()}"
    try:
        parsed = json.loads(arguments.strip() or "{}", strict=False, parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        return ToolCall(call_id, name or "unnamed", {}, f"The arguments are not valid JSON ({error}).")
    if not isinstance(parsed, dict):
        return ToolCall(call_id, name or "unnamed", {}, "The arguments must be a JSON object.")
    return ToolCall(call_id, name or "unnamed", parsed)


def plain_schema(schema: Any) -> Any:
    """For servers that read only a part of JSON Schema: no formats, and `{}` for a property that is `true`."""
    if isinstance(schema, list):
        return [plain_schema(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    plain = {key: plain_schema(value) for key, value in schema.items() if key != "format" or not isinstance(value, str)}
    if isinstance(properties := plain.get("properties"), dict):
        plain["properties"] = {name: {} if each is True else each for name, each in properties.items()}
    return plain


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a number")
