"""Whether an interrupted forgetting, backup or restore has left work. Every start asks, so this imports little."""

from __future__ import annotations

from pulse_tui.config.home import Home
from pulse_tui.store import copies
from pulse_tui.store.database import Database
from pulse_tui.store.state import State

UNRECONCILED = "forgetting.packs"
"""The key of the state that lists the packs whose files may still hold what was erased."""
UNSCRUBBED = "forgetting.unfinished"
"""The key of the state that says where old bytes may still be: in the file, or in its log."""


async def has_unfinished_work(db: Database, home: Home) -> bool:
    state = State(db)
    return bool(await state.get(UNRECONCILED) or await state.get(UNSCRUBBED) or copies.drafts_in(home))
