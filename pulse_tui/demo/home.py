"""A throwaway home in which the real packs have worked on their own sample data."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from starlette.staticfiles import StaticFiles

from pulse_tui.config.home import Home
from pulse_tui.config.provider_presets import PRESETS
from pulse_tui.core.clock import Clock
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import PulseError
from pulse_tui.core.origin import SHELL
from pulse_tui.demo.samples import PackSamples, write_sessions, write_weather
from pulse_tui.importers.importer import Importer
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.net.listening import listening
from pulse_tui.sdk.tool import Call

_BELIEFS = ("[CORE] Never book anything before 09:00 without asking.", "Give temperatures in Celsius.")
_FACTS = (
    "Lives in Ghent",
    "Is vegetarian",
    "Has plot 14 at the allotments",
    "喜欢喝龙井茶，不加糖",
    "Prefers trains to planes",
)


@asynccontextmanager
async def demo(clock: Clock | None = None, zone: str | None = None) -> AsyncIterator[Pulse]:
    with tempfile.TemporaryDirectory(prefix="pulse-demo-") as folder, _without_keys():
        home = Home(Path(folder).resolve())
        home.create()
        samples = home.workspace / "samples"
        async with listening(StaticFiles(directory=samples, check_dir=False), "127.0.0.1", 0) as port:
            site = f"http://127.0.0.1:{port}"
            quiet = {"memory": {"embedder": "none"}, "notifications": {"desktop": False}}
            weather = {"geocoding_url": f"{site}/towns.json", "forecast_url": f"{site}/forecast.json"}
            home.config.write_text(json.dumps(quiet | {"timezone": zone, "weather": weather}))
            async with Pulse.open(home, clock) as pulse:
                await _fill(pulse, samples, site)
                yield pulse


@contextmanager
def _without_keys() -> Iterator[None]:
    """A key in the person's shell would otherwise become the demo's model, and spend their money."""
    variables = [preset.key_variable for preset in PRESETS.values()]
    hidden = {name: os.environ.pop(name) for name in variables if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)


async def _fill(pulse: Pulse, samples: Path, site: str) -> None:
    async def call(tool: str, **arguments: object) -> None:
        action = await pulse.gate.submit(Call(tool, arguments), Caller(SHELL, typed=True))
        if action.status == "failed":
            raise PulseError(
                f"The demo could not be set up: {action.summary}", "Check the installation with: pulse doctor"
            )

    now = pulse.clock.now().astimezone(pulse.config().zone)
    write_sessions(samples / "sessions", now)
    write_weather(samples, now)
    await Importer(pulse.db, pulse.secrets.redactor(), pulse.config().zone).read([samples / "sessions"])
    skills, _ = await pulse.packs.load_all()
    for skill in skills:
        for fill in skill.pack.samples:
            await fill(PackSamples(pulse, skill, samples, site))
    await call("remind", text="Stretch your legs", when="in 2 minutes")
    await call("remind", text="Water the seedlings", when="every day at 23:59")
    for belief in _BELIEFS:
        await pulse.memory.soul.set("soul", belief)
    for fact in _FACTS:
        await call("memory_save", text=fact)
    await call("memory_save", text="Likes to work before 9", kind="inferred", category="schedule")
    await call("run_command", command="ls samples")
