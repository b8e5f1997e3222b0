"""A capability, declared once for the model and the command line."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, Protocol, TypeAlias, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, WithJsonSchema, create_model
from pydantic_core import to_jsonable_python

from pulse_tui.core.effects import Effect, Intent
from pulse_tui.core.errors import BadInput, did_you_mean
from pulse_tui.core.messages import JsonObject, Picture, ToolSpec
from pulse_tui.formats.json_schema import schema_of
from pulse_tui.sdk.claims import Claim

if TYPE_CHECKING:
    from pulse_tui.sdk.pack import Pack

Function: TypeAlias = Callable[..., Awaitable[Any]]
Inspector: TypeAlias = Callable[..., Awaitable[Intent]]
NumberOrWords: TypeAlias = Annotated[int | str, Field(union_mode="left_to_right"), WithJsonSchema({"type": "integer"})]
"""A parameter that names a row. Programs give its number; a model may give words from it."""
_NUMBER_OR_WORDS = {"type": "string", "description": "Its number, or words from it."}


@dataclass(frozen=True)
class Call:
    """A request to run a tool. Only the gate carries it out."""

    tool: str
    arguments: JsonObject
    approved_recipients: tuple[str, ...] = ()
    """For a send that only carries out the running one: `ctx.approved_recipients`, about whom it does not ask again."""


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
    hint: str = ""
    """Advice for the person, such as a key to press. It follows the receipt, and the model is not told it."""
    without_effect: bool = False
    """The call worked but did not do what the tool is for, so it bears out no claim."""
    pictures: tuple[Picture, ...] = ()
    """Shown to a model that can see."""


class Undoable(Protocol):
    """A kind of thing that a tool changes, and that can be put back as it was. Every `Table` is one."""

    name: str

    async def state(self, ctx: Any, key: Any) -> Any:
        """Anything that JSON can hold; None if there is no such thing. If it has changed, undoing is refused."""

    async def put_back(self, ctx: Any, key: Any, state: Any) -> None:
        """With None, remove the thing. It runs in a transaction."""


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
    claims: frozenset[Claim] | None = None
    """None if it declares none."""
    shows: Sequence[str] | None = None
    """The optional parameters that a model is shown; None for all."""
    shown_as: Mapping[str, str] = field(default_factory=dict)
    """Parameters that a model is shown under another name."""
    repeatable: bool = False
    resumes: bool = False
    """A run calls it again once the approvals that it left waiting have been decided."""
    answered_by: str = ""
    """The pack's tool that takes the person's reply, when this one's result has a `question`."""
    silences: bool | None = None
    """Whether it can stop, delay or remove something of the person's. None if it does not say."""
    undo: Undoable | Literal["submitted"] | None = None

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

    @cached_property
    def simple_spec(self) -> ToolSpec:
        """The form that is offered to a model. A small one fills in every parameter that it sees."""
        schema = self.spec.parameters
        required = schema.get("required", ())
        properties = {}
        for name, shape in schema["properties"].items():
            if not (name in required or self.shows is None or name in self.shows):
                continue
            takes_words = self.parameters.model_fields[name].annotation == int | str
            properties[self.shown_as.get(name, name)] = _NUMBER_OR_WORDS if takes_words else shape
        simple = schema | {"properties": properties}
        if required:
            simple["required"] = [self.shown_as.get(name, name) for name in required]
        return ToolSpec(self.name, self.description, simple)

    def as_declared(self, arguments: JsonObject) -> JsonObject:
        """A model's arguments, under their own names."""
        names = {shown: name for name, shown in self.shown_as.items() if name not in arguments}
        return {names.get(name, name): value for name, value in arguments.items()}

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
