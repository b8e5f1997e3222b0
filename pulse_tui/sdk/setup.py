"""Setting a pack up: its form in the first steps, and its sample data in the demo."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Protocol

from pulse_tui.sdk.context import Context, Receipt
from pulse_tui.sdk.tool import Call, Function


@dataclass(frozen=True)
class FormField:
    label: str
    value: str = ""
    example: str = ""
    optional: bool = False
    secret: bool = False
    _: KW_ONLY
    choices: Sequence[str] = ()
    """The person picks one of these, and types nothing."""
    multiline: bool = False
    check: Callable[[str], str | None] | None = None
    """It raises BadInput for a text that will not do, or may return how it understood the text."""


@dataclass(frozen=True)
class SetupForm:
    function: Function
    title: str
    about: str
    intro: str
    fields: Sequence[FormField]
    meanwhile: str


class Setup(Protocol):
    """Acts as the person, who has just filled in the form."""

    def context(self) -> Context:
        """With the settings as they are now."""

    def path_in(self, text: str) -> Path:
        """The file or folder that the person typed, or dropped on the terminal, which quotes or escapes its path."""

    async def call(self, call: Call) -> Receipt:
        """Through the gate. Raises BadInput unless it is done or waits for approval."""

    def trying(
        self, key: Sequence[str], settings: Mapping[str, object], secrets: Mapping[str, str] | None = None
    ) -> AbstractContextManager[None]:
        """Write the pack's settings under `key`, with secrets by name only. If the block fails, all is put back."""

    async def start(self, patrol: str) -> None:
        """Switch on one of the pack's patrols, by its name without the pack's."""

    async def run(self, patrol: str) -> None:
        """Run one now, and wait for it."""


class Samples(Setup, Protocol):
    @property
    def folder(self) -> Path:
        """A copy of the pack's `sample` folder, with $hours_ago_3 as an RFC 5322 date and $days_ahead_3 as YYYYMMDD."""

    @property
    def url(self) -> str:
        """Where that folder is served, on loopback."""
