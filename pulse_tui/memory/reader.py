"""What memory needs from a model, without knowing how models are reached."""

from __future__ import annotations

from pathlib import Path
from typing import Protocol, TypeVar

from pydantic import BaseModel

from pulse_tui.config.settings import Route
from pulse_tui.core.effects import Caller

Shape = TypeVar("Shape", bound=BaseModel)


class Reader(Protocol):
    def models(self, route: Route) -> tuple[str, ...]: ...

    def hosted(self, route: Route) -> tuple[str, ...]:
        """The route's models that run on somebody else's machine."""

    def cost(self, route: Route, tokens: int) -> float | None: ...

    async def extract(self, route: Route, shape: type[Shape], task: str, text: str, caller: Caller) -> Shape: ...


def task(name: str) -> str:
    return Path(__file__).with_name("prompts").joinpath(f"{name}.txt").read_text("utf-8")
