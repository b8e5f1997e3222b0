"""The front ends that run inside the resident. Each is imported only once it is configured."""

from __future__ import annotations

from collections.abc import Callable

from pulse_tui.kernel.pulse import Pulse
from pulse_tui.kernel.resident import FrontEnd, Resident


async def _channels(pulse: Pulse) -> None:
    from pulse_tui.channels.hub import run_channels

    await run_channels(pulse)


async def _api(pulse: Pulse) -> None:
    from pulse_tui.web.app import serve

    await serve(pulse, pulse.config().api)


CHANNELS = FrontEnd("channels", lambda config: any(vars(config.channels).values()) and config.channels, _channels)
API = FrontEnd("the API", lambda config: config.api.enabled and config.api, _api)


def resident_for(pulse: Pulse, on_problem: Callable[[str], None]) -> Resident:
    return Resident(pulse, on_problem, (CHANNELS, API))
