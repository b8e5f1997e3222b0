"""The pack's sample data."""

from __future__ import annotations

from pulse_tui.sdk import Pack, Samples

from .tools.pipeline import move
from .tools.scanning import scan
from .tools.wants import want

part = Pack()


@part.sample
async def sample(samples: Samples) -> None:
    with samples.trying([], {"greenhouse": ["sample"], "apis": {"greenhouse": samples.url}}):
        await samples.call(want(roles=["engineer"]))
        await samples.call(scan())
    await samples.call(move(1, "applied"))
    await samples.call(move(2, "interview", at="in 5 days at 14:00"))
