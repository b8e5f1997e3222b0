"""The patrol that keeps up with coding agents' sessions."""

from __future__ import annotations

from datetime import timedelta

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.secrets import Secrets
from pulse_tui.core.errors import Skip
from pulse_tui.core.text import count
from pulse_tui.importers.importer import Importer, usual_places
from pulse_tui.store.database import Database
from pulse_tui.timing.schedule import Schedule
from pulse_tui.timing.scheduled_work import Declared, Handler, Outcome, Report, Tick

PATROL = Declared(
    "memory.transcripts",
    "transcripts",
    "Import new Claude Code and Codex turns.",
    Schedule(every=timedelta(minutes=15)),
    time_limit=timedelta(hours=1),
)


def handler(db: Database, secrets: Secrets, config: ConfigFile) -> Handler:
    async def work(tick: Tick) -> Report:
        if not (places := usual_places()):
            raise Skip("There are no Claude Code or Codex sessions on this machine.")
        tally = await Importer(db, secrets.redactor(), config().zone).follow(places)
        outcome = Outcome.DEGRADED if tally.problems else Outcome.DONE if tally.added else Outcome.QUIET
        return Report(outcome, "\n".join([f"Added {count(tally.added, 'turn')}.", *tally.problems]))

    return Handler(work)
