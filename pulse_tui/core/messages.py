"""A conversation as a model sees it, in no provider's dialect."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeAlias

JsonObject: TypeAlias = dict[str, Any]


class Role(StrEnum):
    USER = "user"
    """Typed by a person, and nothing else."""
    ASSISTANT = "assistant"
    TOOL = "tool"
    NOTE = "note"
    """From Pulse to the model: a scheduled prompt, an approval's outcome, a correction."""


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: JsonObject


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: JsonObject
    problem: str = ""
    """Why the arguments could not be read. They are then empty: servers reject a history with broken JSON."""


@dataclass(frozen=True)
class Native:
    """A reply in its provider's own form, such as thinking blocks, which only that model gets back."""

    model: str
    items: list[JsonObject]
    outlasts_edits: bool = False
    """It goes back even when earlier messages have been shortened or summarised. Anthropic's may not."""


@dataclass(frozen=True)
class Picture:
    media_type: str
    base64: str

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"


@dataclass(frozen=True)
class Message:
    role: Role
    text: str
    context: str = ""
    """The time, recalled memories and attachments, sent ahead of the text and never shown as typed."""
    calls: tuple[ToolCall, ...] = ()
    answers: str = ""
    """For a tool message, the id of its call."""
    failed: bool = False
    native: Native | None = None
    pictures: tuple[Picture, ...] = ()
    """Only on a note that is there to show them. A model that cannot see is sent no such note."""

    def native_items(self, model: str) -> list[JsonObject]:
        return self.native.items if self.native and self.native.model == model else []

    @property
    def sent(self) -> str:
        text = f"[Pulse] {self.text}" if self.role is Role.NOTE else self.text
        return f"{self.context}\n\n{text}" if self.context else text
