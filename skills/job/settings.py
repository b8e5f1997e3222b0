"""The pack's section of the configuration."""

from __future__ import annotations

from datetime import timedelta
from typing import Annotated, TypeAlias

from pydantic import Field

from pulse_tui.sdk import Context, Count, Duration, Schedule, Settings, Texts, parsed_by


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


Ctx: TypeAlias = Context[Jobs]
