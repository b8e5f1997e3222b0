"""A run's steps, as Activity and Patrols show them."""

from __future__ import annotations

from pulse_tui.agent.trace import trace
from pulse_tui.core.text import excerpt
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.tui.text import Fields


async def trace_fields(pulse: Pulse, run: int) -> Fields:
    fields = []
    zone = pulse.config().zone
    for step in await trace(pulse.db, run):
        status = f"[{step.status}] " if step.status else ""
        fields.append((f"{step.time.astimezone(zone):%T} {step.kind}", status + excerpt(step.detail, 2000)))
    return fields
