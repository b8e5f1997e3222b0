"""The patrols that code declares, and how each kind of patrol is run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pulse_tui.diary import narration
from pulse_tui.importers import following
from pulse_tui.memory import consolidation
from pulse_tui.packs import patrols as pack_patrols
from pulse_tui.patrol import watchers
from pulse_tui.timing.scheduled_work import Handler
from pulse_tui.tools import reminders, scheduling

if TYPE_CHECKING:
    from pulse_tui.kernel.pulse import Pulse


async def declare(pulse: Pulse, *, dormant_too: bool) -> dict[str, str]:
    packs = pulse.packs
    loaded, problems = await (packs.load_all() if dormant_too else packs.load_each(await packs.in_use()))
    present = {found.name for found in packs.found()} - {skill.name for skill in loaded}
    declared, unplanned = pack_patrols.declared_by(loaded, pulse.home)
    own = [consolidation.PATROL, narration.PATROL, following.PATROL]
    await pulse.patrols.declare([*own, *declared], unloaded={*present, *unplanned})
    return problems | unplanned


def handlers(pulse: Pulse) -> dict[str, Handler]:
    """The lambdas leave a part of Pulse unmade until a patrol needs it."""
    return {
        reminders.KIND: reminders.handler(pulse.clock, pulse.config),
        scheduling.PROMPT: Handler(lambda tick: pulse.unattended.prompt(tick), replayable=False),
        watchers.KIND: Handler(lambda tick: watchers.check(pulse.gate.context(scheduling.pack, tick.caller), tick)),
        consolidation.PATROL.kind: Handler(lambda tick: pulse.memory.consolidation.run(tick)),
        narration.PATROL.kind: Handler(lambda tick: pulse.diary.narrator.run(tick)),
        following.PATROL.kind: following.handler(pulse.db, pulse.secrets, pulse.config),
        pack_patrols.KIND: pack_patrols.handler(pulse.registry, pulse.gate),
    }
