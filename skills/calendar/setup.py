"""The pack's sample data."""

from __future__ import annotations

from pulse_tui.sdk import Pack, Samples

from .tools.editing import add

part = Pack()


@part.sample
async def sample(samples: Samples) -> None:
    await samples.call(add("Seed swap", "tomorrow 18:00", location="Village hall"))
    await samples.call(add("Swimming", "in 2 days at 7:30", repeat="weekly"))
