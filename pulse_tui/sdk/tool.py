"""A capability, declared once for the model and the command line."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic_core import to_jsonable_python

from pulse_tui.core.effects import Effect, Intent
from pulse_tui.core.errors import BadInput, did_you_mean
from pulse_tui.core.messages import JsonObject, ToolSpec
from pulse_tui.core.schemas import schema_of

if TYPE_CHECKING:
    from pulse_tui.sdk.pack import Pack

Function: TypeAlias = Callable[..., Awaitable[Any]]
Inspector: TypeAlias = Callable[..., Awaitable[Intent]]


@dataclass(frozen=True)
class Call:
    """A request to run a tool. Only the gate carries it out."""

    tool: str
    arguments: JsonObject


@dataclass(frozen=True)
class Result:
    """What a tool returns when it has more to say than a value."""

    value: Any
    receipt: str = ""
    """One line for the person: what happened."""
    outside: str = ""
    """Where the value came from, if somebody else wrote it."""
    links: tuple[str, ...] = ()
    """Addresses that stood verbatim in a public page, and so can be fetched without asking."""


@dataclass(eq=False, kw_only=True)
class Tool:
    pack: Pack
    short_name: str
    function: Function
    effect: Effect
    title: str
    outside_content: bool
    needs_resident: bool
    time_limit: timedelta | None
    inspector: Inspector | None = None

    @property
    def name(self) -> str:
        return f"{self.pack.name}_{self.short_name}" if self.pack.name else self.short_name

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    def __call__(self, *positional: object, **named: object) -> Call:
        _, *given = inspect.signature(self.function).bind(None, *positional, **named).arguments.items()
        return Call(self.name, to_jsonable_python(dict(given)))

    def inspect(self, inspector: Inspector) -> Inspector:
        """Declare how a call is shown to the gate. The function takes `ctx` and any of the tool's parameters."""
        self.inspector = inspector
        return inspector

    @cached_property
    def parameters(self) -> type[BaseModel]:
        hints = get_type_hints(self.function, include_extras=True)
        _, *declared = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            each.name: (hints.get(each.name, str), ... if each.default is each.empty else each.default)
            for each in declared
        }
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, protected_namespaces=())
        return create_model(self.short_name, __config__=config, **fields)

    @cached_property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.name, self.description, schema_of(self.parameters))

    def validated(self, arguments: JsonObject) -> dict[str, Any]:
        """Every parameter's value, defaults included. Models often send null for what they mean to leave out."""
        fields = self.parameters.model_fields
        given = {name: value for name, value in arguments.items() if value is not None or name not in fields}
        try:
            return dict(self.parameters.model_validate(given))
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()]
            unknown = next((name for name in given if name not in fields), None)
            hint = did_you_mean(unknown, fields) if unknown else ""
            raise BadInput(f"Wrong arguments for {self.name}. {'; '.join(faults)}.", hint) from error

    async def intent(self, context: object, values: dict[str, Any]) -> Intent:
        if self.inspector is None:
            return Intent()
        _, *wanted = inspect.signature(self.inspector).parameters
        return await self.inspector(context, **{name: values[name] for name in wanted})
