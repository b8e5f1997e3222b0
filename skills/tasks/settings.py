"""The pack's section of the configuration."""

from datetime import time
from typing import Annotated, TypeAlias

from pulse_tui.sdk import Context, Settings, parsed_by


class TaskSettings(Settings):
    default_list: str = "To do"
    remind_at: Annotated[time, parsed_by(lambda text: time.fromisoformat(text.zfill(5)))] = time(9)
    """For a task that is due on a day."""


Ctx: TypeAlias = Context[TaskSettings]
