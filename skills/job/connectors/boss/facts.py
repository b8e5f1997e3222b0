"""The site's paths, selectors, words and cities, which live in a data file."""

from __future__ import annotations

import re
from pathlib import Path

from pydantic import Field

from pulse_tui.sdk import BadInput, Settings, read_yaml

from ...settings import Ctx


class Facts(Settings):
    paths: dict[str, str] = Field(default_factory=dict)
    selectors: dict[str, str] = Field(default_factory=dict)
    words: dict[str, str] = Field(default_factory=dict)
    cities: dict[str, str] = Field(default_factory=dict)

    @classmethod
    def load(cls, ctx: Ctx) -> Facts:
        facts = read_yaml(Path(__file__).with_name("site.yaml"), cls)
        own = ctx.folder / "boss.yaml"
        changes = read_yaml(own, cls) if own.exists() else cls()
        for name, words in changes.words.items():
            try:
                re.compile(words)
            except re.error as error:
                raise BadInput(
                    f"In {own}, words.{name} is not a regular expression: {error}.", "Correct it, or remove that line."
                ) from error
        return cls(**{section: entries | getattr(changes, section) for section, entries in facts})

    def says(self, words: str, text: str) -> bool:
        return bool(re.search(self.words[words], text))

    def city(self, name: str) -> str | None:
        """Its entry, which holds each of its names."""
        wanted = name.strip().casefold().removesuffix("市")
        return next((entry for entry in self.cities if wanted in entry.casefold().split()), None)

    def wants_resume(self, request: str) -> bool:
        return self.says("resume_request", request) and not self.says("contact", request)
