"""pulse daemon"""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import Annotated

import typer

from pulse_tui.cli.commands import Json, group, with_pulse
from pulse_tui.cli.output import note, print_either, say
from pulse_tui.config.home import Home
from pulse_tui.core.errors import PulseError
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.patrol import away
from pulse_tui.remote import resident_for

app = group("Run patrols without a screen. With no verb, it runs until it is stopped.", default="run")


@app.command()
@with_pulse
async def run(pulse: Pulse) -> None:
    """Run until SIGTERM or Ctrl+C. Beside another resident, it waits and then takes over."""
    pulse.sdks_apart = True
    note("Pulse is running." if pulse.presence.become_resident() else "Another Pulse is the resident; standing by.")
    with suppress(asyncio.CancelledError):
        await resident_for(pulse, note).run()
    if warning := await away.parting_warning(pulse.patrols, pulse.presence, pulse.clock.now()):
        note(warning)


@app.command()
@with_pulse
async def status(pulse: Pulse, as_json: Json = False) -> None:
    """Say whether a dashboard or daemon is running the patrols."""
    running = pulse.presence.resident_runs()
    paused = await pulse.patrols.paused()
    text = "A dashboard or daemon is running." if running else "No dashboard or daemon is running."
    if paused:
        text += " Unattended work is paused."
    print_either({"running": running, "paused": paused}, text, pulse.config().zone, as_json=as_json)


@app.command()
def install(start: Annotated[bool, typer.Option(help="Also enable and start it.")] = True) -> None:
    """Write a systemd user unit or a launchd agent, once every secret is known to work without your shell."""
    from pulse_tui.patrol import service

    home = Home.locate()
    unit = service.service_for(home)
    problem = service.install(home, unit, start=start)
    say(f"Wrote {unit.file}.")
    if problem:
        steps = " && ".join(" ".join(command) for command in unit.start)
        raise PulseError(f"It could not be started: {problem}", f"Start it yourself with: {steps}")
    if start:
        say("Pulse is running, and starts when you log in.")


@app.command()
def uninstall() -> None:
    """Stop the installed daemon and remove its file."""
    from pulse_tui.patrol import service

    unit = service.service_for(Home.locate())
    say(f"Removed {unit.file}." if service.uninstall(unit) else "The daemon is not installed.")
