"""The pack, and its section of the configuration."""

from __future__ import annotations

import json
from datetime import timedelta
from pathlib import Path
from typing import Annotated, TypeAlias, TypeVar

from pydantic import BaseModel, Field

from pulse_tui.sdk import Context, Count, Duration, Pack, Schedule, Settings, Texts, parsed_by

Shape = TypeVar("Shape", bound=BaseModel)


def _hours(text: str) -> str:
    Schedule.parse(every="1h", hours=text)
    return text


class Boss(Settings):
    enabled: bool = False
    url: str = "https://www.zhipin.com"
    cities: Texts = ()
    """Default: the profile's places."""
    pages: Count = 3
    batch: Count = 5
    greetings_per_day: Count = 30
    replies_per_day: Count = 20
    hours: Annotated[str, parsed_by(_hours)] = "09:00-18:00"
    weekends: Annotated[str, parsed_by(_hours)] = "off"
    pause: Duration = timedelta(seconds=45)
    page_wait: Duration = timedelta(seconds=30)
    send_wait: Duration = timedelta(minutes=2)


class Apis(Settings):
    greenhouse: str = "https://boards-api.greenhouse.io"
    lever: str = "https://api.lever.co"
    lever_eu: str = "https://api.eu.lever.co"
    ashby: str = "https://api.ashbyhq.com"


class Jobs(Settings):
    greenhouse: Texts = ()
    lever: Texts = ()
    lever_eu: Texts = ()
    ashby: Texts = ()
    boss: Boss = Field(default_factory=Boss.model_construct)
    apis: Apis = Field(default_factory=Apis.model_construct)
    enough: Annotated[int, Field(ge=0)] = 3
    judged_per_scan: Count = 60


pack = Pack(settings=Jobs)
Ctx: TypeAlias = Context[Jobs]


class Answer(BaseModel, defer_build=True):
    """Something that a model or a site sends. It is built when first used, so an idle Pulse does not pay for it."""


async def ask(ctx: Ctx, shape: type[Shape], prompt: str, /, **material: object) -> Shape:
    task = (Path(__file__).parent / f"prompts/{prompt}.txt").read_text(encoding="utf-8")
    return await ctx.extract(shape, task, json.dumps(material, ensure_ascii=False))
