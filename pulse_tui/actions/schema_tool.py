"""A tool whose parameters are given as a JSON schema, and not by a Python signature."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from pulse_tui.core.effects import Intent
from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import JsonObject, ToolSpec
from pulse_tui.sdk.tool import Tool


def plain_name(name: str) -> str:
    """What every provider accepts in a tool's name."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name)
    return re.sub(r"[^a-z0-9]+", "_", spaced.lower()).strip("_") or f"x{hashlib.sha256(name.encode()).hexdigest()[:6]}"


@dataclass(eq=False, kw_only=True)
class SchemaTool(Tool):
    """Its function takes the context and, as keywords, exactly the arguments that were given."""

    text: str
    schema: JsonObject
    intent_of_any_call: Callable[[], Awaitable[Intent]]
    title: str = ""
    needs_resident: bool = False
    time_limit: timedelta | None = None

    @property
    def description(self) -> str:
        return self.text

    @cached_property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.name, self.text, {"type": "object", "properties": {}} | self.schema)

    @cached_property
    def simple_spec(self) -> ToolSpec:
        return self.spec

    def validated(self, arguments: JsonObject) -> dict[str, Any]:
        """Models often send null for what they mean to leave out, so a null that the schema refuses is dropped."""
        from jsonschema.exceptions import best_match

        refused = {fault.absolute_path[0] for fault in self._faults(arguments) if fault.absolute_path}
        given = {name: value for name, value in arguments.items() if value is not None or name not in refused}
        if fault := best_match(self._faults(given)):
            field = ".".join(map(str, fault.absolute_path))
            problem = f"{field}: {fault.message}" if field else fault.message
            raise BadInput(f"Wrong arguments for {self.name}. {problem}.")
        return given

    def _faults(self, arguments: JsonObject) -> list[Any]:
        import jsonschema
        from referencing import Registry
        from referencing.exceptions import Unresolvable

        try:
            # With an empty registry, a $ref in somebody else's schema is never fetched.
            checker = jsonschema.validators.validator_for(self.schema, jsonschema.Draft202012Validator)
            return list(checker(self.schema, registry=Registry()).iter_errors(arguments))
        except re.error:
            return []  # a pattern in JavaScript's dialect, such as \p{L}; the tool checks its own arguments
        except (Unresolvable, jsonschema.exceptions.UnknownType, AttributeError, TypeError) as error:
            raise BadInput(f"The schema of {self.name} cannot be used: {error}.") from error

    async def intent(self, context: object, values: dict[str, Any]) -> Intent:
        return await self.intent_of_any_call()
