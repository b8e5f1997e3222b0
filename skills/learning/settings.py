"""The pack's section of the configuration."""

from datetime import time
from typing import Annotated, TypeAlias

from pydantic import Field

from pulse_tui.sdk import Context, Settings, parsed_by

NO_NEWS = "Feeds are read by the news pack, which is switched off.", "Run: pulse skills enable intel"
NO_MODEL = "Cards are drawn by a model, and none is set up.", "Open `pulse`, and choose one with /setup."


class LearningSettings(Settings):
    new_per_day: Annotated[int, Field(ge=0)] = 20
    retention: Annotated[float, Field(ge=0.7, le=0.99)] = 0.9
    """The chance of still knowing a card when it comes due. More means more reviews."""
    nudge_at: Annotated[time, parsed_by(lambda text: time.fromisoformat(text.zfill(5)))] = time(18)
    drawn_per_day: Annotated[int, Field(ge=0)] = 2
    """How many of the readings that feeds bring get their cards unasked."""


Ctx: TypeAlias = Context[LearningSettings]
