"""The pack's section of the configuration."""

from datetime import time, timedelta
from typing import Annotated, TypeAlias

from pulse_tui.sdk import Context, Duration, Settings, parsed_by

NO_MODEL = "Loose ends are found by a model, and none is set up.", "Open `pulse`, and choose one with /setup."


class TaskSettings(Settings):
    default_list: str = "To do"
    default: str = ""
    """The server's list for new tasks whose own list it lacks, or 'none' to keep those in Pulse."""
    remind_at: Annotated[time, parsed_by(lambda text: time.fromisoformat(text.zfill(5)))] = time(9)
    """For a task that is due on a day."""
    unanswered_after: Duration = timedelta(days=3)
    loose_ends_in_mail: bool = True
    loose_ends_in_chat: bool = True


Ctx: TypeAlias = Context[TaskSettings]
