"""Models as memory sees them: something that reads a text and fills in a shape."""

from __future__ import annotations

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.settings import Route
from pulse_tui.core.effects import Caller
from pulse_tui.llm.endpoints import is_local
from pulse_tui.llm.models import Models
from pulse_tui.llm.prices import cost_of
from pulse_tui.llm.request import Usage
from pulse_tui.llm.structured import Shape, extract


class ModelReader:
    def __init__(self, models: Models, config: ConfigFile) -> None:
        self._models = models
        self._config = config

    def models(self, route: Route) -> tuple[str, ...]:
        return self._models.names(route)

    def hosted(self, route: Route) -> tuple[str, ...]:
        return tuple(name for name in self.models(route) if not is_local(name.partition("/")[0], self._config()))

    def cost(self, route: Route, tokens: int) -> float | None:
        """Roughly, taking the answers to be a tenth as long as what is read."""
        return cost_of((self.hosted(route) or self.models(route))[0], Usage(tokens, tokens // 10), self._config())

    async def extract(self, route: Route, shape: type[Shape], task: str, text: str, caller: Caller) -> Shape:
        return await extract(self._models, route, shape, task, text, caller)
