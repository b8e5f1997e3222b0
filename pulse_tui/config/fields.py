"""Value types for settings that people type."""

from __future__ import annotations

from collections.abc import Callable
from datetime import timedelta
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, model_validator

from pulse_tui.core.errors import BadInput
from pulse_tui.timing.durations import exact, parse_duration


class Settings(BaseModel):
    """A section of a settings file. An unknown key is an error; a key left empty keeps its default."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}
        return data


def parsed_by(parse: Callable[[str], object]) -> BeforeValidator:
    """Read text with one of Pulse's parsers, whose complaint becomes the validation error."""

    def validate(value: object) -> object:
        try:
            return parse(value) if isinstance(value, str) else value
        except BadInput as error:
            raise ValueError(str(error)) from error

    return BeforeValidator(validate)


Duration = Annotated[timedelta, parsed_by(parse_duration), PlainSerializer(exact)]
Dollars = Annotated[float, parsed_by(lambda text: text.strip().removeprefix("$")), Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(gt=0)]
Texts = Annotated[tuple[str, ...], parsed_by(lambda text: (text,))]
"""One text or a list of them."""
