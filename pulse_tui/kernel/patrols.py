"""The patrols that code declares, and how each kind of patrol is run."""

from __future__ import annotations

from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

from pulse_tui.packs import patrols as pack_patrols
from pulse_tui.patrol import watchers
from pulse_tui.timing.schedule import Schedule
from pulse_tui.timing.scheduled_work import Declared, Handler, Report, Tick
from pulse_tui.tools import reminders, scheduling

if TYPE_CHECKING:
    from pulse_tui.kernel.pulse import Pulse

CONSOLIDATING = Declared(
    "memory.consolidate",
    "consolidate",
    "Summarise new chats, suggest memories and merge duplicates.",
    Schedule(cron="0 3 * * *"),
    enabled=True,
)
NARRATING = Declared(
    "memory.diary",
    "diary",
    "Write narratives for recent days, and look for patterns.",
    Schedule(cron="30 3 * * *"),
    enabled=True,
)
FOLLOWING = Declared(
    "memory.transcripts",
    "transcripts",
    "Import new Claude Code and Codex turns.",
    Schedule(every=timedelta(minutes=15)),
    time_limit=timedelta(hours=1),
)


async def declare(pulse: Pulse, *, dormant_too: bool) -> dict[str, str]:
    packs = pulse.packs
    loaded, problems = await (packs.load_all() if dormant_too else packs.load_each(await packs.in_use()))
    present = {found.name for found in packs.found()} - {skill.name for skill in loaded}
    declared, unplanned = pack_patrols.declared_by(loaded, pulse.home)
    await pulse.patrols.declare([CONSOLIDATING, NARRATING, FOLLOWING, *declared], unloaded={*present, *unplanned})
    return problems | unplanned


def handlers(pulse: Pulse) -> dict[str, Handler]:
    """The lambdas leave a part of Pulse unmade until a patrol needs it."""
    return {
        reminders.KIND: reminders.handler(pulse.clock, pulse.config),
        scheduling.PROMPT: Handler(lambda tick: pulse.unattended.prompt(tick), replayable=False),
        watchers.KIND: Handler(lambda tick: watchers.check(pulse.gate.context(scheduling.pack, tick.caller), tick)),
        CONSOLIDATING.kind: Handler(lambda tick: pulse.memory.consolidation.run(tick)),
        NARRATING.kind: Handler(lambda tick: pulse.diary.narrator.run(tick)),
        FOLLOWING.kind: Handler(partial(_follow_transcripts, pulse)),
        pack_patrols.KIND: pack_patrols.handler(pulse.registry, pulse.gate),
    }


async def _follow_transcripts(pulse: Pulse, tick: Tick) -> Report:
    from pulse_tui.importers.following import follow_sessions

    return await follow_sessions(pulse.db, pulse.secrets, pulse.config().zone)
