"""The patrol that keeps up with coding agents' sessions."""

from __future__ import annotations

from datetime import tzinfo

from pulse_tui.config.secrets import Secrets
from pulse_tui.core.errors import Skip
from pulse_tui.core.text import count
from pulse_tui.importers.importer import Importer, usual_places
from pulse_tui.store.database import Database
from pulse_tui.timing.scheduled_work import Outcome, Report


async def follow_sessions(db: Database, secrets: Secrets, zone: tzinfo) -> Report:
    if not (places := usual_places()):
        raise Skip(
            "There are no Claude Code or Codex sessions on this machine.",
            "If they are elsewhere, set CLAUDE_CONFIG_DIR or CODEX_HOME.",
        )
    tally = await Importer(db, secrets.redactor(), zone).follow(places)
    if not (tally.added or tally.problems):
        return Report(Outcome.QUIET)
    outcome = Outcome.DEGRADED if tally.problems else Outcome.DONE
    return Report(outcome, "\n".join([f"Added {count(tally.added, 'turn')}.", *tally.problems]))
