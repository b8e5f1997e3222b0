"""What a model says of a message, and the times in it."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone, tzinfo
from typing import Any, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from .settings import Category

# People write EST in July and mean New York. CST and IST are left out: each names several zones.
_ABBREVIATIONS = {
    "America/New_York": ("ET", "EST", "EDT"),
    "America/Chicago": ("CT", "CDT"),
    "America/Denver": ("MT", "MST", "MDT"),
    "America/Los_Angeles": ("PT", "PST", "PDT"),
    "Europe/Berlin": ("CET", "CEST", "MEZ", "MESZ"),
    "Europe/London": ("BST",),
    "Asia/Tokyo": ("JST",),
    "Australia/Sydney": ("AEDT",),
    "UTC": ("Z", "UTC", "GMT"),
}


class _Answer(BaseModel):
    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, data: Any) -> Any:
        return {name: value for name, value in data.items() if value is not None} if isinstance(data, dict) else data


class Dated(_Answer):
    kind: Literal["meeting", "deadline"] = "meeting"
    change: Literal["new", "moved", "cancelled"] = "new"
    title: str = ""
    start: str = ""
    zone: str = ""
    minutes: int = 0
    location: str = ""
    was: str = ""

    def read(self, text: str, usual: tzinfo) -> date | datetime:
        """Raises ValueError rather than guess at a zone that is stated but not understood."""
        with suppress(ValueError):
            return date.fromisoformat(text)
        stated = datetime.fromisoformat(text)
        return stated if stated.tzinfo and not self.zone else stated.replace(tzinfo=self._zone() or usual)

    def _zone(self) -> tzinfo | None:
        if not (name := self.zone.strip()):
            return None
        if offset := re.fullmatch(r"(?:UTC|GMT)? ?([+-])(\d\d?):?(\d\d)?", name, re.IGNORECASE):
            return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
        try:
            return ZoneInfo(next((key for key, short in _ABBREVIATIONS.items() if name.upper() in short), name))
        except (KeyError, OSError) as error:
            raise ValueError(f"unknown time zone '{name}'") from error


class Verdict(_Answer):
    id: int
    category: Category
    gist: str = ""
    dates: list[Dated] = []


class Verdicts(_Answer):
    messages: list[Verdict]

    @field_validator("messages", mode="before")
    @classmethod
    def _keep_usable(cls, given: Any) -> Any:
        """One bad verdict must not cost the rest of its batch."""
        if not isinstance(given, list):
            return given
        usable = []
        for each in given:
            with suppress(ValidationError):
                usable.append(Verdict.model_validate(each))
        return usable
