"""What goes to a model and what comes back, in no provider's dialect."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from pulse_tui.core.errors import PulseError
from pulse_tui.core.messages import JsonObject, Message, Native, ToolCall, ToolSpec
from pulse_tui.core.text import estimate_tokens

OnText = Callable[[str], None]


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

    def estimated_tokens(self) -> int:
        parts = [self.system, *(f"{each.sent}{each.calls}" for each in self.messages), *map(str, self.tools)]
        return sum(map(estimate_tokens, parts))


@dataclass(frozen=True)
class Usage:
    input: int = 0
    """Includes the tokens read from and written to the cache."""
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True)
class Reply:
    text: str
    calls: tuple[ToolCall, ...] = ()
    usage: Usage = field(default_factory=Usage)
    native: Native | None = None
    truncated: bool = False
    """It hit the token limit. None of its calls may run."""


class ModelError(PulseError):
    def __init__(
        self, message: str, hint: str = "", *, transient: bool = False, status: int | None = None, wait: float = 0
    ) -> None:
        super().__init__(message, hint)
        self.transient, self.status, self.wait = transient, status, wait


class CutOff(ModelError):
    """A stream can close cleanly halfway, and the SDKs then return a plausible partial reply."""

    def __init__(self, model: str) -> None:
        super().__init__(f"The reply from {model} was cut off before its end.", transient=True, status=200)


class Adapter(Protocol):
    async def stream(self, model: str, request: Request, on_text: OnText) -> Reply: ...

    async def models(self) -> list[str]: ...

    async def close(self) -> None: ...


def tool_call(call_id: str | None, name: str, arguments: str) -> ToolCall:
    call_id = call_id or f"call_{os.urandom(8).hex()}"
    try:
        parsed = json.loads(arguments.strip() or "{}", strict=False, parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        return ToolCall(call_id, name or "unnamed", {}, f"The arguments are not valid JSON ({error}).")
    if not isinstance(parsed, dict):
        return ToolCall(call_id, name or "unnamed", {}, "The arguments must be a JSON object.")
    return ToolCall(call_id, name or "unnamed", parsed)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a number")
